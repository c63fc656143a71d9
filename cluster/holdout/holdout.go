// Package holdout keeps part of a reference out of training, so that it can test the result.
//
// Neighbouring pixels are much alike, so a test on pixels from the training polygons would flatter any classifier.
// The reference is therefore split by whole units: its features or, in a raster, its patches.
// In every chunk, the first extra plane is the class, which is NaN or 0 for none.
package holdout

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"pcraster/raster/pixel"
)

// Survey is a [pixel.Sink] that finds the units of a reference.
type Survey interface {
	pixel.Sink
	// units follows the scan. It returns the class of each unit that has a valid pixel, by the unit's number.
	units() map[int]float64
	// unitsOf sets the unit of each labelled pixel in a row of a chunk.
	unitsOf(dst []int, c *pixel.Chunk, row pixel.Row)
}

// Split says which units are held out.
type Split struct {
	// Units counts those with a valid pixel, and Held those that are held out.
	Units, Held int
	// Untested are the classes of a single unit, which is needed for training.
	Untested []float64

	survey Survey
	isHeld map[int]bool
}

// NewSplit draws about that share of each class's units by lot, but always at least one for each side.
func NewSplit(survey Survey, share float64, seed uint64) *Split {
	classOf, byClass := survey.units(), map[float64][]int{}
	for _, unit := range slices.SortedFunc(maps.Keys(classOf), cmp.Compare) {
		byClass[classOf[unit]] = append(byClass[classOf[unit]], unit)
	}
	s := &Split{Units: len(classOf), survey: survey, isHeld: map[int]bool{}}
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		units := byClass[class]
		if len(units) == 1 {
			s.Untested = append(s.Untested, class)
			continue
		}
		count := min(max(1, int(math.Round(share*float64(len(units))))), len(units)-1)
		for _, i := range rand.New(rand.NewPCG(seed, math.Float64bits(class))).Perm(len(units))[:count] {
			s.isHeld[units[i]] = true
		}
		s.Held += count
	}
	return s
}

// Training returns a sink that passes chunks on with only the pixels of the units that were not held out.
// As next may overwrite all others, no sink may follow it in a scan.
func (s *Split) Training(next pixel.Sink) pixel.Sink { return side{s, false, next} }

// Testing is [Split.Training] for the units that were held out.
func (s *Split) Testing(next pixel.Sink) pixel.Sink { return side{s, true, next} }

type side struct {
	split *Split
	held  bool
	pixel.Sink
}

func (s side) NewPart() pixel.Part { return &sidePart{side: s, Part: s.Sink.NewPart()} }

type sidePart struct {
	side side
	pixel.Part
	valid pixel.Mask
	units [pixel.MaxCapacity]int
}

func (p *sidePart) Add(c *pixel.Chunk) {
	p.valid = append(p.valid[:0], c.Valid...)
	clear(p.valid)
	if c.Count > 0 {
		for row := range c.Rows() {
			p.keep(c, row)
		}
	}
	narrowed := *c
	narrowed.Valid, narrowed.Count = p.valid, p.valid.Count()
	p.Part.Add(&narrowed)
}

func (p *sidePart) keep(c *pixel.Chunk, row pixel.Row) {
	split, last, isWanted := p.side.split, -1, false
	split.survey.unitsOf(p.units[:row.Len], c, row)
	for x, class := range c.Extra[0][row.Start:][:row.Len] {
		if !(class > 0) || !c.Valid.Has(row.Start+x) {
			continue
		}
		if p.units[x] != last {
			last, isWanted = p.units[x], split.isHeld[p.units[x]] == p.side.held
		}
		if isWanted {
			p.valid.Set(row.Start + x)
		}
	}
}
