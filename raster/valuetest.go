package raster

import (
	"math"
	"slices"
	"strconv"

	"pcraster/bands"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// valueTest says which stored values of a band are invalid.
type valueTest struct {
	invalid     []source.Span
	nanIsNoData bool
	isFloat     bool
}

// newValueTest holds the one rule for what a band declares: its nodata values, and what its tags add.
func newValueTest(t pixel.Type, tagged source.Declaration, noData ...bands.Optional) valueTest {
	test := valueTest{isFloat: t.IsFloat(), invalid: slices.Clone(tagged.Outside)}
	for _, mark := range slices.Concat(noData, tagged.Marks) {
		if !mark.Set {
			continue
		}
		test.nanIsNoData = test.nanIsNoData || math.IsNaN(mark.Value)
		for _, form := range storedForms(mark.Value, t, tagged.Halves) {
			if !slices.Contains(test.invalid, form) {
				test.invalid = append(test.invalid, form)
			}
		}
	}
	return test
}

// valueTest returns the test of a member's values.
func (m *member) valueTest() valueTest {
	if m.values != nil && m.values.IsSupplied() { // each input's own screen has judged them
		return valueTest{}
	}
	if m.unmixed != nil { // what it declares was applied before the mixing
		return valueTest{isFloat: true, nanIsNoData: true}
	}
	test := newValueTest(m.band.Type, m.tagged, append([]bands.Optional{m.band.NoData}, m.alsoInvalid...)...)
	if v := m.band.NoData.Value; m.nearNoData && test.isFloat && pixel.IsFinite(v) {
		const share = 0x1p-21 // within which GDAL counts floats as equal
		test.invalid = append(test.invalid, source.Span{Lo: v - share*math.Abs(v), Hi: v + share*math.Abs(v)})
	}
	return test
}

// storedForms returns what a band may store for a declared value, which its writer may have rounded to a narrower float.
func storedForms(value float64, t pixel.Type, halves bool) []source.Span {
	lo, hi, ok := pixel.NoDataRange(value, t)
	switch {
	case !ok:
		return nil
	case lo != hi || !t.IsFloat() || !pixel.IsFinite(value):
		return []source.Span{{Lo: lo, Hi: hi}}
	case halves:
		return []source.Span{halvesAround(value)}
	}
	forms := []source.Span{{Lo: lo, Hi: hi}}
	// Either the values or the declaration went through a float32, as -9999.9 becomes -9999.900390625.
	if single := float64(float32(value)); t == pixel.Float64 && math.Abs(single-value) <= 0x1p-23*math.Abs(value) {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(single, 'g', -1, 32), 64)
		forms = append(forms, source.Span{Lo: single, Hi: single}, source.Span{Lo: short, Hi: short})
	}
	return forms
}

// halvesAround returns the 16-bit floats next to a value. Some writers round to the nearest, and others towards 0.
func halvesAround(value float64) source.Span {
	const digits, leastExponent = 11, -24
	_, exponent := math.Frexp(value)
	step := math.Ldexp(1, max(exponent-digits, leastExponent))
	return source.Span{Lo: math.Floor(value/step) * step, Hi: math.Ceil(value/step) * step}
}

// removeInvalid takes from a set the pixels whose values the test rejects.
func (sc *screen) removeInvalid(set pixel.Mask, plane []float64, test valueTest) {
	for _, invalid := range test.invalid {
		set.Remove(sc.within(plane, invalid.Lo, invalid.Hi))
	}
}
