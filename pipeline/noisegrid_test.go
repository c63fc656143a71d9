package pipeline_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// White noise is all noise, so each eigenvalue is 1.
func TestMNFOfMixedResolutions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	white := func(size int) string {
		r := synthetic.New(3000/size, 3000/size, 1, pixel.Float32, func(int, int, int) float64 { return rng.NormFloat64() })
		return save(t, at(t, r, float64(size), 0, 0))
	}
	fine, coarse, job := white(10), white(30), by(transform.MNF, transform.First(1))
	result := rotate(t, job, fine, coarse)
	near(t, "eigenvalues", result.Model.Eigenvalues, ones(2), 0.05)
	wantNote(t, result.Notes, "noise-grid", "coarsest band")

	job.Input.Resolution = must(raster.ParseResolution("finest"))(t)
	result = rotate(t, job, fine, coarse)
	wantNote(t, result.Notes, "noise-grid", "finer than band 2,")
	if notes := rotate(t, job, fine).Notes; slices.ContainsFunc(notes, func(n note.Note) bool { return n.Kind == "noise-grid" }) {
		t.Errorf("one grid got %v", notes)
	}
}
