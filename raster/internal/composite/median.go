package composite

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// medianRun is how many pixels are sorted at a time. A dozen dates of them stay in the L1 cache.
const medianRun = 256

// Median sets each band of dst to the median of the layers that cover a pixel. All have the same bounds.
//
// A sorting network does that for a vector of pixels at once. The layers that lack a pixel give it
// +Inf and −Inf in turn, so that the middle of those that have it stays in one of two places.
func Median(dst *Canvas, layers []*Canvas) {
	n := len(layers)
	network, planes := sortingNetwork(n), pixel.NewChunk(n+1, medianRun)
	notHigh, notLow := make([]pixel.Mask, n), make([]pixel.Mask, n)
	for i := range layers {
		notHigh[i], notLow[i] = pixel.NewMask(medianRun), pixel.NewMask(medianRun)
	}
	hasOdd := pixel.NewMask(medianRun)
	for start := 0; start < dst.pixels(); start += medianRun {
		count := min(medianRun, dst.pixels()-start)
		planes.Valid.Fill(count)
		covered := dst.Covered[start/64:][:len(planes.Valid)]
		for w := range covered {
			var lacksOdd uint64
			for i, layer := range layers {
				has := layer.Covered[start/64+w]
				notHigh[i][w], notLow[i][w] = has|lacksOdd, has|^lacksOdd
				lacksOdd ^= ^has
				covered[w] |= has
			}
			hasOdd[w] = lacksOdd ^ -uint64(n%2)
		}
		if covered.IsEmpty() {
			continue
		}
		for b := range dst.Bands {
			for i, layer := range layers {
				layer.Type.Unpack(planes.Plane(i), layer.plane(b, start)[:count*layer.Type.Size()])
				kernel.Blank(planes.Plane(i), notHigh[i], math.Inf(1))
				kernel.Blank(planes.Plane(i), notLow[i], math.Inf(-1))
			}
			for _, pair := range network {
				kernel.Order(planes.Plane(pair[0]), planes.Plane(pair[1]))
			}
			dst.Type.Pack(dst.plane(b, start), middle(planes, hasOdd[:len(covered)])[:count])
		}
	}
}

// middle returns the median of sorted planes, of which there is one more for scratch.
func middle(planes *pixel.Chunk, hasOdd pixel.Mask) []float64 {
	n := planes.Bands - 1
	if n == 1 {
		return planes.Plane(0)
	}
	only, mean := planes.Plane((n-1)/2), planes.Plane(n)
	floats.ScaleTo(mean, 0.5, planes.Plane(n/2-1))
	floats.AddScaled(mean, 0.5, planes.Plane(n/2))
	kernel.Blank(only, hasOdd, 0)
	kernel.Blank(mean, hasOdd.Invert(), 0)
	hasOdd.Invert()
	return floats.AddTo(mean, mean, only)
}

// sortingNetwork returns the exchanges of Batcher's merge sort for n values, without those that the middle two do not need.
func sortingNetwork(n int) (needed [][2]int) {
	var all [][2]int
	for merged := 1; merged < n; merged *= 2 {
		for step := merged; step >= 1; step /= 2 {
			for from := step % merged; from+step < n; from += 2 * step {
				for i := from; i < min(from+step, n-step); i++ {
					if i/(2*merged) == (i+step)/(2*merged) {
						all = append(all, [2]int{i, i + step})
					}
				}
			}
		}
	}
	matters := make([]bool, n)
	matters[n/2], matters[max(0, n/2-1)] = true, true
	for _, pair := range slices.Backward(all) {
		if matters[pair[0]] || matters[pair[1]] {
			needed = append(needed, pair)
			matters[pair[0]], matters[pair[1]] = true, true
		}
	}
	slices.Reverse(needed)
	return needed
}
