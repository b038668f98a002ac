// Package garbage paces the garbage collector of the program that imports it.
package garbage

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Reading a large store makes gigabytes of short-lived text, and keeps little. So garbage is collected less often than
// usual, but eagerly as the heap nears a limit.
const (
	gcPercent   = 400
	memoryLimit = 160 << 20
)

// init comes before that of the larger packages, which at the usual pace would cost every command a collection.
func init() {
	debug.SetGCPercent(gcPercent)
	followLiveHeap(memoryLimit)
}

// followLiveHeap sets the limit anew after each collection. A heap that cannot get below it, as with a huge chat, would
// otherwise be collected without a pause.
func followLiveHeap(limit int64) {
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		followLiveHeap(max(memoryLimit, int64(live[0].Value.Uint64())*3/2))
	}, struct{}{})
}
