package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/lists"
)

// fewBands is the most bands that get a bar and a label each.
const fewBands = 16

// bandAxis places bands along a plot, by wavelength, date or level if all have one, and else by number.
type bandAxis struct {
	bands  []bands.Band
	names  []string // for sentences
	labels []string // for plots, where they may be cut
	title  string
	unit   string // of wavelengths or levels; "" for numbers and dates
	// isDated is true where the places are years.
	isDated bool
	at      []float64
	// runs are the indexes of bands that a curve joins. It breaks where bands are missing.
	runs [][]int
	// above and below are the colours of bars on each side of zero.
	above, below color.Color
}

var lengthUnit = regexp.MustCompile(`(?i)^(|unknown|.m|.*(meter|metre|micron)s?)$`)

func newBandAxis(list []bands.Band) bandAxis {
	a := bandAxis{bands: list, names: shortNames(list), title: "Band", above: blue, below: vermilion}
	a.labels = lists.Map(a.names, func(name string) string { return shorten(name, labelLength) })
	a.place()
	order := lists.Order(len(list), func(i, j int) int { return list[i].Number - list[j].Number })
	var skips, steps []float64
	for k, i := range order[1:] {
		skips, steps = append(skips, float64(list[i].Number-list[order[k]].Number)), append(steps, a.at[i]-a.at[order[k]])
	}
	a.runs = [][]int{{order[0]}}
	usualSkip, usualStep := median(skips), median(steps)
	for k, i := range order[1:] {
		// A long step is a gap that the file's maker left; a step back starts another detector or date.
		if step := steps[k] / usualStep; skips[k] > usualSkip || step > 4 || step < 0 {
			a.runs = append(a.runs, nil)
		}
		a.runs[len(a.runs)-1] = append(a.runs[len(a.runs)-1], i)
	}
	return a
}

// place sets the bands' places, and what those measure.
func (a *bandAxis) place() {
	first := a.bands[0]
	wavelengths := placesOf(a.bands, func(b bands.Band) (float64, bool) { return b.Wavelength.Value, b.Wavelength.Set })
	years := placesOf(a.bands, bands.Band.Year)
	levels := placesOf(a.bands, func(b bands.Band) (float64, bool) {
		return b.Level.Value, b.Level.Unit != "" && b.Level.Unit == first.Level.Unit
	})
	vary := func(places []float64) bool { return places != nil && slices.Min(places) < slices.Max(places) }
	switch {
	case vary(years) && !vary(wavelengths):
		a.at, a.title, a.isDated = years, "Year", true
	case wavelengths != nil && lengthUnit.MatchString(first.WavelengthUnit):
		a.at, a.title, a.unit = wavelengths, "Wavelength (nm)", "nm"
	case wavelengths != nil:
		a.at, a.title, a.unit = wavelengths, first.WavelengthUnit, first.WavelengthUnit
	case vary(levels):
		a.at, a.title, a.unit = levels, fmt.Sprintf("%s (%s)", first.Level.Axis, first.Level.Unit), first.Level.Unit
	default:
		a.at = placesOf(a.bands, func(b bands.Band) (float64, bool) { return float64(b.Number), true })
	}
}

// placesOf returns nil unless every band has a place.
func placesOf(list []bands.Band, placeOf func(bands.Band) (float64, bool)) (places []float64) {
	for _, b := range list {
		place, ok := placeOf(b)
		if !ok {
			return nil
		}
		places = append(places, place)
	}
	return places
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

func (a bandAxis) isFew() bool { return len(a.bands) <= fewBands }

// shortNames drops what long names have in common, as those of a product's files do.
func shortNames(list []bands.Band) []string {
	names := bandNames(list)
	prefix, longest := names[0], 0
	for _, name := range names {
		for longest = max(longest, len(name)); prefix != "" && (!strings.HasPrefix(name, prefix) || name == prefix); {
			prefix = prefix[:strings.LastIndexAny(prefix[:len(prefix)-1], "_ /:")+1]
		}
	}
	for i, b := range list {
		if longest > labelLength {
			names[i] = strings.TrimPrefix(names[i], prefix)
		}
		if b.Common != "" && b.Scene == "" && len(names[i]+b.Common) < labelLength {
			names[i] += " " + b.Common
		}
	}
	return names
}

// markAt labels a band's place on an axis that has room for only a few.
func (a bandAxis) markAt(i int) string {
	if date := a.bands[i].Date; a.isDated && date != "" {
		if slices.Max(a.at)-slices.Min(a.at) < 0.5 {
			return date[len("2020-"):len("2020-01-01")]
		}
		return date[:len("2020-01")]
	}
	return digits(math.Round(a.at[i]), 4)
}

// describe names the bands from one index to another.
func (a bandAxis) describe(first, last int) string {
	from, to := min(a.at[first], a.at[last]), max(a.at[first], a.at[last])
	switch {
	case a.isFew(), a.isDated && first == last:
		return a.name(first)
	case a.isDated:
		return a.name(first) + " to " + a.name(last)
	case a.unit == "" && first == last:
		return fmt.Sprintf("band\u00a0%.0f", from)
	case a.unit == "":
		return fmt.Sprintf("bands %.0f–%.0f", from, to)
	case first == last:
		return fmt.Sprintf("%.0f\u00a0%s", from, a.unit)
	}
	return fmt.Sprintf("%.0f–%.0f\u00a0%s", from, to, a.unit)
}

// name is a band's whole name, or its number if it has none or that would swamp a sentence.
func (a bandAxis) name(i int) string {
	const longest = 32
	if number := a.bands[i].Number; len(a.names[i]) > longest || a.names[i] == bands.DefaultName(number) {
		return fmt.Sprintf("band\u00a0%d", number)
	}
	return printable(a.names[i])
}

// standingOut names the bands, or stretches of many, whose values of that sign are large. The weightiest come first.
func (a bandAxis) standingOut(values []float64, sign float64) []string {
	type stretch struct {
		first, last int
		weight      float64
	}
	var found []stretch
	least := floats.Norm(values, math.Inf(1)) / 3
	for _, run := range a.runs {
		for k, i := range run {
			if sign*values[i] < least {
				continue
			}
			if k == 0 || a.isFew() || sign*values[run[k-1]] < least {
				found = append(found, stretch{first: i})
			}
			s := &found[len(found)-1]
			s.last, s.weight = i, s.weight+values[i]*values[i]
		}
	}
	slices.SortStableFunc(found, func(s, t stretch) int { return cmp.Compare(t.weight, s.weight) })
	return lists.Map(found, func(s stretch) string { return a.describe(s.first, s.last) })
}
