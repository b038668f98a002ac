package protocol

// Methods that put chats on a pull request.
const (
	// PreviewAttach posts nothing. It remembers the choices that it is given.
	PreviewAttach Request[AttachParams, AttachPreview] = "attach/preview"
	// ChooseAttach saves ticks at once, in the order they were sent, and asks no forge.
	ChooseAttach Request[ChooseParams, None] = "attach/choose"
	// CheckPreview says whether anything that a preview rests on has changed. Ask after chats/changed.
	CheckPreview Request[CheckParams, CheckResult] = "attach/check"
	// PostAttach posts exactly what a preview showed, and refuses one that is void.
	PostAttach Request[PostParams, AttachResult] = "attach/post"
	// Detach takes chats off a pull request: all of them, when none is named.
	Detach Request[DetachParams, AttachResult] = "attach/detach"
	// Export gives chats as redacted Markdown. It needs no forge.
	Export Request[ChatsParams, ExportResult] = "chats/export"
)

// ForgeKind names a forge's API.
type ForgeKind string

// The forges. Forgejo speaks Gitea's API.
const (
	ForgeGitHub ForgeKind = "github"
	ForgeGitLab ForgeKind = "gitlab"
	ForgeGitea  ForgeKind = "gitea"
)

// ForgeHost is a self-hosted forge that the user named.
type ForgeHost struct {
	Kind ForgeKind `json:"kind"`
	// Host may carry a port.
	Host string `json:"host"`
}

// SSHHost is a host on which a forge serves git over SSH, and that is not its web host.
type SSHHost struct {
	Host string `json:"host"`
	// Forge is github.com, gitlab.com, or the Host of a ForgeHost.
	Forge string `json:"forge"`
}

// AttachMode says how much of a chat is posted.
type AttachMode string

// The modes.
const (
	ModeBrief AttachMode = "brief"
	ModeFull  AttachMode = "full"
	ModeLink  AttachMode = "link"
)

// PullRequest is a pull or merge request.
type PullRequest struct {
	Host string `json:"host"`
	// Repo is the target repository's full name.
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	Title  string `json:"title"`
	URL    string `json:"url"`
	Public bool   `json:"public"`
}

// Attached says that a chat is on a pull request.
type Attached struct {
	Number int `json:"number"`
	// Repo is the pull request's target repository.
	Repo string `json:"repo"`
	// URL is the comment's.
	URL string `json:"url"`
	// Stale means that the chat has newer turns than the comment.
	Stale bool `json:"stale"`
}

// AttachParams describes a comment. What is left out is as the user last chose.
type AttachParams struct {
	Folder string `json:"folder"`
	// Branch is by default the one that is checked out.
	Branch string `json:"branch,omitempty"`
	// IDs are added to the chats already there. Without IDs or Choices, the branch's chats are taken.
	// Choices alone change the last preview; beside an empty list of IDs, they add to the chats already there.
	IDs []string `json:"ids,omitempty"`
	// TickedOnly takes the chats that are ticked or already there, and no others of the branch.
	TickedOnly bool `json:"tickedOnly,omitempty"`
	// Choices are ticks that the user changed.
	Choices []Choice   `json:"choices,omitempty"`
	Mode    AttachMode `json:"mode,omitempty"`
	// PullRequest is a number, and Repo its target repository where numbers clash.
	PullRequest int    `json:"pullRequest,omitempty"`
	Repo        string `json:"repo,omitempty"`
	// OpikLinks asks for links to Opik even on a public repository.
	OpikLinks *bool `json:"opikLinks,omitempty"`
}

// ChooseParams holds choices to save. They mean what they do in AttachParams.
type ChooseParams struct {
	Folder string `json:"folder"`
	// PreviewID is the preview in which they were made. Without one, they are for Branch, or the branch that Folder has out.
	PreviewID string     `json:"previewId,omitempty"`
	Branch    string     `json:"branch,omitempty"`
	IDs       []string   `json:"ids,omitempty"`
	Choices   []Choice   `json:"choices,omitempty"`
	Mode      AttachMode `json:"mode,omitempty"`
	OpikLinks *bool      `json:"opikLinks,omitempty"`
}

// Choice ticks or unticks a chat, or one turn of it.
type Choice struct {
	ChatID   string `json:"chatId"`
	TurnID   string `json:"turnId,omitempty"`
	Selected bool   `json:"selected"`
}

// AttachPreview is what would be posted.
type AttachPreview struct {
	// ID is handed to attach/post.
	ID   string     `json:"id"`
	Mode AttachMode `json:"mode"`
	// PullRequest is null when none was found. Problem then says why, and the preview cannot be posted.
	PullRequest *PullRequest     `json:"pullRequest"`
	Problem     *Problem         `json:"problem"`
	Chats       []OfferedChat    `json:"chats"`
	Comments    []PreviewComment `json:"comments"`
	Redactions  int              `json:"redactions"`
	OpikLinks   bool             `json:"opikLinks"`
	// Update means that an earlier comment will be edited.
	Update   bool     `json:"update"`
	Warnings []string `json:"warnings"`
}

// OfferedChat is a chat that can be ticked.
type OfferedChat struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Agent    string `json:"agent"`
	Selected bool   `json:"selected"`
	// Reason says why it is offered.
	Reason string        `json:"reason"`
	Turns  []OfferedTurn `json:"turns"`
}

// OfferedTurn is a turn that can be ticked.
type OfferedTurn struct {
	ID string `json:"id"`
	// Prompt is an excerpt on one line.
	Prompt   string  `json:"prompt"`
	Branch   *string `json:"branch"`
	Selected bool    `json:"selected"`
	// Removed means that the agent no longer has the turn, as after a rewind.
	Removed bool `json:"removed,omitempty"`
}

// PreviewComment is one comment.
type PreviewComment struct {
	Markdown string `json:"markdown"`
	// HTML is Markdown rendered, with nothing that runs or loads.
	HTML string `json:"html"`
}

// CheckParams names a preview.
type CheckParams struct {
	PreviewID string `json:"previewId"`
	// AskForge also looks for a comment that was changed by hand, or from another machine.
	AskForge bool `json:"askForge,omitempty"`
}

// CheckResult says whether a preview still holds.
type CheckResult struct {
	// Void says what has changed, in a sentence without its full stop. It is null while the preview holds.
	Void *string `json:"void"`
}

// PostParams confirms a preview.
type PostParams struct {
	PreviewID string `json:"previewId"`
}

// DetachParams names the chats to take off a pull request.
type DetachParams struct {
	Folder      string   `json:"folder"`
	Branch      string   `json:"branch,omitempty"`
	IDs         []string `json:"ids,omitempty"`
	PullRequest int      `json:"pullRequest,omitempty"`
	Repo        string   `json:"repo,omitempty"`
}

// AttachResult is the pull request after a change.
type AttachResult struct {
	PullRequest PullRequest `json:"pullRequest"`
	// URL is the first comment's, or null when none is left.
	URL      *string  `json:"url"`
	Comments int      `json:"comments"`
	ChatIDs  []string `json:"chatIds"`
	// Warnings say what differs from what was asked for, such as a comment that had to be shortened.
	Warnings []string `json:"warnings"`
}

// ExportResult is redacted Markdown.
type ExportResult struct {
	Markdown   string `json:"markdown"`
	Redactions int    `json:"redactions"`
}
