package index_test

import (
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/bands/index"
	"pcraster/raster/pixel"
)

func stackOf(names ...string) (list []bands.Band) {
	for i, name := range names {
		list = append(list, bands.Band{Number: i + 1, Name: name, Named: true, Scale: 1})
	}
	return list
}

// NBR takes the near infrared and then the longer short-wave band (Key and Benson 2006).
func TestOperandsAreFoundByOurNamesOrThoseOfSTAC(t *testing.T) {
	for _, c := range []struct {
		names []string
		want  []int
	}{
		{[]string{"SWIR2", "swir1", "NIR"}, []int{3, 1}},
		{[]string{"nir08", "swir16", "swir22"}, []int{1, 3}},
		{[]string{"nir08", "nir", "swir22"}, []int{2, 3}},
	} {
		all, err := index.Add(stackOf(c.names...), nil, []string{"nbr"})
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for _, operand := range all[len(all)-1].Computed.Operands {
			got = append(got, operand.Number)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("of %q it takes bands %v, want %v", c.names, got, c.want)
		}
	}
}

func TestPartsComeBeforeTheirWholesAndCyclesAreRefused(t *testing.T) {
	whole := index.Index{Name: "whole", Formula: "2 * part"}
	all, err := index.Add(stackOf("red"), []index.Index{whole, {Name: "part", Formula: "red + 1"}}, nil)
	if err != nil || len(all) != 3 || all[1].Name != "part" || all[2].Computed.Operands[0].Number != 2 {
		t.Errorf("got %v, %v", all, err)
	}
	_, err = index.Add(stackOf("red"), []index.Index{whole, {Name: "part", Formula: "whole + 1"}}, nil)
	if err == nil || !strings.Contains(err.Error(), "whole uses part uses whole") {
		t.Errorf("a cycle gave %v", err)
	}
}

func TestANumberInAFormulaIsThatOfTheBandsName(t *testing.T) {
	for names, want := range map[string]int{"B02 B03 B04 B08": 3, "SR_B2 SR_B3 SR_B4 SR_B5": 3, "a b c d": 4, "B1 B2 B3 B5": 0} {
		all, err := index.Add(stackOf(strings.Fields(names)...), []index.Index{{Name: "x", Formula: "B4"}}, nil)
		if (err != nil) != (want == 0) || err == nil && all[4].Computed.Operands[0].Number != want {
			t.Errorf("B4 of %s is not band %d: %v, %v", names, want, all, err)
		}
	}
}

// sentinel2 has the centres that a manifest of Sentinel-2A gives.
func sentinel2(scale float64) []bands.Band {
	list := stackOf("B02", "B03", "B04", "B08", "B11", "B12")
	for i, centre := range []float64{492.7, 559.8, 664.6, 832.8, 1613.7, 2202.4} {
		list[i].Common = []string{"blue", "green", "red", "nir", "swir1", "swir2"}[i]
		list[i].Wavelength, list[i].Type, list[i].Scale = bands.Some(centre), pixel.Uint16, scale
	}
	return list
}

// The weight of blue is from Shi and Xu 2019.
func TestTheTasselledCapKnowsEachSatellitesOwnWavelengths(t *testing.T) {
	all, err := index.Add(sentinel2(1e-4), nil, []string{"wetness"})
	if err != nil || !strings.HasPrefix(all[6].Computed.Formula, "0.2578 * blue") {
		t.Errorf("got %v, %v", all, err)
	}
}

func TestNoBuiltInIndexTakesASensorsDigitalNumbers(t *testing.T) {
	for _, name := range index.Names() {
		if _, err := index.Add(sentinel2(1), nil, []string{name}); err == nil {
			t.Errorf("%s ignores the offset", name)
		}
	}
	if _, err := index.Add(sentinel2(1), []index.Index{{Name: "ndvi", Formula: "(nir-red)/(nir+red)"}}, nil); err != nil {
		t.Error(err)
	}
}

func TestEachFolderOfBandFilesGetsItsOwnIndex(t *testing.T) {
	list := stackOf("nir", "red", "nir", "red")
	for i, folder := range []string{"june", "june", "july", "july"} {
		list[i].Input, list[i].Source = i+1, folder+"/"+list[i].Name+".tif"
	}
	all, err := index.Add(list, nil, []string{"ndvi"})
	if err != nil || len(all) != 6 || all[5].Label() != "ndvi july" || all[5].Computed.Operands[1].Number != 4 {
		t.Errorf("got %v, %v", all, err)
	}
}

// Each line is the value of one --index.
func FuzzIndices(f *testing.F) {
	f.Add("a=ndvi*b1\nc=where(a>0,a,nir)\nsavi")
	f.Fuzz(func(t *testing.T, text string) {
		var asked []index.Index
		for line := range strings.Lines(text) {
			if i, err := index.Parse(line); err == nil {
				asked = append(asked, i)
			}
		}
		if all, err := index.Add(stackOf("red", "nir"), asked, nil); err == nil && len(all) < 2+len(asked) {
			t.Errorf("%d indices give %d bands", len(asked), len(all))
		}
	})
}
