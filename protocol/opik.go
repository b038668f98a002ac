package protocol

import "fmt"

// Methods that send chats to Opik.
const (
	// DetectOpik tells which connection the settings, the environment and ~/.opik.config describe. It sends nothing.
	DetectOpik Request[None, OpikConnection] = "opik/detect"
	// VerifyOpik tries a connection, and answers with it as it should be saved.
	VerifyOpik Request[VerifyOpikParams, OpikConnection] = "opik/verify"
	// PlanSync counts what a sync would send. It sends nothing.
	PlanSync Request[SyncParams, SyncPlan] = "opik/plan"
	// Sync answers when the chats have arrived. It reports progress, and can be cancelled.
	Sync Request[SyncParams, SyncResult] = "opik/sync"
	// SetAutoSync turns the sending of each finished turn on or off for a repository.
	SetAutoSync Request[AutoSyncParams, None] = "opik/setAutoSync"
	// ExcludeFromOpik keeps chats from being sent, or lets them be sent again.
	ExcludeFromOpik Request[ExcludeParams, None] = "opik/exclude"
	// RemoveFromOpik is opik/delete without the account of what was where.
	RemoveFromOpik Request[ChatsParams, None] = "opik/remove"
	// DeleteFromOpik excludes chats, and deletes their threads wherever they went. A failure names where they still are.
	DeleteFromOpik Request[ChatsParams, OpikRemoval] = "opik/delete"
	// GetOpikThread gives the address of a chat's thread.
	GetOpikThread Request[ChatParams, ThreadResult] = "opik/thread"
)

// OpikSettings names a destination. The key is a secret, and is kept apart.
type OpikSettings struct {
	URL       string `json:"url,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	Project   string `json:"project,omitempty"`
}

// Describe names the destination in a sentence.
func (s OpikSettings) Describe() string {
	return fmt.Sprintf("the project %q of the workspace %q at %s", s.Project, s.Workspace, s.URL)
}

// VerifyOpikParams is a connection to try. The URL may be as people paste it.
type VerifyOpikParams struct {
	OpikSettings
	// Key may be left out to use one that is already known for that host.
	Key string `json:"key,omitempty"`
}

// OpikConnection describes a destination.
type OpikConnection struct {
	// Configured is false when there is neither a URL nor a key.
	Configured bool   `json:"configured"`
	URL        string `json:"url"`
	// Host is what the key is saved under.
	Host      string `json:"host"`
	Workspace string `json:"workspace"`
	Project   string `json:"project"`
	Cloud     bool   `json:"cloud"`
	HasKey    bool   `json:"hasKey"`
}

// SyncParams names chats: those of IDs, every one on the machine, or else those of a branch in Folder.
type SyncParams struct {
	Folder string `json:"folder,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Repository takes every chat of Folder's repository.
	Repository bool     `json:"repository,omitempty"`
	IDs        []string `json:"ids,omitempty"`
	All        bool     `json:"all,omitempty"`
	Project    string   `json:"project,omitempty"`
	// Recheck compares turns that were already sent with the server, and sends what it has lost.
	Recheck bool `json:"recheck,omitempty"`
	// NoToolSpans leaves out the spans of tool calls. The turns stay without them until a recheck.
	NoToolSpans bool `json:"noToolSpans,omitempty"`
}

// SyncPlan counts what is not in Opik yet.
type SyncPlan struct {
	Connection OpikConnection `json:"connection"`
	Chats      int            `json:"chats"`
	Turns      int            `json:"turns"`
	// Spans is the most that those turns add to the monthly quota, and ToolSpans how many of them are tool calls.
	Spans     int `json:"spans"`
	ToolSpans int `json:"toolSpans"`
	// Large means that the user should hear of the quota first.
	Large bool `json:"large"`
}

// SyncResult counts what a sync did.
type SyncResult struct {
	Project string `json:"project"`
	Chats   int    `json:"chats"`
	// Sent, Updated and Unchanged count turns.
	Sent      int           `json:"sent"`
	Updated   int           `json:"updated"`
	Unchanged int           `json:"unchanged"`
	Refused   []RefusedTurn `json:"refused"`
	// Skipped counts chats that are excluded, local-only or removed.
	Skipped int `json:"skipped"`
}

// RefusedTurn is a turn that the server would not take.
type RefusedTurn struct {
	ChatID string `json:"chatId"`
	TurnID string `json:"turnId"`
	Reason string `json:"reason"`
}

// SyncState is where a chat stands with Opik.
type SyncState string

// The states.
const (
	SyncSynced   SyncState = "synced"
	SyncWaiting  SyncState = "waiting"
	SyncFailed   SyncState = "failed"
	SyncExcluded SyncState = "excluded"
)

// SyncStatus is a chat's state, and the reason for a failure.
type SyncStatus struct {
	State  SyncState `json:"state"`
	Reason *string   `json:"reason"`
}

// AutoSyncParams is the user's consent for one repository.
type AutoSyncParams struct {
	Folder  string `json:"folder"`
	Enabled bool   `json:"enabled"`
	// Agent confines the change to one agent. Without it, it is for every agent that is on.
	Agent string `json:"agent,omitempty"`
}

// AutoSyncAgents says whose turns a repository's automatic sync sends.
type AutoSyncAgents struct {
	Covered []string `json:"covered"`
	// LeftOut are read, and the user has not agreed to send them.
	LeftOut []string `json:"leftOut"`
}

// AutoSyncState is where a repository's automatic sync stands, for the destination in use.
type AutoSyncState struct {
	Folder  string `json:"folder"`
	Enabled bool   `json:"enabled"`
	// Agents is null while it is off.
	Agents *AutoSyncAgents `json:"agents"`
}

// ExcludeParams excludes chats, or takes that back.
type ExcludeParams struct {
	IDs      []string `json:"ids"`
	Excluded bool     `json:"excluded"`
}

// OpikRemoval says what a removal found. All of its chats are now excluded.
type OpikRemoval struct {
	// Deleted holds the ids of the chats that were in Opik, and Absent those of the others.
	Deleted []string `json:"deleted"`
	Absent  []string `json:"absent"`
	// From lists the places that held any.
	From     []OpikSettings `json:"from"`
	Warnings []string       `json:"warnings"`
}

// ThreadResult is a page in Opik.
type ThreadResult struct {
	URL string `json:"url"`
}
