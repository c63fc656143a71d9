package palette

import (
	"image/color"
	"slices"
	"testing"
)

func TestUsualColoursGoByWholeWords(t *testing.T) {
	for name, like := range map[string]string{
		"Open WATER": "water", "tree_cover": "forest", "Built-up": "urban", "Crops": "cropland", "Flooded forest": "marsh",
		"Non-forest": "", "Class 3": "", "Seasonal": "", "Police": "",
	} {
		got, found := Usual(name)
		if want, _ := Usual(like); got != want || found != (like != "") {
			t.Errorf("%q is %v, not %v", name, got, want)
		}
	}
	water, _ := Usual("water")
	forest, _ := Usual("forest")
	if water.B < 2*water.R || water.B < water.G || forest.G < 2*max(forest.R, forest.B) {
		t.Errorf("water is %v and forest %v", water, forest)
	}
}

func TestApartKeepsItsGapAndTheHue(t *testing.T) {
	green, white := color.RGBA{40, 120, 50, 255}, color.RGBA{255, 255, 255, 255}
	for _, n := range []int{4, 20, 200} {
		got := append(Apart(slices.Repeat([]color.RGBA{green}, n), []color.RGBA{white}), white)
		for i, c := range got {
			if slices.ContainsFunc(got[:i], func(other color.RGBA) bool { return Distance(c, other) < Gap(n+1) }) {
				t.Errorf("of %d, colour %d is too near an earlier one", n, i)
			}
			if i < 4 && c.G <= max(c.R, c.B) {
				t.Errorf("of %d, colour %d is %v, no green", n, i, c)
			}
		}
		if got[0] != green {
			t.Errorf("the first moved to %v", got[0])
		}
	}
}
