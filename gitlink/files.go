package gitlink

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"
)

// OpenFiles reads a checkout on another machine, of which single files can be fetched. Head,
// HeadLog, BranchLog, Remotes and PushTarget work; the other methods fail with ErrUnavailable.
//
// read is given a slash-separated path relative to root, such as .git/HEAD, and must fail with
// fs.ErrNotExist for a file that is absent. In a linked worktree or a submodule, .git is a file
// that points elsewhere, and the path may then start with .. or be absolute on that machine.
func OpenFiles(root string, read func(ctx context.Context, relative string) ([]byte, error)) *Repo {
	r := &Repo{checkout: Checkout{Root: root}, remote: true, read: (&remoteFiles{root: root, fetch: read}).read}
	r.objects = newObjectStore(r)
	return r
}

type remoteFiles struct {
	root  string
	fetch func(ctx context.Context, relative string) ([]byte, error)

	mu                sync.Mutex
	gitDir, commonDir string
}

func (f *remoteFiles) read(ctx context.Context, name string) ([]byte, error) {
	gitDir, commonDir, err := f.locate(ctx)
	if err != nil {
		return nil, err
	}
	if name == "config" || strings.HasPrefix(name, "logs/refs/") {
		return f.fetch(ctx, path.Join(commonDir, name))
	}
	return f.fetch(ctx, path.Join(gitDir, name))
}

func (f *remoteFiles) locate(ctx context.Context) (gitDir, commonDir string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.gitDir != "" {
		return f.gitDir, f.commonDir, nil
	}
	if _, err = f.fetch(ctx, ".git/HEAD"); err == nil {
		f.gitDir, f.commonDir = ".git", ".git"
		return f.gitDir, f.commonDir, nil
	}
	pointer, _ := f.fetch(ctx, ".git")
	target, ok := strings.CutPrefix(string(pointer), "gitdir:")
	switch {
	case !ok && isAbsent(err):
		return "", "", fmt.Errorf("%s is %w", f.root, ErrNoCheckout)
	case !ok:
		return "", "", err
	}
	gitDir = joinRemote(".", target)
	common, err := f.fetch(ctx, path.Join(gitDir, "commondir"))
	if err != nil && !isAbsent(err) {
		return "", "", err
	}
	f.gitDir, f.commonDir = gitDir, joinRemote(gitDir, string(common))
	return f.gitDir, f.commonDir, nil
}

func joinRemote(dir, target string) string {
	target = strings.TrimSpace(target)
	if hasDrive := len(target) > 2 && target[1:3] == ":/"; hasDrive || path.IsAbs(target) {
		return path.Clean(target)
	}
	return path.Join(dir, target)
}
