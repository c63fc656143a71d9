package stats

import (
	"image"
	"math"
	"reflect"
	"testing"

	"pcraster/raster/pixel/pixeltest"
)

func TestClassSampleIsBoundedEvenAndTheSameInAnyWindows(t *testing.T) {
	size := image.Pt(200, 100)
	scene := pixeltest.New(size, 1)
	scene.Extra = pixeltest.New(size, 1).Planes
	for i := range scene.Planes[0] {
		scene.Planes[0][i], scene.Extra[0][i] = float64(i), []float64{1, 2, 0, math.NaN()}[i%4]
		if i >= 19990 { // a small class that comes last
			scene.Extra[0][i] = 7
		}
	}
	scene.Planes[0][19999] = math.NaN()
	sampled := func(window image.Point, seed uint64) [][][]float64 {
		s := NewClassSample(900, seed)
		pixeltest.Drain(t, scene.Source(window), s)
		return s.Pixels()
	}
	got := sampled(size, 1)
	if len(got) != 3 || len(got[0]) != 300 || len(got[1]) != 300 || len(got[2]) != 9 {
		t.Fatalf("got %d classes, the first of %d pixels", len(got), len(got[0]))
	}
	mean := 0.0
	for _, values := range got[1] {
		if mean += values[0] / 300; int(values[0])%4 != 1 {
			t.Fatalf("pixel %v is not of class 2", values)
		}
	}
	if math.Abs(mean-10000) > 1000 { // three standard errors of an even spread
		t.Errorf("the mean place is %v, want about 10000", mean)
	}
	if !reflect.DeepEqual(got, sampled(image.Pt(16, 48), 1)) {
		t.Error("windows changed the sample")
	}
	if reflect.DeepEqual(got, sampled(size, 2)) {
		t.Error("the seed did not change the sample")
	}
}
