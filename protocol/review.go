package protocol

// The reviewer's methods.
const (
	// Fetch loads the chats that a pull request's author attached, in place of those fetched from it before. Lists,
	// transcripts, search, why and blame then know them, by a non-null author.
	Fetch Request[FetchParams, FetchResult] = "review/fetch"
	// ListFetched gives the repository's pull requests whose chats are loaded, the latest fetch first. It asks no forge.
	ListFetched Request[FolderParams, FetchedResult] = "review/fetched"
	// ListPulls asks the forge for the newest open pull requests, or for those with a number.
	ListPulls Request[PullsParams, PullsResult] = "review/pulls"
)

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

// FetchedResult lists what has been fetched.
type FetchedResult struct {
	Pulls []FetchedPull `json:"pulls"`
}

// FetchedPull is a pull request, and the chats that were loaded from it.
type FetchedPull struct {
	AuthoredPull
	Chats []Summary `json:"chats"`
}

// PullsParams names a checkout. A fork and its parent may each have a pull request with the number.
type PullsParams struct {
	Folder      string `json:"folder"`
	PullRequest int    `json:"pullRequest,omitempty"`
}

// PullsResult lists pull requests.
type PullsResult struct {
	Pulls []AuthoredPull `json:"pulls"`
}

// AuthoredPull is a pull request and the login of its author.
type AuthoredPull struct {
	PullRequest
	Author string `json:"author"`
}
