package stats

import (
	"image"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Fold is a [pixel.Sink] that gathers the [Moments] of the valid pixels.
//
// Bands of 8- and 16-bit integers are summed exactly, so their moments do not
// even depend on how the raster is cut into windows. Other types are summed in
// float64 about a pixel of each window, and the windows are merged pairwise.
type Fold struct {
	total *Moments
	exact *exactSums // nil unless all bands are small integers
	// origin is a pixel that total.Mean is relative to, so that the
	// differences between windows' means keep their digits.
	origin    []float64
	witnesses *witnesses // nil unless extreme pixels are kept
}

// NewFold returns an empty fold for bands of these stored types.
func NewFold(types []pixel.Type) *Fold {
	f := &Fold{total: newMoments(len(types))}
	if !slices.ContainsFunc(types, func(t pixel.Type) bool { return t.Size() > 2 }) {
		f.exact = newExactSums(len(types))
	}
	return f
}

// Moments returns the result. Call it once, after the scan.
func (f *Fold) Moments() *Moments {
	if f.exact != nil {
		f.exact.finish(f.total)
	}
	for i, origin := range f.origin {
		f.total.Mean[i] += origin
	}
	return f.total
}

// PartBytes implements [pixel.Sink].
func (f *Fold) PartBytes(_, chunkPixels int) int {
	order := kernel.GramOrder(len(f.total.Mean))
	bytes := order * (8*order + 12*chunkPixels)
	if f.witnesses != nil {
		bytes += witnessBytes(len(f.total.Mean))
	}
	return bytes
}

// NewPart implements [pixel.Sink].
func (f *Fold) NewPart() pixel.Part {
	part := &foldPart{windowSums: newWindowSums(len(f.total.Mean), f.exact != nil), fold: f}
	if f.witnesses != nil {
		part.witnesses = newWitnesses(len(f.total.Mean))
	}
	return part
}

type foldPart struct {
	*windowSums
	fold *Fold
	// witnesses are never emptied: a part takes its windows in order, and an old record breaks none of the fold's.
	witnesses *witnesses
}

func (p *foldPart) Add(c *pixel.Chunk) {
	p.windowSums.Add(c)
	if p.witnesses != nil && c.Count > 0 {
		p.witnesses.see(c, p.summaries)
	}
}

// Seal implements [pixel.Sealer].
func (p *foldPart) Seal(image.Rectangle) error {
	p.multiplyWaiting()
	return nil
}

func (p *foldPart) Commit(image.Rectangle) error {
	p.fold.take(p.windowSums)
	if p.witnesses != nil {
		p.fold.witnesses.merge(p.witnesses)
	}
	return nil
}

// take adds a window's sums and empties them.
func (f *Fold) take(s *windowSums) {
	if s.count == 0 {
		return
	}
	if f.exact != nil {
		s.multiplyWaiting()
		f.exact.add(s)
		widen(f.total.Min, f.total.Max, s.lo, s.hi, f.total.Count == 0)
		f.total.Count += s.count
	} else {
		f.merge(s)
	}
	s.reset()
}

func (f *Fold) merge(s *windowSums) {
	if f.origin == nil {
		f.origin = slices.Clone(s.shift)
	}
	// The products become the window's scatter where they lie.
	w := &Moments{s.count, make([]float64, len(s.sum)), s.lo, s.hi, s.products, kernel.GramOrder(len(s.sum))}
	for i := range w.Mean {
		shiftedMean := s.sum[i] / float64(s.count)
		w.Mean[i] = s.shift[i] - f.origin[i] + shiftedMean
		floats.AddScaled(w.row(i), -shiftedMean, s.sum[:i+1])
	}
	f.total.Merge(w)
}
