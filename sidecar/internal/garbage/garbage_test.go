package garbage

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestTheMemoryLimitFollowsTheLiveHeap(t *testing.T) {
	collectUntil := func(holds func(limit int64) bool) {
		for !holds(debug.SetMemoryLimit(-1)) {
			runtime.GC()
		}
	}
	kept := make([]byte, 2*memoryLimit)
	collectUntil(func(limit int64) bool { return limit > 2*memoryLimit })
	runtime.KeepAlive(kept)
	collectUntil(func(limit int64) bool { return limit == memoryLimit })
}
