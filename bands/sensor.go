package bands

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/internal/lists"
)

// serial is a name such as B8A or bio12, in its parts.
type serial struct {
	prefix string
	number int
	suffix string
}

var serialPattern = regexp.MustCompile(`^(\D+)(\d{1,9})([a-z]?)$`)

func serialOf(name string) (s serial, ok bool) {
	m := serialPattern.FindStringSubmatch(strings.ToLower(name))
	if m == nil {
		return s, false
	}
	number, _ := strconv.Atoi(m[2]) // the pattern has checked it
	return serial{m[1], number, m[3]}, true
}

func (s serial) compare(other serial) int {
	return cmp.Or(cmp.Compare(s.number, other.number), cmp.Compare(s.suffix, other.suffix))
}

// HasSensorNumber reports whether the band is a known sensor's band n.
func (b Band) HasSensorNumber(n int) bool {
	if b.Common == "" {
		return false
	}
	own, _ := serialOf(b.Name)
	return own == serial{"b", n, ""} || own == serial{"b", n, "n"} // ASTER's third looks to the nadir
}

// NumberInName returns the 4 of a name such as B4, B04 or SR_B4.
func (b Band) NumberInName() (n int, ok bool) {
	own, _ := serialOf(b.Name)
	return own.number, own.suffix == "" && (own.prefix == "b" || strings.HasSuffix(own.prefix, "_b"))
}

// isMisnumbered reports whether the band is a known sensor's, and has another number there than in its stack.
func (b Band) isMisnumbered() bool { return b.Common != "" && !b.HasSensorNumber(b.Number) }

// Format writes a list that --bands takes for these bands: "1-5,7", or "B4,B5,B7" where numbers would be refused.
func Format(list []Band) string {
	if !slices.ContainsFunc(list, Band.isMisnumbered) {
		return FormatNumbers(NumbersOf(list))
	}
	items := lists.Map(list, Band.item)
	return strings.Join(items, ",")
}

// highestSensorNumber is that of Sentinel-2's last band.
const highestSensorNumber = 12

// item gives a band of a stack with a sensor's bands in the grammar of --bands, by name where a number might be refused.
func (b Band) item() string {
	switch {
	case b.Common == "" && (b.Number > highestSensorNumber || strings.Contains(b.Name, ",")):
		return strconv.Itoa(b.Number)
	case b.Scene != "" || b.Common == "" && b.Named:
		return fmt.Sprintf("%d:%s", b.Input, b.Name)
	}
	return b.Name
}

// Only returns the selection of the band that has b's number, whatever its sensor calls it.
func Only(b Band) Selection { return Selection{items: []string{strconv.Itoa(b.Number)}, byPlace: true} }

// checkSensorNumbers refuses a number that means one band to the sensor and another, or none, in the stack.
func (s Selection) checkSensorNumbers(list []Band) error {
	if s.byPlace || !slices.ContainsFunc(list, Band.isMisnumbered) {
		return nil
	}
	var conflict string
	var bySensor, byPlace reading
	for _, item := range s.items {
		numbers := numbersIn(item, len(list))
		if numbers == nil {
			bySensor.items, byPlace.items = append(bySensor.items, item), append(byPlace.items, item)
		}
		for _, n := range numbers {
			var placed, own Band
			if n <= len(list) {
				placed = list[n-1]
			}
			if i := slices.IndexFunc(list, func(b Band) bool { return b.HasSensorNumber(n) }); i >= 0 {
				own = list[i]
			}
			bySensor.add(own.Name, own.Number > 0)
			byPlace.add(placed.item(), placed.Number > 0)
			switch {
			case conflict != "":
			case placed.isMisnumbered():
				conflict = fmt.Sprintf("number %d would take %s", n, placed.Label())
			case own.Number > 0 && own.Number != n:
				conflict = fmt.Sprintf("number %d would not take %s", n, own.Name)
			}
		}
	}
	if conflict == "" {
		return nil
	}
	ways := slices.Concat(bySensor.advice("for the sensor's own numbers"), byPlace.advice("for the bands in those places"))
	if ways == nil {
		ways = []string{"the names are " + SomeNames(list)}
	}
	return fmt.Errorf("%s, since the sensor numbers its bands differently; give names: %s", conflict, strings.Join(ways, ", or "))
}

// numbersIn returns the numbers of an item, which may pass the last of so many bands, or nil if it is no span of a sensor's.
func numbersIn(item string, count int) []int {
	s, ok, _ := parseSpan(item)
	if !ok {
		return nil
	}
	s.last = cmp.Or(s.last, count)
	numbers, _ := s.expand(max(count, highestSensorNumber), "band") // resolving it will report a higher one
	return numbers
}

// reading is a selection rewritten with names, under one reading of its numbers.
type reading struct {
	items      []string
	impossible bool
}

func (r *reading) add(item string, exists bool) {
	r.items, r.impossible = append(r.items, item), r.impossible || !exists
}

func (r *reading) advice(meaning string) []string {
	if r.impossible {
		return nil
	}
	return []string{strings.Join(r.items, ",") + " " + meaning}
}
