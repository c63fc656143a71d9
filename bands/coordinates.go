package bands

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/lists"
)

// Level is a band's place on an axis that is neither time nor wavelength, such as pressure, depth or a model's member.
// The zero value is none.
type Level struct {
	Axis  string  `json:"axis"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit,omitempty"`
}

// String gives "500 hPa", or "member 3" where there is no unit.
func (l Level) String() string {
	value := strconv.FormatFloat(l.Value, 'f', -1, 64)
	switch {
	case l.Axis == "":
		return ""
	case l.Unit == "":
		return l.Axis + " " + value
	}
	return value + " " + l.Unit
}

const dateForm = `\d{4}(?:-\d\d(?:-\d\d(?:T\d\d(?::\d\d){0,2})?)?)?`

var (
	wholeDate  = regexp.MustCompile(`^(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?:T([0-2]\d):([0-5]\d):([0-5]\d))?$`)
	dateInName = regexp.MustCompile(`\d{4}-\d\d-\d\d(T[\d:]+)?`)
	someDate   = regexp.MustCompile(`^` + dateForm + `$`)
	dateRange  = regexp.MustCompile(`^(` + dateForm + `)?\s*\.\.\s*(` + dateForm + `)?$`)
	levelItem  = regexp.MustCompile(`^(-?\d*\.?\d+)(?:\s*(?:\.\.|-)\s*(-?\d*\.?\d+))?\s*(\pL.*)$`)
)

// IsDate reports whether text has the form of [Band.Date].
func IsDate(text string) bool { return wholeDate.MatchString(text) }

// CoordinateTags returns the band's date and level as metadata items, for formats that have no axes.
func (b Band) CoordinateTags() (tags []string) {
	var level string
	if b.Level.Axis != "" {
		level = strconv.FormatFloat(b.Level.Value, 'f', -1, 64)
	}
	tags = []string{
		"date=" + b.Date, "calendar=" + b.Calendar, "level=" + level, "level_axis=" + b.Level.Axis, "level_unit=" + b.Level.Unit,
	}
	return slices.DeleteFunc(tags, func(tag string) bool { return strings.HasSuffix(tag, "=") })
}

// ReadCoordinateTags takes back what [Band.CoordinateTags] gave. A name that is a date serves as one.
func (b *Band) ReadCoordinateTags(tag func(key string) string) {
	if date := cmp.Or(tag("date"), b.Name); IsDate(date) {
		b.Date, b.Calendar = date, tag("calendar")
	}
	value, err := strconv.ParseFloat(tag("level"), 64)
	if err == nil && tag("level_axis") != "" && math.Abs(value) <= math.MaxFloat64 {
		b.Level = Level{tag("level_axis"), value, tag("level_unit")}
	}
}

// when returns the band's date, which for a product is its scene's, or "".
func (b Band) when() string {
	scene, _, _ := strings.Cut(b.Scene, " ")
	if date := cmp.Or(b.Date, scene); IsDate(date) {
		return date
	}
	return ""
}

// Year returns the band's date in years, with every month a twelfth. That suits any calendar, and is for plots.
func (b Band) Year() (year float64, ok bool) {
	m := wholeDate.FindStringSubmatch(b.when())
	if m == nil {
		return 0, false
	}
	var parts [6]float64
	for i := range parts {
		parts[i], _ = strconv.ParseFloat(m[i+1], 64) // a missing time is 0
	}
	days := parts[2] - 1 + (parts[3]+(parts[4]+parts[5]/60)/60)/24
	return parts[0] + (parts[1]-1+days/31)/12, true
}

// byDate finds the bands of a year, month, day or time, or of a range of those, both ends included.
// isDate is false if the item means something else.
func byDate(item string, list []Band) (found []Choice, isDate bool, err error) {
	from, to := item, item
	dates := lists.Filter(lists.Map(list, Band.when), func(date string) bool { return date != "" })
	number, notNumber := strconv.Atoi(item)
	switch m := dateRange.FindStringSubmatch(item); {
	case m != nil && m[1]+m[2] != "" && dates == nil:
		return nil, true, fmt.Errorf("%s: the bands declare no dates; use their numbers", item)
	case m != nil && m[1]+m[2] != "":
		from, to = m[1], m[2]
	case dates == nil || !someDate.MatchString(item) || notNumber == nil && number <= len(list):
		return nil, false, nil
	}
	for i, b := range list {
		date := b.when()
		if len(date) == len("2020-01-01") {
			date += "T00:00:00"
		}
		if date != "" && date[:len(from)] >= from && date[:len(to)] <= to {
			found = append(found, Choice{i, from == to && len(from) >= len("2020-01-01")})
		}
	}
	if found == nil {
		err = fmt.Errorf("no band is dated %s; the dates run from %s to %s", item, slices.Min(dates), slices.Max(dates))
	}
	return found, true, err
}

// byLevel finds the bands at a level such as 500hPa, or in a range of levels.
func byLevel(item string, list []Band) (found []Choice) {
	m := levelItem.FindStringSubmatch(item)
	if m == nil {
		return nil
	}
	from, _ := strconv.ParseFloat(m[1], 64)
	to, _ := strconv.ParseFloat(cmp.Or(m[2], m[1]), 64)
	for i, b := range list {
		if l := b.Level; strings.EqualFold(l.Unit, m[3]) && min(from, to) <= l.Value && l.Value <= max(from, to) {
			found = append(found, Choice{i, m[2] == ""})
		}
	}
	return found
}

// NameByCoordinates names the bands of cubes by whichever of their variable, own name, date, level and wavelength
// tell them apart within the stack. A band that has nothing to go by is left as it is.
func NameByCoordinates(stack []Band) {
	var layers []*Band
	for i := range stack {
		if stack[i].Variable != "" {
			layers = append(layers, &stack[i])
		}
	}
	variable := func(b *Band) string { return b.Variable }
	coordinates := []func(*Band) string{ownName, datesAsText(layers), levelAsText, wavelengthAsText}
	names := make([][]string, len(layers))
	for _, text := range coordinates {
		if !differ(layers, text) {
			continue
		}
		for i, b := range layers {
			names[i] = append(names[i], text(b))
		}
	}
	counts, severalVariables := map[string]int{}, differ(layers, variable)
	for _, b := range layers {
		counts[b.Variable+"\x00"+b.Source]++
	}
	for i, b := range layers {
		name := strings.Join(slices.DeleteFunc(names[i], func(part string) bool { return part == "" }), " ")
		switch {
		case name == "" && b.Named:
			continue
		case name == "" && counts[b.Variable+"\x00"+b.Source] > 1:
			continue
		case name == "" || severalVariables && !b.Named:
			name = strings.TrimSpace(b.Variable + " " + name)
		}
		b.Name, b.Named = name, true
	}
}

func differ(layers []*Band, text func(*Band) string) bool {
	return slices.ContainsFunc(layers, func(b *Band) bool { return text(b) != text(layers[0]) })
}

func ownName(b *Band) string {
	if b.Named {
		return b.Name
	}
	return ""
}

// datesAsText leaves out the time of day, unless a day has several. Like the next two, it adds nothing to a name that has it.
func datesAsText(layers []*Band) func(*Band) string {
	times, needsTime := map[string]string{}, false
	for _, b := range layers {
		day, _, _ := strings.Cut(b.Date, "T")
		needsTime = needsTime || times[day] != "" && times[day] != b.Date
		times[day] = b.Date
	}
	return func(b *Band) string {
		day, _, _ := strings.Cut(b.Date, "T")
		switch {
		case strings.Contains(ownName(b), day):
			return ""
		case needsTime:
			return b.Date
		}
		return day
	}
}

func levelAsText(b *Band) string {
	if strings.Contains(ownName(b), b.Level.String()) {
		return ""
	}
	return b.Level.String()
}

func wavelengthAsText(b *Band) string {
	if !b.Wavelength.Set || b.Named {
		return ""
	}
	return WavelengthName(b.Wavelength.Value)
}

// WavelengthName names a band that has nothing else to go by.
func WavelengthName(nanometres float64) string {
	return strconv.FormatFloat(math.Round(100*nanometres)/100, 'f', -1, 64) + " nm"
}
