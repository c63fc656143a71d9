package stats

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Differences is a [pixel.Sink] that gathers the [Moments] of each valid pixel
// less its lower-right neighbour, where that is valid too. Pairs within a window
// are taken as its chunks come; the rest when it is committed, from the edges
// that the windows above it and to its left have left behind.
type Differences struct {
	// Masked takes only the pixels whose first Extra plane is neither 0 nor NaN.
	Masked bool

	fold  *Fold
	bands int
	width int // of the grid
	typ   pixel.Type

	// above is the grid's row over the windows being committed, and below their own last row.
	above, below *strip
	left         *strip // the last column of the window committed last
	top          int    // the first row of that window
}

// NewDifferences returns an empty sink for bands of these stored types on a grid so many pixels wide.
func NewDifferences(types []pixel.Type, width int) *Differences {
	d := &Differences{fold: NewFold(types), bands: len(types), width: width, typ: stripType(types)}
	d.above, d.below = d.newStrip(width), d.newStrip(width)
	return d
}

// DifferencesMemory is what a [Differences] takes besides its parts, in bytes.
func DifferencesMemory(types []pixel.Type, width int) int64 {
	n := int64(len(types))
	return 2*int64(width)*(n+1)*int64(stripType(types).Size()) + 48*n*n
}

// stripType holds all the types, and has fast conversions.
func stripType(types []pixel.Type) pixel.Type {
	t := pixel.UnionOf(types)
	if t.Size() > 2 && t != pixel.Float32 && t != pixel.Int32 {
		return pixel.Float64
	}
	return t
}

// Moments returns the result. Call it once, after the scan.
func (d *Differences) Moments() *Moments { return d.fold.Moments() }

// PartBytes implements [pixel.Sink].
func (d *Differences) PartBytes(windowPixels, chunkPixels int) int {
	return d.fold.PartBytes(windowPixels, chunkPixels) + (d.bands+1)*(windowPixels*d.typ.Size()+8*chunkPixels)
}

// NewPart implements [pixel.Sink].
func (d *Differences) NewPart() pixel.Part { return &differencesPart{sink: d, sums: d.fold.NewPart()} }

// strip holds pixels compactly: a plane for each band, and a last one that is 1 where they are valid.
type strip struct {
	typ    pixel.Type
	planes [][]byte
	length int
}

func (d *Differences) newStrip(length int) *strip {
	bytes := length * d.typ.Size()
	return &strip{d.typ, slices.Collect(slices.Chunk(kernel.Aligned[byte]((d.bands+1)*bytes), bytes)), length}
}

// span returns n values of a plane, from start on.
func (s *strip) span(plane, start, n int) []byte {
	return s.planes[plane][start*s.typ.Size():][:n*s.typ.Size()]
}

// take copies n pixels, step apart from start on in from, to those from at on.
func (s *strip) take(at int, from *strip, start, step, n int) {
	size := s.typ.Size()
	for plane, source := range from.planes {
		to := s.span(plane, at, n)
		if step == 1 {
			copy(to, source[start*size:])
		} else {
			for i := range n {
				copy(to[i*size:][:size], source[(start+i*step)*size:])
			}
		}
	}
}

type differencesPart struct {
	sink   *Differences
	sums   pixel.Part
	window *strip // all its pixels so far, in row order
	column *strip
	seen   bool // a valid pixel in this window

	pairs *pixel.Chunk
	spare []float64
	found pixel.Mask
}

func (p *differencesPart) Add(c *pixel.Chunk) {
	d, width, pixels := p.sink, c.Window.Dx(), c.Window.Dx()*c.Window.Dy()
	if c.Count == 0 {
		return
	}
	if p.pairs == nil {
		n := c.Capacity()
		p.pairs, p.spare, p.found = pixel.NewChunk(d.bands, n), kernel.Aligned[float64](n), pixel.NewMask(n)
	}
	if p.window == nil || p.window.length < pixels {
		p.window = d.newStrip(pixels)
	}
	if !p.seen {
		p.seen = true
		clear(p.window.planes[d.bands])
	}
	flags := p.spare[:c.Padded()]
	clear(p.found)
	kernel.Blank(flags, p.found, 1)
	kernel.Blank(flags, c.Valid, 0)
	if d.Masked {
		kernel.Within(p.found, c.Extra[0], math.Inf(-1), math.Inf(1))
		kernel.Blank(flags, p.found, 0)
		kernel.Within(p.found, c.Extra[0], 0, 0)
		kernel.Blank(flags, p.found.Invert(), 0)
	}
	d.typ.Pack(p.window.span(d.bands, c.Offset, c.Len), flags[:c.Len])
	for b := range d.bands {
		d.typ.Pack(p.window.span(b, c.Offset, c.Len), c.Plane(b)[:c.Len])
	}
	first := max(c.Offset, width+1)
	p.pair(p.window, first-width-1, p.window, first, c.Offset+c.Len-first, width)
}

// pair adds the differences of n pixels of upper and of lower, from those indexes
// on. It skips the pixels of lower whose index is a multiple of width, unless that is 0.
func (p *differencesPart) pair(upper *strip, u int, lower *strip, l, n, width int) {
	c, typ := p.pairs, p.sink.typ
	for ; n > 0; u, l, n = u+c.Len, l+c.Len, n-c.Len {
		c.Len = min(n, c.Capacity())
		c.Valid.Fill(c.Len)
		keepFlagged := func(s *strip, start int) {
			typ.Unpack(p.spare, s.span(c.Bands, start, c.Len))
			kernel.Within(p.found, p.spare[:c.Padded()], 1, 1)
			c.Valid.Keep(p.found)
		}
		keepFlagged(upper, u)
		keepFlagged(lower, l)
		if width > 0 {
			for i := (width - l%width) % width; i < c.Len; i += width {
				c.Valid.Clear(i)
			}
		}
		if c.Count = c.Valid.Count(); c.Count == 0 {
			continue
		}
		for b := range c.Bands {
			typ.Unpack(c.Plane(b), upper.span(b, u, c.Len))
			typ.Unpack(p.spare, lower.span(b, l, c.Len))
			floats.Sub(c.Plane(b)[:c.Len], p.spare[:c.Len])
		}
		p.sums.Add(c)
	}
}

func (p *differencesPart) Commit(window image.Rectangle) error {
	d, x, width, height := p.sink, window.Min.X, window.Dx(), window.Dy()
	if window.Min.Y != d.top {
		d.above, d.below, d.top = d.below, d.above, window.Min.Y
	}
	if !p.seen {
		clear(d.below.span(d.bands, x, width))
		d.left = nil
		return nil
	}
	p.seen = false
	first := max(0, 1-x) // the grid's first column is nobody's neighbour
	p.pair(d.above, x+first-1, p.window, first, width-first, 0)
	d.below.take(x, p.window, (height-1)*width, 1, width)
	if width < d.width {
		if p.column == nil || p.column.length < height {
			p.column = d.newStrip(height)
		}
		if x > 0 && d.left != nil {
			p.column.take(0, p.window, 0, width, height)
			p.pair(d.left, 0, p.column, 1, height-1, 0)
		}
		p.column.take(0, p.window, width-1, width, height)
		d.left, p.column = p.column, d.left
	}
	return p.sums.Commit(window)
}
