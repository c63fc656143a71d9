package vector

import (
	"slices"
	"strings"
	"testing"

	"pcraster/internal/gdal"
)

func TestNumbersInTextStandForThemselvesAndNamesIgnoreCase(t *testing.T) {
	for texts, want := range map[string][]float64{
		"1.0 2.0 10.0":       {1, 2, 10},
		"+3 007 12,0 1e+02":  {3, 7, 12, 100},
		"Water forest Crops": {3, 2, 1},
		"10 water 1 Bare":    {10, 3, 1, 2},
		"-1 2.5":             {-1, 2.5},
	} {
		var layer gdal.VectorLayer
		for _, text := range strings.Fields(texts) {
			layer.Labels = append(layer.Labels, gdal.Label{Text: text})
		}
		names := numberLabels(&layer).Names
		for i, p := range layer.Labels {
			if place := slices.Index(names, p.Text); p.Value != want[i] || place >= 0 && float64(place) != want[i] {
				t.Errorf("%s: %s is %v, want %v; the names are %q", texts, p.Text, p.Value, want[i], names)
			}
		}
	}
}
