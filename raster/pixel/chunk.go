// Package pixel defines what flows through a scan: chunks of pixels, the
// operations that map them and the sinks that consume them.
package pixel

import (
	"image"
	"iter"
	"slices"

	"pcraster/internal/kernel"
)

// Chunk is a cache-sized run of a window's pixels, in row order, as one float64
// plane per band. Planes are padded to whole words of Valid with invalid pixels.
// The values of invalid pixels are unspecified, and anyone may overwrite them.
type Chunk struct {
	Window image.Rectangle // the part of the grid that the run belongs to
	Offset int             // index in Window of the first pixel
	Len    int             // pixels, without padding
	Valid  Mask            // the pixels that are valid in every band
	Count  int             // how many those are

	Bands  int
	Stride int // from one plane to the next in Values
	Values []float64

	// Extra are planes that travel beside the bands, such as training classes. NaN marks where they have no value.
	Extra [][]float64
}

// MaxCapacity is the most pixels in a chunk.
const MaxCapacity = 2048

// NewChunk returns an empty chunk with room for capacity pixels, a multiple of 64.
func NewChunk(bands, capacity int) *Chunk {
	// One spare cache line keeps the planes out of each other's cache sets.
	stride := capacity + kernel.Line
	return &Chunk{Bands: bands, Stride: stride, Values: kernel.Aligned[float64](bands * stride), Valid: NewMask(capacity)}
}

// Capacity is the most pixels that c can hold.
func (c *Chunk) Capacity() int { return c.Stride - kernel.Line }

// Padded is the length of a plane.
func (c *Chunk) Padded() int { return len(c.Valid) * kernel.Word }

// Plane returns the values of one band, counted from 0.
func (c *Chunk) Plane(band int) []float64 { return c.Values[band*c.Stride:][:c.Padded()] }

// AppendPixel appends the value of each band at pixel i.
func (c *Chunk) AppendPixel(values []float64, i int) []float64 {
	values = slices.Grow(values, c.Bands)
	for b := range c.Bands {
		values = append(values, c.Values[b*c.Stride+i])
	}
	return values
}

// Blank sets the invalid pixels of a band to value and returns its plane.
func (c *Chunk) Blank(band int, value float64) []float64 {
	plane := c.Plane(band)
	if c.Count < len(plane) {
		kernel.Blank(plane, c.Valid, value)
	}
	return plane
}

// Pick makes c the pixels of src at those indexes, one or more, all valid. They have no place on a grid.
func (c *Chunk) Pick(src *Chunk, indexes []int) {
	c.Len, c.Count = len(indexes), len(indexes)
	c.Valid.Fill(c.Len)
	for b := range c.Bands {
		from, to := src.Plane(b), c.Plane(b)[:len(indexes)]
		for i, index := range indexes {
			to[i] = from[index]
		}
	}
}

// Row is a stretch of a chunk that lies in one row of the grid.
type Row struct {
	Start, Len int         // in the chunk
	At         image.Point // of its first pixel
}

// Rows yields the chunk's stretches in order.
func (c *Chunk) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		at := c.Window.Min.Add(image.Pt(c.Offset%c.Window.Dx(), c.Offset/c.Window.Dx()))
		for start := 0; start < c.Len; at = image.Pt(c.Window.Min.X, at.Y+1) {
			row := Row{start, min(c.Len-start, c.Window.Max.X-at.X), at}
			if !yield(row) {
				return
			}
			start += row.Len
		}
	}
}

// GatherCapacity is the capacity of the chunks that [Gather] makes. All but the last are full.
const GatherCapacity = 512

// Gather returns n valid pixels that have no place on a grid, such as a sample.
func Gather(bands, n int, value func(pixel, band int) float64) []*Chunk {
	return GatherPlanes(bands, n, func(plane []float64, first, band int) {
		for i := range plane {
			plane[i] = value(first+i, band)
		}
	})
}

// GatherPlanes is [Gather] with one call for the values of a band in a run of pixels, from the first on.
func GatherPlanes(bands, n int, fill func(plane []float64, first, band int)) (chunks []*Chunk) {
	for start := 0; start < n; start += GatherCapacity {
		c := NewChunk(bands, GatherCapacity)
		c.Len = min(GatherCapacity, n-start)
		c.Count = c.Len
		c.Valid.Fill(c.Len)
		for b := range bands {
			fill(c.Plane(b)[:c.Len], start, b)
		}
		chunks = append(chunks, c)
	}
	return chunks
}
