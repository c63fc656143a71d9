package stats

import (
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// ByClass is a [pixel.Sink] that gathers the moments of each class. A chunk's
// first extra plane is the class of each pixel: NaN or 0 for none.
type ByClass struct {
	types []pixel.Type
	most  int
	folds map[float64]*Fold
}

// NewByClass returns an empty sink for bands of these stored types. More than most classes fail the scan.
func NewByClass(types []pixel.Type, most int) *ByClass {
	return &ByClass{types, most, map[float64]*Fold{}}
}

// Moments returns the classes that were seen, ascending, and the moments of each. Call it once.
func (s *ByClass) Moments() (classes []float64, moments []*Moments) {
	classes = slices.Sorted(maps.Keys(s.folds))
	return classes, lists.Map(classes, func(class float64) *Moments { return s.folds[class].Moments() })
}

// PartBytes implements [pixel.Sink], for a few classes in a window.
func (s *ByClass) PartBytes(windowPixels, chunkPixels int) int {
	return 8 * NewFold(s.types).PartBytes(windowPixels, chunkPixels)
}

// NewPart implements [pixel.Sink].
func (s *ByClass) NewPart() pixel.Part { return &byClassPart{sink: s, sums: map[float64]*windowSums{}} }

type byClassPart struct {
	sink         *ByClass
	sums         map[float64]*windowSums // of the classes in this window
	spare        []*windowSums
	members      *pixel.Chunk // one class's pixels of the chunk in hand
	indexes      []int
	centred      []float64 // shared by all sums
	left, ofThis pixel.Mask
}

func (p *byClassPart) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	bands, classes := c.Bands, c.Extra[0][:c.Padded()]
	if p.members == nil {
		p.members, p.ofThis = pixel.NewChunk(bands, c.Capacity()), pixel.NewMask(c.Capacity())
		p.centred = kernel.Aligned[float64](kernel.GramOrder(bands) * c.Stride)
	}
	p.left = append(p.left[:0], c.Valid...)
	ofThis := p.ofThis[:len(p.left)]
	kernel.Within(ofThis, classes, math.Inf(-1), math.Inf(1))
	p.left.Keep(ofThis)
	kernel.Within(ofThis, classes, 0, 0)
	p.left.Remove(ofThis)
	for first := p.left.First(); first >= 0 && len(p.sums) <= p.sink.most; first = p.left.First() {
		class := classes[first]
		kernel.Within(ofThis, classes, class, class)
		ofThis.Keep(p.left)
		p.left.Remove(ofThis)
		p.indexes = slices.AppendSeq(p.indexes[:0], ofThis.All())
		p.members.Pick(c, p.indexes)
		p.sumsOf(class).Add(p.members)
	}
}

func (p *byClassPart) sumsOf(class float64) *windowSums {
	if p.sums[class] == nil {
		if last := len(p.spare) - 1; last >= 0 {
			p.sums[class], p.spare = p.spare[last], p.spare[:last]
		} else {
			p.sums[class] = newWindowSums(len(p.sink.types), false)
			p.sums[class].centred = p.centred
		}
	}
	return p.sums[class]
}

func (p *byClassPart) Commit(image.Rectangle) error {
	s := p.sink
	for class, sums := range p.sums {
		if s.folds[class] == nil {
			s.folds[class] = NewFold(s.types)
		}
		s.folds[class].take(sums)
		p.spare = append(p.spare, sums)
	}
	clear(p.sums)
	if len(s.folds) > s.most {
		return fmt.Errorf("too many classes: the limit is %d", s.most)
	}
	return nil
}
