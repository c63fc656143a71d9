package composite

import (
	"image"
	"math"

	"gonum.org/v1/gonum/floats"

	"pcraster/raster/pixel"
)

// Inputs are compared on every rowStep-th row of the mosaic, which costs little and is plenty for a mean.
const rowStep = 16

// Pair is two inputs by their places, the earlier first.
type Pair [2]int

// Overlap sums, by band, over the pixels that a pair shares.
type Overlap struct {
	Pixels float64
	// Differences are between the two, and Steps are the sizes of those between neighbours within the later.
	Differences, Steps []float64
}

// Overlaps are those of all pairs.
type Overlaps map[Pair]*Overlap

func (all Overlaps) of(pair Pair, bands int) *Overlap {
	if all[pair] == nil {
		all[pair] = &Overlap{Differences: make([]float64, bands), Steps: make([]float64, bands)}
	}
	return all[pair]
}

// Take moves another's sums to these.
func (all Overlaps) Take(other Overlaps) {
	for pair, o := range other {
		own := all.of(pair, len(o.Steps))
		own.Pixels += o.Pixels
		floats.Add(own.Differences, o.Differences)
		floats.Add(own.Steps, o.Steps)
	}
	clear(other)
}

// Worst returns the band whose mean differs most, and by how many times its noise. That is 0 if they share too little to tell.
func (o *Overlap) Worst() (band int, times float64) {
	const leastPixels = 20
	for b, difference := range o.Differences {
		if ratio := math.Abs(difference) / o.Steps[b]; o.Pixels >= leastPixels && o.Steps[b] > 0 && ratio > times {
			band, times = b, ratio
		}
	}
	return band, times
}

// Comparer compares each input of a window with the first that has the same pixel.
type Comparer struct {
	Overlaps Overlaps
	bounds   image.Rectangle
	owners   []int32   // by pixel of the compared rows: 1 + the first input, or 0
	values   []float64 // that input's, pixel after pixel
}

// Reset starts a window.
func (c *Comparer) Reset(bounds image.Rectangle, bands int) {
	pixels := (bounds.Dy()/rowStep + 1) * bounds.Dx()
	if len(c.owners) < pixels {
		c.owners, c.values = make([]int32, pixels), make([]float64, pixels*bands)
	}
	c.bounds = bounds
	clear(c.owners)
}

// Add takes a chunk of an input whose grid starts at origin.
func (c *Comparer) Add(chunk *pixel.Chunk, origin image.Point, input int) {
	for row := range chunk.Rows() {
		at := row.At.Add(origin)
		if at.Y%rowStep != rowStep/2 {
			continue
		}
		shift := (at.Y-c.bounds.Min.Y)/rowStep*c.bounds.Dx() + at.X - c.bounds.Min.X - row.Start
		var sums *Overlap
		var sumsOwner int32
		for i := row.Start; i < row.Start+row.Len; i++ {
			owner, first := c.owners[i+shift], c.values[(i+shift)*chunk.Bands:][:chunk.Bands]
			switch {
			case !chunk.Valid.Has(i):
			case owner == 0:
				c.owners[i+shift] = int32(input + 1)
				chunk.AppendPixel(first[:0], i) // in place
			case i > row.Start && chunk.Valid.Has(i-1):
				if owner != sumsOwner {
					sums, sumsOwner = c.Overlaps.of(Pair{int(owner) - 1, input}, chunk.Bands), owner
				}
				sums.Pixels++
				for b, earlier := range first {
					own := chunk.Values[b*chunk.Stride+i-1:]
					sums.Differences[b] += own[1] - earlier
					sums.Steps[b] += math.Abs(own[1] - own[0])
				}
			}
		}
	}
}
