package iso

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
)

// usualTries is the customary number of candidates for each of k means.
func usualTries(k int) int { return 2 + int(math.Log(float64(k))) }

// seed chooses up to k starting means by greedy k-means++: each is the best of so
// many tries, points drawn in proportion to their squared distance from those chosen.
// It returns fewer if the points have fewer distinct values.
func (p *points) seed(k, tries int, rng *rand.Rand) (means [][]float64) {
	// nearest is that squared distance, and 0 for padding. weights is its sum over each chunk.
	nearest, weights := kernel.Aligned[float64](len(p.chunks)*perChunk), make([]float64, len(p.chunks))
	for i := range p.n {
		nearest[i] = math.Inf(1)
	}
	own := func(index int) []float64 { return nearest[index*perChunk:][:p.chunks[index].Padded()] }
	add := func(mean []float64) {
		for index, c := range p.chunks {
			weights[index] = kernel.Nearer(own(index), own(index), c.Values, c.Stride, mean)
		}
		means = append(means, mean)
	}
	candidates, unwanted := make([][]float64, tries), kernel.Aligned[float64](perChunk)
	for add(p.at(rng.IntN(p.n))); len(means) < k && floats.Sum(weights) > 0; {
		for i := range candidates {
			index := draw(weights, floats.Sum(weights), rng)
			candidates[i] = p.at(index*perChunk + draw(own(index), weights[index], rng))
		}
		totals := make([]float64, len(candidates))
		for index, c := range p.chunks {
			for i, candidate := range candidates {
				totals[i] += kernel.Nearer(unwanted[:c.Padded()], own(index), c.Values, c.Stride, candidate)
			}
		}
		add(candidates[floats.MinIdx(totals)])
	}
	return means
}

// draw returns an index, in proportion to weights that add up to total.
func draw(weights []float64, total float64, rng *rand.Rand) (index int) {
	left := rng.Float64() * total
	for i, weight := range weights {
		if weight > 0 { // so that rounding cannot end on one without
			if index, left = i, left-weight; left < 0 {
				break
			}
		}
	}
	return index
}
