package components

import (
	"testing"

	"pcraster/bands"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func TestNumberInName(t *testing.T) {
	for name, want := range map[string]int{"PC4 (2.1%)": 4, "mnf12": 12, "IC1 orient 3": 1, "B4": 0, "PCA": 0, "PC12345": 0} {
		if got, named := NumberInName(bands.Band{Name: name}); got != want || named != (want > 0) {
			t.Errorf("%q gave %d, %v", name, got, named)
		}
	}
}

func TestRestoredNoDataIsAValueThatNoPixelReached(t *testing.T) {
	source := transform.Source{Bands: []transform.Band{{Band: bands.Band{Scale: 1}, Minimum: 0, Maximum: 200}}}
	if got := restoredNoData(source, pixel.Uint8, true); got != bands.Some(255) {
		t.Errorf("got %v", got)
	}
	source.Bands[0].Maximum = 255
	if got := restoredNoData(source, pixel.Uint8, true); got.Set {
		t.Errorf("with no value to spare, got %v", got)
	}
}
