package iso

import (
	"runtime"
	"testing"
)

func liveBytes() int64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// A copy of the members of each class would take 24 MiB, however few they are.
func TestSplitsOfManyClassesStayWithinTheWorkingMemory(t *testing.T) {
	const pixels, bands, classes = 4000, 30, 200
	p, points := cloud(pixels, bands, 1)
	s := &search{Options: Options{Iterations: 3, Convergence: 1, MinClassSize: 1}, points: p, ctx: t.Context(), threads: 1}
	s.best = s.refine(points[:classes])
	before := liveBytes()
	cuts := s.splits(1, splitPoints)
	held := liveBytes() - before
	if most := WorkingMemory(pixels, bands, 1) + classes*4096; len(cuts) < classes/2 || held > most {
		t.Errorf("%d splits hold %d bytes, want at most %d", len(cuts), held, most)
	}
	runtime.KeepAlive(cuts)
	runtime.KeepAlive(points)
}
