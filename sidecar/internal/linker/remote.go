package linker

import (
	"context"
	"errors"

	"backstory/gitlink"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/location"
)

// findRemote returns the nearest checkout of a folder on another machine. Only its Root is set.
func (l *Linker) findRemote(ctx context.Context, folder location.Location) (gitlink.Checkout, error) {
	for {
		_, err := l.openRemote(folder).Head(ctx)
		if err == nil {
			l.reachable.Store(folder, true)
			return gitlink.Checkout{Root: string(folder)}, nil
		}
		parent := folder.Parent()
		if !errors.Is(err, gitlink.ErrNoCheckout) || parent == folder {
			return gitlink.Checkout{}, err
		}
		folder = parent
	}
}

func (l *Linker) openRemote(root location.Location) *gitlink.Repo {
	return gitlink.OpenFiles(string(root), func(ctx context.Context, file string) ([]byte, error) {
		return l.options.ReadRemote(ctx, root.Resolve(file))
	})
}

// isReachable reports whether what is saved of a checkout can be checked by this process.
func (l *Linker) isReachable(root location.Location) bool {
	_, open := l.reachable.Load(root)
	return open || !root.IsRemote()
}

// gitVersion changes with a checkout's HEAD and refs. On another machine that takes reading them,
// and it is "" when that machine does not answer.
func (l *Linker) gitVersion(ctx context.Context, place gitlink.Checkout) string {
	if !rootOf(place).IsRemote() {
		return place.Version()
	}
	repo := l.openRemote(rootOf(place))
	head, err := repo.Head(ctx)
	if err != nil {
		return ""
	}
	log, _, err := repo.HeadLog(ctx)
	if err != nil {
		return ""
	}
	return digest([]any{head, len(log), link.Log(log).Mark()})
}
