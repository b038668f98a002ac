package index

import (
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/lists"
)

// ResolveForgotten returns the id of the one forgotten chat whose id is or starts with prefix.
func (x *Index) ResolveForgotten(ctx context.Context, prefix string) (string, error) {
	if prefix == "" {
		return "", protocol.NewProblem(protocol.ProblemInvalid, "the chat id is empty")
	}
	ids, err := db.Column[string](ctx, x.state, `SELECT chat_id FROM forgotten WHERE chat_id >= ? AND chat_id < ? ORDER BY 1`, prefix, prefix+"\U0010FFFF")
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", protocol.NewProblem(protocol.ProblemNotFound, "no forgotten chat has the id %q, so there is nothing to undo", prefix)
	case len(ids) == 1 || ids[0] == prefix:
		return ids[0], nil
	}
	return "", Ambiguous(prefix, ids)
}

// ForgottenAncestor is a forgotten chat that started a subagent, at any depth, and so keeps it out. It is "" if none does.
func (x *Index) ForgottenAncestor(ctx context.Context, id string, except []string) (string, error) {
	forgotten, err := x.forgotten(ctx)
	if err != nil {
		return "", err
	}
	above, err := db.Column[string](ctx, x.archive, `WITH RECURSIVE above (id) AS (
		SELECT parent_id FROM subagents WHERE child_id = ? UNION SELECT parent_id FROM subagents JOIN above ON child_id = id)
		SELECT id FROM above`, id)
	slices.Reverse(above)
	return lists.Find(lists.Without(above, except), func(id string) bool { return forgotten[id] }), err
}

// WentAlong lists the subagents, as far as they are known, that are kept out only because some chats were forgotten.
func (x *Index) WentAlong(ctx context.Context, ids []string) ([]string, error) {
	named, err := db.Column[string](ctx, x.state, `SELECT chat_id FROM forgotten WHERE named`)
	if err != nil {
		return nil, err
	}
	below, err := db.Column[string](ctx, x.archive, `WITH RECURSIVE below (id) AS (
		SELECT value FROM json_each(?)
		UNION SELECT child_id FROM subagents JOIN below ON parent_id = id WHERE child_id NOT IN (SELECT value FROM json_each(?)))
		SELECT id FROM below`, db.JSON(ids), db.JSON(slices.Concat(named, ids)))
	if err != nil {
		return nil, err
	}
	forgotten, err := x.forgotten(ctx)
	return lists.Filter(lists.Without(below, ids), func(id string) bool { return forgotten[id] }), err
}

// Unforget lets chats be read again. The next survey lists every store, since what they noted of these was erased too.
func (x *Index) Unforget(ctx context.Context, ids []string) error {
	// An erasure that is still owed would take the chat away again.
	if err := x.erase(ctx); err != nil {
		return err
	}
	if err := x.chooseBy(ctx, `DELETE FROM forgotten WHERE chat_id IN (SELECT value FROM json_each(?))`, db.JSON(ids)); err != nil {
		return err
	}
	return x.archive.Exec(ctx, `
		UPDATE entries SET changes = changes + 1 WHERE chat_id IN (SELECT value FROM json_each(?1));
		UPDATE stores SET progress = json_remove(progress, '$.settled')`, db.JSON(ids))
}
