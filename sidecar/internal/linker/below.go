package linker

import (
	"context"
	"slices"

	"backstory/gitlink"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// CheckoutsBelow is gitlink.CheckoutsBelow. On another machine, where each look is a request, it tries only the
// children of a folder that is in no checkout.
func (l *Linker) CheckoutsBelow(ctx context.Context, folder location.Location) []string {
	if !folder.IsRemote() {
		return gitlink.CheckoutsBelow(string(folder))
	}
	if _, err := l.findRemote(ctx, folder); err == nil {
		return nil
	}
	listing, _ := l.options.ListRemote(ctx, folder) // chats/list reports a machine that does not answer
	slices.Sort(listing.Folders)
	return lists.Filter(listing.Folders, func(name string) bool {
		_, err := l.openRemote(folder.Join(name)).Head(ctx)
		return err == nil
	})
}
