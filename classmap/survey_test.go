package classmap

import (
	"image"
	"slices"
	"testing"

	"pcraster/raster/pixel/pixeltest"
)

func TestSurveyDrawsDistinctPixelsOfEachClassWhateverTheWindows(t *testing.T) {
	m := speckled(image.Pt(70, 60), 2, 1)
	m.Planes[0][77] = 3
	whole, cut := NewSurvey(3, 25, 7), NewSurvey(3, 25, 7)
	pixeltest.Drain(t, m.Source(m.Size), whole)
	pixeltest.Drain(t, m.Source(image.Pt(16, 9)), cut)
	for class, want := range []int{25, 25, 1} {
		points, seen := whole.Points(class), map[image.Point]bool{}
		for _, p := range points {
			if seen[p] = true; m.At(0, p.X, p.Y) != float64(class+1) {
				t.Errorf("%v is not of class %d", p, class+1)
			}
		}
		if len(seen) != want || !slices.Equal(points, cut.Points(class)) {
			t.Errorf("class %d has %v, and in windows %v", class+1, points, cut.Points(class))
		}
	}
}

// Chi-square with 19 degrees of freedom passes 43.8 once in a thousand times.
func TestEveryPixelIsAsLikelyToBeDrawn(t *testing.T) {
	const seeds, points, expected = 1000, 4, 1000 * 4 / 20
	m, times := drawn("11111", "11111", "11111", "11111"), make([]float64, 20)
	for seed := range uint64(seeds) {
		s := NewSurvey(1, points, seed)
		pixeltest.Drain(t, m.Source(m.Size), s)
		for _, p := range s.Points(0) {
			times[5*p.Y+p.X]++
		}
	}
	chiSquare := 0.0
	for _, n := range times {
		chiSquare += (n - expected) * (n - expected) / expected
	}
	if chiSquare > 43.8 {
		t.Errorf("the pixels were drawn %v times", times)
	}
}
