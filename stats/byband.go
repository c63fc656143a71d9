package stats

import (
	"image"
	"math"

	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// ByBand is a [pixel.Sink] for chunks with gaps. It gathers the moments of each band alone, over the values that it has.
type ByBand []*Fold

// NewByBand returns an empty sink for so many bands.
func NewByBand(bands int) ByBand {
	folds := make(ByBand, bands)
	for b := range folds {
		folds[b] = NewFold([]pixel.Type{pixel.Float64})
	}
	return folds
}

// Moments returns the moments of each band. Call it once, after the scan.
func (s ByBand) Moments() []*Moments {
	return lists.Map(s, (*Fold).Moments)
}

// PartBytes implements [pixel.Sink].
func (s ByBand) PartBytes(_, chunkPixels int) int { return 512*len(s) + 48*chunkPixels }

// NewPart implements [pixel.Sink].
func (s ByBand) NewPart() pixel.Part { return &byBandPart{sink: s} }

type byBandPart struct {
	sink ByBand
	sums []*windowSums
	band *pixel.Chunk // a copy, because summing overwrites the gaps
}

func (p *byBandPart) Add(c *pixel.Chunk) {
	if p.band == nil {
		p.band = pixel.NewChunk(1, c.Capacity())
		centred := kernel.Aligned[float64](kernel.GramOrder(1) * c.Stride)
		for b := range p.sink {
			p.sums = append(p.sums, newWindowSums(1, false))
			p.sums[b].centred = centred
		}
	}
	one := p.band
	one.Len, one.Valid = c.Len, one.Valid[:len(c.Valid)]
	for b := 0; b < c.Bands && c.Count > 0; b++ {
		copy(one.Plane(0), c.Plane(b))
		kernel.Within(one.Valid, one.Plane(0), -math.MaxFloat64, math.MaxFloat64)
		one.Valid.Keep(c.Valid)
		one.Count = one.Valid.Count()
		p.sums[b].Add(one)
	}
}

func (p *byBandPart) Commit(image.Rectangle) error {
	for b, sums := range p.sums {
		p.sink[b].take(sums)
	}
	return nil
}
