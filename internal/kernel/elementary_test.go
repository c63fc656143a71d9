package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The expected values are those of package math.
func TestExpAndLog(t *testing.T) {
	edges := []float64{0, 1, -1, 700, 700.1, 710, -700, -740, 5e-324, 1e308, math.Inf(1), math.Inf(-1), math.NaN()}
	check := func(t *testing.T, ours func(dst, x []float64), theirs func(float64) float64, draw func() float64) {
		for _, words := range []int{1, 2, 35} {
			x, got := make([]float64, words*Word), guarded[float64](t, words*Word)
			for i := range x {
				x[i] = draw()
			}
			copy(x[len(x)-len(edges):], edges)
			copy(got, x)
			ours(got, got)
			for i, v := range x {
				if want := theirs(v); !same(got[i], want) && !(math.Abs(got[i]/want-1) <= 1e-15) {
					t.Fatalf("%v gives %v, want %v", v, got[i], want)
				}
			}
		}
	}
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		power := func() float64 { return (2*rng.Float64() - 1) * math.Pow(10, 3-8*rng.Float64()) }
		check(t, Exp, math.Exp, power)
		check(t, Log, math.Log, func() float64 { return math.Exp(power()) })
	})
}
