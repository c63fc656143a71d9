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

// Each line is a feature: its label, a comma, and another attribute.
func FuzzLabels(f *testing.F) {
	f.Add("code", "Water,3\nforest,1\nWater,3")
	f.Add("name", "1,Water\n2.0,Town\n0,")
	f.Fuzz(func(t *testing.T, field, text string) {
		layer := gdal.VectorLayer{Fields: []string{field}, Attributes: gdal.Attributes{Varies: []bool{false}}}
		for line := range strings.Lines(text) {
			name, other, _ := strings.Cut(strings.TrimSpace(line), ",")
			label := gdal.Label{Text: name}
			if !slices.Contains(layer.Labels, label) {
				layer.Attributes.First = append(layer.Attributes.First, gdal.LabelledRow{Label: label, Texts: []string{other}})
			}
			layer.Labels = append(layer.Labels, label)
		}
		names := numberLabels(&layer).Names
		for _, label := range layer.Labels {
			if isName(label) && names[int(label.Value)] != label.Text {
				t.Fatalf("%+v is not among %q", label, names)
			}
		}
	})
}
