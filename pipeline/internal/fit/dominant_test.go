package fit

import (
	"math"
	"testing"

	"pcraster/raster"
	"pcraster/stats"
	"pcraster/transform"
)

// By hand: 40 and 20 of 100 pass a half; 6 is within a quarter of 20, and 4 is not.
func TestHoldingsCountPixelsOfTheSameKind(t *testing.T) {
	d := dominance{totals: []float64{100, 100}}
	got := d.holdings([][]stats.FarPixel{
		{{Square: 40}, {Square: 20}, {Square: 6}, {Square: 4}},
		{{Square: 30}, {Square: 20}},
	})
	if got[0].count != 3 || !(math.Abs(got[0].share-0.66) < 1e-12) || got[1].count != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestANoiseMaskAsksForShift(t *testing.T) {
	r := Rotation{Method: transform.MNF, NoiseMask: raster.Overlay{File: "lake.gpkg"}}
	if got := r.Request(0, 1).Noise; got != transform.ShiftNoise {
		t.Errorf("got %q", got)
	}
}
