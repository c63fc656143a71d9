package classmap

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"pcraster/raster/focal"
	"pcraster/raster/pixel"
	"pcraster/raster/pixel/pixeltest"
)

// drawn returns a map with a digit for each pixel's class, and a dot for nodata.
func drawn(rows ...string) *pixeltest.Image {
	m := pixeltest.New(image.Pt(len(rows[0]), len(rows)), 1)
	for y, row := range rows {
		for x, digit := range row {
			if digit != '.' {
				m.Planes[0][y*m.Size.X+x] = float64(digit - '0')
			}
		}
	}
	return m
}

// speckled returns a map whose pixels often repeat a neighbour, with a tenth of nodata.
func speckled(size image.Point, classes int, seed uint64) *pixeltest.Image {
	m, rng := pixeltest.New(size, 1), rand.New(rand.NewPCG(seed, 0))
	for i := range m.Planes[0] {
		x, y := i%size.X, i/size.X
		choices := []float64{m.At(0, x-1, y), m.At(0, x, y-1), float64(1 + rng.IntN(classes))}
		if v := choices[rng.IntN(3)]; !math.IsNaN(v) || rng.IntN(4) == 0 {
			m.Planes[0][i] = v
		} else {
			m.Planes[0][i] = choices[2]
		}
		if rng.IntN(12) == 0 {
			m.Planes[0][i] = math.NaN()
		}
	}
	return m
}

func cleaned(t *testing.T, m *pixeltest.Image, c Cleaning) *pixeltest.Image {
	t.Helper()
	window := image.Pt(48, 32)
	scratch := []focal.Scratch{pixeltest.Scratch(t), pixeltest.Scratch(t)}
	spool := focal.NewSpool[uint16](scratch[0], m.Size, window, 1)
	pixeltest.Drain(t, m.Source(window), spool)
	source, err := c.Apply(spool, scratch, pixel.Source.Drain)
	if err != nil {
		t.Fatal(err)
	}
	return pixeltest.Collect(t, source, 1)
}

func wantSame(t *testing.T, got, want *pixeltest.Image) {
	t.Helper()
	for i, v := range want.Planes[0] {
		if !pixeltest.Same(got.Planes[0][i], v) {
			t.Fatalf("column %d of row %d is %v, not %v", i%want.Size.X, i/want.Size.X, got.Planes[0][i], v)
		}
	}
}
