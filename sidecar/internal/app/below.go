package app

import (
	"context"
	"fmt"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/location"
)

// longestLookBelow is how late a new repository may be noticed in a folder that is slow to search.
const longestLookBelow = 30 * time.Second

// ListRepositories gives the checkouts in a folder of projects.
func (a *App) ListRepositories(ctx context.Context, params protocol.FolderParams) (protocol.RepositoriesResult, error) {
	paths := a.catalog.Linker.CheckoutsBelow(ctx, location.Parse(params.Folder))
	return protocol.RepositoriesResult{Paths: append([]string{}, paths...)}, ctx.Err()
}

// checkoutsBelow stands for the checkouts below the window's folders. No event announces a new one.
func (w *watcher) checkoutsBelow(ctx context.Context) string {
	if start := time.Now(); w.looksBelow.Due() {
		w.below = ""
		for _, folder := range w.app.window.openFolders() {
			w.below += fmt.Sprintf("%q", w.app.catalog.Linker.CheckoutsBelow(ctx, location.Parse(folder)))
		}
		w.looksBelow.Ran(start, lookAgainAfter, longestLookBelow)
	}
	return w.below
}
