package linkdb

import (
	"context"
	"database/sql"

	"backstory/sidecar/internal/index/internal/db"
)

// ManualLink is the user's word on whether a chat is on a branch. Linked is nil where the evidence decides.
type ManualLink struct {
	ChatID string
	Linked *bool
}

// SetManualLinks puts chats on a branch or takes them off it, whatever the evidence says now or later, or leaves them to
// the evidence again. It returns what held before. A subagent stands for the chat that started it.
func (s *Store) SetManualLinks(ctx context.Context, branchID int64, links []ManualLink) (earlier []ManualLink, err error) {
	writes := db.NewWrites()
	for _, manual := range links {
		line, err := db.Column[string](ctx, s.archive, `
			WITH RECURSIVE line (id) AS (SELECT ? UNION SELECT parent_id FROM subagents JOIN line ON child_id = id)
			SELECT id FROM line`, manual.ChatID)
		if err != nil {
			return nil, err
		}
		if manual.Linked == nil {
			writes.Add(`DELETE FROM manual_links WHERE branch_id = ? AND `+ofChats, branchID, db.JSON(line))
		} else {
			writes.Add(`INSERT OR REPLACE INTO manual_links SELECT ?, value, ? FROM json_each(?)`, branchID, *manual.Linked, db.JSON(line))
		}
	}
	err = s.state.WriteThrough(ctx, func(tx *sql.Tx) error {
		for _, manual := range links {
			linked, err := db.Value[*bool](ctx, tx, `SELECT linked FROM manual_links WHERE branch_id = ? AND chat_id = ?`, branchID, manual.ChatID)
			if err != nil {
				return err
			}
			earlier = append(earlier, ManualLink{manual.ChatID, linked})
		}
		return writes.Run(ctx, tx)
	})
	return earlier, err
}
