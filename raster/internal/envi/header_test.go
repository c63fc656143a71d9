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
