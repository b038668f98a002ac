package protocol

import "time"

// Methods that list and find chats.
const (
	// ListChats answers at once, with what is known so far.
	ListChats Request[ListParams, ListResult] = "chats/list"
	// ListBranches gives the repository's branches that have chats, most recently used first.
	ListBranches Request[FolderParams, BranchesResult] = "branches/list"
	// ListLinkable gives the repository's branches, with or without chats, less those that all the named chats are on.
	// The one that is checked out comes first, and then the most recently used.
	ListLinkable Request[LinkableParams, BranchesResult] = "branches/linkable"
	// ListUnplaced gives the chats that are on no branch, and in this repository or in none.
	ListUnplaced Request[FolderParams, ChatsResult] = "chats/unplaced"
	// SearchChats gives the best matches first.
	SearchChats Request[SearchParams, SearchResult] = "chats/search"
	// ForgetChats erases the local copy of chats, and keeps them out.
	ForgetChats Request[ChatsParams, None] = "chats/forget"
	// UndoForget lets forgotten chats be read again, and reads them. It fails if one does not come back.
	UndoForget Request[ChatsParams, UndoForgetResult] = "chats/undoForget"
	// ForgetAgent is ForgetChats for every chat of one agent that has been read.
	ForgetAgent Request[AgentParams, ForgetResult] = "chats/forgetAgent"
	// ChatsChanged is sent to the editor when an answer to chats/list may have changed.
	ChatsChanged Notification[None] = "chats/changed"
)

// Summary is one row of a list of chats.
type Summary struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Agent is cursor, claude-code or codex. A fetched chat may have one that only a newer Backstory knows.
	Agent string `json:"agent"`
	// Author is null for the user's own chats, and a forge login for fetched ones, which can only be read or forgotten.
	Author *string `json:"author"`
	// Source is ide, cli or transcript. A fetched chat is a transcript.
	Source    string     `json:"source"`
	CreatedAt *time.Time `json:"createdAt"`
	UpdatedAt *time.Time `json:"updatedAt"`
	TurnCount int        `json:"turnCount"`
	Repo      *string    `json:"repo"`
	// Removed means that its agent no longer has the chat and Backstory still does.
	Removed bool `json:"removed"`
	// Running is known only for a chat of the Cursor CLI.
	Running      *bool        `json:"running"`
	Branches     []BranchLink `json:"branches"`
	Archived     bool         `json:"archived"`
	LinesAdded   int          `json:"linesAdded"`
	LinesRemoved int          `json:"linesRemoved"`
	// Attached is set in a folder's lists, when the chat is on the pull request of the listed branch or else of the one
	// that is checked out. AlsoAttached is the second, for a chat that is on both.
	Attached     *Attached `json:"attached"`
	AlsoAttached *Attached `json:"alsoAttached,omitempty"`
	// Sync is null for a chat that was never sent to the Opik project in use, queued or excluded.
	Sync *SyncStatus `json:"sync"`
	// InOpik lists every place that the chat went to and has not been removed from, whatever Sync says.
	InOpik []OpikSettings `json:"inOpik,omitempty"`
}

// BranchLink puts a chat on a branch.
type BranchLink struct {
	Name string `json:"name"`
	Repo string `json:"repo"`
	// Evidence holds checkout, cursor, agent, edits or manual. Agent is what cursor is, for the other agents.
	Evidence []string `json:"evidence"`
	// Explanation is the evidence in words.
	Explanation string `json:"explanation"`
}

// ChatParams names a chat by its id, or by a unique prefix of it.
type ChatParams struct {
	ID string `json:"id"`
}

// ShowParams names a chat, or one turn of it.
type ShowParams struct {
	ID string `json:"id"`
	// Turn counts from 1, as the headings of a chat do. Without it, the chat is whole.
	Turn int `json:"turn,omitempty"`
}

// ChatsParams names chats.
type ChatsParams struct {
	IDs []string `json:"ids"`
}

// AgentParams names an agent: cursor, claude-code or codex.
type AgentParams struct {
	Agent string `json:"agent"`
}

// ForgetResult counts the chats that were erased, less their subagents.
type ForgetResult struct {
	Chats int `json:"chats"`
}

// UndoForgetResult counts the chats that are back.
type UndoForgetResult struct {
	Chats int `json:"chats"`
	// Notes say when the others will be: a fetched chat waits for the next fetch.
	Notes []string `json:"notes,omitempty"`
}

// LinkableParams names a repository by a folder, and chats by their whole ids.
type LinkableParams struct {
	Folder string   `json:"folder"`
	IDs    []string `json:"ids"`
}

// ListParams names a branch: by default, the one checked out in Folder.
type ListParams struct {
	Folder string `json:"folder"`
	Branch string `json:"branch,omitempty"`
}

// ListResult is a branch's chats, newest first.
type ListResult struct {
	Branch *string   `json:"branch"`
	Chats  []Summary `json:"chats"`
	// Indexing is true while more of this folder's chats may come.
	Indexing bool    `json:"indexing"`
	Repo     *string `json:"repo"`
	// PullRequest is the one last found for the branch. Listing never asks a forge.
	PullRequest *PullRequest `json:"pullRequest"`
	// HasComment means that chats are attached to it, whether or not they are the branch's.
	HasComment bool `json:"hasComment"`
	// HasFetched means that review/fetched has something to list.
	HasFetched bool `json:"hasFetched"`
	LocalOnly  bool `json:"localOnly"`
	AutoSync   bool `json:"autoSync"`
	// AutoSyncAgents says whose turns that is. It is null while automatic sync is off.
	AutoSyncAgents *AutoSyncAgents `json:"autoSyncAgents"`
	// Manager is the tool that keeps HEAD off every branch, if one does.
	Manager BranchManager `json:"manager,omitempty"`
	// Problems say why the list may be empty or short.
	Problems []Problem `json:"problems"`
}

// BranchManager is a tool that works on branches without checking them out. Its value is its name.
type BranchManager string

// The tools that are recognised.
const (
	ManagerJJ        BranchManager = "jj"
	ManagerGitButler BranchManager = "GitButler"
)

// ChatsResult is a list of chats, newest first.
type ChatsResult struct {
	Chats []Summary `json:"chats"`
}

// BranchesResult lists branches.
type BranchesResult struct {
	Branches []BranchSummary `json:"branches"`
}

// BranchSummary is a branch, and how many chats it has.
type BranchSummary struct {
	Name      string     `json:"name"`
	ChatCount int        `json:"chatCount"`
	UpdatedAt *time.Time `json:"updatedAt"`
}

// SearchParams looks for chats that hold all the words of Query.
type SearchParams struct {
	// Folder confines the search to its repository. Without it, every chat is searched.
	Folder string `json:"folder,omitempty"`
	Query  string `json:"query"`
	Limit  int    `json:"limit,omitempty"`
	// Deep also reads thinking, tool output and diffs, which is slow. What only that finds comes last, newest first.
	Deep bool `json:"deep,omitempty"`
}

// SearchResult lists matches, best first.
type SearchResult struct {
	Hits []SearchHit `json:"hits"`
}

// SearchHit is a chat, and where it matched best.
type SearchHit struct {
	Summary
	// TurnID is null when only the title matched.
	TurnID *string `json:"turnId"`
	// SubagentID is set when the match is in a subagent that worked for that turn.
	SubagentID string `json:"subagentId,omitempty"`
	// Snippet is the text around the match. Only the first 50 hits have one.
	Snippet string `json:"snippet"`
}

// IndexResult counts the chats after everything was read.
type IndexResult struct {
	Chats int `json:"chats"`
	// Unreadable counts those that are stored in a shape that cannot be read.
	Unreadable int `json:"unreadable"`
}
