package protocol

// Fetch loads the chats that a pull request's author attached, in place of those fetched from it before. Lists, transcripts,
// search, why and blame then know them, by a non-null author.
const Fetch Request[FetchParams, FetchResult] = "review/fetch"

// FetchParams names a pull request: by default, that of the branch checked out in Folder.
type FetchParams struct {
	Folder      string `json:"folder"`
	PullRequest int    `json:"pullRequest,omitempty"`
	// Repo is its target repository, for when a fork and its parent both have one.
	Repo string `json:"repo,omitempty"`
}

// FetchResult has no chats if the author has attached none, or has taken them off.
type FetchResult struct {
	PullRequest PullRequest `json:"pullRequest"`
	// Author is a forge login.
	Author string    `json:"author"`
	Chats  []Summary `json:"chats"`
	// Commit is the one that the comment describes. It is null if the comment does not say which lines the chats wrote.
	Commit   *string  `json:"commit"`
	Warnings []string `json:"warnings"`
}
