package classmap

import (
	"errors"
	"image"
	"maps"
	"math"
	"testing"

	"pcraster/raster/pixel/pixeltest"
)

func TestTallyCountsClassesAndPairs(t *testing.T) {
	m := drawn("110", "2.2")
	m.Planes[0][0], m.Extra = -70000, [][]float64{{5, 5, math.NaN(), 5, 6, 5}}
	tally := NewTally(func(row int) float64 { return float64(10 + row) })
	pixeltest.Drain(t, m.Source(image.Pt(2, 2)), tally)
	if want := (map[int]Cover{-70000: {1, 10}, 1: {1, 10}, 0: {1, 10}, 2: {2, 22}}); !maps.Equal(tally.Classes, want) {
		t.Errorf("the classes are %v", tally.Classes)
	}
	if want := (map[Pair]Cover{{-70000, 5}: {1, 10}, {1, 5}: {1, 10}, {2, 5}: {2, 22}}); !maps.Equal(tally.Pairs, want) {
		t.Errorf("the pairs are %v", tally.Pairs)
	}
	if !maps.Equal(tally.Unmapped, map[int]Cover{6: {1, 11}}) {
		t.Errorf("off the map are %v", tally.Unmapped)
	}
}

func TestTallyRefusesMeasurements(t *testing.T) {
	for name, value := range map[string]func(i int) float64{
		"a fraction": func(i int) float64 { return 1 + float64(i/2000)/2 },
		"a huge one": func(int) float64 { return 1e300 },
		"too many":   func(i int) float64 { return float64(i) },
	} {
		m := pixeltest.New(image.Pt(50, 50), 1)
		for i := range m.Planes[0] {
			m.Planes[0][i] = value(i)
		}
		if err := m.Source(image.Pt(16, 16)).Drain(NewTally(nil)); !errors.As(err, &ValueError{}) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
