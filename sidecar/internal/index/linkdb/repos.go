package linkdb

import (
	"context"
	"database/sql"
	"slices"

	"backstory/sidecar/internal/index/internal/db"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Checkout is a working tree that Backstory has seen. Its id outlives a move.
type Checkout struct {
	ID        int64             `json:"-"`
	Repo      int64             `json:"-"`
	Root      location.Location `json:"root"`
	GitDir    string            `json:"gitDir,omitempty"`
	CommonDir string            `json:"commonDir,omitempty"`
	// Former are the paths that it has left, Root among them while it is Gone.
	Former []FormerPath `json:"former,omitempty"`
	// Gone means that it was not at Root when last looked for, and Displaced that another checkout was.
	Gone      bool `json:"gone,omitempty"`
	Displaced bool `json:"displaced,omitempty"`

	// Version is that of git's files when the rest was read.
	Version string        `json:"version,omitempty"`
	Head    link.SeenHead `json:"head"`
	// Mark is that of its log, and KnownCommits are commits that its repository held. They tell it from other checkouts.
	Mark         string   `json:"mark,omitempty"`
	KnownCommits []string `json:"witnesses,omitempty"`
	// Origin is the URL of its first remote, without credentials.
	Origin        string `json:"origin,omitempty"`
	DefaultBranch string `json:"defaultBranch,omitempty"`
	// Problem says what could not be read.
	Problem string `json:"problem,omitempty"`
}

// FormerPath is where a checkout was for the chats that began before Until.
type FormerPath struct {
	Root  location.Location `json:"root"`
	Until link.Moment       `json:"until"`
}

// Checkouts returns every checkout ever seen, oldest first.
func (s *Store) Checkouts(ctx context.Context) ([]*Checkout, error) {
	all, err := db.Collect(ctx, s.state, func(c *Checkout) []any { return []any{&c.ID, &c.Repo, db.FromJSON(c)} },
		`SELECT id, repo_id, facts FROM checkouts ORDER BY id`)
	return lists.Map(all, func(c Checkout) *Checkout { return &c }), err
}

// CheckoutLog returns what was saved of a checkout's HEAD.
func (s *Store) CheckoutLog(ctx context.Context, checkoutID int64) (link.Log, error) {
	return db.JSONValue[link.Log](ctx, s.state, `SELECT log FROM checkout_logs WHERE checkout_id = ?`, checkoutID)
}

// SaveCheckout stores a checkout, and its log unless that is nil. It fills in the ids of a new checkout or repository.
func (s *Store) SaveCheckout(ctx context.Context, c *Checkout, log link.Log) error {
	return s.state.Write(ctx, func(tx *sql.Tx) error {
		if c.Repo == 0 {
			// Ids in use elsewhere are skipped, in case this table lost rows to damage.
			if err := tx.QueryRowContext(ctx, `INSERT INTO repos (id) SELECT coalesce(max(id), 0) + 1 FROM (
				SELECT id FROM repos UNION ALL SELECT repo_id FROM checkouts UNION ALL SELECT repo_id FROM branches)
				RETURNING id`).Scan(&c.Repo); err != nil {
				return err
			}
		}
		err := tx.QueryRowContext(ctx, `INSERT OR REPLACE INTO checkouts VALUES (nullif(?, 0), ?, ?) RETURNING id`,
			c.ID, c.Repo, db.JSON(c)).Scan(&c.ID)
		if err == nil && log != nil {
			_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO checkout_logs VALUES (?, ?)`, c.ID, db.JSON(log))
		}
		return err
	})
}

// Journal returns what was saved of a repository's reflogs.
func (s *Store) Journal(ctx context.Context, repoID int64) (link.Journal, error) {
	return db.JSONValue[link.Journal](ctx, s.state, `SELECT journal FROM repos WHERE id = ?`, repoID)
}

// IdentifyBranches saves a repository's journal, gives its branches their ids, and returns their history.
func (s *Store) IdentifyBranches(ctx context.Context, repoID int64, facts link.BranchFacts) (history *link.History, err error) {
	err = s.state.Write(ctx, func(tx *sql.Tx) (err error) {
		if err = tx.QueryRowContext(ctx, `SELECT coalesce(max(id), 0) + 1 FROM (
			SELECT max(id) AS id FROM branches UNION ALL SELECT max(branch_id) FROM manual_links
			UNION ALL SELECT max(branch_id) FROM attach_choices)`).Scan(&facts.FreeID); err != nil {
			return err
		}
		if facts.Known, err = db.Collect(ctx, tx, func(b *link.Branch) []any {
			return []any{&b.ID, &b.Name, &b.Anchor.Name, &b.Anchor.At, &b.MergedInto}
		}, `SELECT id, name, anchor_name, anchor_at, merged_into FROM branches WHERE repo_id = ?`, repoID); err != nil {
			return err
		}
		stored, writes := map[link.Branch]bool{}, db.NewWrites()
		for _, b := range facts.Known {
			stored[b] = true
		}
		var branches []link.Branch
		history, branches = link.Identify(facts)
		for _, b := range branches {
			if !stored[b] {
				addBranch(writes, repoID, b)
			}
		}
		writes.Add(`INSERT INTO repos VALUES (?1, ?2) ON CONFLICT DO UPDATE SET journal = ?2 WHERE journal != ?2`, repoID, db.JSON(facts.Journal))
		return writes.Run(ctx, tx)
	})
	return history, err
}

func addBranch(writes *db.Writes, repoID int64, b link.Branch) {
	writes.Add(`INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?, ?)`, b.ID, repoID, b.Name, b.Anchor.Name, b.Anchor.At, b.MergedInto)
	if b.MergedInto != 0 {
		writes.Add(`UPDATE OR REPLACE manual_links SET branch_id = ? WHERE branch_id = ?`, b.MergedInto, b.ID)
	}
}

// History returns a repository's branch history, which is empty until one is saved.
func (s *Store) History(ctx context.Context, repoID int64) (*link.History, error) {
	history, err := db.JSONValue[link.History](ctx, s.archive, `SELECT history FROM link_histories WHERE repo_id = ?`, repoID)
	return &history, err
}

// SaveHistory stores a repository's branch history, and queues the chats that were active since it differs.
func (s *Store) SaveHistory(ctx context.Context, repoID int64, history *link.History) error {
	older, err := s.History(ctx, repoID)
	if err != nil || db.JSON(older) == db.JSON(history) {
		return err
	}
	writes := db.NewWrites()
	writes.Add(`INSERT OR REPLACE INTO link_histories VALUES (?, ?)`, repoID, db.JSON(history))
	if since, changed := history.FirstChange(older); changed {
		// A chat with no known end may have gone on until any time.
		writes.Add(`INSERT OR IGNORE INTO link_stale (repo_id, chat_id)
			SELECT repo_id, chat_id FROM link_seats WHERE repo_id = ?
			AND (last_at >= ? OR chat_id IN (SELECT id FROM chats WHERE updated_at IS NULL))`, repoID, since)
	}
	return writes.Commit(ctx, s.archive)
}

// WithWorktrees adds to some roots the other checkouts of their repositories that are still there.
func (s *Store) WithWorktrees(ctx context.Context, roots []location.Location) ([]location.Location, error) {
	checkouts, err := s.Checkouts(ctx)
	repos := map[int64]bool{}
	for _, c := range checkouts {
		repos[c.Repo] = repos[c.Repo] || slices.Contains(roots, c.Root)
	}
	checkouts = lists.Filter(checkouts, func(c *Checkout) bool { return repos[c.Repo] && !c.Gone })
	return lists.Union(roots, lists.Map(checkouts, func(c *Checkout) location.Location { return c.Root })), err
}
