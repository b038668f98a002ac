package linker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// reading is a checkout as git has it now.
type reading struct {
	place   gitlink.Checkout
	repo    *gitlink.Repo
	head    gitlink.Head
	log     link.Log
	problem string
	// known is the checkout that it proved to be.
	known *linkdb.Checkout
}

// survey registers a checkout and the other worktrees of its repository, unless they are as they were last seen.
func (l *Linker) survey(ctx context.Context, known linkdb.Checkouts, place gitlink.Checkout) (linkdb.Checkouts, error) {
	version := l.gitVersion(ctx, place)
	if isSurveyed(known, place, version) {
		return known, nil
	}
	return l.register(ctx, place, version)
}

func isSurveyed(known linkdb.Checkouts, place gitlink.Checkout, version string) bool {
	c := known.At(rootOf(place))
	return version == "" || (c != nil && c.Version == version)
}

// register is survey for a checkout that is new or has changed. It returns all that are known.
func (l *Linker) register(ctx context.Context, place gitlink.Checkout, version string) (linkdb.Checkouts, error) {
	return l.changeCheckouts(ctx, func(known linkdb.Checkouts) error {
		if isSurveyed(known, place, version) { // by another process, during the wait
			return nil
		}
		places := []gitlink.Checkout{place}
		if !rootOf(place).IsRemote() {
			places = place.Worktrees()
		}
		var readings []*reading
		for _, place := range places {
			r, err := l.read(ctx, place)
			if err != nil {
				continue
			}
			defer func() { _ = r.repo.Close() }()
			if r.known, err = l.recognise(ctx, known, r, readings); err != nil {
				return err
			}
			readings = append(readings, r)
		}
		return l.saveReadings(ctx, known, readings, version)
	})
}

// read fails only where nothing can be said of the checkout: it is gone, or its machine does not answer.
func (l *Linker) read(ctx context.Context, place gitlink.Checkout) (*reading, error) {
	repo, err := l.open(ctx, place)
	if err != nil {
		return nil, err
	}
	r := &reading{place: place, repo: repo}
	var damaged int
	var headErr, logErr error
	r.head, headErr = repo.Head(ctx)
	r.log, damaged, logErr = repo.HeadLog(ctx)
	switch err := cmp.Or(ctx.Err(), headErr, logErr); {
	case err != nil && (rootOf(place).IsRemote() || ctx.Err() != nil):
		return nil, errors.Join(err, repo.Close())
	case err != nil:
		r.problem = fmt.Sprintf("HEAD or its reflog cannot be read, so turns get no branch from it: %v", err)
	case damaged > 0:
		r.problem = fmt.Sprintf("damaged lines in the reflog of HEAD: %d; turns around them may have no branch", damaged)
	}
	return r, nil
}

// recognise returns the known checkout that a reading is of, at the same path or after a move, or nil for a new one.
func (l *Linker) recognise(ctx context.Context, known linkdb.Checkouts, r *reading, others []*reading) (*linkdb.Checkout, error) {
	marks := r.log.Marks()
	for _, c := range slices.Backward(known) {
		here := c.Root == rootOf(r.place)
		// Worktrees made in the same second have equal logs, but keep their own names in git's folder.
		moved := marks[c.Mark] && filepath.Base(c.GitDir) == filepath.Base(r.place.GitDir)
		if (!moved && (!here || c.Displaced)) || slices.ContainsFunc(others, func(other *reading) bool { return other.known == c }) {
			continue
		}
		saved, err := l.links.CheckoutLog(ctx, c.ID)
		if err != nil {
			return nil, err
		}
		if (here && (moved || r.continues(ctx, c, saved))) || (!here && !l.isStillThere(ctx, c, saved)) {
			return c, nil
		}
	}
	return nil, nil
}

// continues reports whether the reading is of the checkout that was last seen at its path, though git may have
// expired every line of the log since.
func (r *reading) continues(ctx context.Context, c *linkdb.Checkout, saved link.Log) bool {
	switch {
	case r.log.Overlaps(saved):
		return true
	case len(saved) > 0 && r.log.BeginsWithCheckout():
		return false
	}
	missing := 0
	for _, hash := range c.KnownCommits {
		_, err := r.repo.Commit(ctx, hash)
		if err == nil {
			return true
		}
		if errors.Is(err, gitlink.ErrMissingObject) || errors.Is(err, gitlink.ErrNoRevision) {
			missing++
		}
	}
	if len(saved) > 0 && r.log.BeginsWithRoot() {
		return false
	}
	return missing == 0 || missing < len(c.KnownCommits)
}

// isStillThere tells a copy from a move.
func (l *Linker) isStillThere(ctx context.Context, c *linkdb.Checkout, saved link.Log) bool {
	if !l.isReachable(c.Root) {
		return true
	}
	place, err := l.find(ctx, c.Root)
	if err != nil || rootOf(place) != c.Root || c.Displaced {
		return false
	}
	r, err := l.read(ctx, place)
	if err != nil {
		return false
	}
	defer func() { _ = r.repo.Close() }()
	return r.continues(ctx, c, saved)
}

func (l *Linker) saveReadings(ctx context.Context, known linkdb.Checkouts, readings []*reading, version string) error {
	var repo int64
	for _, r := range readings {
		if r.known != nil {
			repo = cmp.Or(repo, r.known.Repo)
		}
	}
	for _, r := range readings {
		// The worktrees of a bare repository have no main checkout to tie them together.
		if sibling := lists.Find(known, func(c *linkdb.Checkout) bool { return c.CommonDir == r.place.CommonDir }); sibling != nil &&
			repo == 0 && r.place.GitDir != r.place.CommonDir {
			repo = sibling.Repo
		}
		if r.known == nil {
			r.known = &linkdb.Checkout{Repo: repo}
		}
		if err := l.saveReading(ctx, known, r, version); err != nil {
			return err
		}
		repo = r.known.Repo
	}
	return ctx.Err()
}

func (l *Linker) saveReading(ctx context.Context, known linkdb.Checkouts, r *reading, version string) error {
	c := r.known
	saved, err := l.links.CheckoutLog(ctx, c.ID)
	if err != nil {
		return err
	}
	if c.Root != rootOf(r.place) || c.Gone {
		if err := l.moveIn(ctx, known, r, saved); err != nil {
			return err
		}
	}
	log := link.Log(gitlink.MergeLogs(saved, r.log))
	c.GitDir, c.CommonDir, c.Version, c.Mark, c.Problem = r.place.GitDir, r.place.CommonDir, version, log.Mark(), r.problem
	if r.head != (gitlink.Head{}) {
		c.Head.Look(r.head, r.headStamp(), log, momentNow())
	}
	r.describe(ctx, c, log)
	if len(log) == len(saved) {
		log = nil
	}
	return l.links.SaveCheckout(ctx, c, log)
}

func (r *reading) headStamp() string {
	if rootOf(r.place).IsRemote() {
		return ""
	}
	return fileStamp(location.Location(r.place.GitDir).Join("HEAD"))
}

// describe fills in what can be done without where git does not tell it.
func (r *reading) describe(ctx context.Context, c *linkdb.Checkout, log link.Log) {
	if remotes, err := r.repo.Remotes(ctx); err == nil && len(remotes) > 0 {
		c.Origin = remotes[0].URL
	}
	name, err := r.repo.DefaultBranch(ctx)
	if errors.Is(err, gitlink.ErrUnavailable) {
		name = r.guessDefault(log)
	}
	c.DefaultBranch = name
	base, _ := r.repo.Resolve(ctx, name)
	commits := []string{base, r.head.Commit}
	if len(log) > 0 {
		commits = append(commits, log[0].New)
	}
	if commits = slices.DeleteFunc(commits, func(hash string) bool { return hash == "" }); len(commits) > 0 {
		c.KnownCommits = commits
	}
}

// guessDefault goes by the timeline on another machine, whose refs are out of reach.
func (r *reading) guessDefault(log link.Log) string {
	intervals := gitlink.NewTimeline(log, r.head, nil).Intervals()
	for _, name := range []string{"main", "master"} {
		if slices.ContainsFunc(intervals, func(i gitlink.Interval) bool { return i.Branch == name }) {
			return name
		}
	}
	return ""
}

// moveIn gives a checkout its new path. Those that were there before keep the chats from before it came.
func (l *Linker) moveIn(ctx context.Context, known linkdb.Checkouts, r *reading, saved link.Log) error {
	c, root := r.known, rootOf(r.place)
	created, _ := r.log.Span()
	_, lastSeen := saved.Span()
	arrival := cmp.Or(lastSeen, created, momentNow())
	for _, other := range known {
		if other == c {
			continue
		}
		if err := l.displace(ctx, other, root, arrival); err != nil {
			return err
		}
	}
	if c.Root != "" {
		leave(c)
	}
	c.Former = slices.DeleteFunc(c.Former, func(former linkdb.FormerPath) bool { return former.Root == root })
	c.Root, c.Gone, c.Displaced = root, false, false
	return nil
}

func (l *Linker) displace(ctx context.Context, c *linkdb.Checkout, root location.Location, arrival link.Moment) error {
	if c.Root == root {
		log, err := l.links.CheckoutLog(ctx, c.ID)
		if err != nil {
			return err
		}
		_, lastSeen := log.Span()
		leave(c)
		c.Displaced, arrival = true, max(arrival, lastSeen)
	}
	at := slices.IndexFunc(c.Former, func(former linkdb.FormerPath) bool { return former.Root == root })
	if at < 0 {
		return nil
	}
	c.Former[at].Until = min(c.Former[at].Until, arrival)
	return l.links.SaveCheckout(ctx, c, nil)
}
