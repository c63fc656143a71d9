package transform

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// The expected rank is the rule itself, on gonum's eigenvalues of the correlation matrix.
func TestRankIsThatOfTheCorrelationMatrix(t *testing.T) {
	rng, byBounds := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for range 600 {
		// A few sources, noise from far below the rule's limit to far above it, units that may differ, and perhaps a constant band.
		n, noise, orders := 2+rng.IntN(20), math.Pow(10, -9*rng.Float64()), float64(rng.IntN(3)*rng.IntN(5))
		sources, x := 1+rng.IntN(n), mat.NewDense(n, 2*n, nil)
		for b := rng.IntN(2); b < n; b++ {
			row, unit := x.RawRowView(b), math.Pow(10, orders*rng.Float64())
			for i := range row {
				if row[i] = unit * rng.NormFloat64(); i >= sources {
					row[i] *= noise
				}
			}
		}
		var covariance mat.Dense
		covariance.Mul(x, x.T())
		m := fitted(t, slices.Collect(slices.Chunk(covariance.RawMatrix().Data, n)))
		var e mat.EigenSym
		e.Factorize(mat.NewSymDense(n, slices.Concat(m.Correlations()...)), true)
		if want := countAbove(e.RawValues(), 1e-10*e.RawValues()[n-1]); m.Rank != want {
			t.Fatalf("rank %d, want %d of %v", m.Rank, want, e.RawValues())
		}
		_, certain := m.rankByBounds()
		byBounds[certain]++
	}
	if byBounds[true] < 100 || byBounds[false] < 100 {
		t.Errorf("the bounds settled %d cases and left %d; both ways need testing", byBounds[true], byBounds[false])
	}
}
