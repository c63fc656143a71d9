// Package focal runs operations in which a pixel's result depends on its neighbours.
//
// A scan first writes its pixels to a [Spool]. A second scan then reads that in windows with a margin, and maps each
// through an [Op]. So an operation can follow any other, and sees the same neighbours however the input was cut.
package focal

import (
	"image"
	"math"
	"unsafe"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Value is a type in which pixels are spooled. Each has a blank, which stands for an invalid pixel in every band:
// 0 for the integers, which suit classes, and NaN for float32.
type Value interface{ uint8 | uint16 | float32 }

// Op computes a window from the window and its margin.
type Op[T Value] interface {
	// Margin is how far a pixel's result reaches for its neighbours.
	Margin() int
	// Outputs is the number of bands that the operation writes.
	Outputs() int
	// WorkBytes is the memory that a worker needs for each pixel of src, besides the two blocks.
	WorkBytes() int
	// NewWorker returns a function for one goroutine. It must set every pixel of dst, which has no margin, and may
	// overwrite src. A pixel that is blank in the first band of dst is invalid.
	NewWorker() func(dst, src *Block[T])
}

// Block is a window and its margin, as one plane for each band. Pixels beyond the grid are blank.
type Block[T Value] struct {
	Window image.Rectangle // on the grid, without the margin
	Margin int
	Bands  int
	values []T
}

// Slack is how many values, of no meaning, may be read or written beyond the end of a block's last plane.
const Slack = 64

// NewBlock returns a block whose values are unspecified.
func NewBlock[T Value](window image.Rectangle, margin, bands int) *Block[T] {
	b := &Block[T]{Window: window, Margin: margin, Bands: bands}
	b.values = kernel.Aligned[T](bands*b.planeLen() + Slack)
	return b
}

// Stride is the length of a row, with its margins.
func (b *Block[T]) Stride() int { return b.Window.Dx() + 2*b.Margin }

func (b *Block[T]) planeLen() int { return b.Stride() * (b.Window.Dy() + 2*b.Margin) }

// Plane returns the rows of one band, counted from 0, one after the other.
func (b *Block[T]) Plane(band int) []T { return b.values[band*b.planeLen():][:b.planeLen()] }

// Index returns the place in a plane of the pixel x to the right of the window's first and y below it.
// Both are negative in the margin before the window.
func (b *Block[T]) Index(x, y int) int { return (y+b.Margin)*b.Stride() + x + b.Margin }

// Row returns row y of the window in one band, without the margin.
func (b *Block[T]) Row(band, y int) []T { return b.Plane(band)[b.Index(0, y):][:b.Window.Dx()] }

// Feed adds a block without a margin to a part, chunk by chunk.
func (b *Block[T]) Feed(c *pixel.Chunk, part pixel.Part) {
	lowest := 1.0
	if isFloat[T]() {
		lowest = math.Inf(-1)
	}
	c.Window = b.Window
	for c.Offset = 0; c.Offset < b.planeLen(); c.Offset += c.Len {
		c.Len = min(c.Capacity(), b.planeLen()-c.Offset)
		c.Valid.Fill(c.Len)
		for band := range b.Bands {
			kernel.Widen(c.Plane(band), b.Plane(band)[c.Offset:][:c.Len])
		}
		last := len(c.Valid) - 1
		unpadded := c.Valid[last]
		kernel.Within(c.Valid, c.Plane(0), lowest, math.Inf(1))
		c.Valid[last] &= unpadded
		c.Count = c.Valid.Count()
		part.Add(c)
	}
}

func sizeOf[T Value]() int { return int(unsafe.Sizeof(T(0))) }

func isFloat[T Value]() bool { return sizeOf[T]() == 4 }

func blank[T Value]() float64 {
	if isFloat[T]() {
		return math.NaN()
	}
	return 0
}

// fillBlank doubles the filled part with each copy.
func fillBlank[T Value](values []T) {
	if len(values) == 0 {
		return
	}
	values[0] = T(blank[T]())
	for done := 1; done < len(values); {
		done += copy(values[done:], values[:done])
	}
}

func bytesOf[T Value](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
}
