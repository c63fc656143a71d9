package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The expected values are those of package math.
func TestPowerOfTwo(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for words := 1; words <= 3; words++ {
			x, powers := guarded[float64](t, words*Word), make([]float64, words*Word)
			for i := range powers {
				powers[i] = 1 - 40*rng.Float64()
			}
			copy(powers, []float64{0, -0.5, -299.5, -301, -1e300, math.Inf(-1)})
			copy(x, powers)
			PowerOfTwo(x)
			for i, power := range powers {
				if want := math.Exp2(max(power, -300)); !(math.Abs(x[i]/want-1) <= 1e-13) {
					t.Fatalf("2^%v is %v, want %v", power, x[i], want)
				}
			}
		}
	})
}
