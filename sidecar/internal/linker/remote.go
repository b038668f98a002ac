package linker

import (
	"context"
	"errors"

	"backstory/gitlink"
	"backstory/sidecar/internal/link"
)

var errNoEditor = errors.New("a folder on another machine can be read only through the editor")

// findRemote returns the nearest checkout of a folder on another machine. Only its Root is set.
func (l *Linker) findRemote(ctx context.Context, folder string) (gitlink.Checkout, error) {
	for {
		_, err := l.openRemote(folder).Head(ctx)
		if err == nil {
			l.reachable.Store(folder, true)
			return gitlink.Checkout{Root: folder}, nil
		}
		parent := link.Join(folder, "..")
		if !errors.Is(err, gitlink.ErrNoCheckout) || parent == folder {
			return gitlink.Checkout{}, err
		}
		folder = parent
	}
}

func (l *Linker) openRemote(root string) *gitlink.Repo {
	return gitlink.OpenFiles(root, func(ctx context.Context, file string) ([]byte, error) {
		if l.options.ReadRemote == nil {
			return nil, errNoEditor
		}
		return l.options.ReadRemote(ctx, link.Locate(root, file))
	})
}

// isReachable reports whether what is saved of a checkout can be checked by this process.
func (l *Linker) isReachable(root string) bool {
	_, open := l.reachable.Load(root)
	return open || !link.IsRemote(root)
}

// versionOf changes with a checkout's HEAD and refs. On another machine that takes reading them,
// and it is "" when that machine does not answer.
func (l *Linker) versionOf(ctx context.Context, place gitlink.Checkout) string {
	if !link.IsRemote(place.Root) {
		return place.Version()
	}
	repo := l.openRemote(place.Root)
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
