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

// Checkouts are all that were ever seen, oldest first.
type Checkouts []*Checkout

// At returns the checkout that was at root when last looked for, or nil.
func (all Checkouts) At(root location.Location) *Checkout {
	return lists.Find(all, func(c *Checkout) bool { return c.Root == root && !c.Gone })
}

func (all Checkouts) Of(repo int64) Checkouts {
	return lists.Filter(all, func(c *Checkout) bool { return c.Repo == repo })
}

func (all Checkouts) Present() Checkouts {
	return lists.Filter(all, func(c *Checkout) bool { return !c.Gone })
}

func (all Checkouts) RootsOf(repo int64) (roots []location.Location) {
	for _, c := range all.Of(repo) {
		roots = append(roots, c.Root)
		for _, former := range c.Former {
			roots = append(roots, former.Root)
		}
	}
	return roots
}

// Checkouts returns every checkout ever seen, oldest first.
func (s *Store) Checkouts(ctx context.Context) (Checkouts, error) {
	all, _, err := s.respelledCheckouts(ctx)
	return all, err
}

// CheckoutsOf returns those of one repository.
func (s *Store) CheckoutsOf(ctx context.Context, repoID int64) (Checkouts, error) {
	own, err := s.savedCheckouts(ctx, `WHERE repo_id = ? ORDER BY id`, repoID)
	if slices.ContainsFunc(own.RootsOf(repoID), location.Location.IsRemote) { // it may have to be respelled
		own, err = s.Checkouts(ctx)
	}
	return own.Of(repoID), err
}

// CheckoutLog returns what was saved of a checkout's HEAD.
func (s *Store) CheckoutLog(ctx context.Context, checkoutID int64) (link.Log, error) {
	return db.JSONValue[link.Log](ctx, s.state, `SELECT log FROM checkout_logs WHERE checkout_id = ?`, checkoutID)
}

// SaveCheckout stores a checkout, and its log unless that is nil. It fills in the ids of a new checkout or repository.
func (s *Store) SaveCheckout(ctx context.Context, c *Checkout, log link.Log) error {
	return s.state.Write(ctx, func(tx *sql.Tx) error {
		if c.Repo == 0 {
			if err := tx.QueryRowContext(ctx, `INSERT INTO repos (id) SELECT max(coalesce(max(id), 0), ?) + 1 FROM repos RETURNING id`,
				s.usedIDs).Scan(&c.Repo); err != nil {
				return err
			}
		}
		err := tx.QueryRowContext(ctx, `INSERT OR REPLACE INTO checkouts
			SELECT coalesce(nullif(?, 0), max(coalesce(max(id), 0), ?) + 1), ?, ? FROM checkouts RETURNING id`,
			c.ID, s.usedIDs, c.Repo, db.JSON(c)).Scan(&c.ID)
		if err == nil && log != nil {
			_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO checkout_logs VALUES (?, ?)`, c.ID, db.JSON(log))
		}
		return err
	})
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

// Clones returns the other repositories that are still there and have the same remote as one.
func (all Checkouts) Clones(repo int64) (clones []int64) {
	own := lists.Find(all, func(c *Checkout) bool { return c.Repo == repo && c.Origin != "" })
	if own == nil {
		return nil
	}
	project := location.Project(own.Origin)
	for _, c := range all {
		if !c.Gone && c.Repo != repo && c.Origin != "" && location.Project(c.Origin) == project {
			clones = append(clones, c.Repo)
		}
	}
	return lists.Distinct(clones)
}
