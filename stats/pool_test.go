package stats

import (
	"bytes"
	"image"
	"math"
	"testing"

	"pcraster/raster/pixel"
)

// savedSample samples a scene of so many rows of 512 pixels that all have that value, and passes it through its file.
func savedSample(t *testing.T, value float64, rows, size int) *Sample {
	chunks := pixel.Gather(1, rows*pixel.GatherCapacity, func(int, int) float64 { return value })
	for y, c := range chunks {
		c.Window = image.Rect(0, y, pixel.GatherCapacity, y+1)
	}
	sample, file := NewSample(1, size, uint64(value)), new(bytes.Buffer)
	pixel.Feed(sample, chunks)
	if err := sample.Write(file, "part"); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadSample(bytes.NewReader(file.Bytes()[:file.Len()-1]), "part", 1); err == nil {
		t.Fatal("a cut file was read")
	}
	read, err := ReadSample(file, "part", 1)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// Scenes of 10% and 90% of the pixels must have those shares of the pool, though their samples are of one size.
func TestPoolWeightsScenesByTheirPixels(t *testing.T) {
	small, large := savedSample(t, 1, 20, 3000), savedSample(t, 0, 180, 3000)
	for _, size := range []int{1000, 50_000} {
		var shares []float64
		for _, order := range [][]*Sample{{small, large}, {large, small}} {
			pool, fold := NewSample(1, size, 0), NewFold([]pixel.Type{pixel.Uint8})
			for _, part := range order {
				pool.Pool(part, func(values []float64, band int) float64 { return values[band] })
			}
			pixel.Feed(fold, pool.Chunks())
			if n := int(fold.Moments().Count); n > size || n < min(size, 3000) {
				t.Errorf("a pool of at most %d has %d pixels", size, n)
			}
			shares = append(shares, fold.Moments().Mean[0])
		}
		if math.Abs(shares[0]-0.1) > 0.03 || shares[0] != shares[1] {
			t.Errorf("the small scene's share of %d is %v", size, shares)
		}
	}
}
