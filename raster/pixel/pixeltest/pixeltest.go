// Package pixeltest lets tests scan pixels that are in memory, and collect what comes out.
package pixeltest

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pcraster/raster/pixel"
)

// Image is planes of values in row order. A pixel is invalid if it is NaN in the first.
// As a [pixel.Sink] it keeps what it is given.
type Image struct {
	Size   image.Point
	Planes [][]float64
	Extra  [][]float64
}

// New returns an image of invalid pixels.
func New(size image.Point, bands int) *Image {
	m := &Image{Size: size}
	for range bands {
		m.Planes = append(m.Planes, slices.Repeat([]float64{math.NaN()}, size.X*size.Y))
	}
	return m
}

// At returns a value, or NaN beyond the image.
func (m *Image) At(band, x, y int) float64 {
	if !image.Pt(x, y).In(image.Rectangle{Max: m.Size}) {
		return math.NaN()
	}
	return m.Planes[band][y*m.Size.X+x]
}

// Source cuts the image into windows. As in a scan, one without a valid pixel gives no chunks.
func (m *Image) Source(window image.Point) pixel.Source {
	newFeeder := func() pixel.Feeder { return m.feed }
	windows := pixel.Windows{Size: m.Size, Window: window}
	return pixel.Source{Windows: windows, ChunkPixels: pixel.GatherCapacity, NewFeeder: newFeeder}
}

func (m *Image) feed(window image.Rectangle, part pixel.Part) error {
	place := func(i int) int { return (window.Min.Y+i/window.Dx())*m.Size.X + window.Min.X + i%window.Dx() }
	chunks := pixel.Gather(len(m.Planes), window.Dx()*window.Dy(), func(i, b int) float64 { return m.Planes[b][place(i)] })
	valid := 0
	for n, c := range chunks {
		c.Window, c.Offset = window, n*pixel.GatherCapacity
		for range m.Extra {
			c.Extra = append(c.Extra, make([]float64, c.Padded()))
		}
		for i, v := range c.Plane(0)[:c.Len] {
			if math.IsNaN(v) {
				c.Valid.Clear(i)
			}
			for e, plane := range m.Extra {
				c.Extra[e][i] = plane[place(c.Offset+i)]
			}
		}
		c.Count = c.Valid.Count()
		valid += c.Count
	}
	if valid > 0 {
		for _, c := range chunks {
			part.Add(c)
		}
	}
	return nil
}

// PartBytes implements [pixel.Sink].
func (m *Image) PartBytes(int, int) int { return 0 }

// NewPart implements [pixel.Sink].
func (m *Image) NewPart() pixel.Part { return m }

// Add implements [pixel.Part].
func (m *Image) Add(c *pixel.Chunk) {
	for i := range c.Valid.All() {
		x, y := c.Window.Min.X+(c.Offset+i)%c.Window.Dx(), c.Window.Min.Y+(c.Offset+i)/c.Window.Dx()
		for b, plane := range m.Planes {
			plane[y*m.Size.X+x] = c.Plane(b)[i]
		}
	}
}

// Commit implements [pixel.Part].
func (m *Image) Commit(image.Rectangle) error { return nil }

// Drain passes a source to a sink, or fails the test.
func Drain(t testing.TB, source pixel.Source, sink pixel.Sink) {
	t.Helper()
	if err := source.Drain(sink); err != nil {
		t.Fatal(err)
	}
}

// Collect returns the pixels of a source with so many bands.
func Collect(t testing.TB, source pixel.Source, bands int) *Image {
	t.Helper()
	m := New(source.Size, bands)
	Drain(t, source, m)
	return m
}

// Scratch returns an empty file that lasts as long as the test.
func Scratch(t testing.TB) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "scratch"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// Same is == but for NaN, which is the same as NaN.
func Same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
