package bands

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pcraster/raster/pixel"
)

// files describes a stack as the readers do. Each word is a file, perhaps followed by ":" and its bands:
// a colour tag, a name after "=", or nothing.
func files(text string) (list []Band) {
	words := strings.Fields(text)
	for input, word := range words {
		file, tags, _ := strings.Cut(word, ":")
		own := strings.Split(tags, ",")
		for i, tag := range own {
			b := Band{Number: len(list) + 1, Input: input + 1, Source: file + ".tif", SourceBand: i + 1, Name: path.Base(file)}
			switch {
			case strings.HasPrefix(tag, "="):
				b.Name, b.Named, tag = tag[1:], true, ""
			case len(words) == 1:
				b.Name = DefaultName(b.Number)
			case len(own) > 1:
				b.Name += " band " + strconv.Itoa(i+1)
			}
			b.Colour = tag
			list = append(list, b)
		}
	}
	return list
}

// The expected numbers are read off the names.
func TestMatchFollowsEvidenceBeforePosition(t *testing.T) {
	for _, c := range []struct{ fitted, have, want string }{
		{"now/bio1 now/bio5 now/bio12", "later/bio1 later/bio12 later/bio5", "[1 3 2]"},
		{"wc2.1_10m_bio_1 wc2.1_10m_bio_2 wc2.1_10m_bio_10", "ssp1_2050_bio01 ssp1_2050_bio10 ssp1_2050_bio02", "[1 3 2]"},
		{"20200601_red 20200601_nir dem", "dem 20210704_nir 20210704_red", "[3 2 1]"},
		{"x_B08 x_B8A", "y_B8A y_B08", "[2 1]"},
		{"2020_red 2020_nir 2021_red 2021_nir", "2022_nir 2022_red 2023_nir 2023_red", "[2 1 4 3]"},
		{"red/2020 nir/2020", "nir/2021 red/2021", "[2 1]"},
		{"optical_a:,, radar_a:,", "radar_b:, optical_b:,,", "[3 4 5 1 2]"},
		{"rain:=Band1 heat:=Band1", "heat:=Band1 rain:=Band1", "[2 1]"},
		{"red nir", "stack:=nir,=red", "[2 1]"},
		{"a:=2020_B4,=2020_B5", "b:=2021_B5,=2021_B4", "[2 1]"},
		{"a:red,green,blue,", "b:blue,green,red,", "[3 2 1 4]"},
		{"photo_a:red,green,blue dem", "dem photo_b:blue,green,red", "[4 3 2 1]"},
		// Tags give way to names, and say nothing where only one side has them.
		{"b1:red b2:green", "b2:red b1:green", "[2 1]"},
		{"a:blue,green,red", "b:,,", "[1 2 3]"},
		// Nothing here tells the files apart.
		{"june july", "august september", "[1 2]"},
		{"2020-06-15 2020-07-02", "2021-05-02 2021-08-15", "[1 2]"},
		{"S2A_20200601 S2B_20200701", "S2B_20210603 S2A_20210703", "[1 2]"},
		// Position would contradict the rest.
		{"ndvi_2020 ndvi_2021", "ndvi_2021 ndvi_2022", "another order"},
		{"a:,blue,green,red", "b:blue,green,red,", "another order"},
		{"a:red,green,blue", "b:red,green,blue,,", "positions do not correspond"},
		{"a:,, dem", "a:,,,, dem", "positions do not correspond"},
	} {
		fitted, have := files(c.fitted), files(c.have)
		pairs, err := Match(fitted, len(fitted), have, len(have))
		var numbers []int
		for _, pair := range pairs {
			numbers = append(numbers, have[pair.Index].Number)
		}
		if got := fmt.Sprint(numbers, err); !strings.Contains(got, c.want) {
			t.Errorf("%s on %s: got %s, want %s", c.fitted, c.have, got, c.want)
		}
	}
}

func TestColourNamesMatchColourTags(t *testing.T) {
	named, tagged := files("a:=Blue,=Green,=Red"), files("b:red,green,blue")
	for typ, want := range map[pixel.Type][]Pair{
		pixel.Uint16: {{2, ByColour}, {1, ByColour}, {0, ByColour}},
		pixel.Uint8:  nil, // GDAL tags any three bytes so, which leaves the order in doubt
	} {
		for i := range tagged {
			tagged[i].Type = typ
		}
		for _, way := range [][2][]Band{{named, tagged}, {tagged, named}} {
			if pairs, err := Match(way[0], 3, way[1], 3); !slices.Equal(pairs, want) {
				t.Errorf("%v: got %v, %v", typ, pairs, err)
			}
		}
	}
}

func TestDisplayColoursAreNoEvidence(t *testing.T) {
	fitted, have := files("a:red,green,blue"), files("b:blue,green,red")
	for i := range have {
		have[i].ColourIsDisplay = true
	}
	pairs, err := Match(fitted, 3, have, 3)
	if want := []Pair{{0, ByPosition}, {1, ByPosition}, {2, ByPosition}}; !slices.Equal(pairs, want) {
		t.Fatal(pairs, err)
	}
}

// The expected values follow from the units: 1 Å is 0.1 nm, 1000 per cm is 10 µm, and light travels 299,792,458 m/s.
func TestWavelengthUnits(t *testing.T) {
	for unit, want := range map[string]Optional{
		"Angstroms": Some(100), "Wavenumber": Some(10000), "GHz": Some(299792.458), "Centimeters": Some(1e10), "Index": {},
	} {
		var b Band
		b.SetWavelength("1000", "10", unit)
		savedByFirstRelease := Band{Wavelength: Some(1000), WavelengthUnit: unit}
		if b.Wavelength != want || b.FWHM.Value != tidy(want.Value/100) || savedByFirstRelease.centre() != want {
			t.Errorf("%s: got %v wide %v, and %v once saved; want %v", unit, b.Wavelength, b.FWHM, savedByFirstRelease.centre(), want)
		}
	}
}
