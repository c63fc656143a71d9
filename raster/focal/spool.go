package focal

import (
	"fmt"
	"image"
	"io"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Scratch is room for a spool, such as a temporary file.
type Scratch interface {
	io.ReaderAt
	io.WriterAt
}

// Spool is a [pixel.Sink] that keeps every pixel of a scan, whose values must be in the range of T.
// It overwrites the invalid pixels of the chunks that it is given.
//
// The grid is stored as slabs: columns of pixels, each a run of rows that hold one band after the other.
// So a window of any shape is one call for each slab that it touches, however many bands there are.
type Spool[T Value] struct {
	scratch Scratch
	size    image.Point
	window  image.Point // of the scan that fills it
	bands   int
	slab    int // its width, which no window cuts
}

const widestSlab = 256

// SpoolBytes is the most scratch space that a spool takes.
func SpoolBytes[T Value](size image.Point, bands int) int64 {
	return int64(ints.RoundUp(size.X, widestSlab)) * int64(size.Y) * int64(bands*sizeOf[T]())
}

// NewSpool returns an empty spool for a grid of that size, which will be scanned in windows of that size.
func NewSpool[T Value](scratch Scratch, size, window image.Point, bands int) *Spool[T] {
	slab := min(size.X, widestSlab)
	if window.X < size.X {
		slab = ints.GCD(window.X, widestSlab)
	} else if size.X > widestSlab && bands*sizeOf[T]() > 64 {
		slab = widestSlab / 4 // less is read beside a window, and the calls are still large
	}
	return &Spool[T]{scratch: scratch, size: size, window: window, bands: bands, slab: slab}
}

// rowLen is the number of values in a row of a slab.
func (s *Spool[T]) rowLen() int { return s.bands * s.slab }

// offset returns where a row starts in the slab that holds column x.
func (s *Spool[T]) offset(x, y int) int64 {
	return (int64(x/s.slab)*int64(s.size.Y) + int64(y)) * int64(s.rowLen()*sizeOf[T]())
}

func (s *Spool[T]) windowLen() int { return ints.RoundUp(s.window.X, s.slab) * s.window.Y * s.bands }

// PartBytes implements [pixel.Sink].
func (s *Spool[T]) PartBytes(int, int) int { return s.windowLen() * sizeOf[T]() }

// NewPart implements [pixel.Sink].
func (s *Spool[T]) NewPart() pixel.Part {
	return &spoolPart[T]{Spool: s, values: kernel.Aligned[T](s.windowLen())}
}

// spoolPart holds a window's share of each slab.
type spoolPart[T Value] struct {
	*Spool[T]
	values []T
	filled bool
}

func (p *spoolPart[T]) Add(c *pixel.Chunk) {
	p.filled = true
	for band := range p.bands {
		plane := c.Blank(band, blank[T]())
		for row := range c.Rows() {
			at := row.At.Sub(c.Window.Min)
			for left := plane[row.Start:][:row.Len]; len(left) > 0; {
				n := min(len(left), p.slab-at.X%p.slab)
				to := (at.X/p.slab*p.window.Y+at.Y)*p.rowLen() + band*p.slab + at.X%p.slab
				kernel.Narrow(p.values[to:], left[:n])
				left, at.X = left[n:], at.X+n
			}
		}
	}
}

func (p *spoolPart[T]) Commit(window image.Rectangle) error {
	if !p.filled {
		fillBlank(p.values)
	}
	p.filled = false
	for x := 0; x < window.Dx(); x += p.slab {
		rows := p.values[x/p.slab*p.window.Y*p.rowLen():][:window.Dy()*p.rowLen()]
		if _, err := p.scratch.WriteAt(bytesOf(rows), p.offset(window.Min.X+x, window.Min.Y)); err != nil {
			return fmt.Errorf("cannot write a scratch file: %w", err)
		}
	}
	return nil
}

// bufferBytes is how much is read at a time: it stays in the L2 cache.
const bufferBytes = 128 << 10

func (s *Spool[T]) bufferRows() int { return max(1, bufferBytes/(s.rowLen()*sizeOf[T]())) }

// read fills a block. The buffer holds bufferRows rows of a slab.
func (s *Spool[T]) read(b *Block[T], buffer []T) error {
	whole := b.Window.Inset(-b.Margin)
	known := whole.Intersect(image.Rectangle{Max: s.size})
	if known != whole {
		fillBlank(b.values[:b.Bands*b.planeLen()])
	}
	for x := known.Min.X; x < known.Max.X; x += s.slab - x%s.slab {
		width := min(known.Max.X-x, s.slab-x%s.slab)
		for y := known.Min.Y; y < known.Max.Y; y += s.bufferRows() {
			rows := min(s.bufferRows(), known.Max.Y-y)
			if _, err := s.scratch.ReadAt(bytesOf(buffer[:rows*s.rowLen()]), s.offset(x, y)); err != nil {
				return fmt.Errorf("cannot read a scratch file: %w", err)
			}
			for band := range s.bands {
				to := b.Plane(band)[b.Index(x-b.Window.Min.X, y-b.Window.Min.Y):]
				from := buffer[band*s.slab+x%s.slab:]
				for row := range rows {
					copy(to[row*b.Stride():][:width], from[row*s.rowLen():])
				}
			}
		}
	}
	return nil
}
