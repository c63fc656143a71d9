package fill

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"pcraster/raster/pixel"
)

// A clearance is how far a value must lie from the other values of its band to be fill, in units of their range.
// The likelier a value is to be real, the further it must lie.
const (
	slightly   = 0.2 // real zeros of an imaging spectrometer lie up to 0.1 clear
	clearly    = 0.5
	beyondByte = 0.7 // saturated clouds in Byte scenes lie up to 0.67 clear
	far        = 1.0
	veryFar    = 3.0
	worlds     = 1000.0
)

var never = math.Inf(1)

// The ends of integer types, their neighbours, and the fill of MODIS and of other archives.
var (
	wideLimits = []float64{
		math.MinInt16, math.MinInt16 + 1, math.MaxInt16 - 1, math.MaxInt16, math.MaxUint16 - 1, math.MaxUint16,
		math.MinInt32, math.MinInt32 + 1, math.MaxInt32, math.MaxInt32 + 1, math.MaxUint32, math.MaxUint32 + 1,
	}
	byteLimits   = []float64{math.MinInt8, math.MaxInt8, math.MaxUint8 - 1, math.MaxUint8}
	archiveFills = []float64{-28672, -10000, -3000, -1000, -1}
)

// conventionalClearance returns the clearance of a value that programs use as fill, or else never.
func conventionalClearance(l level, t pixel.Type) float64 {
	isByte := t.Size() == 1
	switch digits := repeatedDigits(l.value); {
	case math.Abs(l.value) >= 1e15:
		return worlds
	case digits >= 4, digits == 3 && l.value < 0:
		return slightly
	case slices.Contains(wideLimits, l.value):
		return clearly
	case l.value == 0 && !isByte:
		return clearly
	case isByte && (l.value == 0 || slices.Contains(byteLimits, l.value)):
		return far
	case digits == 2 && l.value < 0:
		return far
	case l.count < 2: // the values below are often real, so one pixel proves nothing
		return never
	case slices.Contains(archiveFills, l.value):
		return clearly
	case digits > 0, slices.Contains(byteLimits, l.value):
		return far
	}
	return never
}

// repeatedDigits returns the number of digits in a value such as -9999, 99.9, -9998 or -8888, and 0 for any other.
func repeatedDigits(value float64) int {
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', -1, 32), "e")
	digits := strings.Replace(mantissa, ".", "", 1)
	isLongAndNegative := value < 0 && len(digits) >= 4
	switch {
	case len(digits) >= 2 && strings.Trim(digits, "9") == "" && (math.Abs(value) > 9 || isLongAndNegative):
		return len(digits)
	case isLongAndNegative && value == math.Trunc(value) && slices.Contains([]string{"9998", "9997", "8888", "7777"}, digits):
		return len(digits)
	}
	return 0
}

// isNegativeCode reports whether the value is one such as -99 or -9999, which no quantity that cannot be negative holds.
func isNegativeCode(value float64) bool { return value < 0 && repeatedDigits(value) > 0 }

// isNeverMeasured reports whether the value is fill even in a band that has no range to compare it with.
func isNeverMeasured(value float64) bool {
	size := math.Abs(value)
	switch {
	case value < 0 && slices.Contains(wideLimits, value):
		return true
	case value <= -999 && isNegativeCode(value):
		return true
	}
	isPowerOfTen := float32(size) == 1e20 || float32(size) == 1e30
	return isPowerOfTen || 9.9e34 <= size && size <= 3.41e38 || size >= 1.79e308
}
