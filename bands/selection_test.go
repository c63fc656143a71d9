package bands

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func stack() []Band {
	list := []Band{
		{Name: "B02", Input: 1, Colour: "red"}, {Name: "B03", Input: 1}, {Name: "Red", Input: 1}, {Name: "2024-08", Input: 1},
		{Name: "B02", Input: 2}, {Name: "Band 6", Input: 2, Colour: "red"},
	}
	for i, centre := range []string{"0.49", "0.56", "0.665", "0.865", "0.49", "1.61"} {
		list[i].Number = i + 1
		list[i].SetWavelength(centre, "", "")
	}
	return list
}

func choose(include, exclude string) (numbers []int, err error) {
	var in, out Selection
	if include != "" {
		in, err = Parse(include)
	}
	if exclude != "" && err == nil {
		out, err = Parse(exclude)
	}
	if err != nil {
		return nil, err
	}
	chosen, err := Choose(stack(), in, out)
	for _, c := range chosen {
		numbers = append(numbers, c.Index+1)
	}
	return numbers, err
}

// The expected lists are read off stack by hand.
func TestChoose(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", "1-6"}, {"5, 1,3-4", "", "5,1,3-4"}, {"4-", "", "4-6"}, {"3-1", "", "3,2,1"}, {"02", "", "2"},
		{"b02", "", "1,5"}, {"2:B02", "", "5"}, {"red", "", "3,6"}, {"2:red", "", "6"}, {"2024-08", "", "4"},
		{"500-900nm", "", "2-4"}, {"0.56um-0.865um", "", "2-4"}, {"860 nm", "", "4"}, {"", "400-600nm,6", "3-4"}, {"4-1", "2", "4,3,1"},
	} {
		if got, err := choose(c[0], c[1]); err != nil || FormatNumbers(got) != c[2] {
			t.Errorf("%q less %q: got %v, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
	for _, c := range [][3]string{
		{"0", "", "start at 1"}, {"1,,2", "", "empty item"}, {"7", "", "band 7 is out of range"}, {"9-", "", "band 9 is out of range"},
		{"1-3,2", "", "twice"}, {"nir", "", `"B03"`}, {"3:red", "", "no band is named"}, {"900-1000nm", "", "no band lies"},
		{"1", "B02", "leaves no band"}, {"", "8", "--exclude-bands"},
	} {
		if _, err := choose(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q less %q: got error %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestOnlyRangesOfWavelengthsLeaveBandsUnnamed(t *testing.T) {
	s, _ := Parse("1-2,600-900nm,1610nm")
	got, err := s.Resolve(stack())
	if want := []Choice{{0, true}, {1, true}, {2, false}, {3, false}, {5, true}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFormattedNumbersParseBack(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfNDistinct(rapid.IntRange(1, 12), 1, 12, rapid.ID).Draw(t, "numbers")
		list, err := ParseNumbers(FormatNumbers(want))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := list.Expand(12, "band"); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%v came back as %v, %v", want, got, err)
		}
	})
}

func TestMatchTellsTwoDatesOfOneWavelengthApart(t *testing.T) {
	pairs, err := Match([]Band{stack()[4], stack()[0]}, 6, stack(), 6)
	if want := []Pair{{4, ByWavelength}, {0, ByWavelength}}; err != nil || !slices.Equal(pairs, want) {
		t.Errorf("got %v, %v", pairs, err)
	}
}

func TestBriefCutsALongListAtAComma(t *testing.T) {
	var odd []Band
	for number := 101; number < 200; number += 2 {
		odd = append(odd, Band{Number: number})
	}
	if got := Brief(odd[:3]); got != "101,103,105" {
		t.Errorf("three bands gave %q", got)
	}
	if got, want := Brief(odd), Format(odd[:15])+",..."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzSelection(f *testing.F) {
	f.Add("1-2,red,2020-02..2020-03-01T06,500-850hPa,400-900nm,2:red")
	list := []Band{
		{Number: 1, Input: 1, Name: "red", Named: true, Wavelength: Some(660), Date: "2020-02-30"},
		{Number: 2, Input: 2, Name: "red", Named: true, Date: "2020-03-01T06:00:00", Level: Level{"level", 500, "hPa"}},
		{Number: 3, Input: 2, Name: "B8A", Named: true, Wavelength: Some(865), Scene: "2021-01-01 b"},
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			return
		}
		chosen, err := Choose(list, s, Selection{})
		if err == nil && (len(chosen) == 0 || len(chosen) > len(list)) {
			t.Errorf("it chooses %v", chosen)
		}
	})
}
