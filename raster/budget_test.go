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
