package composite

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pcraster/raster/pixel"
)

func newCanvas(bounds image.Rectangle, t pixel.Type, bands int) *Canvas {
	c := &Canvas{Type: t, Bands: bands}
	c.Reset(bounds, make([]byte, (bands+1)*c.Type.Size()*bounds.Dx()*bounds.Dy()))
	return c
}

// randomChunk fills a window with whole numbers, of which that share is valid. It also returns them, with NaN for the others.
func randomChunk(rng *rand.Rand, window image.Rectangle, share float64) (*pixel.Chunk, []float64) {
	c := pixel.NewChunk(1, pixel.MaxCapacity)
	c.Window, c.Len = window, window.Dx()*window.Dy()
	c.Valid.Fill(c.Len)
	values := make([]float64, c.Len)
	for i := range values {
		values[i] = float64(rng.IntN(1000))
		c.Plane(0)[i] = values[i]
		if rng.Float64() > share {
			values[i] = math.NaN()
			c.Valid.Clear(i)
		}
	}
	c.Count = c.Valid.Count()
	return c, values
}

func valuesOf(c *Canvas) []float64 {
	c.WriteFootprint()
	values, footprint := make([]float64, c.pixels()), make([]float64, c.pixels())
	c.Type.Unpack(values, c.plane(0, 0))
	c.Type.Unpack(footprint, c.plane(1, 0))
	for i := range values {
		if footprint[i] == 0 {
			values[i] = math.NaN()
		}
	}
	return values
}

// The expected values come from listing each pixel's valid inputs, and sorting them.
func TestFirstAndMedianOfAnyInputs(t *testing.T) {
	rng, bounds := rand.New(rand.NewPCG(1, 0)), image.Rect(100, 50, 170, 75)
	for count := 1; count <= 21; count++ {
		first, median := newCanvas(bounds, pixel.Int16, 1), newCanvas(bounds, pixel.Float32, 1)
		var layers []*Canvas
		valid := make([][]float64, first.pixels())
		for range count {
			part := image.Rect(100+rng.IntN(20), 50+rng.IntN(5), 170-rng.IntN(20), 75-rng.IntN(5))
			origin := image.Pt(rng.IntN(100), rng.IntN(50))
			chunk, values := randomChunk(rng, part.Sub(origin), []float64{0.1, 0.6, 1}[rng.IntN(3)])
			layers = append(layers, newCanvas(bounds, pixel.Int16, 1))
			first.Paste(chunk, origin)
			layers[len(layers)-1].Paste(chunk, origin)
			for i, v := range values {
				if at := first.indexOf(part.Min.Add(image.Pt(i%part.Dx(), i/part.Dx()))); !math.IsNaN(v) {
					valid[at] = append(valid[at], v)
				}
			}
		}
		Median(median, layers)
		firsts, medians := valuesOf(first), valuesOf(median)
		for i, list := range valid {
			if len(list) == 0 {
				if !math.IsNaN(firsts[i]) || !math.IsNaN(medians[i]) {
					t.Fatalf("pixel %d of %d inputs has values, and none is valid", i, count)
				}
				continue
			}
			sorted := slices.Sorted(slices.Values(list))
			if want := (sorted[(len(list)-1)/2] + sorted[len(list)/2]) / 2; firsts[i] != list[0] || medians[i] != want {
				t.Fatalf("%v gave %v first, and a median of %v", list, firsts[i], medians[i])
			}
		}
	}
}

func TestWindowsFollowTheTilesBlocks(t *testing.T) {
	size := image.Pt(8192, 8192)
	var tiles []Tile
	for i := range 256 {
		corner := image.Pt(i%16, i/16).Mul(512)
		tiles = append(tiles, Tile{image.Rectangle{corner, corner.Add(image.Pt(512, 512))}, image.Pt(512, 512)})
	}
	if got := ChooseWindow(size, tiles, 1<<21); got != image.Pt(512, 512) {
		t.Errorf("tiles of one block get windows of %v", got)
	}
	if got := ChooseWindow(size, []Tile{{image.Rectangle{Max: size}, image.Pt(size.X, 1)}}, 1<<21); got.X != size.X {
		t.Errorf("strips get windows of %v, which cut each", got)
	}
}
