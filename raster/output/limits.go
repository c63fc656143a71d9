package output

import (
	"math"

	"pcraster/bands"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// limits are the values that a raster can hold as data.
type limits struct {
	lo, hi float64
	// below and above are the valid values on either side of nodata, where hasGap.
	below, above float64
	hasGap       bool
	// slack is how far a value can be from a valid one and still round to it.
	slack float64
}

func limitsOf(t pixel.Type, noData bands.Optional) (l limits) {
	l.lo, l.hi = t.Range()
	if !t.IsFloat() {
		l.slack = 0.4999
	}
	from, to, ok := pixel.NoDataRange(noData.Value, t)
	if !noData.Set || !ok || math.IsInf(from, 0) {
		return l
	}
	step := 1.0
	if t.IsFloat() { // GDAL compares floats with nodata to within a few units of float32's last place
		step = max(1e-6*math.Abs(from), 1e-37)
	}
	l.below, l.above = from-step, to+step
	switch {
	case l.below < l.lo:
		l.lo = l.above
	case l.above > l.hi:
		l.hi = l.below
	default:
		l.hasGap = true
	}
	return l
}

// admit reports whether the summary shows that all values are within the limits.
func (l limits) admit(s kernel.Summary) bool {
	return !math.IsNaN(s.Sum) && s.Min >= l.lo-l.slack && s.Max <= l.hi+l.slack &&
		(!l.hasGap || s.Max <= l.below+l.slack || s.Min >= l.above-l.slack)
}

// enforce moves valid pixels to the nearest value within the limits, and counts them. It overwrites found.
func (l limits) enforce(plane []float64, valid, found pixel.Mask) (moved int64) {
	kernel.Within(found, plane, l.lo-l.slack, l.hi+l.slack)
	found.Invert().Keep(valid)
	for i := range found.All() {
		moved++
		if plane[i] < l.lo {
			plane[i] = l.lo
		} else {
			plane[i] = l.hi
		}
	}
	if !l.hasGap {
		return moved
	}
	kernel.Within(found, plane, l.below+l.slack, l.above-l.slack)
	found.Keep(valid)
	for i := range found.All() {
		moved++
		if plane[i]-l.below < l.above-plane[i] {
			plane[i] = l.below
		} else {
			plane[i] = l.above
		}
	}
	return moved
}
