package linker

import (
	"context"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/location"
)

// unsavedID stands for a repository or a checkout that could not be registered. Nothing stored has it.
const unsavedID = -1

// LocateForReading is Locate that does without saving where the index cannot be written. The workspace is then Outdated.
func (l *Linker) LocateForReading(ctx context.Context, folder location.Location) (*Workspace, error) {
	w, err := l.Locate(ctx, folder)
	unwritable := index.Unwritable(err)
	if unwritable == nil {
		return w, err
	}
	folder, _ = folder.Abs() // Locate has done so
	place, err := l.find(ctx, folder)
	if err != nil {
		return nil, err
	}
	known, err := l.links.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	c, err := l.unsavedCheckout(ctx, known, place)
	if err != nil {
		return nil, err
	}
	w = l.workspaceOf(ctx, append(known, c), c, place)
	w.Outdated = unwritable
	return w, nil
}

// unsavedCheckout is a checkout as git has it now, with the ids that are stored for it, if any are.
func (l *Linker) unsavedCheckout(ctx context.Context, known linkdb.Checkouts, place gitlink.Checkout) (*linkdb.Checkout, error) {
	r, err := l.read(ctx, place)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.repo.Close() }()
	saved, err := l.recognise(ctx, known, r, nil)
	if err != nil {
		return nil, err
	}
	c := &linkdb.Checkout{ID: unsavedID, Repo: unsavedID}
	if saved != nil {
		c = new(*saved)
	} else if at := slices.IndexFunc(known, func(c *linkdb.Checkout) bool { return c.CommonDir == place.CommonDir }); at >= 0 && place.GitDir != place.CommonDir {
		c.Repo = known[at].Repo
	}
	c.Root, c.GitDir, c.CommonDir = rootOf(place), place.GitDir, place.CommonDir
	if r.head != (gitlink.Head{}) {
		c.Head.Look(r.head, r.headStamp(), r.log, momentNow())
	}
	r.describe(ctx, c, r.log)
	return c, nil
}

// Excuse notes a failure to write as the reason why the workspace is Outdated, and returns any other.
func (w *Workspace) Excuse(err error) error {
	unwritable := index.Unwritable(err)
	if unwritable == nil {
		return err
	}
	w.Outdated = unwritable
	return nil
}

// unlessUnwritable is for a write that an answer can do without.
func unlessUnwritable(err error) error {
	if index.Unwritable(err) != nil {
		return nil
	}
	return err
}
