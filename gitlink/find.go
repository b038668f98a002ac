package gitlink

import (
	"fmt"
	"path/filepath"
	"sync"
)

// Find returns the nearest checkout that holds path, which need not exist, or ErrNoCheckout.
func Find(path string) (Checkout, error) {
	return new(Finder).Find(path)
}

// A Finder is Find for many paths: it looks at each folder once. It does not notice later changes,
// so use one for a batch of work. The zero value is ready, and safe for concurrent use.
type Finder struct {
	paths     sync.Map // absolute path to canonical path
	checkouts sync.Map // canonical path to Checkout, the zero one for none
}

// Find returns the nearest checkout that holds path, which need not exist, or ErrNoCheckout.
func (f *Finder) Find(path string) (Checkout, error) {
	c, _, err := f.Locate(path)
	return c, err
}

// Locate is Find that also returns the name that path has in the checkout.
func (f *Finder) Locate(path string) (c Checkout, name string, err error) {
	resolved := f.Canonical(path)
	if c = f.nearest(withinReach(resolved)); c.Root == "" {
		return Checkout{}, "", fmt.Errorf("%s is %w", path, ErrNoCheckout)
	}
	name, _ = c.rel(resolved)
	return c, name, nil
}

// Canonical returns path as a Checkout would spell it: absolute, with symbolic links and letter case
// resolved as far as it exists.
func (f *Finder) Canonical(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	if near := withinReach(path); near != path {
		return filepath.Join(f.Canonical(near), path[len(near):])
	}
	parent := filepath.Dir(path)
	if parent == path {
		return canonicalRoot(path)
	}
	if known, ok := f.paths.Load(path); ok {
		return known.(string)
	}
	resolved := resolveIn(f.Canonical(parent), filepath.Base(path))
	f.paths.Store(path, resolved)
	return resolved
}

func (f *Finder) nearest(path string) Checkout {
	if known, ok := f.checkouts.Load(path); ok {
		return known.(Checkout)
	}
	c, boundary := checkoutAt(path)
	if parent := filepath.Dir(path); !boundary && parent != path {
		c = f.nearest(parent)
	}
	f.checkouts.Store(path, c)
	return c
}
