package bands

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func dated(dates ...string) (list []Band) {
	for i, date := range dates {
		list = append(list, Band{Number: i + 1, Input: 1, Variable: "sst", Date: date})
	}
	return list
}

func TestDatesAndLevelsChooseBands(t *testing.T) {
	list := dated("2019-12-31T18:00:00", "2020-01-15", "2020-02-30", "2020-06-30T12:00:00", "2020-07-01", "2021-01-01")
	for i, value := range []float64{1000, 850, 700, 500, 250, 0.5} {
		list[i].Level = Level{"pressure", value, "hPa"}
	}
	for text, want := range map[string]string{
		"2020-01..2020-06": "2-4", "2020-02": "3", "2020": "2-5", "2020-07..": "5-6", "..2019": "1", "2020 .. 2021": "2-6",
		"2020-06-30": "4", "2020-06-30T12": "4", "2020-07-01T00:00": "5", "2021,2019-12": "6,1", "2-3": "2-3", "sst": "1-6",
		"500hPa": "4", "0.5 hpa": "6", "500..850hPa": "2-4", "850-500hPa": "2-4",
		"2022-01": "the dates run from 2019-12-31T18:00:00 to 2021-01-01", "600hPa": "no band is named",
	} {
		selection, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		chosen, err := selection.Resolve(list)
		var numbers []int
		for _, c := range chosen {
			numbers = append(numbers, c.Index+1)
		}
		if got := FormatNumbers(numbers); got != want && (err == nil || len(want) < 9 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %q and %v, want %q", text, got, err, want)
		}
	}
	selection, _ := Parse("2020..2021")
	if _, err := selection.Resolve([]Band{{Number: 1}}); err == nil || !strings.Contains(err.Error(), "no dates") {
		t.Errorf("without dates: %v", err)
	}
}

func TestNamesHaveWhatTellsBandsApart(t *testing.T) {
	levels := dated("2020-01-01", "2020-01-01")
	levels[0].Level, levels[1].Level = Level{"p", 500, "hPa"}, Level{"member", 2, ""}
	two := dated("2020-01-01", "2020-02-01", "2020-01-01")
	two[2].Variable = "rain"
	for want, list := range map[string][]Band{
		"2020-01-15|2020-02-15":          dated("2020-01-15T12:00:00", "2020-02-15"),
		"2020-01-15|2020-01-15T06:00:00": dated("2020-01-15", "2020-01-15T06:00:00"),
		"500 hPa|member 2":               levels,
		"sst":                            dated("2020-01-01"),
		"|":                              dated("", ""),
		"450 nm|550.13 nm":               {{Variable: "r", Wavelength: Some(450)}, {Variable: "r", Wavelength: Some(550.126)}},
		"sst 2020-01-01|sst 2020-02-01|rain 2020-01-01": two,
	} {
		NameByCoordinates(list)
		var names []string
		for _, b := range list {
			names = append(names, b.Name)
		}
		if !slices.Equal(names, strings.Split(want, "|")) {
			t.Errorf("names %q, want %s", names, want)
		}
	}
}

func TestYearCountsMonthsAsTwelfths(t *testing.T) {
	if year, ok := (Band{Date: "2020-07-01"}).Year(); !ok || math.Abs(year-2020.5) > 1e-9 {
		t.Errorf("the first of July is %v, %v", year, ok)
	}
	if _, ok := (Band{Name: "B4"}).Year(); ok {
		t.Error("B4 has a year")
	}
}

func TestAnotherYearsDatesMatchByPosition(t *testing.T) {
	fitted, next := dated("2020-01-02", "2020-02-01", "2020-02-29"), dated("2021-02-01", "2021-02-28", "2021-03-02")
	same := dated("2020-02-29", "2020-02-01", "2020-01-02")
	for _, list := range [][]Band{fitted, next, same} {
		NameByCoordinates(list)
	}
	for want, have := range map[int][]Band{0: next, 2: same} {
		if pairs, err := Match(fitted, 3, have, 3); err != nil || pairs[0].Index != want || pairs[1].Index != 1 {
			t.Errorf("got %v, %v", pairs, err)
		}
	}
}
