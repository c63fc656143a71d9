package stats

import (
	"image"
	"math"
	"slices"
	"sort"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Farthest is a [pixel.Sink] that finds, in each band, the valid pixels that lie farthest from a centre.
type Farthest struct {
	// Pixels has a list for each band, the farthest first. Of equal ones, those of earlier windows come first.
	Pixels [][]FarPixel

	centres []float64
	count   int
}

// FarPixel is a pixel's place, which is zero for one that has none, and its squared distance from the centre.
type FarPixel struct {
	At     image.Point
	Square float64
}

// NewFarthest returns an empty sink that keeps count pixels for each centre.
func NewFarthest(centres []float64, count int) *Farthest {
	return &Farthest{make([][]FarPixel, len(centres)), centres, count}
}

func (f *Farthest) admits(band int, square float64) bool {
	list := f.Pixels[band]
	return len(list) < f.count || square > list[f.count-1].Square
}

func (f *Farthest) insert(band int, p FarPixel) {
	list := f.Pixels[band]
	place := sort.Search(len(list), func(i int) bool { return list[i].Square < p.Square })
	list = slices.Insert(list, place, p)
	f.Pixels[band] = list[:min(len(list), f.count)]
}

// PartBytes implements [pixel.Sink].
func (f *Farthest) PartBytes(int, int) int { return 48 * f.count * len(f.centres) }

// NewPart implements [pixel.Sink].
func (f *Farthest) NewPart() pixel.Part { return farthestPart{NewFarthest(f.centres, f.count), f} }

type farthestPart struct{ seen, total *Farthest }

func (p farthestPart) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	for b, centre := range p.seen.centres {
		for i, v := range c.Plane(b)[:c.Len] {
			if square := (v - centre) * (v - centre); p.seen.admits(b, square) && c.Valid.Has(i) {
				p.seen.insert(b, FarPixel{placeOf(c, i), square})
			}
		}
	}
}

func placeOf(c *pixel.Chunk, i int) image.Point {
	if c.Window.Empty() {
		return image.Point{}
	}
	return c.Window.Min.Add(image.Pt((c.Offset+i)%c.Window.Dx(), (c.Offset+i)/c.Window.Dx()))
}

func (p farthestPart) Commit(image.Rectangle) error {
	for b, list := range p.seen.Pixels {
		for _, far := range list {
			if p.total.admits(b, far.Square) {
				p.total.insert(b, far)
			}
		}
		p.seen.Pixels[b] = list[:0]
	}
	return nil
}

// Extremes is a [pixel.Sink] that finds each band's lowest and highest valid
// value. Without valid pixels they are +Inf and -Inf.
type Extremes struct{ Min, Max []float64 }

// NewExtremes returns empty extremes for so many bands.
func NewExtremes(bands int) *Extremes {
	return &Extremes{slices.Repeat([]float64{math.Inf(1)}, bands), slices.Repeat([]float64{math.Inf(-1)}, bands)}
}

// PartBytes implements [pixel.Sink].
func (e *Extremes) PartBytes(int, int) int { return 16 * len(e.Min) }

// NewPart implements [pixel.Sink].
func (e *Extremes) NewPart() pixel.Part { return extremesPart{NewExtremes(len(e.Min)), e} }

// extremesPart is never emptied: seeing a value twice changes no extreme.
type extremesPart struct{ seen, total *Extremes }

func (p extremesPart) Add(c *pixel.Chunk) {
	first := c.Valid.First()
	for b := 0; b < c.Bands && first >= 0; b++ {
		plane := c.Blank(b, c.Plane(b)[first])
		summary := kernel.Centre(plane, plane, 0)
		p.seen.Min[b], p.seen.Max[b] = min(p.seen.Min[b], summary.Min), max(p.seen.Max[b], summary.Max)
	}
}

func (p extremesPart) Commit(image.Rectangle) error {
	widen(p.total.Min, p.total.Max, p.seen.Min, p.seen.Max, false)
	return nil
}
