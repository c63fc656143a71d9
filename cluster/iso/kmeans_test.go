package iso

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pcraster/cluster/internal/clustertest"

	"gonum.org/v1/gonum/floats"
)

// lloyd is the textbook's iteration, and the reference here. It returns the labels by those means, and then the new means.
func lloyd(points, means [][]float64) (labels []int16, next [][]float64, scatter float64) {
	counts := make([]float64, len(means))
	for range means {
		next = append(next, make([]float64, len(means[0])))
	}
	for _, x := range points {
		var distances []float64
		for _, mean := range means {
			distances = append(distances, floats.Distance(x, mean, 2))
		}
		j := floats.MinIdx(distances)
		labels, counts[j] = append(labels, int16(j)), counts[j]+1
		floats.Add(next[j], x)
	}
	for j, count := range counts {
		floats.Scale(1/count, next[j])
	}
	for i, x := range points {
		scatter += math.Pow(floats.Distance(x, next[labels[i]], 2), 2)
	}
	return labels, next, scatter
}

// cloud returns one elongated Gaussian as points, and what is left of them after centring.
func cloud(n, bands int, seed uint64) (p *points, centred [][]float64) {
	rng := rand.New(rand.NewPCG(seed, 3))
	for range n {
		x := make([]float64, bands)
		for b := range x {
			x[b] = 50 + rng.NormFloat64()/float64(1+b)
		}
		centred = append(centred, x)
	}
	p = newPoints(clustertest.ChunksOf(centred))
	for _, x := range centred {
		floats.Sub(x, p.centre)
	}
	return p, centred
}

// Six bands are the most for the fused kernel.
func TestPlainStepsAreLloyds(t *testing.T) {
	for _, bands := range []int{1, 3, 6, 7} {
		p, points := cloud(1100, bands, 1)
		means := points[:9]
		for iterations := 1; iterations <= 5; iterations++ {
			r := p.relax(t.Context(), points[:9], goal{iterations: iterations, convergence: 1, isPlain: true})
			labels, next, scatter := lloyd(points, means)
			if !slices.Equal(r.labels[:p.n], labels) || !floats.EqualApprox(slices.Concat(r.means...), slices.Concat(next...), 1e-12) || !(math.Abs(r.scatter/scatter-1) < 1e-12) {
				t.Fatalf("%d bands, iteration %d: means %v and scatter %v, want %v and %v", bands, iterations, r.means, r.scatter, next, scatter)
			}
			means = next
		}
	}
}

func TestLongStepsComeToRestSoonerWhereLloydsWouldRest(t *testing.T) {
	long, plain := 0, 0
	for seed := range uint64(8) {
		p, points := cloud(6000, 3, seed)
		r := p.relax(t.Context(), points[:9], goal{iterations: 1000, convergence: 1})
		if labels, _, _ := lloyd(points, r.means); r.unchanged != 1 || !slices.Equal(r.labels[:p.n], labels) {
			t.Errorf("seed %d: points still move after %d iterations", seed, r.iterations)
		}
		long += r.iterations
		plain += p.relax(t.Context(), points[:9], goal{iterations: 1000, convergence: 1, isPlain: true}).iterations
	}
	if long >= plain {
		t.Errorf("long steps took %d iterations, and plain ones %d", long, plain)
	}
}

// Among few points, a long step often moves none.
func TestSmallSamplesRestWhereLloydsWouldRest(t *testing.T) {
	for seed := range uint64(200) {
		p, points := cloud(100, 2, seed)
		r := p.relax(t.Context(), points[:4], goal{iterations: 1000, convergence: DefaultConvergence})
		if labels, _, _ := lloyd(points, r.means); !slices.Equal(r.labels[:p.n], labels) {
			t.Errorf("seed %d: it stopped in iteration %d with points nearer to another mean", seed, r.iterations)
		}
	}
}

// By hand: from a mean at 0, points at 1 and 3 weigh 1 and 9. They lie in different chunks, and the last is not full.
func TestSeedsAreDrawnByTheirSquaredDistance(t *testing.T) {
	points := slices.Repeat([][]float64{{0}}, 700)
	points[100], points[699] = []float64{1}, []float64{3}
	p, drawn := newPoints(clustertest.ChunksOf(points)), map[float64]float64{}
	for seed := range uint64(2000) {
		means := p.seed(5, 1, rand.New(rand.NewPCG(seed, 0)))
		if len(means) != 3 {
			t.Fatalf("three values gave the means %v", means)
		}
		if means[0][0] == 0 {
			drawn[means[1][0]]++
		}
	}
	if share := drawn[1] / (drawn[1] + drawn[3]); !(math.Abs(share-0.1) < 4*math.Sqrt(0.09/2000)) {
		t.Errorf("drew %v", drawn)
	}
}
