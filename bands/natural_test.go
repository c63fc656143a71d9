package bands

import (
	"slices"
	"testing"
)

func TestNaturalColour(t *testing.T) {
	at := func(nanometres ...float64) (list []Band) {
		for _, nm := range nanometres {
			list = append(list, Band{Wavelength: Some(nm)})
		}
		return list
	}
	called := func(names ...string) (list []Band) {
		for _, name := range names {
			list = append(list, Band{Name: name, Named: true})
		}
		return list
	}
	for name, c := range map[string]struct {
		list []Band
		want []int
	}{
		"wavelengths":   {at(443, 490, 560, 665, 705), []int{3, 2, 1}},
		"no blue":       {at(560, 660, 820), nil},
		"names":         {called("NIR", "Red", "Green", "Blue"), []int{1, 2, 3}},
		"Sentinel-2":    {called("T33_B02_10m", "T33_B03_10m", "T33_B04_10m"), []int{2, 1, 0}},
		"with B8A":      {called("B2", "B3", "B4", "B8A"), []int{2, 1, 0}},
		"some Landsat":  {called("B1", "B2", "B3", "B4"), nil},
		"tags":          {[]Band{{Colour: "red"}, {Colour: "green"}, {Colour: "blue"}}, []int{0, 1, 2}},
		"a display tag": {[]Band{{Colour: "red", ColourIsDisplay: true}, {Colour: "green"}, {Colour: "blue"}}, nil},
	} {
		if got, found := NaturalColour(c.list); !slices.Equal(got, c.want) || found != (c.want != nil) {
			t.Errorf("%s gave %v", name, got)
		}
	}
}
