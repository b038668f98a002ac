package index

import (
	"context"
	"database/sql"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
)

const (
	// parentRemains holds for a row of subagents unless the parent is gone. One that a store lists may be unread as yet,
	// unreadable, or kept out along with a chat that was forgotten.
	parentRemains = `(EXISTS (SELECT 1 FROM chats parent WHERE parent.id = kin.parent_id)
		OR EXISTS (SELECT 1 FROM entries WHERE chat_id = kin.parent_id AND (changes > changes_read OR unreadable
			OR EXISTS (SELECT 1 FROM subagents above WHERE above.child_id = kin.parent_id))))`
	// mayYetBeNamed holds for a subagent that names no parent, while a chat that has not been read since could name it.
	mayYetBeNamed = `EXISTS (SELECT 1 FROM entries INDEXED BY entries_pending
		WHERE changes > changes_read AND entries.store = chats.store AND chat_id != chats.id
			AND NOT EXISTS (SELECT 1 FROM chats other WHERE other.id = chat_id AND other.read_at / 1000000 > chats.grown_at))`
	// isSubagent is false for one whose parent is gone, since nothing else would lead to it.
	isSubagent = `coalesce((SELECT max(` + parentRemains + `) FROM subagents kin WHERE child_id = chats.id),
		CASE WHEN subagent THEN ` + mayYetBeNamed + ` ELSE 0 END)`
)

// Family returns the chats with their subagents, at any depth.
func (x *Index) Family(ctx context.Context, ids []string) ([]string, error) {
	return familyOf(ctx, x.archive, ids)
}

func familyOf(ctx context.Context, q db.Querier, ids []string) ([]string, error) {
	return db.Column[string](ctx, q, `
		WITH RECURSIVE family (id) AS (
			SELECT value FROM json_each(?) UNION SELECT child_id FROM subagents JOIN family ON parent_id = family.id)
		SELECT id FROM family`, db.JSON(ids))
}

// Eldest returns the chat that a subagent works for, through any number of others, or else the chat itself.
func (x *Index) Eldest(ctx context.Context, id string) (string, error) {
	return eldestOf(ctx, x.archive, id)
}

func eldestOf(ctx context.Context, q db.Querier, id string) (string, error) {
	// A subagent's own subagent may be filed under both of them, so the last one found need not be the eldest.
	return db.Value[string](ctx, q, `
		WITH RECURSIVE line (id) AS (
			SELECT ? UNION SELECT parent_id FROM subagents JOIN line ON child_id = line.id JOIN chats ON chats.id = parent_id)
		SELECT id FROM line
		ORDER BY EXISTS (SELECT 1 FROM subagents JOIN chats ON chats.id = parent_id WHERE child_id = line.id), id LIMIT 1`, id)
}

// Ancestors returns the chats that started a subagent, at any depth, less those that are gone.
func (x *Index) Ancestors(ctx context.Context, id string) ([]string, error) {
	return db.Column[string](ctx, x.archive, `
		WITH RECURSIVE ancestors (id) AS (
			SELECT parent_id FROM subagents kin WHERE child_id = ? AND `+parentRemains+`
			UNION SELECT parent_id FROM subagents kin JOIN ancestors ON child_id = ancestors.id WHERE `+parentRemains+`)
		SELECT id FROM ancestors`, id)
}

func saveKin(ctx context.Context, tx *batch, parent, child string) error {
	_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO subagents SELECT ?1, ?2 WHERE ?1 != ?2`, parent, child)
	return err
}

// mayNameSubagents reports whether a chat has a call that names no subagent, or is a subagent that names no call.
func mayNameSubagents(c *chat.Chat) bool {
	if c == nil || len(c.Turns) == 0 {
		return false
	}
	return c.Parent != nil && c.Parent.CallID == "" && c.Turns[0].ID == chat.PromptID(c.Turns[0].Prompt, 0) ||
		slices.ContainsFunc(c.Turns, func(turn chat.Turn) bool {
			return slices.ContainsFunc(turn.Steps, func(step chat.Step) bool { return step.Tool.HandsOutWork() })
		})
}

// nameSubagents stores on the calls which subagents their prompts lead to. A call and its subagent may come from
// different stores and in either order, so no reader can.
func nameSubagents(ctx context.Context, tx *sql.Tx, reads []Read) error {
	var eldest []string
	waits := map[[2]string]bool{}
	for _, read := range reads {
		if !mayNameSubagents(read.Chat) {
			continue
		}
		siblings := [2]string{read.Store, read.parentID()}
		if _, asked := waits[siblings]; !asked {
			var err error
			if waits[siblings], err = hasManyUnread(ctx, tx, read.Store, read.parentID()); err != nil {
				return err
			}
		}
		if !waits[siblings] {
			id, err := eldestOf(ctx, tx, read.ChatID)
			if err != nil {
				return err
			}
			eldest = append(eldest, id)
		}
	}
	return inBatch(ctx, tx, lists.Distinct(eldest), func(ctx context.Context, tx *batch, id string) error {
		family, err := loadFamily(ctx, tx, id)
		if err != nil || len(family) < 2 {
			return err
		}
		for id, named := range lists.Group(family.NameSubagents(), func(d chat.Delegation) string { return d.Chat.ID }) {
			if err := saveDelegations(ctx, tx, id, named); err != nil {
				return err
			}
		}
		return nil
	})
}

// manyUnread is more subagents than one save takes.
const manyUnread = 64

// hasManyUnread reports whether naming a chat's subagents can wait for later saves. Each naming reads the whole family.
func hasManyUnread(ctx context.Context, q db.Querier, store, parent string) (bool, error) {
	if parent == "" {
		return false, nil
	}
	return db.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM subagents CROSS JOIN entries
		WHERE parent_id = ? AND store = ? AND chat_id = child_id AND changes > changes_read LIMIT 1 OFFSET ?)`, parent, store, manyUnread)
}

// loadFamily gives nothing for a chat that has no subagent, and leaves out those that are not stored.
func loadFamily(ctx context.Context, q db.Querier, id string) (family chat.Family, err error) {
	ids, err := familyOf(ctx, q, []string{id})
	if len(ids) < 2 {
		return nil, err
	}
	for _, member := range ids {
		if c, err := loadChat(ctx, q, member); err == nil {
			family = append(family, c)
		} else if !protocol.IsProblem(err, protocol.ProblemNotFound) {
			return nil, err
		}
	}
	return family, nil
}

func saveDelegations(ctx context.Context, tx *batch, id string, named []chat.Delegation) error {
	rows, err := loadTurnRows(ctx, tx, id)
	if err != nil {
		return err
	}
	turns := map[string]*chat.Turn{}
	for _, delegation := range named {
		turns[delegation.Turn.ID] = delegation.Turn
		if err := saveKin(ctx, tx, id, delegation.Call.SubagentID); err != nil {
			return err
		}
	}
	for _, row := range rows {
		if turns[row.id] == nil {
			continue
		}
		if content := contentOf(turns[row.id], true); row.hash != content.hash {
			row.hash = content.hash
			if err := writeTurn(ctx, tx, id, row, content); err != nil {
				return err
			}
		}
	}
	revision, err := nextRevision(ctx, tx)
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE chats SET revision = ? WHERE id = ?`, revision, id)
	}
	return err
}
