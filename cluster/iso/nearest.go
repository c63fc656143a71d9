package iso

import (
	"pcraster/cluster"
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
	for j := range means {
		n.indexes = append(n.indexes, float64(j))
	}
	if bands > kernel.MostFusedBands {
		n.planes = pixel.NewChunk(means, perChunk)
	}
	return n
}

func (n *nearestMean) set(means [][]float64) {
	bands := len(means[0])
	n.costs = cluster.LinearCosts(means, make([]float64, bands), nil)
	n.table = n.table[:0]
	for j, bias := range n.costs.Bias {
		n.table = append(n.table, n.indexes[j], bias)
		n.table = append(n.table, n.costs.W[j*bands:][:bands]...)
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
