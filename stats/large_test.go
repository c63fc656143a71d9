package stats

import (
	"math"
	"testing"

	"pcraster/raster/pixel"
)

// Each window is 2^20 pixels of 65535 and as many of 1, and is given as its sums about 1. The squares add up past 2^64.
func TestFoldPastTwoToThe32Pixels(t *testing.T) {
	const half, windows, gap = 1 << 20, 5000, 65534
	for _, stored := range []pixel.Type{pixel.Uint16, pixel.Float32} {
		fold := NewFold([]pixel.Type{stored})
		sums := newWindowSums(1, stored == pixel.Uint16)
		for range windows {
			sums.count, sums.shift[0], sums.sum[0], sums.row(0)[0] = 2*half, 1, half*gap, half*gap*gap
			fold.take(sums)
		}
		const count = 2 * half * windows
		m, variance := fold.Moments(), gap*gap/4.0*count/(count-1)
		if m.Count != count || m.Mean[0] != 32768 || !(math.Abs(m.Variance(0)/variance-1) <= 1e-14) {
			t.Errorf("%v: count %d, mean %v and variance %v, want %d, 32768 and %v", stored, m.Count, m.Mean[0], m.Variance(0), count, variance)
		}
	}
}
