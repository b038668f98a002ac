package linker

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// layoutOf changes when a checkout comes, moves, goes or gets another remote.
func layoutOf(all linkdb.Checkouts) string {
	var parts []any
	for _, c := range all {
		parts = append(parts, c.ID, c.Root, c.Gone, c.Origin)
	}
	return digest(parts)
}

// versionOf changes with the layout, and with anything that was read from git.
func versionOf(all linkdb.Checkouts) string {
	return digest(append([]string{layoutOf(all)}, lists.Map(all, func(c *linkdb.Checkout) string { return c.Version })...))
}

func digest(value any) string { return strconv.FormatUint(xxhash.Sum64(fmt.Append(nil, value)), 36) }

func placeOf(c *linkdb.Checkout) gitlink.Checkout {
	return gitlink.Checkout{Root: string(c.Root), GitDir: c.GitDir, CommonDir: c.CommonDir}
}

func rootOf(place gitlink.Checkout) location.Location { return location.Location(place.Root) }

func findLocal(at location.Location) (gitlink.Checkout, error) {
	return findWith(new(gitlink.Finder), at)
}

func findWith(finder *gitlink.Finder, at location.Location) (gitlink.Checkout, error) {
	if at.IsForeign() {
		return gitlink.Checkout{}, gitlink.ErrNoCheckout
	}
	return finder.Find(string(at))
}

// withoutSymlinks leaves a location of another machine or system as it is.
func withoutSymlinks(finder *gitlink.Finder, at location.Location) location.Location {
	if at.IsForeign() {
		return at
	}
	return location.Location(finder.Canonical(string(at)))
}

func momentNow() link.Moment { return link.MomentOf(time.Now()) }

// checkoutsLock is held while the stored checkouts are read and changed.
const checkoutsLock = "link-checkouts"

// changeCheckouts runs change on the stored checkouts while no other process does, and returns what became of them.
func (l *Linker) changeCheckouts(ctx context.Context, change func(linkdb.Checkouts) error) (linkdb.Checkouts, error) {
	unlock, err := l.index.Lock(ctx, checkoutsLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	known, err := l.links.Checkouts(ctx)
	if err == nil {
		err = change(known)
	}
	if err != nil {
		return nil, err
	}
	return l.links.Checkouts(ctx)
}

// refresh brings what is saved of a repository's checkouts up to date, and returns them.
func (l *Linker) refresh(ctx context.Context, repo int64) (linkdb.Checkouts, error) {
	known, err := l.links.CheckoutsOf(ctx, repo)
	if err != nil {
		return nil, err
	}
	surveyed := map[string]bool{}
	for _, c := range worthSeeking(known) {
		if c.Displaced || !l.isReachable(c.Root) {
			continue
		}
		place := placeOf(c)
		if !c.Root.IsRemote() {
			place, _ = findLocal(c.Root)
		}
		switch {
		case rootOf(place) != c.Root && !c.Gone:
			known, err = l.noteGone(ctx, c.ID)
		case rootOf(place) == c.Root && !surveyed[place.CommonDir]:
			surveyed[place.CommonDir] = true
			known, err = l.survey(ctx, known, place)
		}
		if err != nil {
			return nil, err
		}
	}
	return known.Of(repo), nil
}

// worthSeeking are those of a repository's checkouts that are present, or else all: a disk may have been mounted again.
func worthSeeking(checkouts linkdb.Checkouts) linkdb.Checkouts {
	if present := checkouts.Present(); len(present) > 0 {
		return present
	}
	return checkouts
}

func (l *Linker) noteGone(ctx context.Context, id int64) (linkdb.Checkouts, error) {
	return l.changeCheckouts(ctx, func(known linkdb.Checkouts) error {
		c := lists.Find(known.Present(), func(c *linkdb.Checkout) bool { return c.ID == id })
		if c == nil {
			return nil
		}
		if place, _ := findLocal(c.Root); rootOf(place) == c.Root {
			return nil // another process has followed it to a new place
		}
		leave(c)
		return l.links.SaveCheckout(ctx, c, nil)
	})
}

func leave(c *linkdb.Checkout) {
	if !c.Gone {
		c.Gone, c.Former = true, append(c.Former, linkdb.FormerPath{Root: c.Root, Until: momentNow()})
	}
}

// confirmHeads records that each checkout's present branch was out until its latest chat was active. The reflog says
// so now, but cannot once it has expired, or once the worktree is gone.
func (p *repoPass) confirmHeads(ctx context.Context, history *link.History, latest map[int64]link.Moment) error {
	unlock, err := p.index.Lock(ctx, checkoutsLock)
	if err != nil {
		return err
	}
	defer unlock()
	known, err := p.links.CheckoutsOf(ctx, p.id)
	for _, seen := range p.checkouts.Present() {
		c := known.At(seen.Root)
		if err != nil || c == nil || c.ID != seen.ID || c.Version != seen.Version || !p.isReachable(c.Root) {
			continue
		}
		if c.Head.Confirm(history.HeadSpans[c.ID], min(latest[c.ID], momentNow())) {
			err = p.links.SaveCheckout(ctx, c, nil)
		}
	}
	return err
}
