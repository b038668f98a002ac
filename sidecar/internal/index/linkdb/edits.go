package linkdb

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"golang.org/x/text/unicode/norm"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// aliases pairs what was asked with every name that the file has had in repository ?1. ?2 is from aliasSeeds.
const aliases = `WITH RECURSIVE alias (asked, path) AS (
	SELECT value, key FROM json_each(?2)
	UNION SELECT asked, other FROM alias CROSS JOIN link_renames r ON r.repo_id = ?1 AND r.path = alias.path) `

// spellingsOf gives the ways in which an agent and git may spell an accented name.
func spellingsOf(path string) []string {
	return lists.Distinct([]string{path, norm.NFC.String(path), norm.NFD.String(path)})
}

// aliasSeeds takes what is asked by path, and gives a JSON object of it by spelling. Two paths may share a spelling,
// and json_each then yields both.
func aliasSeeds[T any](asked map[string]T) string {
	var seeds []string
	for path, question := range asked {
		for _, spelling := range spellingsOf(path) {
			seeds = append(seeds, db.JSON(spelling)+":"+db.JSON(question))
		}
	}
	return "{" + strings.Join(seeds, ",") + "}"
}

func seedsOf(paths []string) string {
	asked := map[string]string{}
	for _, path := range paths {
		asked[path] = path
	}
	return aliasSeeds(asked)
}

// Aliases returns the paths with every other name that those files have had.
func (s *Store) Aliases(ctx context.Context, repoID int64, paths []string) ([]string, error) {
	return db.Column[string](ctx, s.archive, aliases+`SELECT DISTINCT path FROM alias`, repoID, seedsOf(paths))
}

// Sources returns, for each of some files, those whose edits may land in it: itself under any name, and those whose
// edits have landed in it before.
func (s *Store) Sources(ctx context.Context, repoID int64, paths []string) (map[string][]string, error) {
	sources := map[string][]string{}
	var path, source string
	return sources, db.EachRow(ctx, s.archive, []any{&path, &source}, func() { sources[path] = append(sources[path], source) }, aliases+`
		SELECT asked, path FROM alias WHERE EXISTS (SELECT 1 FROM link_files f WHERE f.repo_id = ?1 AND f.path = alias.path)
		UNION SELECT asked, source FROM alias CROSS JOIN link_landings l INDEXED BY link_landings_moved
			ON l.repo_id = ?1 AND l.path = alias.path AND source != l.path`, repoID, seedsOf(paths))
}

// Edit is one of a chat's edits to a file.
type Edit struct {
	link.FileEdit
	ChatID, Source string
	// Orphaned means that a subagent made it, and that the turn which started that one is gone.
	Orphaned bool
}

// Edits returns the edits to some files, each once: under the oldest chat that has it, and not under a subagent.
func (s *Store) Edits(ctx context.Context, repoID int64, sources []string) ([]Edit, error) {
	return s.editsWhere(ctx, `FROM link_files f JOIN chats c ON c.id = f.chat_id
		WHERE f.repo_id = ? AND path IN (SELECT value FROM json_each(?))`, repoID, db.JSON(sources))
}

// EditsBetween is Edits for the files that chats were at work on between two moments.
func (s *Store) EditsBetween(ctx context.Context, repoID int64, from, to link.Moment) ([]Edit, error) {
	return s.editsWhere(ctx, `FROM link_seats s CROSS JOIN link_files f INDEXED BY link_files_by_chat USING (chat_id, repo_id)
		JOIN chats c ON c.id = f.chat_id
		WHERE s.repo_id = ?1 AND s.last_at >= ?2 AND first_edit_at <= ?3 AND f.last_at >= ?2 AND f.first_at <= ?3`, repoID, from, to)
}

func (s *Store) editsWhere(ctx context.Context, rows string, args ...any) (all []Edit, err error) {
	type key struct {
		source string
		id     int64
	}
	var id, source string
	var subagent bool
	var edits []link.FileEdit
	seen := map[key]bool{}
	err = db.EachRow(ctx, s.archive, []any{&subagent, &id, &source, db.FromCBOR(&edits)}, func() {
		for _, edit := range edits {
			if !seen[key{source, edit.ID}] {
				seen[key{source, edit.ID}], all = true, append(all, Edit{edit, id, source, subagent})
			}
		}
		edits = nil
	}, `SELECT EXISTS (SELECT 1 FROM subagents JOIN chats parent ON parent.id = parent_id WHERE child_id = c.id), c.id, path, edits `+
		rows+` ORDER BY 1, c.created_at, c.id`, args...)
	slices.SortStableFunc(all, func(a, b Edit) int { return cmp.Compare(a.At, b.At) })
	return all, err
}

// Diffs returns those of some edits, by id.
func (s *Store) Diffs(ctx context.Context, edits []int64) (map[int64]string, error) {
	diffs := map[int64]string{}
	var id int64
	var packed sql.RawBytes
	var diff []byte
	var damage error
	// Ids are hashes, so in their order each row would be on another page.
	err := db.EachRow(ctx, s.archive, []any{&id, &packed}, func() {
		var err error
		diff, err = s2.Decode(diff[:cap(diff)], packed)
		diffs[id], damage = string(diff), cmp.Or(damage, db.Damaged(err))
	}, `SELECT edit, diff FROM link_patches
		WHERE rowid IN (SELECT rowid FROM link_patches WHERE edit IN (SELECT value FROM json_each(?)))`, db.JSON(edits))
	return diffs, cmp.Or(damage, err)
}

// queueWriters queues the chats that made some edits, which come with their sources.
func queueWriters(ctx context.Context, tx *sql.Tx, repoID int64, sources map[int64]string) error {
	if len(sources) == 0 {
		return nil
	}
	var id string
	var edits []link.FileEdit
	ids := []string{}
	err := db.EachRow(ctx, tx, []any{&id, db.FromCBOR(&edits)}, func() {
		if slices.ContainsFunc(edits, func(edit link.FileEdit) bool { _, made := sources[edit.ID]; return made }) {
			ids = append(ids, id)
		}
		edits = nil
	}, `SELECT chat_id, edits FROM link_files f WHERE repo_id = ?1 AND path IN (SELECT value FROM json_each(?2))
		AND NOT EXISTS (SELECT 1 FROM link_stale WHERE chat_id = f.chat_id AND repo_id = ?1)`,
		repoID, db.JSON(lists.Distinct(slices.Collect(maps.Values(sources)))))
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO link_stale (repo_id, chat_id) SELECT ?, value FROM json_each(?)`, repoID, db.JSON(ids))
	}
	return err
}
