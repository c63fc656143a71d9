// Package composite makes one window of a mosaic from the valid pixels of its inputs. It reads no file.
package composite

import (
	"image"
	"math/bits"

	"pcraster/internal/ints"
	"pcraster/raster/pixel"
)

// Canvas is a window of a mosaic: a plane for each band, and which pixels hold values.
type Canvas struct {
	Bounds  image.Rectangle
	Type    pixel.Type
	Bands   int
	Values  []byte // plane after plane
	Covered pixel.Mask

	packed pixel.Buffer
}

// Reset empties the canvas, and lays it over values.
func (c *Canvas) Reset(bounds image.Rectangle, values []byte) {
	c.Bounds, c.Values = bounds, values
	words := ints.CeilDiv(c.pixels(), 64)
	if cap(c.Covered) < words {
		c.Covered = pixel.NewMask(c.pixels())
	}
	c.Covered = c.Covered[:words]
	clear(c.Covered)
}

func (c *Canvas) pixels() int { return c.Bounds.Dx() * c.Bounds.Dy() }

// plane returns a band's values from a pixel on.
func (c *Canvas) plane(band, from int) []byte {
	size := c.Type.Size()
	return c.Values[band*c.pixels()*size:][from*size : c.pixels()*size]
}

// IsFull reports whether every pixel within some bounds holds values.
func (c *Canvas) IsFull(bounds image.Rectangle) bool {
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		start := c.indexOf(image.Pt(bounds.Min.X, y))
		if next(c.Covered, start, start+bounds.Dx(), false) < start+bounds.Dx() {
			return false
		}
	}
	return true
}

func (c *Canvas) indexOf(p image.Point) int {
	return (p.Y-c.Bounds.Min.Y)*c.Bounds.Dx() + p.X - c.Bounds.Min.X
}

// Paste gives the pixels that have no values yet those of a chunk's valid pixels. The chunk's grid starts at origin.
func (c *Canvas) Paste(chunk *pixel.Chunk, origin image.Point) {
	// Most chunks are whole, and lie on the canvas as they do in their window.
	first := c.indexOf(chunk.Window.Min.Add(origin)) + chunk.Offset
	isWhole := chunk.Count == chunk.Len && chunk.Window.Dx() == c.Bounds.Dx()
	if end := first + chunk.Len; isWhole && next(c.Covered, first, end, true) == end {
		for b := range c.Bands {
			c.Type.Pack(c.plane(b, first), chunk.Plane(b)[:chunk.Len])
		}
		set(c.Covered, first, end)
		return
	}
	size := c.Type.Size()
	stride := chunk.Padded() * size
	packed := c.packed.AtLeast(c.Bands * stride)
	for b := range c.Bands {
		c.Type.Pack(packed[b*stride:], chunk.Plane(b))
	}
	for row := range chunk.Rows() {
		shift, end := c.indexOf(row.At.Add(origin))-row.Start, row.Start+row.Len
		for from := next(chunk.Valid, row.Start, end, true); from < end; from = next(chunk.Valid, from, end, true) {
			validEnd := next(chunk.Valid, from, end, false)
			from = next(c.Covered, from+shift, validEnd+shift, false) - shift
			to := next(c.Covered, from+shift, validEnd+shift, true) - shift
			for b := range c.Bands {
				copy(c.plane(b, from+shift), packed[b*stride:][from*size:to*size])
			}
			set(c.Covered, from+shift, to+shift)
			from = to
		}
	}
}

// WriteFootprint sets the plane after the bands to 1 where pixels hold values, and else to 0.
func (c *Canvas) WriteFootprint() {
	size, footprint := c.Type.Size(), c.plane(c.Bands, 0)
	clear(footprint)
	for from := next(c.Covered, 0, c.pixels(), true); from < c.pixels(); from = next(c.Covered, from, c.pixels(), true) {
		to := next(c.Covered, from, c.pixels(), false)
		run := footprint[from*size : to*size]
		c.Type.Pack(run, []float64{1})
		for done := size; done < len(run); done *= 2 {
			copy(run[done:], run[:done])
		}
		from = to
	}
}

// next returns the first pixel from one on, and before end, that is in the set or not as wanted; or else end.
func next(m pixel.Mask, from, end int, wanted bool) int {
	for from < end {
		word := m[from/64]
		if !wanted {
			word = ^word
		}
		if word >>= from % 64; word != 0 {
			return min(end, from+bits.TrailingZeros64(word))
		}
		from += 64 - from%64
	}
	return end
}

func set(m pixel.Mask, from, to int) {
	for from < to {
		count := min(64-from%64, to-from)
		m[from/64] |= ^uint64(0) >> (64 - count) << (from % 64)
		from += count
	}
}
