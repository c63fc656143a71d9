package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestOrder(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := Word; n <= 3*Word; n += Word {
			a, b, lo, hi := integers(rng, n, 9), integers(rng, n, 9), guarded[float64](t, n), guarded[float64](t, n)
			a[0], b[1] = math.Inf(1), math.Inf(-1)
			copy(lo, a)
			copy(hi, b)
			Order(lo, hi)
			for i := range a {
				if lo[i] != math.Min(a[i], b[i]) || hi[i] != math.Max(a[i], b[i]) {
					t.Fatalf("%v and %v became %v and %v", a[i], b[i], lo[i], hi[i])
				}
			}
		}
	})
}
