package app_test

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/dev/apptest"
)

type resources struct{ Handles, Goroutines, HeapKB int }

func resourcesInUse() resources {
	runtime.GC()
	runtime.GC() // the second empties pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	handles, _ := os.ReadDir("/dev/fd")
	return resources{Handles: len(handles), Goroutines: runtime.NumGoroutine(), HeapKB: int(memory.HeapAlloc >> 10)}
}

// checkResourcesStayFlat streams changes into a chat, with one round of a window's background work and a list after each.
func checkResourcesStayFlat(tb testing.TB, changes int) (before, after resources) {
	w := apptest.New(tb)
	c := w.Chat("stream").Turn("Go")
	a := w.Open()
	round := app.WatchByHand(tb, a, w.Repo.Root)
	const warmUp = 50
	for i := range warmUp + changes {
		if i == warmUp {
			before = resourcesInUse()
		}
		title := fmt.Sprint("title ", i)
		c.Bubbles[1]["text"] = fmt.Sprint("answer ", i)
		c.SaveBubble(1)
		c.With("name", title).Save()
		// A store's version has the grain of the file system's clock, so a change may need a second round.
		for listed := []protocol.Summary(nil); len(listed) == 0 || listed[0].Title != title; listed = w.List(a) {
			round()
		}
	}
	after = resourcesInUse()
	if after.Handles > before.Handles+6 || after.Goroutines > before.Goroutines+4 || after.HeapKB > before.HeapKB+512 {
		tb.Errorf("over %d changes, resources grew from %+v to %+v", changes, before, after)
	}
	return before, after
}

func TestResourcesStayFlat(t *testing.T) { checkResourcesStayFlat(t, 300) }

func BenchmarkResourcesOverTenThousandChanges(b *testing.B) {
	before, after := checkResourcesStayFlat(b, 10_000)
	b.Logf("from %+v to %+v", before, after)
}
