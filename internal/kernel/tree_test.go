package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func (s *Set) has(i int) bool { return s[i/Word]>>(i%Word)&1 != 0 }

func randomSets(rng *rand.Rand, n int) []Set {
	sets := NewSets(n)
	for i := range sets {
		sets[i] = Set(anyBits[uint64](rng, len(Set{})))
	}
	return sets
}

func TestDescentTakesEachPixelToItsLeaf(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		const classes = 5
		for _, size := range []int{1, 2, 50, 20000} { // the last goes round the ring
			cuts, pixels, forks := randomSets(rng, 100), randomSets(rng, 1)[0], make([]Fork, size)
			for i := range forks {
				forks[i].Cut = rng.Int32N(100)
				for side := range 2 {
					if forks[i].Sides[side] = int32(2*i + 1 + side); 2*i+1+side >= size {
						forks[i].Sides[side] = ^rng.Int32N(classes)
					}
				}
			}
			d := NewDescent(classes)
			d.Run(&pixels, forks, cuts)
			for i := range SetPixels {
				at := int32(0)
				for at >= 0 {
					if fork := forks[at]; cuts[fork.Cut].has(i) {
						at = fork.Sides[0]
					} else {
						at = fork.Sides[1]
					}
				}
				for class := range classes {
					if got := d.Reached(class).has(i); got != (pixels.has(i) && class == int(^at)) {
						t.Fatalf("%d forks: pixel %d in class %d is %v, and its leaf is %d", size, i, class, got, ^at)
					}
				}
			}
		}
	})
}

func TestAccumulate(t *testing.T) {
	sets := NewSets(SetPixels)
	for i := range sets {
		sets[i][i/Word] = 1 << (i % Word)
	}
	Accumulate(sets)
	for i := range SetPixels * SetPixels {
		if set, pixel := i/SetPixels, i%SetPixels; sets[set].has(pixel) != (pixel <= set) {
			t.Fatalf("set %d is wrong in pixel %d", set, pixel)
		}
	}
}

func TestCountDown(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for words := 1; words < 10; words++ {
			counts, mask := guarded[uint8](t, words*Word), anyBits[uint64](rng, words)
			for i := range counts {
				counts[i] = uint8(1 + rng.IntN(255))
			}
			before := slices.Clone(counts)
			CountDown(counts, mask)
			for i, count := range counts {
				if want := before[i] - uint8(mask[i/Word]>>(i%Word)&1); count != want {
					t.Fatalf("count %d is %d, want %d", i, count, want)
				}
			}
		}
	})
}
