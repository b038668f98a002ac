package index

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/link"
)

// saveLinkFacts runs inside the transaction that saves a changed chat, after its rows in chats and turns are written.
// Changed holds the turns whose content is new.
func saveLinkFacts(ctx context.Context, tx *sql.Tx, head *chat.Chat, changed []*chat.Turn) error {
	var turns, attempts [][]any
	for _, turn := range changed {
		turns = append(turns, []any{asJSON(link.TurnOf(turn)), head.ID, turn.ID})
	}
	for _, attempt := range head.Attempts {
		attempts = append(attempts, []any{head.ID, attempt, attempt == head.ChosenAttempt})
	}
	if err := execEach(ctx, tx, `INSERT OR REPLACE INTO link_attempts VALUES (?, ?, ?)`, attempts); err != nil {
		return err
	}
	return execEach(ctx, tx, `INSERT OR REPLACE INTO link_turns SELECT number, ? FROM turns WHERE chat_id = ? AND id = ?`, turns)
}

// execEach runs one statement with each list of arguments.
func execEach(ctx context.Context, tx *sql.Tx, statement string, arguments [][]any) error {
	if len(arguments) == 0 {
		return nil
	}
	prepared, err := tx.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	defer func() { _ = prepared.Close() }()
	// The driver starts a goroutine for each statement that can be cancelled.
	steady := context.WithoutCancel(ctx)
	for _, args := range arguments {
		if _, err := prepared.ExecContext(steady, args...); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// statements gathers writes, to run each statement once over all of its arguments, in order of first use.
type statements struct {
	order     []string
	arguments map[string][][]any
}

// newStatements fixes the order of the statements that depend on it.
func newStatements(first ...string) *statements {
	return &statements{order: first, arguments: map[string][][]any{}}
}

func (s *statements) add(statement string, args ...any) {
	if s.arguments[statement] == nil && !slices.Contains(s.order, statement) {
		s.order = append(s.order, statement)
	}
	s.arguments[statement] = append(s.arguments[statement], args)
}

func (s *statements) run(ctx context.Context, tx *sql.Tx) error {
	for _, statement := range s.order {
		if err := execEach(ctx, tx, statement, s.arguments[statement]); err != nil {
			return err
		}
	}
	return nil
}

// commit runs the statements in a transaction of their own, if there are any.
func (s *statements) commit(ctx context.Context, d *database) error {
	if len(s.arguments) == 0 {
		return nil
	}
	return d.write(ctx, func(tx *sql.Tx) error { return s.run(ctx, tx) })
}

// eachRow scans every row of a query into targets, and calls use after each.
func eachRow(ctx context.Context, q querier, targets []any, use func(), query string, args ...any) error {
	_, err := collect(ctx, q, func(rows *sql.Rows) (none struct{}, err error) {
		if err = rows.Scan(targets...); err == nil {
			use()
		}
		return none, err
	}, query, args...)
	return err
}

// ChatToPlace is a chat whose seats must be worked out again.
type ChatToPlace struct {
	link.Chat
	// Subagents are those that the chat started itself, and Parent the chat that started it.
	Subagents []string
	Parent    string
	// LastCheckout is where the chat was placed before, if it was.
	LastCheckout int64
	changes      int64
}

// ChatsToPlace returns some changed chats, with all whose links depend on them and all that theirs depend on.
func (x *Index) ChatsToPlace(ctx context.Context, limit int) (chats map[string]*ChatToPlace, err error) {
	ids, err := column[string](ctx, x.archive.pool, `
		WITH RECURSIVE related (id) AS (
			SELECT * FROM (SELECT chat_id FROM link_unplaced LIMIT ?)
			UNION SELECT child_id FROM subagents JOIN related ON parent_id = id
			UNION SELECT parent_id FROM subagents JOIN related ON child_id = id
			UNION SELECT child_id FROM link_attempts JOIN related ON parent_id = id)
		SELECT id FROM related`, limit)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	err = x.archive.read(ctx, func(tx *sql.Tx) error {
		if chats, err = loadLinkHeads(ctx, tx, ids); err != nil {
			return err
		}
		return loadLinkTurns(ctx, tx, ids, chats)
	})
	if err != nil {
		return nil, err
	}
	var id string
	var checkout int64
	return chats, eachRow(ctx, x.state.pool, []any{&id, &checkout}, func() {
		if c := chats[id]; c != nil {
			c.LastCheckout = checkout
		}
	}, `SELECT chat_id, checkout_id FROM chat_checkouts WHERE chat_id IN (SELECT value FROM json_each(?))`, asJSON(ids))
}

func loadLinkHeads(ctx context.Context, q querier, ids []string) (map[string]*ChatToPlace, error) {
	chats := map[string]*ChatToPlace{}
	_, err := collect(ctx, q, func(rows *sql.Rows) (*ChatToPlace, error) {
		var head chat.Chat
		var notes []chat.Place
		c := &ChatToPlace{}
		err := rows.Scan(&c.ID, fromJSON{&head}, fromJSON{&notes}, fromJSON{&c.Subagents}, &c.Parent, &c.Unchosen, &c.changes)
		c.Created, c.Updated, c.Place = link.MomentOf(head.CreatedAt), link.MomentOf(head.UpdatedAt), head.Place
		for _, note := range notes {
			c.Place = c.Place.Merge(note)
		}
		if head.Parent != nil {
			c.CallID = head.Parent.CallID
		}
		chats[c.ID] = c
		return c, err
	}, `SELECT id, head,
			(SELECT json_group_array(json(place) ORDER BY store) FROM notes WHERE chat_id = id),
			(SELECT json_group_array(child_id) FROM subagents WHERE parent_id = id),
			coalesce((SELECT min(parent_id) FROM subagents WHERE child_id = id), ''),
			coalesce((SELECT NOT max(chosen) FROM link_attempts WHERE child_id = id), 0),
			coalesce((SELECT changes FROM link_unplaced WHERE chat_id = id), 0)
		FROM chats WHERE id IN (SELECT value FROM json_each(?))`, asJSON(ids))
	return chats, err
}

func loadLinkTurns(ctx context.Context, q querier, ids []string, chats map[string]*ChatToPlace) error {
	var id string
	var turn link.Turn
	return eachRow(ctx, q, []any{&id, fromJSON{&turn}}, func() {
		chats[id].Turns = append(chats[id].Turns, turn)
		turn = link.Turn{}
	}, `SELECT chat_id, facts FROM turns JOIN link_turns USING (number)
		WHERE chat_id IN (SELECT value FROM json_each(?)) AND position IS NOT NULL ORDER BY position`, asJSON(ids))
}
