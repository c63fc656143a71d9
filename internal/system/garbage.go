package system

import (
	"runtime"
	"runtime/metrics"
)

// AllowGarbage lets so many more bytes pile up between collections, until its result is called.
// The heap of a small scene, or of a part to merge, is so small that it would be collected several times for each. The
// ballast is never written, so it takes no real memory, and the process's settings stay as they are.
func AllowGarbage(bytes int64) (end func()) {
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(percent)
	// In pieces, because Go clears the whole of an allocation that starts in memory used before.
	const piece = 256 << 10
	ballast := make([][]byte, uint64(bytes)*100/max(25, percent[0].Value.Uint64())/piece)
	for i := range ballast {
		ballast[i] = make([]byte, piece)
	}
	return func() { runtime.KeepAlive(ballast) }
}
