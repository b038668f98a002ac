package index

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
)

// FetchedPull is a pull request whose author's chats were fetched.
type FetchedPull struct {
	ID     int64 `json:"-"`
	RepoID int64 `json:"-"`
	protocol.PullRequest
	Author string `json:"author"`
	// Root is the checkout in which it was fetched.
	Root string `json:"root"`
	// Branch is its name here. BranchID is 0 if it had not been checked out.
	Branch   string `json:"branch,omitempty"`
	BranchID int64  `json:"branchId,omitempty"`
	// HeadCommit and MergeCommit are the forge's word.
	HeadCommit  string `json:"headCommit,omitempty"`
	MergeCommit string `json:"mergeCommit,omitempty"`
	// Bases are commits that, with their ancestors, it cannot have brought.
	Bases []string `json:"bases,omitempty"`
	// ChatIDs are in the comment's order, by which the record names them. One is "" if the chat is the user's own.
	ChatIDs []string     `json:"chatIds"`
	Record  blame.Record `json:"record"`
	// Agents are those of its chats, by id.
	Agents map[string]chat.Agent `json:"agents,omitempty"`
	// Sums are the checksums of their stored turns.
	Sums map[string]string `json:"sums,omitempty"`
}

// EndsAt reports whether a commit is the pull request's last, or the one that its comment describes.
func (p FetchedPull) EndsAt(commit string) bool {
	return commit != "" && (commit == p.HeadCommit || commit == p.Record.Commit)
}

// TurnID is that of one of its turns, where another pull request has a different turn of the chat under the same id.
func (p FetchedPull) TurnID(shared string) string { return fmt.Sprint(shared, "-of-", p.Number) }

// FetchedChat is a chat as one pull request's comment has it.
type FetchedChat struct {
	PullID int64
	chat.Chat
}

func fetchedName(pull protocol.PullRequest) string {
	return strings.ToLower(fmt.Sprintf("%s/%s#%d", pull.Host, pull.Repo, pull.Number))
}

// SaveFetched replaces what was fetched from a pull request, and erases the old text. With no chats it only erases.
// Those that the user has forgotten stay out.
func (x *Index) SaveFetched(ctx context.Context, pull FetchedPull, chats []*chat.Chat) (kept []*chat.Chat, replaced bool, err error) {
	forgotten, err := x.forgotten(ctx)
	if err != nil {
		return nil, false, err
	}
	pull.Agents, pull.Sums = map[string]chat.Agent{}, map[string]string{}
	for _, c := range chats {
		if !forgotten[c.ID] {
			kept, pull.Agents[c.ID], pull.Sums[c.ID] = append(kept, c), c.Agent, hashOf(db.CBOR(c.Turns))
		}
	}
	err = x.archive.Write(ctx, func(tx *sql.Tx) error {
		name := fetchedName(pull.PullRequest)
		old, err := db.Value[int64](ctx, tx, `DELETE FROM fetched_pulls WHERE repo_id = ? AND name = ? RETURNING id`, pull.RepoID, name)
		if replaced = old != 0; err != nil || len(kept) == 0 {
			return err
		}
		id, err := db.Value[int64](ctx, tx, `INSERT INTO fetched_pulls (repo_id, name, pull) VALUES (?, ?, ?) RETURNING id`, pull.RepoID, name, db.CBOR(pull))
		for _, c := range kept {
			if err == nil {
				_, err = tx.ExecContext(ctx, `INSERT INTO fetched_chats VALUES (?, ?, ?, ?)`, id, c.ID, c.Title, db.CBOR(c.Turns))
			}
		}
		return err
	})
	if err == nil && replaced {
		_ = x.archive.emptyLog(ctx) // the old text is hidden already, and a later checkpoint erases it too
	}
	return kept, replaced, err
}

// FetchedPulls lists those of a repository, or with 0 of all, the latest fetch first.
func (x *Index) FetchedPulls(ctx context.Context, repoID int64) ([]FetchedPull, error) {
	return db.Collect(ctx, x.archive, func(p *FetchedPull) []any { return []any{db.FromCBOR(p), &p.ID, &p.RepoID} },
		`SELECT pull, id, repo_id FROM fetched_pulls WHERE ?1 IN (0, repo_id) ORDER BY id DESC`, repoID)
}

// FetchedChats returns those of some pull requests whose ids start with a prefix, the latest fetch first, and within it the
// newest chat. A chat of the user's own hides one with its id.
func (x *Index) FetchedChats(ctx context.Context, pullIDs []int64, prefix string) ([]FetchedChat, error) {
	return db.Collect(ctx, x.archive, func(c *FetchedChat) []any { return []any{&c.PullID, &c.ID, &c.Title, db.FromCBOR(&c.Turns)} },
		`SELECT pull_id, id, title, turns FROM fetched_chats WHERE id >= ?1 AND id < ?2 AND pull_id IN (SELECT value FROM json_each(?3))
		AND NOT EXISTS (SELECT 1 FROM chats WHERE chats.id = fetched_chats.id) ORDER BY pull_id DESC, rowid DESC`,
		prefix, prefix+"\U0010FFFF", db.JSON(pullIDs))
}

// HasFetched reports whether the id of any fetched chat starts with a prefix.
func (x *Index) HasFetched(ctx context.Context, prefix string) (bool, error) {
	return db.Value[bool](ctx, x.archive, `SELECT EXISTS (SELECT 1 FROM fetched_chats WHERE id >= ? AND id < ?)`, prefix, prefix+"\U0010FFFF")
}

// HasFetchedIn reports whether any chat was fetched in a repository.
func (x *Index) HasFetchedIn(ctx context.Context, repoID int64) (bool, error) {
	return db.Value[bool](ctx, x.archive, `SELECT EXISTS (SELECT 1 FROM fetched_chats JOIN fetched_pulls ON fetched_pulls.id = pull_id WHERE repo_id = ?)`, repoID)
}
