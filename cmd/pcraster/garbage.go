package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets how much garbage may gather, now and after each collection.
//
// The heap is mostly pixel buffers. Left to double before each collection, as is Go's default, it would break the
// memory promise, so it may grow by a quarter. A small heap may grow by more, or a short job would collect 30 times.
func paceCollector() {
	const leastPercent, mostPercent, leastGarbage = 25, 200, 8 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * leastGarbage / max(1, live[0].Value.Uint64())
	debug.SetGCPercent(int(max(leastPercent, min(mostPercent, percent))))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
