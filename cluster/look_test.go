package cluster

import (
	"image/color"
	"testing"

	"pcraster/bands"
	"pcraster/cluster/palette"
)

func TestClustersLookLikeTheirMeans(t *testing.T) {
	s := &Signatures{Bands: []bands.Band{{Common: "blue"}, {Common: "green"}, {Common: "red"}}}
	spread := [][]float64{{4, 0, 0}, {0, 4, 0}, {0, 0, 4}}
	for i, mean := range [][]float64{{90, 40, 20}, {30, 80, 30}, {31, 80, 30}, {100, 120, 160}, {60, 60, 60}} {
		s.Classes = append(s.Classes, Class{ID: i + 1, Count: int64(100 - i), Mean: mean, Covariance: spread})
	}
	given := Colour{1, 2, 3, 255}
	s.Classes[4].Colour = given
	if err := s.ColourByLook(t.Context()); err != nil {
		t.Fatal(err)
	}
	water, forest, twin, soil := s.Classes[0].Colour, s.Classes[1].Colour, s.Classes[2].Colour, s.Classes[3].Colour
	if water.B <= max(water.R, water.G) || soil.R <= soil.B || s.Classes[4].Colour != given {
		t.Errorf("water is %v, soil %v and the given one %v", water, soil, s.Classes[4].Colour)
	}
	areGreen := forest.G > max(forest.R, forest.B) && twin.G > max(twin.R, twin.B)
	if !areGreen || palette.Distance(color.RGBA(forest), color.RGBA(twin)) < 15 {
		t.Errorf("the forests are %v and %v", forest, twin)
	}
}
