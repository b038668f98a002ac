package linkdb

import (
	"context"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
)

// Progress says how far a repository has been followed, so that what did not change is skipped.
type Progress struct {
	// Branches is the version of the checkouts from which the history was made.
	// For repository 0 it is that of the checkouts by which chats were placed.
	Branches string `json:"branches,omitempty"`
	// LastBranch is the highest id that the history may name. The index tells by it a state file that went back in time.
	LastBranch int64 `json:"lastBranch,omitempty"`
	// Commits is the version, and the first edit, for which the commits were listed.
	Commits string `json:"commits,omitempty"`
	// Scans holds, for each checkout, what HEAD and the staging area were when all of its edited files were looked at.
	Scans map[int64]Scan `json:"scans,omitempty"`
	// Namesakes are the link.Placement.Namesake of the folders that proved to be clones of the repository.
	Namesakes []string `json:"namesakes,omitempty"`
	// Problem says why some branches' commits could not be listed.
	Problem string `json:"problem,omitempty"`
}

// Scan is the state of a checkout in which its files were compared with HEAD.
type Scan struct {
	Head   string `json:"head"`
	Staged string `json:"staged"`
}

// Progress returns how far a repository has been followed.
func (s *Store) Progress(ctx context.Context, repoID int64) (Progress, error) {
	return db.JSONValue[Progress](ctx, s.archive, `SELECT progress FROM link_progress WHERE repo_id = ?`, repoID)
}

// SaveProgress stores how far a repository has been followed.
func (s *Store) SaveProgress(ctx context.Context, repoID int64, progress Progress) error {
	return s.archive.Exec(ctx, `INSERT INTO link_progress VALUES (?1, ?2) ON CONFLICT DO UPDATE SET progress = ?2 WHERE progress != ?2`,
		repoID, db.JSON(progress))
}

// DoubtCommits has all of a repository's commits traced again.
func (s *Store) DoubtCommits(ctx context.Context, repoID int64) error {
	return s.archive.Exec(ctx, `UPDATE link_commits SET doubts = doubts + 1 WHERE repo_id = ?`, repoID)
}

// DoubtLinks makes the next pass over each repository look at all of its edited files and unreadable commits.
func (s *Store) DoubtLinks(ctx context.Context) error {
	return s.archive.Exec(ctx, `
		UPDATE link_commits SET failures = 1 WHERE paths IS NULL AND failures;
		UPDATE link_progress SET progress = json_set(json_remove(progress, '$.commits'), '$.scans', json((
			SELECT json_group_object(key, json(json_set(value, '$.staged', 'doubted'))) FROM json_each(progress, '$.scans'))))`)
}

// Walks records which tips have had their commits listed.
type Walks struct {
	// Bases are the tips of the default branch at that time.
	Bases []string `json:"bases,omitempty"`
	// Since is how far back their commits were listed.
	Since link.Moment `json:"since,omitempty"`
	// ShallowEnds are the commits below which git had nothing.
	ShallowEnds []string `json:"shallowEnds,omitempty"`
	// Tips maps a branch's id to its tip.
	Tips map[int64]string `json:"tips"`
}

// Walks returns what was last saved by SaveWalks.
func (s *Store) Walks(ctx context.Context, repoID int64) (Walks, error) {
	return db.JSONValue[Walks](ctx, s.archive, `SELECT walks FROM link_walks WHERE repo_id = ?`, repoID)
}

// SaveWalks stores which tips have had their commits listed.
func (s *Store) SaveWalks(ctx context.Context, repoID int64, walks Walks) error {
	return s.archive.Exec(ctx, `INSERT OR REPLACE INTO link_walks VALUES (?, ?)`, repoID, db.JSON(walks))
}
