package stats

import (
	"image"
	"math"
	"slices"
	"testing"
)

// sampleOf scans a 1000 x 600 grid whose bands are the column and row, in windows of that size.
func sampleOf(size int, seed uint64, window image.Point, valid func(image.Point) bool) (places []image.Point) {
	sample := NewSample(2, size, seed)
	scanPlaces(sample, image.Pt(1000, 600), window, valid)
	for _, c := range sample.Chunks() {
		for i := range c.Len {
			places = append(places, image.Pt(int(c.Plane(0)[i]), int(c.Plane(1)[i])))
		}
	}
	return places
}

func anywhere(image.Point) bool { return true }

func TestSampleDoesNotDependOnWindows(t *testing.T) {
	want := sampleOf(20000, 1, image.Pt(1000, 7), anywhere)
	if got := sampleOf(20000, 1, image.Pt(48, 112), anywhere); len(want) != 20000 || !slices.Equal(got, want) {
		t.Error("other windows gave another sample")
	}
	if !slices.Equal(sampleOf(100, 1, image.Pt(256, 256), anywhere), want[:100]) || slices.Equal(sampleOf(100, 2, image.Pt(256, 256), anywhere), want[:100]) {
		t.Error("a smaller sample is no prefix, or the seed changes nothing")
	}
}

// Counts in equal areas, and in columns of any period, should lie within 4 standard deviations of a Poisson count.
func TestSampleIsEven(t *testing.T) {
	areas, columns := make([]float64, 10), make([]float64, 10)
	for _, p := range sampleOf(5000, 3, image.Pt(256, 256), anywhere) {
		areas[p.X/200+5*(p.Y/300)]++
		columns[p.X%10]++
	}
	for _, n := range slices.Concat(areas, columns) {
		if math.Abs(n-500) > 4*math.Sqrt(500) {
			t.Fatalf("areas have %v and columns %v", areas, columns)
		}
	}
}

func TestSampleTakesEachValidPixelOnceIfThereAreFew(t *testing.T) {
	valid := func(p image.Point) bool { return (p.X+3*p.Y)%100 == 0 }
	seen := map[image.Point]bool{}
	for _, p := range sampleOf(10000, 1, image.Pt(100, 100), valid) {
		if seen[p] || !valid(p) {
			t.Fatalf("took %v", p)
		}
		seen[p] = true
	}
	if len(seen) != 6000 {
		t.Errorf("took %d pixels of 6000", len(seen))
	}
}
