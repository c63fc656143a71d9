package envi

import (
	"strings"
	"testing"

	"pcraster/internal/gdal"
)

func TestListsThatDoNotFitTheBandsAreNotUsed(t *testing.T) {
	for line, want := range map[string]struct {
		second        string
		misfit, grave bool
	}{
		"wavelength={ 450, 550 , 650, }": {"550", false, false},
		"wavelength={450 550 650}":       {"550", false, false},
		"band_names={a b, c d, e f}":     {"c d", false, false},
		"wavelength={450, 550}":          {"", true, false},
		"bbl={1, 0}":                     {"", true, true},
		"data_gain_values={1, one, 1}":   {"", true, true},
	} {
		key, _, _ := strings.Cut(line, "=")
		lists := Header{Metadata: gdal.Metadata{line}}.Lists(3)
		second, unclear := lists.Item(key, 1, gdal.Metadata{key + "=a tag"}), lists.Unclear("file")
		if second != want.second || (lists.Misfits != nil) != want.misfit || (unclear != "") != want.grave {
			t.Errorf("%s: band 2 has %q; the misfits are %q; unclear: %q", line, second, lists.Misfits, unclear)
		}
	}
}

func FuzzLists(f *testing.F) {
	f.Add("band_names={a, b}\nwavelength={0.5,6e2}\nbbl={1,0}\ndata_gain_values={2,3}\nreflectance_scale_factor=1e4")
	f.Fuzz(func(t *testing.T, text string) {
		lists := Header{Metadata: strings.Split(text, "\n")}.Lists(2)
		for key, items := range lists.items {
			if items != nil && len(items) != 2 { // a rejected list is nil
				t.Errorf("%s of two bands is %q", key, items)
			}
		}
	})
}
