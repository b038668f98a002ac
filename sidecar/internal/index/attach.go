package index

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index/internal/db"
)

// AttachChoices is what the user last chose for a branch's pull request.
type AttachChoices struct {
	// PullRequest is the one last found.
	PullRequest *protocol.PullRequest `json:"pullRequest,omitempty"`
	Mode        protocol.AttachMode   `json:"mode,omitempty"`
	// OpikLinks is nil until the user has said.
	OpikLinks *bool `json:"opikLinks,omitempty"`
	// WholeBranch means that the next comment takes all the branch's chats, and not only those named or already there.
	WholeBranch bool                  `json:"wholeBranch,omitempty"`
	Chats       map[string]ChatChoice `json:"chats,omitempty"`
}

// Set replaces the ticks of a chat.
func (c *AttachChoices) Set(chatID string, choice ChatChoice) {
	if c.Chats == nil {
		c.Chats = map[string]ChatChoice{}
	}
	c.Chats[chatID] = choice
}

// TickChat ticks or unticks a chat, and keeps the ticks of its turns.
func (c *AttachChoices) TickChat(chatID string, selected bool) {
	choice := c.Chats[chatID]
	choice.Selected = &selected
	c.Set(chatID, choice)
}

// DropTick leaves a ticked chat to the rules again. Whatever was held back, the chat or its turns, stays back.
func (c *AttachChoices) DropTick(chatID string) {
	if choice := c.Chats[chatID]; choice.Ticked() {
		choice.Selected = nil
		c.Set(chatID, choice)
	}
}

// ChatChoice holds the ticks that the user set. The others follow the rules.
type ChatChoice struct {
	Selected *bool           `json:"selected,omitempty"`
	Turns    map[string]bool `json:"turns,omitempty"`
	// Restored lists the turns that were ticked when the agent no longer had them. An earlier tick does not outlast a rewind.
	Restored []string `json:"restored,omitempty"`
	// OnlyTicked means that the chat came in through a turn, and brings no turn that was not ticked.
	OnlyTicked bool `json:"onlyTicked,omitempty"`
}

// Ticked reports whether the user asked for the chat.
func (c ChatChoice) Ticked() bool { return c.Selected != nil && *c.Selected }

func (c ChatChoice) holdsBack() bool {
	return c.Selected != nil && !*c.Selected || c.OnlyTicked || slices.Contains(slices.Collect(maps.Values(c.Turns)), false)
}

// Attachment is what was last posted on a pull request. It holds digests of chat text, and never the text.
type Attachment struct {
	BranchID int64 `json:"branchId"`
	// URL is the first comment's. It is empty once the comment is known to be gone.
	URL       string              `json:"url,omitempty"`
	Mode      protocol.AttachMode `json:"mode"`
	OpikLinks bool                `json:"opikLinks,omitempty"`
	ChatIDs   []string            `json:"chatIds"`
	// Chats holds their subagents too.
	Chats map[string]PostedChat `json:"chats"`
}

// PostedChat is a chat as far as it was posted.
type PostedChat struct {
	TitleDigest string                `json:"titleDigest"`
	Turns       map[string]PostedTurn `json:"turns"`
}

// PostedTurn is a turn as far as it was posted.
type PostedTurn struct {
	Steps  int    `json:"steps"`
	Digest string `json:"digest"`
}

const selectAttachChoices = `SELECT choices FROM attach_choices WHERE branch_id = ?`

// AttachChoices is zero for a branch that has none.
func (x *Index) AttachChoices(ctx context.Context, branchID int64) (AttachChoices, error) {
	return db.JSONValue[AttachChoices](ctx, x.state, selectAttachChoices, branchID)
}

// ChangeAttachChoices changes a branch's choices with no other process in between. Branch 0, a detached HEAD, keeps none.
func (x *Index) ChangeAttachChoices(ctx context.Context, branchID int64, change func(*AttachChoices)) error {
	if branchID == 0 {
		return nil
	}
	holdsBack := false
	err := x.state.WriteThrough(ctx, func(tx *sql.Tx) error {
		choices, err := db.JSONValue[AttachChoices](ctx, tx, selectAttachChoices, branchID)
		if err != nil {
			return err
		}
		change(&choices)
		holdsBack = slices.ContainsFunc(slices.Collect(maps.Values(choices.Chats)), ChatChoice.holdsBack)
		_, err = tx.ExecContext(ctx,
			`INSERT INTO attach_choices VALUES (?1, ?2) ON CONFLICT DO UPDATE SET choices = ?2 WHERE choices != ?2`, branchID, db.JSON(choices))
		return err
	})
	if err != nil || !holdsBack {
		return err
	}
	return x.GuardChoices(ctx)
}

// Attachment is zero for a nil pull request, and for one that has none.
func (x *Index) Attachment(ctx context.Context, on *protocol.PullRequest) (attachment Attachment, err error) {
	if on != nil {
		_, err = db.Found(x.state.QueryRowContext(ctx, `SELECT attachment FROM attachments WHERE (host, repo, number) = (?, ?, ?)`,
			on.Host, on.Repo, on.Number).Scan(db.FromJSON(&attachment)))
	}
	return attachment, err
}

// SaveAttachment replaces what is known of a pull request's comments. One with no chats is deleted.
func (x *Index) SaveAttachment(ctx context.Context, on protocol.PullRequest, attachment Attachment) error {
	if len(attachment.ChatIDs) == 0 {
		return x.state.Exec(ctx, `DELETE FROM attachments WHERE (host, repo, number) = (?, ?, ?)`, on.Host, on.Repo, on.Number)
	}
	return x.state.Exec(ctx, `INSERT OR REPLACE INTO attachments VALUES (?, ?, ?, ?)`, on.Host, on.Repo, on.Number, db.JSON(attachment))
}
