package bands

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/lists"
)

// Selection is a list of bands in the grammar of --bands: numbers ("5,1,3-4",
// "10-"), names ("B04", "red", "B1-B5", "2:red" for the second input's),
// wavelengths ("400-1300nm", "0.865um"), dates ("2020-03", "2020-01..2020-06")
// and levels ("500hPa", "500..850hPa"). The zero value means that nothing was said.
type Selection struct {
	items   []string
	byPlace bool // its numbers are the stack's for certain
}

// Choice is one selected band.
type Choice struct {
	Index int // in the list that it was chosen from
	// Named is false where the band only came along, by default or in a range of
	// wavelengths or dates. Rules do not overrule a band that was named.
	Named bool
}

var (
	wavelengthPattern = regexp.MustCompile(`(?i)^(\d*\.?\d+)\s*(?:nm|um|µm)??(?:\s*(?:-|\.\.)\s*(\d*\.?\d+))?\s*(nm|um|µm)$`)
	inputPattern      = regexp.MustCompile(`^(\d{1,9}):(.+)$`)
)

// Parse reads a selection. Names and wavelengths are checked only against a stack.
func Parse(text string) (Selection, error) {
	var s Selection
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			return Selection{}, fmt.Errorf("%q has an empty item; write, for example, 1-4,7", text)
		}
		if _, _, err := parseSpan(item); err != nil {
			return Selection{}, err
		}
		s.items = append(s.items, item)
	}
	return s, nil
}

// IsZero reports whether nothing was said.
func (s Selection) IsZero() bool { return len(s.items) == 0 }

func (s Selection) String() string { return strings.Join(s.items, ",") }

// Highest returns the highest band of a list of plain numbers. It is 0 for a list with a name, a wavelength or an open range.
func (s Selection) Highest() (highest int) {
	for _, item := range s.items {
		numbers, ok, _ := parseSpan(item)
		if !ok || numbers.last < numbers.first { // a date such as 2024-08 may be a name
			return 0
		}
		highest = max(highest, numbers.last)
	}
	return highest
}

// Choose applies --bands and --exclude-bands to all the bands of a stack.
func Choose(all []Band, include, exclude Selection) ([]Choice, error) {
	chosen, err := include.Resolve(all)
	if err != nil {
		return nil, fmt.Errorf("--bands: %w", err)
	}
	if include.IsZero() {
		for i := range all {
			chosen = append(chosen, Choice{Index: i})
		}
	}
	if chosen = slices.DeleteFunc(chosen, func(c Choice) bool { return all[c.Index].Extra && !c.Named }); len(chosen) == 0 {
		return nil, errors.New("these bands are used only when --bands names them: " + describeExtras(all))
	}
	seen := make([]bool, len(all))
	for _, c := range chosen {
		if seen[c.Index] {
			return nil, fmt.Errorf("--bands: %v is listed twice", all[c.Index])
		}
		seen[c.Index] = true
	}
	excluded, err := exclude.Resolve(all)
	if err != nil {
		return nil, fmt.Errorf("--exclude-bands: %w", err)
	}
	for _, c := range excluded {
		seen[c.Index] = false
	}
	if chosen = slices.DeleteFunc(chosen, func(c Choice) bool { return !seen[c.Index] }); len(chosen) == 0 {
		return nil, errors.New("--exclude-bands leaves no band")
	}
	for _, c := range chosen {
		if why := all[c.Index].Unclear; why != "" && !c.Named {
			return nil, errors.New(why)
		}
	}
	return chosen, nil
}

func describeExtras(all []Band) string {
	extras := Where(all, func(b Band) bool { return b.Extra })
	if i := slices.IndexFunc(extras, func(b Band) bool { return b.Holds != "" }); i >= 0 {
		return fmt.Sprintf("%s; %s holds %s, not measurements", Format(extras), extras[i].Source, extras[i].Holds)
	}
	return SomeNames(extras)
}

// Resolve returns the bands that s lists, in its order. Numbers count through the whole list,
// and are refused where they differ from a sensor's own.
func (s Selection) Resolve(list []Band) (chosen []Choice, err error) {
	if err = s.checkSensorNumbers(list); err != nil {
		return nil, err
	}
	for _, item := range s.items {
		found, err := resolve(item, list)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, found...)
	}
	return chosen, nil
}

func resolve(item string, list []Band) (found []Choice, err error) {
	if found, isDate, err := byDate(item, list); isDate {
		return found, err
	}
	if s, ok, _ := parseSpan(item); ok {
		var numbers []int
		numbers, err = s.expand(len(list), "band")
		found = lists.Map(numbers, numbered)
	}
	if len(found) == 0 { // a date such as 2024-08 has the form of a range
		found = byNames(item, 0, list)
	}
	if m := inputPattern.FindStringSubmatch(item); found == nil && m != nil {
		input, _ := strconv.Atoi(m[1])
		found = byNames(m[2], input, list)
	}
	if found == nil {
		found = byLevel(item, list)
	}
	if m := wavelengthPattern.FindStringSubmatch(item); found == nil && m != nil {
		return byWavelength(m, list)
	}
	switch {
	case found != nil:
		return found, nil
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("no band is named %q; the names are %s", item, SomeNames(list))
}

func numbered(n int) Choice { return Choice{n - 1, true} }

// byNames finds a name, or else a range of names. The names themselves may hold hyphens.
func byNames(item string, input int, list []Band) []Choice {
	if found := byName(item, input, list); found != nil {
		return found
	}
	for at, letter := range item {
		if letter != '-' {
			continue
		}
		from, to := strings.TrimSpace(item[:at]), strings.TrimSpace(item[at+1:])
		if from == "" || to == "" {
			continue
		}
		if firsts, lasts := byName(from, input, list), byName(to, input, list); firsts != nil && len(firsts) == len(lasts) {
			return between(firsts, lasts, input, list)
		}
	}
	return nil
}

// between returns the bands from each of firsts to its own in lasts: by the numbers in their names if
// those are a series such as B1 to B5, and else by their places.
func between(firsts, lasts []Choice, input int, list []Band) (found []Choice) {
	from, isSerial := serialOf(list[firsts[0].Index].Name)
	if to, ok := serialOf(list[lasts[0].Index].Name); isSerial && ok && from.prefix == to.prefix {
		return inSeries(from, to, input, list)
	}
	for k, first := range firsts {
		numbers, _ := span{first.Index + 1, lasts[k].Index + 1}.expand(len(list), "band") // both are in the list
		found = append(found, lists.Map(numbers, numbered)...)
	}
	return found
}

func inSeries(from, to serial, input int, list []Band) (found []Choice) {
	direction := cmp.Or(to.compare(from), 1)
	serials := make([]serial, len(list))
	for i, b := range list {
		own, ok := serialOf(b.Name)
		inside := own.compare(from) != -direction && own.compare(to) != direction
		if ok && own.prefix == from.prefix && inside && (input == 0 || b.Input == input) {
			serials[i], found = own, append(found, Choice{i, true})
		}
	}
	slices.SortStableFunc(found, func(a, b Choice) int { return direction * serials[a.Index].compare(serials[b.Index]) })
	return found
}

// byName searches one input, or all if input is 0. A name beats a common name, and
// that a colour tag, which writers often set without meaning it.
func byName(name string, input int, list []Band) (found []Choice) {
	hasName := map[int]bool{} // by input
	for _, b := range list {
		hasName[b.Input] = hasName[b.Input] || strings.EqualFold(b.Name, name)
	}
	for i, b := range list {
		label := cmp.Or(b.Common, b.Colour)
		if hasName[b.Input] {
			label = b.Name
		}
		switch {
		case input != 0 && b.Input != input:
		case strings.EqualFold(label, name):
			found = append(found, Choice{i, true})
		case strings.EqualFold(b.Variable, name):
			found = append(found, Choice{Index: i})
		}
	}
	return found
}

func byWavelength(match []string, list []Band) (found []Choice, err error) {
	if !slices.ContainsFunc(list, func(b Band) bool { return b.Wavelength.Set }) {
		return nil, fmt.Errorf("%s: the bands declare no wavelengths; use their numbers", match[0])
	}
	from, _ := strconv.ParseFloat(match[1], 64)
	to, _ := strconv.ParseFloat(match[2], 64)
	from, to = tidy(from*nanometresPer(match[3])), tidy(to*nanometresPer(match[3]))
	if match[2] == "" {
		for _, i := range nearest(list, from, 2*sameBandTolerance*from) {
			found = append(found, Choice{i, true})
		}
	}
	for i, b := range list {
		if w := b.Wavelength; match[2] != "" && w.Set && min(from, to) <= w.Value && w.Value <= max(from, to) {
			found = append(found, Choice{Index: i})
		}
	}
	if found == nil {
		return nil, fmt.Errorf("no band lies at %s", match[0])
	}
	return found, nil
}

// SomeNames lists the first few names of a list, for a message.
func SomeNames(list []Band) string {
	const most = 12
	names := lists.Map(list[:min(most, len(list))], func(b Band) string { return strconv.Quote(b.Name) })
	if len(list) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
