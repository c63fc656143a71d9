package classmap

import (
	"image"
	"math"
	"slices"
	"testing"

	"pcraster/raster/pixel/pixeltest"
)

func TestMajorityByHand(t *testing.T) {
	got := cleaned(t, drawn("1122", "1322", ".44."), Cleaning{Majority: Majority{3, 4}})
	// The 3 goes to the three 1s. The first 4 meets two of its own, and the second ties two 2s with two 4s.
	wantSame(t, got, drawn("1122", "1122", ".44."))
}

// commonest is the definition, pixel by pixel.
func commonest(m *pixeltest.Image, side, classes int) *pixeltest.Image {
	want, votes := pixeltest.New(m.Size, 1), make([]int, classes+1)
	for i, own := range m.Planes[0] {
		clear(votes)
		for k := range side * side {
			if v := m.At(0, i%m.Size.X+k%side-side/2, i/m.Size.X+k/side-side/2); !math.IsNaN(v) {
				votes[int(v)]++
			}
		}
		most := slices.Max(votes)
		first := slices.Index(votes, most)
		if want.Planes[0][i] = own; !math.IsNaN(own) && !slices.Contains(votes[first+1:], most) {
			want.Planes[0][i] = float64(first)
		}
	}
	return want
}

func TestMajorityIsItsDefinitionAcrossWindows(t *testing.T) {
	for _, c := range []struct {
		size          image.Point
		side, classes int
	}{
		{image.Pt(530, 21), 5, 4}, {image.Pt(19, 530), 3, 300}, {image.Pt(40, 30), 21, 12}, {image.Pt(1, 2), 99, 2},
	} {
		m := speckled(c.size, c.classes, 1)
		wantSame(t, cleaned(t, m, Cleaning{Majority: Majority{c.side, c.classes}}), commonest(m, c.side, c.classes))
	}
}
