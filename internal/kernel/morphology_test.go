package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// withGaps returns values of which a third are NaN.
func withGaps(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		if values[i] = float32(rng.NormFloat64()); rng.IntN(3) == 0 {
			values[i] = float32(math.NaN())
		}
	}
	return values
}

var picks = map[Direction]func(a, b float64) float64{Lowest: math.Min, Highest: math.Max}

// extremeOf passes over NaN in src, and keeps it in start.
func extremeOf(d Direction, start float32, src []float32, offsets []int) float64 {
	want := float64(start)
	for _, offset := range offsets {
		if v := float64(src[offset]); !math.IsNaN(v) {
			want = picks[d](want, v)
		}
	}
	return want
}

func TestExtremeAndSpread(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		const stride = 11
		square := []int{0, 1, 2, stride, stride + 1, stride + 2, 2 * stride, 2*stride + 1, 2*stride + 2}
		for n := 1; n <= 3*morphologyStep; n++ {
			for d := range Direction(2) {
				own, src, offsets := withGaps(rng, n), withGaps(rng, n+2*stride+2), square[n%9:]
				extreme, spread := guarded[float32](t, n), guarded[float32](t, n)
				Extreme(d, extreme, own, src, offsets)
				Spread(d, spread, own, src, stride)
				for i := range n {
					if want := extremeOf(d, own[i], src[i:], offsets); !same(float64(extreme[i]), want) {
						t.Fatalf("extreme %d of %d is %v, want %v", i, n, extreme[i], want)
					}
					want := float64(own[i])
					if !math.IsNaN(want) {
						want = picks[d.Opposite()](want, extremeOf(d, d.Start(), src[i:], square))
					}
					if !same(float64(spread[i]), want) {
						t.Fatalf("spread %d of %d is %v, want %v", i, n, spread[i], want)
					}
				}
			}
		}
	})
}
