package stats

import (
	"image"
	"math"
	"math/rand/v2"

	"pcraster/raster/pixel"
)

// scanGrid passes a grid to a sink as a scan does: window by window, in chunks of any length, on parts that are used again.
func scanGrid(sink pixel.Sink, size, window image.Point, bands int, rng *rand.Rand, value func(b int, p image.Point) float64, valid func(image.Point) bool) {
	parts, c := []pixel.Part{sink.NewPart(), sink.NewPart()}, pixel.NewChunk(bands, 128)
	for y := 0; y < size.Y; y += window.Y {
		for x := 0; x < size.X; x += window.X {
			part := parts[rng.IntN(2)]
			c.Window = image.Rect(x, y, min(x+window.X, size.X), min(y+window.Y, size.Y))
			pixels := c.Window.Dx() * c.Window.Dy()
			for c.Offset = 0; c.Offset < pixels; c.Offset += c.Len {
				c.Len = min(1+rng.IntN(c.Capacity()), pixels-c.Offset)
				c.Valid.Fill(c.Len)
				for i := range c.Len {
					p := c.Window.Min.Add(image.Pt((c.Offset+i)%c.Window.Dx(), (c.Offset+i)/c.Window.Dx()))
					for b := range bands {
						if c.Plane(b)[i] = value(b, p); !valid(p) {
							c.Plane(b)[i] = math.NaN()
							c.Valid.Clear(i)
						}
					}
				}
				c.Count = c.Valid.Count()
				part.Add(c)
			}
			_ = part.Commit(c.Window)
		}
	}
}

// scanPlaces is scanGrid for two bands that are each pixel's column and row.
func scanPlaces(sink pixel.Sink, size, window image.Point, valid func(image.Point) bool) {
	scanGrid(sink, size, window, 2, rand.New(rand.NewPCG(1, 2)), func(b int, p image.Point) float64 { return float64([2]int{p.X, p.Y}[b]) }, valid)
}
