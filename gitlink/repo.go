package gitlink

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"sync"
)

const maxGitFile = 256 << 20

var sha256Setting = regexp.MustCompile(`(?i)objectformat\s*=\s*"?sha256`)

// Options adjusts how a Repo runs git. The zero value is right for most uses.
type Options struct {
	Git string   // the git program, as FindProgram's configured argument
	Env []string // git's environment; nil means this process's
}

// A Repo reads one checkout. Refs and reflogs are read anew by each call; objects and
// configuration are cached. Close it between rounds of work, since on Windows its open
// files keep git from repacking. It is safe for concurrent use.
type Repo struct {
	checkout Checkout
	read     func(ctx context.Context, name string) ([]byte, error) // a file in the git folder
	remote   bool
	reftable bool
	sha256   bool
	program  func() (string, error)
	env      []string
	objects  *objectStore

	mu       sync.Mutex
	settings config
	staged   map[string]bool
}

// Open prepares to read a checkout, or fails with ErrNoCheckout if it is gone. It is cheap:
// it loads no refs or objects and starts no process.
func Open(ctx context.Context, c Checkout, o Options) (*Repo, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if c.GitDir == "" || !exists(filepath.Join(c.GitDir, "HEAD")) {
		return nil, fmt.Errorf("%s is %w", c.Root, ErrNoCheckout)
	}
	settings, _ := readRegular(filepath.Join(c.CommonDir, "config"), maxGitFile)
	r := &Repo{
		checkout: c,
		reftable: exists(filepath.Join(c.CommonDir, "reftable", "tables.list")),
		sha256:   sha256Setting.Match(settings),
		program:  sync.OnceValues(func() (string, error) { return FindProgram("git", o.Git) }),
		env:      o.Env,
	}
	r.read = func(_ context.Context, name string) ([]byte, error) {
		dir := c.GitDir
		if name == "config" {
			dir = c.CommonDir
		}
		return readRegular(filepath.Join(dir, name), maxGitFile)
	}
	r.objects = newObjectStore(r)
	return r, nil
}

// Checkout returns what r reads. For a Repo from OpenFiles only Root is set.
func (r *Repo) Checkout() Checkout {
	return r.checkout
}

// Close releases r's open files, and ends any process that it started.
func (r *Repo) Close() error {
	r.objects.close()
	return nil
}

// local fails unless r may go on to read more than its few git files.
func (r *Repo) local(ctx context.Context) error {
	if r.remote {
		return ErrUnavailable
	}
	return ctx.Err()
}
