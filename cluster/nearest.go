package cluster

import (
	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// nearestMean labels each point x with the index of the mean m of least |m|² − 2·m·x.
type nearestMean struct {
	costs   transform.Affine
	indexes []float64
	table   []float64    // the same for the fused kernel
	planes  *pixel.Chunk // of the costs, where the bands are too many for that
}

func newNearestMean(means, bands int) *nearestMean {
	n := &nearestMean{}
	n.costs = transform.Affine{W: make([]float64, means*bands), Centre: make([]float64, bands), Bias: make([]float64, means)}
	for j := range means {
		n.indexes = append(n.indexes, float64(j))
	}
	if bands > kernel.MostFusedBands {
		n.planes = pixel.NewChunk(means, perChunk)
	}
	return n
}

// set gives the costs of linearCosts without allocating, since it runs in every iteration.
func (n *nearestMean) set(means [][]float64) {
	n.table = n.table[:0]
	for j, mean := range means {
		n.costs.Bias[j] = floats.Dot(mean, mean)
		weights := floats.ScaleTo(n.costs.W[j*len(mean):][:len(mean)], -2, mean)
		if n.planes == nil {
			n.table = append(append(n.table, n.indexes[j], n.costs.Bias[j]), weights...)
		}
	}
}

// find fills found, which is as long as the chunk's planes.
func (n *nearestMean) find(found []float64, c *pixel.Chunk) {
	if n.planes == nil {
		kernel.LeastLinear(found, c.Values, c.Stride, n.costs.Centre, n.table)
	} else {
		n.costs.Apply(n.planes, c)
		kernel.ArgMin(found, n.planes.Values, n.planes.Values, n.planes.Stride, n.indexes)
	}
}
