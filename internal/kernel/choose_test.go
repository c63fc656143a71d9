package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestArgMinAndSoftMin(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for planes := 1; planes < 14; planes++ {
			n := Word * (1 + planes%3)
			costs, labels := integers(rng, planes*n, 1<<(planes%5*4)), integers(rng, planes, 60000) // ties, and underflow
			label, least, shares := guarded[float64](t, n), guarded[float64](t, n), guarded[float64](t, planes*n)
			ArgMin(label, least, costs, n, labels)
			SoftMin(shares, costs, least, n, planes)
			for i := range n {
				own, sum := make([]float64, planes), 0.0
				for k := range own {
					own[k] = costs[k*n+i]
					sum += math.Exp((least[i] - own[k]) / 2)
				}
				if best := slices.Min(own); least[i] != best || label[i] != labels[slices.Index(own, best)] {
					t.Fatalf("of %v chose %v, labelled %v", own, least[i], label[i])
				}
				for k, cost := range own {
					if want := math.Exp((least[i]-cost)/2) / sum; !(math.Abs(shares[k*n+i]-want) <= 1e-13) {
						t.Fatalf("share %d of %v is %v, want %v", k, own, shares[k*n+i], want)
					}
				}
			}
		}
	})
}

func TestLeastLinear(t *testing.T) {
	checkLeast(t, LeastLinear, func(bands int) int { return 2 + bands }, func(own, x []float64) float64 {
		return own[1] + floats.Dot(own[2:], x)
	})
}

func TestLeastQuadratic(t *testing.T) {
	checkLeast(t, LeastQuadratic, func(bands int) int { return 2 + bands*(bands+3)/2 }, func(own, x []float64) float64 {
		cost := own[1]
		for r := range x {
			row := own[2+r*(r+3)/2:]
			y := row[0] + floats.Dot(row[1:r+2], x[:r+1])
			cost += y * y
		}
		return cost
	})
}

// checkLeast uses small integers, which give ties.
func checkLeast(t *testing.T, choose func(label, src []float64, stride int, centre, table []float64), sizeFor func(bands int) int, cost func(own, x []float64) float64) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for bands := 1; bands <= MostFusedBands; bands++ {
			n, size := Word*(1+bands%3), sizeFor(bands)
			src, centre, table := integers(rng, bands*n, 9), integers(rng, bands, 9), integers(rng, size*(1+bands*3%7*2), 5)
			label := guarded[float64](t, n)
			choose(label, src, n, centre, table)
			for i, got := range label {
				var x, costs []float64
				for b, origin := range centre {
					x = append(x, src[b*n+i]-origin)
				}
				for own := range slices.Chunk(table, size) {
					costs = append(costs, cost(own, x))
				}
				if want := table[size*slices.Index(costs, slices.Min(costs))]; got != want {
					t.Fatalf("%d bands: pixel %d has label %v, want %v", bands, i, got, want)
				}
			}
		}
	})
}
