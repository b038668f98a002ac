package app

import "testing"

// AutoSyncByHand returns a function that does one tick of a window's automatic sync.
func AutoSyncByHand(tb testing.TB, a *App) (tick func()) {
	var syncer autoSyncer
	return func() {
		tb.Helper()
		if err := syncer.tick(tb.Context(), a); err != nil {
			tb.Fatal(err)
		}
	}
}
