package linkdb

import (
	"bytes"
	"context"
	"database/sql"
	"maps"
	"slices"

	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
)

// Landings returns those of the edits to some files, by edit, the oldest first.
func (s *Store) Landings(ctx context.Context, repoID int64, sources []string) (map[int64][]link.Landing, error) {
	all, err := landingsWhere(ctx, s.archive, `repo_id = ? AND source IN (SELECT value FROM json_each(?))`, repoID, db.JSON(sources))
	byEdit := map[int64][]link.Landing{}
	if err != nil || len(all) == 0 {
		return byEdit, err
	}
	numbers := lists.Distinct(lists.Map(all, func(l link.Landing) int64 { return l.Commit.Number }))
	commits, err := db.Collect(ctx, s.archive, scanCommit,
		`SELECT `+commitColumns+` FROM link_commits c WHERE number IN (SELECT value FROM json_each(?)) ORDER BY at, number`, db.JSON(numbers))
	byCommit := lists.Group(all, func(l link.Landing) int64 { return l.Commit.Number })
	for i, commit := range commits {
		for _, landing := range byCommit[commit.Number] {
			landing.Commit = &commits[i]
			byEdit[landing.Edit] = append(byEdit[landing.Edit], landing)
		}
	}
	return byEdit, err
}

// landingsWhere gives only the numbers of the commits.
func landingsWhere(ctx context.Context, q db.Querier, condition string, args ...any) (all []link.Landing, err error) {
	var landing link.Landing
	var number int64
	err = db.EachRow(ctx, q, []any{&landing.Source, &landing.Path, &number, db.FromCBOR(&landing.Landing)}, func() {
		landing.Commit = &link.Commit{Number: number}
		all, landing = append(all, landing), link.Landing{}
	}, `SELECT source, path, number, landing FROM link_landings WHERE `+condition, args...)
	return all, err
}

// LandingsIn returns what landed in one file of a commit. Known is false for a commit that was never listed.
func (s *Store) LandingsIn(ctx context.Context, repoID int64, hash, path string) (landings []link.Landing, known bool, err error) {
	number, err := db.Value[int64](ctx, s.archive, `SELECT number FROM link_commits WHERE repo_id = ? AND hash = ?`, repoID, hash)
	if err != nil || number == 0 {
		return nil, false, err
	}
	landings, err = landingsWhere(ctx, s.archive, `number = ? AND path = ?`, number, path)
	return landings, true, err
}

// LandingsOf returns all that landed in a commit.
func (s *Store) LandingsOf(ctx context.Context, repoID int64, hash string) ([]link.Landing, error) {
	return landingsWhere(ctx, s.archive, `number = (SELECT number FROM link_commits WHERE repo_id = ? AND hash = ?)`, repoID, hash)
}

// Losses returns those that were traced in a commit, by path.
func (s *Store) Losses(ctx context.Context, repoID int64, hash string) (losses map[string]blame.Loss, err error) {
	_, err = db.Found(s.archive.QueryRowContext(ctx, `SELECT losses FROM link_commits JOIN link_losses USING (number)
		WHERE repo_id = ? AND hash = ?`, repoID, hash).Scan(db.FromCBOR(&losses)))
	return losses, err
}

// TracedCommit is a commit, and all that landed in it.
type TracedCommit struct {
	DoubtedCommit
	Landings []link.Landing
	// Losses are those of the files in which edits had landed before.
	Losses map[string]blame.Loss
	// Unread are the files that git could not give. What landed in them stays.
	Unread []string
}

// SaveLandings stores what was traced, which comes oldest first. Where that differs from what was stored, the edits'
// chats are queued, and later commits to those files are doubted.
func (s *Store) SaveLandings(ctx context.Context, repoID int64, traced []TracedCommit) error {
	const dropLanding = `DELETE FROM link_landings WHERE repo_id = ? AND source = ? AND edit = ? AND number = ? AND path = ?`
	numbers := lists.Map(traced, func(c TracedCommit) int64 { return c.Number })
	return s.archive.Write(ctx, func(tx *sql.Tx) error {
		stored, err := landingsWhere(ctx, tx, `number IN (SELECT value FROM json_each(?))`, db.JSON(numbers))
		if err != nil {
			return err
		}
		byCommit := lists.Group(stored, func(l link.Landing) int64 { return l.Commit.Number })
		writes, sources, since := db.NewWrites(dropLanding), map[int64]string{}, map[string][2]int64{}
		for _, commit := range traced {
			old := lists.Filter(byCommit[commit.Number], func(l link.Landing) bool { return !slices.Contains(commit.Unread, l.Path) })
			gone, added := withoutLandings(old, commit.Landings), withoutLandings(commit.Landings, old)
			for _, l := range gone {
				writes.Add(dropLanding, repoID, l.Source, l.Edit, commit.Number, l.Path)
			}
			for _, l := range added {
				writes.Add(`INSERT OR REPLACE INTO link_landings VALUES (?, ?, ?, ?, ?, ?)`, repoID, l.Source, l.Edit, commit.Number, l.Path, db.CBOR(l.Landing))
			}
			if len(commit.Losses) > 0 {
				writes.Add(`INSERT OR REPLACE INTO link_losses VALUES (?, ?)`, commit.Number, db.CBOR(commit.Losses))
			}
			if len(sources) == 0 && len(gone)+len(added) > 0 {
				writes.Add(`DELETE FROM link_blames WHERE repo_id = ? AND at >= ?`, repoID, commit.At)
			}
			for _, l := range slices.Concat(gone, added) {
				sources[l.Edit] = l.Source
				for _, path := range []string{l.Source, l.Path} {
					if _, known := since[path]; !known {
						since[path] = [2]int64{int64(commit.At), commit.Number}
					}
				}
			}
			writes.Add(`UPDATE link_commits SET doubts = doubts - ?1, failures = iif(?2, failures + 1, 0), paths = iif(?2, NULL, paths)
				WHERE number = ?3`, commit.doubts, len(commit.Unread) > 0, commit.Number)
		}
		if len(since) > 0 {
			// A chat may have been forgotten meanwhile.
			writes.Add(`DELETE FROM link_landings WHERE repo_id = ?1 AND source IN (SELECT value FROM json_each(?2)
				WHERE NOT EXISTS (SELECT 1 FROM link_files WHERE repo_id = ?1 AND link_files.path = value))`, repoID, db.JSON(slices.Collect(maps.Keys(since))))
			writes.Add(aliases+`UPDATE link_commits SET doubts = 1 WHERE doubts = 0 AND number NOT IN (SELECT value FROM json_each(?3)) AND number IN (
				SELECT number FROM alias CROSS JOIN link_commit_files f
				ON f.repo_id = ?1 AND f.path = alias.path AND (at, number) > (asked ->> 0, asked ->> 1))`, repoID, aliasSeeds(since), db.JSON(numbers))
		}
		if err := writes.Run(ctx, tx); err != nil {
			return err
		}
		return queueWriters(ctx, tx, repoID, sources)
	})
}

func withoutLandings(landings, others []link.Landing) []link.Landing {
	byEdit := lists.Group(others, func(l link.Landing) int64 { return l.Edit })
	return lists.Filter(landings, func(l link.Landing) bool {
		return !slices.ContainsFunc(byEdit[l.Edit], func(other link.Landing) bool {
			return l.Path == other.Path && l.Source == other.Source && bytes.Equal(db.CBOR(l.Landing), db.CBOR(other.Landing))
		})
	})
}

// Blame is who wrote the lines of a file in one commit.
type Blame struct {
	Commit  string         `json:"commit"`
	Credits []blame.Credit `json:"credits"`
	// Sources are the files whose edits are credited.
	Sources []string `json:"sources"`
	// Since is how far back the file's history was walked.
	Since link.Moment `json:"since"`
	// Fetched are the pull requests that had been fetched, by their ids.
	Fetched []int64 `json:"fetched,omitempty"`
}

// Blame returns what SaveBlame last stored for a file, unless a landing has changed in the commit or before it.
func (s *Store) Blame(ctx context.Context, repoID int64, path string) (saved Blame, err error) {
	_, err = db.Found(s.archive.QueryRowContext(ctx, `SELECT blame FROM link_blames WHERE repo_id = ? AND path = ?`, repoID, path).Scan(db.FromCBOR(&saved)))
	return saved, err
}

// SaveBlame stores a file's credits in a commit of some time.
func (s *Store) SaveBlame(ctx context.Context, repoID int64, path string, at link.Moment, found Blame) error {
	return s.archive.Exec(ctx, `INSERT OR REPLACE INTO link_blames VALUES (?, ?, ?, ?)`, repoID, path, at, db.CBOR(found))
}
