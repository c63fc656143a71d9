package transform

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"pcraster/stats"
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

func TestWhiteningRefusesWhatUnderflows(t *testing.T) {
	if _, err := fitted(t, [][]float64{{1e200}, {0.5, 1e-200}}).Decorrelation(t.Context(), Covariance, 1); err == nil || !strings.Contains(err.Error(), "differ too much in scale") {
		t.Errorf("the error is %v", err)
	}
}

// The second band repeats the first, and the third is apart from them.
func TestWhiteningRefusesWhatRoundingHides(t *testing.T) {
	for repeated, refused := range map[float64]bool{1e-18: false, 1e10: false, 1e18: true} {
		m := fitted(t, [][]float64{{repeated}, {repeated, repeated}, {0, 0, 1}})
		moments := stats.FromCovariance(m.Count, m.Mean, m.Mean, m.Mean, m.Covariance)
		_, whitenErr := Fit(t.Context(), m.Used(), moments, Options{Whiten: true}, 1)
		_, stretchErr := m.Decorrelation(t.Context(), Covariance, 1)
		errs := []error{whitenErr, stretchErr}
		if refused {
			errs = append(errs, m.Unmix(t.Context(), 2, nil, 0, 1))
		}
		for i, err := range errs {
			if (err != nil) != refused || refused && !strings.Contains(err.Error(), "determine band 2,") {
				t.Errorf("a variance of %g, use %d: the error is %v", repeated, i, err)
			}
		}
		if _, err := Fit(t.Context(), m.Used(), moments, Options{Whiten: true, Matrix: Correlation}, 1); err != nil {
			t.Errorf("a variance of %g, by correlation: %v", repeated, err)
		}
	}
}
