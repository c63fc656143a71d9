// Package fill tells fill that no file declares from real extremes. Fill is a value
// that is conventional or repeated, and cut off from the other values of its band.
//
// A scan gathers each band's [Ends]. [Find] then judges the bands of one scene,
// and [BlackIsFill] the pixels that are 0 in all of them.
package fill

import (
	"cmp"
	"math"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// depth is how many distinct values are kept at each end of a band. All but the innermost can be fill.
const depth = 5

// level is a value, and how many pixels hold it.
type level struct {
	value float64
	count int64
}

// lowest holds the lowest distinct values seen, in rising order.
type lowest struct {
	levels [depth]level
	size   int
}

// bound returns the value from which on nothing needs to be added.
func (l *lowest) bound() float64 {
	if l.size < depth {
		return math.Inf(1)
	}
	return l.levels[depth-1].value
}

func (l *lowest) add(value float64, count int64) {
	if value >= l.bound() {
		return
	}
	at := 0
	for at < l.size && l.levels[at].value < value {
		at++
	}
	if at < l.size && l.levels[at].value == value {
		l.levels[at].count += count
		return
	}
	copy(l.levels[at+1:], l.levels[at:])
	l.levels[at] = level{value, count}
	l.size = min(l.size+1, depth)
}

// Ends are the lowest and highest distinct values of a band, with their counts.
// They do not depend on the order in which pixels are added. The zero value has none.
type Ends struct {
	low  lowest
	high lowest // of the negated values
}

func (e *Ends) add(value float64, count int64) {
	e.low.add(value, count)
	e.high.add(-value, count)
}

// Inner returns the range of the values that would change nothing. It is empty, with lo above hi, at first.
func (e *Ends) Inner() (lo, hi float64) { return e.low.bound(), -e.high.bound() }

// Add takes in the valid pixels of a plane, which must be finite. It overwrites both scratch masks.
func (e *Ends) Add(plane []float64, valid pixel.Mask, scratch [2]pixel.Mask) {
	outside, equal := scratch[0], scratch[1]
	lo, hi := e.Inner()
	kernel.Within(outside, plane, lo, hi)
	outside.Invert().Keep(valid)
	// Fill and clipped values come in crowds, which are counted a vector at a time.
	const crowd = 32
	for passes := 0; passes < 2*depth && outside.Count() >= crowd; passes++ {
		value := plane[outside.First()]
		kernel.Within(equal, plane, value, value)
		equal.Keep(outside)
		e.add(value, int64(equal.Count()))
		outside.Remove(equal)
	}
	for i := range outside.All() {
		e.add(plane[i], 1)
	}
}

// Merge adds the ends of other pixels of the same band.
func (e *Ends) Merge(other *Ends) {
	for _, l := range other.low.levels[:other.low.size] {
		e.low.add(l.value, l.count)
	}
	for _, l := range other.high.levels[:other.high.size] {
		e.high.add(l.value, l.count)
	}
}

// levels returns the known values in rising order. The count of an innermost one is 0, for unknown.
func (e *Ends) levels() (known []level) {
	for side, end := range [...]*lowest{&e.low, &e.high} {
		for i, l := range end.levels[:end.size] {
			if side == 1 {
				l.value = -l.value
			}
			if i == depth-1 {
				l.count = 0
			}
			known = append(known, l)
		}
	}
	slices.SortFunc(known, byValueThenCount)
	return slices.CompactFunc(known, func(a, b level) bool { return a.value == b.value })
}

// byValueThenCount puts the known count of a value before an unknown one.
func byValueThenCount(a, b level) int {
	return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(b.count, a.count))
}

// Count returns how many pixels hold a value, or 0 if it is not at an end.
func (e *Ends) Count(value float64) int64 { return profile{levels: e.levels()}.count(value) }
