package cf

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// calendar counts days from a start of its own.
type calendar struct {
	// daysBefore counts those of all years before one, from year 0.
	daysBefore func(year int) int
	// hasEvenMonths is true where each has 30 days.
	hasEvenMonths bool
}

func leapsBefore(year, every int) int { return (year + every - 1) / every }

var (
	julian    = calendar{daysBefore: func(y int) int { return 365*y + leapsBefore(y, 4) }}
	gregorian = calendar{daysBefore: func(y int) int {
		return 365*y + leapsBefore(y, 4) - leapsBefore(y, 100) + leapsBefore(y, 400)
	}}

	// calendars are by the names that bands have for them.
	calendars = map[string]calendar{
		"": gregorian, "julian": julian,
		"noleap":   {daysBefore: func(y int) int { return 365 * y }},
		"all_leap": {daysBefore: func(y int) int { return 366 * y }},
		"360_day":  {daysBefore: func(y int) int { return 360 * y }, hasEvenMonths: true},
	}
	calendarAliases = map[string]string{
		"standard": "", "gregorian": "", "proleptic_gregorian": "",
		"365_day": "noleap", "no_leap": "noleap", "366_day": "all_leap",
	}
)

// date is a day of any calendar. Months and days count from 1.
type date struct{ year, month, day int }

func (c calendar) daysIn(year, month int) int {
	switch {
	case c.hasEvenMonths:
		return 30
	case month == 2:
		return c.daysBefore(year+1) - c.daysBefore(year) - 337
	}
	return [...]int{31, 0, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
}

func (c calendar) number(d date) int {
	days := c.daysBefore(d.year) + d.day - 1
	for month := 1; month < d.month; month++ {
		days += c.daysIn(d.year, month)
	}
	return days
}

func (c calendar) date(number int) date {
	d := date{year: number / 366, month: 1}
	for c.daysBefore(d.year+1) <= number {
		d.year++
	}
	for number -= c.daysBefore(d.year); number >= c.daysIn(d.year, d.month); d.month++ {
		number -= c.daysIn(d.year, d.month)
	}
	d.day = number + 1
	return d
}

const secondsADay = 86400

var (
	timeUnit = regexp.MustCompile(`(?i)^(\pL+?)s? +since +(\d{1,4})-(\d\d?)(?:-(\d\d?))?` +
		`(?:[T ]+(\d\d?)(?::(\d\d?)(?::(\d\d?(?:\.\d*)?))?)?)? *(?:Z|UTC|GMT)? *(?:([+-]?)(\d\d?)(?::?(\d\d))?)?$`)
	secondsPer = map[string]float64{
		"nanosecond": 1e-9, "microsecond": 1e-6, "millisecond": 1e-3, "msec": 1e-3, "second": 1, "sec": 1, "s": 1,
		"minute": 60, "min": 60, "hour": 3600, "hr": 3600, "h": 3600,
		"day": secondsADay, "d": secondsADay, "week": 7 * secondsADay,
	}
	monthsPer = map[string]float64{"month": 1, "year": 12}
)

// packedDays is CDO's unit for dates such as 20200131.5.
const packedDays = "day as %Y%m%d.%f"

func isTimeUnit(unit string) bool {
	return strings.Contains(strings.ToLower(unit), " since ") || unit == packedDays
}

// epoch is the start and the step of a time axis.
type epoch struct {
	date
	clock           float64 // seconds into that day, in UTC
	seconds, months float64 // a step is one or the other
}

func parseEpoch(unit string) (e epoch, ok bool) {
	m := timeUnit.FindStringSubmatch(unit)
	if m == nil {
		return e, false
	}
	part := func(i int) float64 {
		v, _ := strconv.ParseFloat(m[i], 64) // one that is left out is 0
		return v
	}
	zone := 3600*part(9) + 60*part(10)
	if m[8] == "-" {
		zone = -zone
	}
	step := strings.ToLower(m[1])
	e.date, e.clock = date{int(part(2)), int(part(3)), max(1, int(part(4)))}, 3600*part(5)+60*part(6)+part(7)-zone
	e.seconds, e.months = secondsPer[step], monthsPer[step]
	return e, e.month >= 1 && e.month <= 12 && e.seconds+e.months > 0
}

// after returns the day's number and the seconds into it, which may pass its end, so many steps on.
// Months and years are those of the calendar, as their writers mean them.
func (e epoch) after(steps float64, c calendar) (day int, seconds float64, ok bool) {
	if e.months == 0 {
		return c.number(e.date), e.clock + steps*e.seconds, true
	}
	months := float64(12*e.year+e.month-1) + steps*e.months
	if !(months >= 0 && months < 12e4) {
		return 0, 0, false
	}
	whole := int(months)
	d := date{whole / 12, whole%12 + 1, 1}
	days := c.daysIn(d.year, d.month)
	d.day = min(e.day, days)
	return c.number(d), e.clock + (months-float64(whole))*float64(days)*secondsADay, true
}

// decodeDates turns the values of a time axis into the dates that bands have, and gives the name of their calendar.
// It reports false unless all are dates of the years 0 to 9999.
func decodeDates(values []float64, unit, declared string) (dates []string, name string, ok bool) {
	declared = strings.ToLower(declared)
	name, isAlias := calendarAliases[declared]
	if !isAlias {
		name = declared
	}
	c, isKnown := calendars[name]
	start, ok := parseEpoch(unit)
	if !isKnown || !ok && unit != packedDays {
		return nil, "", false
	}
	// The standard calendar is Julian until October 1582, and reanalyses count their hours from the year 1.
	var lag int
	if name == "" && declared != "proleptic_gregorian" && start.seconds > 0 && start.year*100+start.month < 158210 {
		lag = julian.number(start.date) - gregorian.number(start.date) - 2
	}
	for _, steps := range values {
		if unit == packedDays {
			if !(steps >= 101 && steps < 1e8) || int(steps)/100%100 < 1 || int(steps)/100%100 > 12 {
				return nil, "", false
			}
			whole := int(steps)
			start = epoch{date: date{whole / 10000, whole / 100 % 100, whole % 100}, seconds: secondsADay}
			steps -= float64(whole)
		}
		day, seconds, ok := start.after(steps, c)
		seconds = math.Round(seconds) + float64(day+lag)*secondsADay
		if !ok || !(seconds >= 0 && seconds < float64(c.daysBefore(10000))*secondsADay) {
			return nil, "", false
		}
		dates = append(dates, formatDate(c.date(int(seconds/secondsADay)), int(math.Mod(seconds, secondsADay))))
	}
	return dates, name, true
}

func formatDate(d date, seconds int) string {
	text := fmt.Sprintf("%04d-%02d-%02d", d.year, d.month, d.day)
	if seconds == 0 {
		return text
	}
	return fmt.Sprintf("%sT%02d:%02d:%02d", text, seconds/3600, seconds/60%60, seconds%60)
}

// EncodeDates returns the values and the attributes of a time axis for those dates of bands. It reports false if one is no date.
func EncodeDates(dates []string, calendarName string) (values []float64, attributes Attributes, ok bool) {
	c, ok := calendars[calendarName]
	var start epoch
	step, unit := float64(secondsADay), "days"
	for i, text := range dates {
		e, isDate := parseEpoch("s since " + text)
		if !isDate || !ok {
			return nil, nil, false
		}
		if i == 0 {
			start = e
		}
		if e.clock != 0 { // whole numbers come back exactly
			step, unit = 1, "seconds"
		}
		values = append(values, float64(c.number(e.date)-c.number(start.date))*secondsADay+e.clock)
	}
	for i := range values {
		values[i] /= step
	}
	return values, Attributes{
		Text("standard_name", "time"), Text("axis", "T"), Text("units", unit+" since "+formatDate(start.date, 0)),
		Text("calendar", cmp.Or(calendarName, "proleptic_gregorian")),
	}, true
}
