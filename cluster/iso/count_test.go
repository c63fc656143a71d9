package iso

import (
	"math"
	"math/rand/v2"
	"testing"

	"pcraster/cluster"
	"pcraster/cluster/internal/clustertest"
)

// By hand: k equal parts of an even spread leave 1/k² of its variance, and 4 is the first k to leave under a tenth.
func TestAContinuumGetsTheFewestClassesThatExplainEnough(t *testing.T) {
	line := uniform(6000)
	for _, x := range line {
		x[0], x[1] = x[0]*x[0]*0.2+x[0], 0 // a slight slope, so that it is no borderline pair of groups
	}
	for _, c := range [][3]int{{3, 12, 4}, {6, 12, 6}} {
		for seed := range uint64(4) {
			s, _ := clustered(t, &cluster.Signatures{}, line, Options{Classes: c[0], MaxClasses: c[1] + mostGroups, Seed: seed}, 2)
			if len(s.Classes) != c[2] {
				t.Errorf("seed %d: from %d on gave %d classes, want %d", seed, c[0], len(s.Classes), c[2])
			}
		}
	}
}

// The groups explain only 56% of the variance, so as a continuum they would get the most classes.
func TestGroupsInMuchNoiseKeepTheirCount(t *testing.T) {
	points := blobs(3, 1500, mostGroupBands+1)
	for i, x := range points {
		x[i%3] -= 12
	}
	for _, c := range [][3]int{{2, 10, 3}, {5, 10, 5}} {
		s, _ := clustered(t, &cluster.Signatures{}, points, Options{Classes: c[0], MaxClasses: c[1]}, 2)
		if len(s.Classes) != c[2] {
			t.Errorf("%d to %d gave %d classes, want %d", c[0], c[1], len(s.Classes), c[2])
		}
	}
}

// The exponential distribution has a skewness of 2.
func TestSkewInOneBandIsTheUsualOne(t *testing.T) {
	const n = 40_000
	rng, values := rand.New(rand.NewPCG(1, 2)), make([][]float64, n)
	for i := range values {
		values[i] = []float64{rng.ExpFloat64()}
	}
	p := newPoints(clustertest.ChunksOf(values))
	whole := p.relax(t.Context(), [][]float64{{0}}, goal{iterations: 1})
	if got := p.skew(whole); !(math.Abs(got-2) < 0.15) {
		t.Errorf("got %v", got)
	}
}
