package raster

import (
	"math"

	"pcraster/bands"
	"pcraster/raster/pixel"
)

// valueTest says which stored values of a band are invalid.
type valueTest struct {
	lo, hi      float64 // nodata, if hasRange
	hasRange    bool
	nanIsNoData bool
	isFloat     bool
}

func newValueTest(noData bands.Optional, t pixel.Type) valueTest {
	test := valueTest{isFloat: t.IsFloat(), nanIsNoData: math.IsNaN(noData.Value)}
	if noData.Set {
		test.lo, test.hi, test.hasRange = pixel.NoDataRange(noData.Value, t)
	}
	return test
}

// withGDALTolerance also takes for nodata the floats that GDAL counts as equal to it.
func (t valueTest) withGDALTolerance() valueTest {
	const share = 0x1p-21
	if t.isFloat && t.lo == t.hi && pixel.IsFinite(t.lo) {
		t.lo, t.hi = t.lo-share*math.Abs(t.lo), t.hi+share*math.Abs(t.hi)
	}
	return t
}
