package fill

import (
	"cmp"
	"math"
	"slices"

	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// Band is the evidence about one band.
type Band struct {
	Ends *Ends
	Type pixel.Type
}

// profile is a band's known values, in rising order.
type profile struct {
	levels []level
	typ    pixel.Type
}

// profiles leaves a band without pixels in its place, with no levels.
func profiles(scene []Band) []profile {
	return lists.Map(scene, func(b Band) profile { return profile{b.Ends.levels(), b.Type} })
}

func (p profile) isByte() bool { return p.typ.Size() == 1 }

// count returns how many pixels hold a value, or 0 if it is not at an end.
func (p profile) count(value float64) int64 {
	for _, l := range p.levels {
		if l.value == value {
			return l.count
		}
	}
	return 0
}

// Find returns the values that are fill in each band of a scene, in rising order.
func Find(scene []Band) [][]float64 {
	all, found := profiles(scene), make([][]float64, len(scene))
	holders := map[level]int{} // how many bands hold a value in just so many pixels
	withPixels := 0
	for _, p := range all {
		for _, l := range p.levels {
			holders[l]++
		}
		withPixels += min(1, len(p.levels))
	}
	var sceneWide []float64
	for i, p := range all {
		found[i] = judge{p, holders, withPixels}.fill()
		if !p.isByte() {
			sceneWide = append(sceneWide, found[i]...)
		}
	}
	slices.Sort(sceneWide)
	sceneWide = slices.Compact(sceneWide)
	// A scene has one fill value, though it lies less far from a band with a wide range. Zero and -1 can be real in the next band.
	for i, p := range all {
		for _, value := range sceneWide {
			if math.Abs(value) > math.MaxUint8 && p.count(value) > 0 && !slices.Contains(found[i], value) {
				found[i] = append(found[i], value)
			}
		}
		slices.Sort(found[i])
	}
	return found
}

// judge decides about one band. Equal counts of a value in several bands are taken to be the same pixels.
type judge struct {
	profile
	holders map[level]int
	bands   int
}

// fill starts from every value that could be fill, and gives them back to the
// real ones, the nearest first, until all that are left lie clear of those.
func (j judge) fill() (values []float64) {
	var suspects []level
	var data core
	for _, l := range j.levels {
		if j.isSuspect(l) {
			suspects = append(suspects, l)
		} else {
			data = append(data, l)
		}
	}
	for {
		slices.SortStableFunc(suspects, func(a, b level) int { return cmp.Compare(data.distance(a.value), data.distance(b.value)) })
		i := slices.IndexFunc(suspects, func(l level) bool { return !j.isFill(l, data) })
		if i < 0 {
			break
		}
		data = append(data, suspects[i])
		slices.SortFunc(data, byValueThenCount)
		suspects = slices.Delete(suspects, i, i+1)
	}
	for _, l := range suspects {
		values = append(values, l.value)
	}
	return values
}

func (j judge) isSuspect(l level) bool {
	if l.count == 0 || l.count == 1 && j.isByte() { // one black or white pixel cannot turn a component
		return false
	}
	return j.isRepeated(l) || j.isInAllBands(l) || conventionalClearance(l, j.typ) != never
}

// A scene of so many bands has some in which the air absorbs all light, and real zeros there stand clear by chance.
const spectrometerBands = 30

// leastRepeats is the count from which a value is no accident.
const leastRepeats = 10

func (judge) isRepeated(l level) bool { return l.count >= leastRepeats }

func (j judge) isInAllBands(l level) bool {
	return j.bands >= 2 && j.holders[l] == j.bands && (l.count >= 2 || j.bands >= 3)
}

// isCollar reports whether the value looks like the collar of a scene, or of one of several dates in a stack.
func (j judge) isCollar(l level) bool {
	return j.isRepeated(l) && !j.isByte() && (j.isInAllBands(l) || l.value == 0 && j.holders[l] >= 2)
}

func (j judge) isFill(l level, data core) bool {
	if len(data) == 0 {
		return isNeverMeasured(l.value) || len(j.levels) == 1 && slices.Contains(wideLimits, l.value)
	}
	gap := data.distance(l.value)
	if gap <= 0 {
		return false
	}
	if len(data) == 1 {
		return isNeverMeasured(l.value)
	}
	isBelow := l.value < data[0].value
	standsOut := l.count >= leastRepeats*max(1, data.nearest(l.value).count)
	clearance := conventionalClearance(l, j.typ)
	switch {
	case isNegativeCode(l.value) && data[0].value >= 0:
		return true
	case !data.isRich():
		// A few codes or classes can lie anywhere.
		return l.value != 0 && gap >= 5*max(clearance, far)*data.span()
	case isNegativeCode(l.value) && isNeverMeasured(l.value) && standsOut:
		// Resampling smears such fill into its neighbours, which closes the gap.
		return true
	case isBelow && j.isCollar(l) && data.standsClearOf(l.value):
		return true
	case j.isInAllBands(l):
		clearance = min(clearance, beyondByte)
	case l.value == 0 && j.bands >= spectrometerBands:
		clearance = veryFar
	case standsOut:
		clearance = min(clearance, veryFar)
	}
	return gap >= clearance*data.span()
}

// core is the known values of a band that are taken for real, in rising order.
type core []level

func (c core) span() float64 { return c[len(c)-1].value - c[0].value }

// isRich reports whether there are enough values to be measurements rather than codes.
func (c core) isRich() bool { return len(c) > depth }

// distance returns how far a value lies outside the core, or 0 or less. An empty core lies at zero.
func (c core) distance(value float64) float64 {
	if len(c) == 0 {
		return math.Abs(value)
	}
	return max(c[0].value-value, value-c[len(c)-1].value)
}

func (c core) nearest(value float64) level {
	if value < c[0].value {
		return c[0]
	}
	return c[len(c)-1]
}

// standsClearOf reports whether a rich core's lowest values stop short of a value below them.
// Bright clouds widen a band's range, so a gap of many digital numbers counts too, if the values above it lie close.
func (c core) standsClearOf(value float64) bool {
	const manyNumbers, manySteps = 100, 20
	if !c.isRich() {
		return false
	}
	gap, step := c[0].value-value, (c[2].value-c[0].value)/2
	return gap >= slightly*c.span() || gap >= manyNumbers && gap >= manySteps*step
}
