package stats

import (
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// minInt16Bands is the band count from which converting to int16 pays for itself.
const minInt16Bands = 13

// windowSums are the sums and cross products of one window's valid pixels, less
// shift. The shift is the first of those pixels: it keeps digits where the mean
// dwarfs the spread, and an invalid pixel set to it adds nothing to any sum.
type windowSums struct {
	count              int64
	shift, sum, lo, hi []float64
	products           []float64 // as kernel.Gram lays them out

	tryInt16  bool
	summaries []kernel.Summary // of the chunk in hand
	centred   []float64
	narrowed  []int16 // planes with room for two chunks
	waiting   int     // pixels in those that are not multiplied yet
}

func newWindowSums(bands int, smallIntegers bool) *windowSums {
	order := kernel.GramOrder(bands)
	s := &windowSums{
		shift: make([]float64, bands), sum: make([]float64, bands), lo: make([]float64, bands), hi: make([]float64, bands),
		products: kernel.Aligned[float64](order * order), summaries: make([]kernel.Summary, bands),
		tryInt16: smallIntegers && bands >= minInt16Bands,
	}
	s.reset() // a page that is read before it is written faults twice, and interrupts the other cores
	return s
}

// row returns the products of band i with the bands up to it.
func (s *windowSums) row(i int) []float64 { return s.products[i*kernel.GramOrder(len(s.sum)):][:i+1] }

func (s *windowSums) reset() {
	s.count = 0
	clear(s.sum)
	for i := range s.sum { // the other triangle is never read
		clear(s.row(i))
	}
}

func (s *windowSums) Add(c *pixel.Chunk) {
	if c.Count == 0 {
		return
	}
	if s.count == 0 {
		first := c.Valid.First()
		for b := range s.shift {
			v := c.Plane(b)[first]
			s.shift[b], s.lo[b], s.hi[b] = v, v, v
		}
	}
	if s.centred == nil {
		s.centred = kernel.Aligned[float64](kernel.GramOrder(c.Bands) * c.Stride)
	}
	if !s.tryInt16 || !s.multiplyAsInt16(c) {
		for b, shift := range s.shift {
			s.summaries[b] = kernel.Centre(s.centred[b*c.Stride:], c.Blank(b, shift), shift)
		}
		kernel.Gram(s.products, s.centred, c.Stride, c.Bands, c.Padded())
	}
	s.count += int64(c.Count)
	for b, summary := range s.summaries {
		s.sum[b] += summary.Sum
		s.lo[b], s.hi[b] = min(s.lo[b], summary.Min), max(s.hi[b], summary.Max)
	}
}

// multiplyAsInt16 takes the chunk's products, unless its range is too wide for
// 32-bit sums. The float64 path is exact for such values too, only slower.
//
// Adding up a product's lanes costs a quarter as much as a chunk of it. So a chunk
// that takes at most half of the 32 bits waits, and is multiplied with the next.
func (s *windowSums) multiplyAsInt16(c *pixel.Chunk) bool {
	if s.narrowed == nil {
		s.narrowed = kernel.Aligned[int16](kernel.GramOrder(c.Bands) * (2*c.Capacity() + 32))
	}
	n, stride := c.Padded(), s.narrowedStride()
	run := 2 * n
	for b, shift := range s.shift {
		summary := kernel.Centre(s.centred, c.Blank(b, shift), shift)
		run = min(run, kernel.GramInt16Run(max(summary.Max-shift, shift-summary.Min), 2*summary.Squares))
		if run == 0 {
			return false
		}
		s.summaries[b] = summary
		kernel.Narrow(s.narrowed[b*stride+s.waiting:], s.centred[:n])
	}
	if run < 2*n {
		for start := 0; start < n; start += run {
			kernel.GramInt16(s.products, s.narrowed[s.waiting+start:], stride, c.Bands, min(run, n-start))
		}
		return true
	}
	isSecond := s.waiting > 0
	s.waiting += n
	if isSecond {
		s.multiplyWaiting()
	}
	return true
}

// multiplyWaiting makes the products complete.
func (s *windowSums) multiplyWaiting() {
	if s.waiting > 0 {
		kernel.GramInt16(s.products, s.narrowed, s.narrowedStride(), len(s.sum), s.waiting)
		s.waiting = 0
	}
}

func (s *windowSums) narrowedStride() int { return len(s.narrowed) / kernel.GramOrder(len(s.sum)) }
