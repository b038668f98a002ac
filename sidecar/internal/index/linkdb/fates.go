package linkdb

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// Untraceable is the id that ChatsWithEdits gives an edit that was applied, and whose lines the agent did not record.
const Untraceable = -1

// ChatsWithEdits returns those of some chats that exist, with the facts of their turns.
func (s *Store) ChatsWithEdits(ctx context.Context, ids []string) (chats map[string]*ChatToPlace, err error) {
	err = s.archive.Read(ctx, func(tx *sql.Tx) error {
		if chats, err = loadLinkHeads(ctx, tx, ids); err != nil {
			return err
		}
		var id string
		var turn link.Turn
		var applied []struct{ Path string }
		return db.EachRow(ctx, tx, []any{&id, db.FromCBOR(&turn), db.FromJSON(&applied)}, func() {
			for _, file := range applied {
				if !slices.ContainsFunc(turn.Edits, func(edit blame.Edit) bool { return edit.Path == file.Path && edit.ID != 0 }) {
					turn.Edits = append(turn.Edits, blame.Edit{Path: file.Path, ID: Untraceable})
				}
			}
			chats[id].Turns = append(chats[id].Turns, turn)
			turn, applied = link.Turn{}, nil
		}, `SELECT chat_id, facts, files FROM turns JOIN link_turns USING (number)
			WHERE `+ofChats+` AND position IS NOT NULL ORDER BY position`, db.JSON(ids))
	})
	return chats, err
}

// ReposEditedBy returns the repositories that some chats belong to or have edited.
func (s *Store) ReposEditedBy(ctx context.Context, ids []string) ([]int64, error) {
	return db.Column[int64](ctx, s.archive, `SELECT DISTINCT repo_id FROM link_seats
		WHERE `+ofChats+` AND repo_id AND (checkout_id OR first_edit_at IS NOT NULL)`, db.JSON(ids))
}

// Verdict is a chat's links in one repository.
type Verdict struct {
	ChatID string
	Repo   int64
	// Checkout is set in the chat's own repository.
	Checkout int64
	Turns    map[string]link.TurnResult
}

// Verdicts returns those that some chats have, in any repository.
func (s *Store) Verdicts(ctx context.Context, ids []string) ([]Verdict, error) {
	return db.Collect(ctx, s.archive, func(v *Verdict) []any { return []any{&v.ChatID, &v.Repo, &v.Checkout, db.FromJSON(&v.Turns)} },
		`SELECT chat_id, repo_id, checkout_id, turns FROM link_verdicts JOIN link_seats USING (chat_id, repo_id) WHERE repo_id AND `+ofChats, db.JSON(ids))
}
