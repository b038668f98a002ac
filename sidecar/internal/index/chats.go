package index

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
)

// Row is a chat as a list shows it.
type Row struct {
	ID, Title            string
	Agent                chat.Agent
	Source               chat.Source
	Store                string
	CreatedAt, UpdatedAt time.Time
	TurnCount            int
	LinesAdded           int
	LinesRemoved         int
	Archived, Removed    bool
	// Subagent chats are reached through their parent, and are not listed. One whose parent is gone is none.
	Subagent bool
	// Revision rises with each change to the chat or its notes.
	Revision int64
}

const newestFirst = ` ORDER BY coalesce(updated_at, created_at, 0) DESC, id`

// Rows returns those of the chats that exist, newest first.
func (x *Index) Rows(ctx context.Context, ids []string) ([]Row, error) {
	off, err := x.AgentsOff(ctx)
	if err != nil {
		return nil, err
	}
	return db.Collect(ctx, x.archive, func(r *Row) []any {
		return []any{&r.ID, &r.Title, &r.Agent, &r.Source, &r.Store, db.FromMillis(&r.CreatedAt), db.FromMillis(&r.UpdatedAt),
			&r.TurnCount, &r.LinesAdded, &r.LinesRemoved, &r.Archived, &r.Removed, &r.Subagent, &r.Revision}
	}, `SELECT id, title, agent, source, store, created_at, updated_at, turn_count, lines_added, lines_removed, archived, removed, `+
		isSubagent+`, revision FROM chats WHERE id IN (SELECT value FROM json_each(?)) AND `+agentIsOn+newestFirst, db.JSON(ids), db.JSON(off))
}

// Listed returns those of the chats that exist and are not subagents, newest first.
func (x *Index) Listed(ctx context.Context, ids []string) ([]string, error) {
	return x.listedWhere(ctx, `id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

// AllChats returns every chat that is not a subagent, newest first.
func (x *Index) AllChats(ctx context.Context) ([]string, error) {
	return x.listedWhere(ctx, `true`)
}

func (x *Index) listedWhere(ctx context.Context, condition string, args ...any) ([]string, error) {
	off, err := x.AgentsOff(ctx)
	if err != nil {
		return nil, err
	}
	return db.Column[string](ctx, x.archive,
		`SELECT id FROM chats WHERE `+condition+` AND `+agentIsOn+` AND NOT `+isSubagent+newestFirst, append(args, db.JSON(off))...)
}

// Head returns a chat without its turns and links. Notes from other stores are merged into its Place.
func (x *Index) Head(ctx context.Context, id string) (*chat.Chat, error) {
	head, err := loadHead(ctx, x.archive, id)
	if err != nil {
		return nil, err
	}
	return x.unlessOff(ctx, head)
}

// Chat returns a whole chat, without its links.
func (x *Index) Chat(ctx context.Context, id string) (c *chat.Chat, err error) {
	err = x.archive.Read(ctx, func(tx *sql.Tx) error {
		c, err = loadChat(ctx, tx, id)
		return err
	})
	if err != nil {
		return nil, err
	}
	return x.unlessOff(ctx, c)
}

func loadChat(ctx context.Context, q db.Querier, id string) (c *chat.Chat, err error) {
	if c, err = loadHead(ctx, q, id); err == nil {
		c.Turns, err = loadTurns(ctx, q, `t.chat_id = ?`, id)
	}
	return c, err
}

func loadHead(ctx context.Context, q db.Querier, id string) (*chat.Chat, error) {
	var head chat.Chat
	ok, err := db.Found(q.QueryRowContext(ctx, `SELECT head, removed FROM chats WHERE id = ?`, id).Scan(db.FromJSON(&head), &head.Removed))
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, notFound(id)
	}
	if head.Place, err = withNotes(ctx, q, id, head.Place); err != nil {
		return nil, err
	}
	children, err := db.Column[string](ctx, q, `SELECT child_id FROM subagents WHERE parent_id = ?`, id)
	head.Subagents = lists.Union(head.Subagents, children)
	return &head, err
}

const shownCandidates = 5

// Resolve returns the id of the one chat, read or still pending, whose id is or starts with prefix.
func (x *Index) Resolve(ctx context.Context, prefix string) (string, error) {
	if prefix == "" {
		return "", protocol.NewProblem(protocol.ProblemInvalid, "the chat id is empty; "+advice.FindIDHere)
	}
	ids, err := db.Column[string](ctx, x.archive, `
		SELECT id FROM chats WHERE id >= ?1 AND id < ?2
		UNION SELECT chat_id FROM entries WHERE chat_id >= ?1 AND chat_id < ?2 AND changes > changes_read
		ORDER BY 1 LIMIT ?3`, prefix, prefix+"\U0010FFFF", shownCandidates)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", notFound(prefix)
	case len(ids) == 1 || ids[0] == prefix:
		return ids[0], nil
	}
	return "", Ambiguous(prefix, ids)
}

// Ambiguous is the failure of a prefix that several ids have.
func Ambiguous(prefix string, ids []string) error {
	return protocol.NewProblem(protocol.ProblemInvalid,
		"several chats have an id that starts with %q (%s); give more of it", prefix, strings.Join(ids[:min(len(ids), shownCandidates)], ", "))
}

func notFound(id string) error {
	return protocol.NewProblem(protocol.ProblemNotFound, "no chat has the id %q; "+advice.FindID, id)
}
