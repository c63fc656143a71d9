package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/raster/pixel"
)

// Tails returns, for each band of a sample, the values that so many percent of its pixels lie below and above.
func Tails(sample []*pixel.Chunk, percent float64) (lo, hi []float64) {
	var values []float64
	for b := range sample[0].Bands {
		values = values[:0]
		for _, c := range sample {
			values = append(values, c.Plane(b)[:c.Len]...)
		}
		outside := int(percent / 100 * float64(len(values)))
		lo = append(lo, ranked(values, outside))
		floats.Scale(-1, values)
		hi = append(hi, -ranked(values, outside))
	}
	return lo, hi
}

// ranked returns the value that rank others precede. A sample's order is random, so its
// first few give a bound that nearly always holds, and only what lies below that is sorted.
func ranked(values []float64, rank int) float64 {
	few := slices.Clone(values[:min(len(values), 512)])
	slices.Sort(few)
	expected := float64(rank) * float64(len(few)) / float64(len(values))
	bound := few[min(len(few)-1, int(expected+4*math.Sqrt(expected+1)))]
	few = few[:0]
	for _, v := range values {
		if v <= bound {
			few = append(few, v)
		}
	}
	if len(few) <= rank {
		few = values
	}
	slices.Sort(few)
	return few[rank]
}
