package bands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/lists"
	"pcraster/internal/textfile"
)

// Spectrum is a value for each of some bands.
type Spectrum struct {
	Values []float64
	// Labels, if any, say which band each value is for: all names, all band numbers, or all wavelengths in nm or µm.
	Labels []string
}

// ReadSpectrum reads a table of one value a line, each perhaps after a label, or of one row of values,
// perhaps under a row of labels. Headings are skipped. Commas, semicolons, tabs or spaces separate.
func ReadSpectrum(r io.Reader) (s Spectrum, err error) {
	lines, err := textfile.ReadLines(r, textfile.TableBytes)
	if err != nil {
		return s, err
	}
	lines = slices.DeleteFunc(lines, func(l textfile.Line) bool { return len(cells(l.Text)) == 0 })
	if len(lines) == 0 {
		return s, errors.New("it holds no value")
	}
	first, last := cells(lines[0].Text), cells(lines[len(lines)-1].Text)
	add := func(line textfile.Line, cell string) {
		value, ok := number(cell)
		s.Values = append(s.Values, value)
		if !ok {
			err = cmp.Or(err, line.Errorf("%q is not a finite number", cell))
		}
	}
	if len(lines) == 1 || len(lines) == 2 && len(last) > 2 && len(first) == len(last) {
		for _, cell := range last {
			add(lines[len(lines)-1], cell)
		}
		if len(lines) == 2 {
			s.Labels = first
		}
		return s, err
	}
	for ; len(lines) > 1 && isHeading(cells(lines[0].Text)); lines = lines[1:] {
		if len(last) == 1 && len(cells(lines[0].Text)) > 1 && strings.ContainsAny(lines[len(lines)-1].Text, ",;") {
			return s, lines[len(lines)-1].Errorf("its second column is empty")
		}
	}
	for _, line := range lines {
		row := cells(line.Text)
		if len(row) != len(last) || len(row) > 2 {
			return s, line.Errorf("its columns do not fit: every line needs a value alone, " +
				"or else every line a band's name, number or wavelength and then a value")
		}
		add(line, row[len(row)-1])
		if len(row) == 2 {
			s.Labels = append(s.Labels, row[0])
		}
	}
	return s, err
}

func isHeading(row []string) bool {
	return !slices.ContainsFunc([]string{row[0], row[len(row)-1]}, func(cell string) bool {
		_, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		return err == nil
	})
}

// cells splits a line at the first of the separators that it has, so that decimal commas survive the earlier ones.
func cells(line string) []string {
	list := strings.Fields(line)
	for _, separator := range []string{";", "\t", ","} {
		if strings.Contains(line, separator) {
			list = strings.Split(strings.TrimRight(line, separator+" "), separator)
			break
		}
	}
	for i, cell := range list {
		list[i] = strings.TrimSpace(strings.Trim(strings.TrimSpace(cell), `"`))
	}
	if len(list) == 1 && list[0] == "" {
		return nil
	}
	return list
}

func number(cell string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// For returns the values for the used bands of a stack of so many. The spectrum must have one for each
// used band, or for each of the stack. Labels decide which is which, and else the order does.
func (s Spectrum) For(used []Band, stackSize int) ([]float64, error) {
	if len(s.Values) != len(used) && len(s.Values) != stackSize {
		need := fmt.Sprintf("%d bands are used", len(used))
		if stackSize != len(used) {
			need += fmt.Sprintf(", of the input's %d", stackSize)
		}
		return nil, fmt.Errorf("it has %d values, but %s", len(s.Values), need)
	}
	if s.Labels != nil && len(s.Labels) != len(s.Values) {
		return nil, fmt.Errorf("it has %d labels for %d values", len(s.Labels), len(s.Values))
	}
	inOrder := make([]int, len(used))
	for i, b := range used {
		inOrder[i] = i
		if len(s.Values) != len(used) {
			inOrder[i] = b.Number - 1
		}
	}
	if what := s.mistakenFor(used, inOrder); what != "" {
		return nil, fmt.Errorf("it holds only the bands' %s; put each band's value after them, in a second column", what)
	}
	places, err := s.locate(used, inOrder)
	if err != nil {
		return nil, err
	}
	return lists.Map(places, func(place int) float64 { return s.Values[place] }), nil
}

// mistakenFor returns "numbers" or "wavelengths" if the values are a column of such labels that has lost the one beside it.
func (s Spectrum) mistakenFor(used []Band, inOrder []int) string {
	if s.Labels != nil || len(used) < 2 {
		return ""
	}
	all := func(is func(b Band, place int, v float64) bool) bool {
		for i, b := range used {
			if !is(b, inOrder[i], s.Values[inOrder[i]]) {
				return false
			}
		}
		return true
	}
	switch {
	case all(func(b Band, _ int, v float64) bool { return v == float64(b.Number) }),
		all(func(_ Band, place int, v float64) bool { return v == float64(place+1) }):
		return "numbers"
	case all(func(b Band, _ int, v float64) bool { return b.liesAt(v) }),
		all(func(b Band, _ int, v float64) bool { return b.liesAt(1000 * v) }):
		return "wavelengths"
	}
	return ""
}

func (b Band) liesAt(nanometres float64) bool {
	return b.Wavelength.Set && math.Abs(nanometres-b.Wavelength.Value) <= sameBandTolerance*b.Wavelength.Value
}

// answersTo reports whether label is the band's name or common name: alone, before its scene, or after its input as in "2:red".
func (b Band) answersTo(label string) bool {
	if m := inputPattern.FindStringSubmatch(label); m != nil && m[1] == strconv.Itoa(b.Input) {
		label = m[2]
	}
	return slices.ContainsFunc([]string{b.Name, cmp.Or(b.Common, b.Colour)}, func(name string) bool {
		return name != "" && (strings.EqualFold(label, name) || strings.EqualFold(label, name+" "+b.Scene))
	})
}

// locate returns each band's place in the spectrum. inOrder is that place if labels do not say otherwise.
func (s Spectrum) locate(used []Band, inOrder []int) ([]int, error) {
	atWavelength := func(unit float64) func(Band, string) bool {
		return func(b Band, label string) bool {
			v, ok := number(label)
			return ok && b.liesAt(v*unit)
		}
	}
	if s.Labels == nil {
		return inOrder, nil
	}
	for _, is := range []func(Band, string) bool{
		func(b Band, label string) bool { return strings.EqualFold(label, b.Name) },
		Band.answersTo,
		func(b Band, label string) bool { return label == strconv.Itoa(b.Number) },
		atWavelength(1), atWavelength(1000),
	} {
		// Several labels can fit a band, as among close wavelengths. Only the order may then decide.
		var places []int
		for i, b := range used {
			fits := func(label string) bool { return is(b, label) }
			at := slices.IndexFunc(s.Labels, fits)
			if fits(s.Labels[inOrder[i]]) {
				places = append(places, inOrder[i])
			} else if at >= 0 && !slices.ContainsFunc(s.Labels[at+1:], fits) {
				places = append(places, at)
			}
		}
		if len(slices.Compact(slices.Sorted(slices.Values(places)))) == len(used) {
			return places, nil
		}
	}
	// Labels that the bands give no means to check are taken in order, if they look like a list of bands at all.
	var numbers []float64
	for _, label := range s.Labels {
		if v, ok := number(label); ok {
			numbers = append(numbers, v)
		}
	}
	unnamed := len(numbers) == 0 && !slices.ContainsFunc(used, func(b Band) bool {
		return b.Named || slices.ContainsFunc(s.Labels, func(label string) bool { return strings.EqualFold(label, b.Name) })
	})
	ascending := len(numbers) == len(s.Labels) && numbers[0] > 0 && slices.IsSorted(numbers) &&
		len(slices.Compact(numbers)) == len(s.Labels)
	if unnamed || ascending && !used[0].Wavelength.Set {
		return inOrder, nil
	}
	return nil, fmt.Errorf("its labels (%q to %q) are not the bands' names, numbers or wavelengths; "+
		"correct them, or give the values alone, with decimal points", s.Labels[0], s.Labels[len(s.Labels)-1])
}
