package raster

import (
	"path/filepath"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// By hand: a matrix of 2,100 bands is 34 MiB. The decomposition takes five, more than
// the default budget leaves, and each worker takes one.
func TestWorkersMayUseWhatTheDecompositionWillTake(t *testing.T) {
	const bands = 2100
	name := filepath.Join(t.TempDir(), "in.tif")
	scene := synthetic.New(64, 64, bands, pixel.Int16, func(b, x, y int) float64 { return float64(b + x + y) })
	check(t, scene.Write(name, "GTiff", "INTERLEAVE=BAND", "BLOCKYSIZE=8"))
	s, e := stackOf(t, []string{name}), &Engine{Threads: 2, Memory: DefaultMemory(2)}
	e.planBudget(s)
	if workers, _ := e.share(s.budget.working, s.budget.reader, 8*bands*bands, s.layout.count()); workers != 2 {
		t.Errorf("%d windows get %d workers, want 2", s.layout.count(), workers)
	}
}

// By hand: an open source of 512 x 512 x 6 UInt16 keeps two blocks of 3 MiB and a decoder, so 64 MiB hold ten.
func TestTheVRTPoolFollowsThreadsAndMemory(t *testing.T) {
	t.Cleanup(func() { plannedPool.Store(0) })
	mosaic := &source{driver: "VRT", memberBytes: 6*mebibyte + decoderBytes, files: make([]string, 101)}
	s := &Stack{inputs: &Inputs{}, reads: []*read{{source: mosaic}}}
	for _, c := range []struct {
		threads, readers, size int
		memory                 int64
	}{{64, 9, 10, 64 * mebibyte}, {2, 2, 10, 64 * mebibyte}, {2, 2, usualPool, 4096 * mebibyte}, {64, 1, 2, 0}} {
		readers, bytes := s.planPool(c.threads, c.memory)
		if readers != c.readers || poolSize() != c.size || bytes != int64(c.size)*mosaic.memberBytes {
			t.Errorf("%+v: %d readers share %d sources in %d bytes", c, readers, poolSize(), bytes)
		}
	}
}
