package linkdb

import (
	"context"
	"database/sql"

	"github.com/klauspost/compress/s2"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/sqlfile"
)

// TurnFacts is what linking needs of a turn, encoded.
type TurnFacts struct {
	facts   []byte
	patches map[int64][]byte
}

// FactsOf is the slow part of SaveTurn, and needs no transaction.
func FactsOf(turn *chat.Turn) TurnFacts {
	facts := link.TurnOf(turn)
	encoded := TurnFacts{db.CBOR(facts), map[int64][]byte{}}
	for _, edit := range facts.Edits {
		if edit.ID != 0 {
			encoded.patches[edit.ID] = s2.Encode(nil, []byte(edit.Diff))
		}
	}
	return encoded
}

// SaveTurn stores the facts of the turn in a row of the archive. Known means that the row is not new.
func SaveTurn(ctx context.Context, tx *sqlfile.Prepared, number int64, turn TurnFacts, known bool) error {
	_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO link_turns VALUES (?, ?)`, number, turn.facts)
	if known && err == nil {
		_, err = tx.ExecContext(ctx, `DELETE FROM link_patches WHERE number = ?`, number)
	}
	for edit, diff := range turn.patches {
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO link_patches VALUES (?, ?, ?)`, number, edit, diff)
		}
	}
	return err
}

// QueueChat is the statement that has a chat placed again, if it is stored.
const QueueChat = `INSERT INTO link_unplaced (chat_id) SELECT id FROM chats WHERE id = ? ON CONFLICT DO UPDATE SET changes = changes + 1`

// SaveAttempts notes which chat of a best-of-N run was chosen.
func SaveAttempts(ctx context.Context, tx *sql.Tx, run *chat.Chat) error {
	writes := db.NewWrites()
	for _, attempt := range run.Attempts {
		writes.Add(`INSERT OR REPLACE INTO link_attempts VALUES (?, ?)`, attempt, attempt == run.ChosenAttempt)
		writes.Add(QueueChat, attempt)
	}
	return writes.Run(ctx, tx)
}

// AwaitsItsRun reports whether a chat is a best-of-N attempt of a run that has not been read.
func (s *Store) AwaitsItsRun(ctx context.Context, id string) (bool, error) {
	return db.Value[bool](ctx, s.archive, `SELECT EXISTS (SELECT 1 FROM chats
		WHERE id = ? AND head ->> 'isAttempt' AND id NOT IN (SELECT chat_id FROM link_attempts))`, id)
}

// ChatToPlace is a chat whose placements must be worked out again.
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
func (s *Store) ChatsToPlace(ctx context.Context, limit int) (chats map[string]*ChatToPlace, err error) {
	ids, err := db.Column[string](ctx, s.archive, `
		WITH RECURSIVE related (id) AS (
			SELECT * FROM (SELECT chat_id FROM link_unplaced LIMIT ?)
			UNION SELECT child_id FROM subagents JOIN related ON parent_id = id
			UNION SELECT parent_id FROM subagents JOIN related ON child_id = id)
		SELECT id FROM related`, limit)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	err = s.archive.Read(ctx, func(tx *sql.Tx) error {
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
	return chats, db.EachRow(ctx, s.state, []any{&id, &checkout}, func() {
		if c := chats[id]; c != nil {
			c.LastCheckout = checkout
		}
	}, `SELECT chat_id, checkout_id FROM chat_checkouts WHERE chat_id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

func loadLinkHeads(ctx context.Context, q db.Querier, ids []string) (map[string]*ChatToPlace, error) {
	chats := map[string]*ChatToPlace{}
	var c ChatToPlace
	var head chat.Chat
	var notes []chat.Place
	var chosen sql.NullBool
	targets := []any{&c.ID, db.FromJSON(&head), db.FromJSON(&notes), db.FromJSON(&c.Subagents), &c.Parent, &chosen, &c.changes, &c.Read}
	return chats, db.EachRow(ctx, q, targets, func() {
		c.Agent, c.Source, c.Created, c.Updated, c.Place = head.Agent, head.Source, link.MomentOf(head.CreatedAt), link.MomentOf(head.UpdatedAt), head.Place
		c.Unchosen = (chosen.Valid || head.IsAttempt) && !chosen.Bool
		for _, note := range notes {
			c.Place = c.Place.Merge(note)
		}
		if head.Parent != nil {
			c.CallID = head.Parent.CallID
		}
		chats[c.ID] = new(c)
		c, head, notes = ChatToPlace{}, chat.Chat{}, nil
	}, `SELECT id, head,
			(SELECT json_group_array(json(place) ORDER BY store) FROM notes WHERE chat_id = id),
			(SELECT json_group_array(child_id) FROM subagents WHERE parent_id = id),
			coalesce((SELECT min(parent_id) FROM subagents WHERE child_id = id), ''),
			(SELECT chosen FROM link_attempts WHERE chat_id = id),
			coalesce((SELECT changes FROM link_unplaced WHERE chat_id = id), 0),
			grown_at
		FROM chats WHERE id IN (SELECT value FROM json_each(?))`, db.JSON(ids))
}

func loadLinkTurns(ctx context.Context, q db.Querier, ids []string, chats map[string]*ChatToPlace) error {
	var id string
	var turn link.Turn
	return db.EachRow(ctx, q, []any{&id, db.FromCBOR(&turn)}, func() {
		chats[id].Turns = append(chats[id].Turns, turn)
		turn = link.Turn{}
	}, `SELECT chat_id, facts FROM turns JOIN link_turns USING (number)
		WHERE chat_id IN (SELECT value FROM json_each(?)) AND position IS NOT NULL ORDER BY position`, db.JSON(ids))
}
