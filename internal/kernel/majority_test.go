package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func smallValues(t *testing.T, rng *rand.Rand, n, below int) []uint16 {
	values := guarded[uint16](t, n)
	for i := range values {
		values[i] = uint16(rng.IntN(below))
	}
	return values
}

func TestSlideCounts(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := 1; n < 3*VoteStep; n++ {
			whole := wholeSteps(n)
			counts, entering := smallValues(t, rng, whole, 99), smallValues(t, rng, whole, 3)
			leaving, before := smallValues(t, rng, whole, 3), slices.Clone(counts)
			SlideCounts(counts[:n], entering[:n], leaving[:n], 2)
			for i := range n {
				if want := before[i] + entering[i]/2 - leaving[i]/2; counts[i] != want {
					t.Fatalf("count %d of %d is %d, not %d", i, n, counts[i], want)
				}
			}
		}
	})
}

func TestVote(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := 1; n < 3*VoteStep; n++ {
			whole, side := wholeSteps(n), 1+2*rng.IntN(4)
			most, own := smallValues(t, rng, whole, 2*side), smallValues(t, rng, whole, 4)
			counts, winners := smallValues(t, rng, whole+side-1, 3), guarded[uint16](t, whole)
			for i := range winners {
				winners[i] = 10 * own[i]
			}
			before := slices.Clone(most)
			Vote(winners[:n], most, own, counts, side, 700)
			for i := range n {
				votes, want := uint16(0), 10*own[i]
				for _, count := range counts[i:][:side] {
					votes += count
				}
				if votes > before[i] && own[i] != 0 {
					want = 700
				} else if votes == before[i] {
					want = own[i]
				}
				if winners[i] != want || most[i] != max(votes, before[i]) {
					t.Fatalf("pixel %d of %d has class %d with %d votes, not %d", i, n, winners[i], most[i], want)
				}
			}
		}
	})
}
