package protocol

import "time"

// Methods about the links between chats and git.
const (
	// Link puts chats on a branch, for good.
	Link Request[LinkParams, None] = "links/add"
	// Unlink takes chats off a branch, for good.
	Unlink Request[LinkParams, None] = "links/remove"
	// SetLinks does either, or leaves chats to the evidence again. It answers with the request that undoes it.
	SetLinks Request[ManualLinks, ManualLinks] = "links/set"
	// Why gives the turns that wrote some lines, the latest writer first.
	Why Request[WhyParams, WhyResult] = "links/why"
	// Blame gives the turn that wrote each line of a file.
	Blame Request[BlameParams, BlameResult] = "links/blame"
)

// LinkParams names chats and a branch: by default, the one checked out in Folder.
type LinkParams struct {
	Folder string   `json:"folder"`
	Branch string   `json:"branch,omitempty"`
	IDs    []string `json:"ids"`
}

// ManualLinks is the user's word on some chats and a branch: by default, the one checked out in Folder.
type ManualLinks struct {
	Folder string       `json:"folder"`
	Branch string       `json:"branch,omitempty"`
	Links  []ManualLink `json:"links"`
}

// ManualLink puts a chat on a branch or takes it off. Where Linked is null, the evidence decides.
type ManualLink struct {
	ID     string `json:"id"`
	Linked *bool  `json:"linked"`
}

// WhyParams names some lines of the working tree, or of a revision.
type WhyParams struct {
	// File is an absolute path or a URI.
	File string `json:"file"`
	// Line counts from 1.
	Line int `json:"line"`
	// EndLine is the last line of a range.
	EndLine int `json:"endLine,omitempty"`
	// Revision and Text are as in BlameParams.
	Revision string  `json:"revision,omitempty"`
	Text     *string `json:"text,omitempty"`
	// Fetch first loads the chats of the pull requests that brought the lines. Without it, no forge is asked.
	Fetch bool `json:"fetch,omitempty"`
}

// WhyResult has no writers for lines that no chat matches.
type WhyResult struct {
	Writers []Writer `json:"writers"`
	// Warnings say why writers may be missing.
	Warnings []string `json:"warnings,omitempty"`
}

// BlameParams names a file of the working tree, or of a revision.
type BlameParams struct {
	// File is an absolute path or a URI.
	File string `json:"file"`
	// Revision is anything that git takes for one. It cannot go with Text.
	Revision string `json:"revision,omitempty"`
	// Text is the file as the editor holds it, when that differs from the saved one.
	Text *string `json:"text,omitempty"`
	// RevisionText is the file as Revision has it, for when git lacks that commit. Only fetched chats are then found,
	// and their commit is null.
	RevisionText *string `json:"revisionText,omitempty"`
	// WithText asks for the text that the lines were counted in.
	WithText bool `json:"withText,omitempty"`
	// Excerpts asks for only the start of each prompt and request, on one line, since every range repeats them.
	Excerpts bool `json:"excerpts,omitempty"`
}

// BlameResult says who wrote a file.
type BlameResult struct {
	// Path is relative to the checkout's root, with slashes.
	Path string `json:"path"`
	// Commit has the file with these very lines. It is null for one with uncommitted changes.
	Commit *string `json:"commit"`
	// Ranges are in order and disjoint, and leave out the lines that no chat matches.
	Ranges []BlameRange `json:"ranges"`
	Text   *string      `json:"text,omitempty"`
	// Warnings say why writers may be missing.
	Warnings []string `json:"warnings,omitempty"`
	// Outdated means that the index could not be brought up to date, so that the writers of other lines are unknown.
	Outdated bool `json:"outdated,omitempty"`
}

// BlameRange is some lines and their writer. Lines count from 1, and End is the last one.
type BlameRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
	Writer
}

// Match says how well lines agree with what a turn wrote.
type Match string

// The matches.
const (
	// MatchExact lines differ in nothing but formatting.
	MatchExact Match = "exact"
	// MatchChanged lines were changed a little since.
	MatchChanged Match = "changed"
)

// Writer is a turn that wrote a line.
type Writer struct {
	ChatID string `json:"chatId"`
	TurnID string `json:"turnId"`
	// Turn counts from 0.
	Turn   int    `json:"turn"`
	Prompt string `json:"prompt"`
	Title  string `json:"title"`
	// Request is the prompt, or where that only agrees, the last one before it that asks for something. Proposal is then
	// the end of the reply that it accepted.
	Request  string  `json:"request"`
	Proposal *string `json:"proposal"`
	Agent    string  `json:"agent"`
	Model    *string `json:"model"`
	// Author is null for the user's own chats.
	Author    *string    `json:"author"`
	StartedAt *time.Time `json:"startedAt"`
	// Branch is the one that the turn ran on.
	Branch *string `json:"branch"`
	// Commit brought the lines, and is null while they are uncommitted. PullRequest is the number of the one that has it.
	Commit      *string `json:"commit"`
	PullRequest *int    `json:"pullRequest"`
	// PullRequestURL is known once a forge has been asked about it.
	PullRequestURL string `json:"pullRequestUrl,omitempty"`
	Match          Match  `json:"match"`
}
