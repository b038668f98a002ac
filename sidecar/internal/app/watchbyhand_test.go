package app

import (
	"testing"

	"backstory/sidecar/internal/ingest"
)

// WatchByHand returns a function that does one round of a window's background work, without waiting for an event.
func WatchByHand(tb testing.TB, a *App, folder string) (round func()) {
	events := ingest.NewEvents()
	a.window.setFolders([]string{folder})
	w := newWatcher(a, events, false)
	tb.Cleanup(func() {
		w.stop()
		events.Close()
	})
	return func() {
		if _, err := w.round(tb.Context()); err != nil {
			tb.Fatal(err)
		}
	}
}
