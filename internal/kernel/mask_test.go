package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestWithin(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for words := 1; words < 6; words++ {
			x := anyBits[float64](rng, words*Word)
			copy(x[words*7:], []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -9999})
			for _, r := range [][2]float64{{0, 0}, {-9999, -9999}, {-math.MaxFloat64, math.MaxFloat64}, {-1, 1e100}, {1, -1}} {
				mask := guarded[uint64](t, words)
				Within(mask, x, r[0], r[1])
				for i, v := range x {
					if got := mask[i/Word]>>(i%Word)&1 == 1; got != (r[0] <= v && v <= r[1]) {
						t.Fatalf("%v within %v: got %v", v, r, got)
					}
				}
			}
		}
	})
}

func TestDiffer(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for words := 1; words < 4; words++ {
			mask, x, whole := guarded[uint64](t, words), make([]float64, words*Word), anyBits[int16](rng, words*Word)
			for i := range x {
				x[i] = float64(whole[i]) + []float64{0, 0, 0.5, -1, 65536}[rng.IntN(5)]
			}
			Differ(mask, x, whole)
			for i, v := range x {
				if got := mask[i/Word]>>(i%Word)&1 == 1; got != (v != float64(whole[i])) {
					t.Fatalf("bit %d is %v for %v and %v", i, got, v, whole[i])
				}
			}
		}
	})
}

func TestBlank(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		keep := append([]uint64{0, math.MaxUint64, 1, 1 << 63}, anyBits[uint64](rng, 5)...)
		before, x := anyBits[float64](rng, len(keep)*Word), guarded[float64](t, len(keep)*Word)
		copy(x, before)
		Blank(x, keep, 7)
		for i, want := range before {
			if keep[i/Word]>>(i%Word)&1 == 0 {
				want = 7
			}
			if !same(x[i], want) {
				t.Fatalf("value %d is %v, want %v", i, x[i], want)
			}
		}
	})
}

func TestUnequal(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for words := 1; words <= 3; words++ {
			mask, want := guarded[uint64](t, words), anyBits[uint64](rng, words)
			a, b := anyBits[uint16](rng, words*Word), make([]uint16, words*Word)
			for i := range b {
				b[i] = a[i] ^ uint16(want[i/Word]>>(i%Word)&1)<<rng.IntN(16)
			}
			Unequal(mask, a, b)
			for w := range mask {
				if mask[w] != want[w] {
					t.Fatalf("word %d is %b, want %b", w, mask[w], want[w])
				}
			}
		}
	})
}
