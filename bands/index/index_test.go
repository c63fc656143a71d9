package index_test

import (
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/bands/index"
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
