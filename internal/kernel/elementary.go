package kernel

import (
	"math"
	"math/bits"
)

// elementaryRoutine applies a function to the values from constants[0] to constants[1], and copies the others.
type elementaryRoutine func(dst, x *float64, n int, constants *float64)

// expConstants are, in the assembly's order: the range, the factor to a power of two, the number whose addition rounds
// to an integer and biases it as an exponent, ln 2 in two parts, and Taylor's coefficients from the highest down.
var expConstants = func() []float64 {
	const upperLn2 = 0x1.62e42feep-1 // its products with exponents are exact
	c := append([]float64{-700, 700, math.Log2E, 0x1.8p52 + 1023, upperLn2, math.Ln2 - upperLn2}, make([]float64, 14)...)
	for k, factorial := 0, 1.0; k < 14; k, factorial = k+1, factorial*float64(k+1) {
		c[len(c)-1-k] = 1 / factorial
	}
	return c
}()

// logConstants are: the range, 1, the least mantissa, a float whose last bits are a whole number, that and the
// exponents' bias, ln 2, and from the highest down the coefficients of ln((1+s)/(1−s))/s as a series in s².
var logConstants = []float64{
	0x1p-1000, 0x1p1000, 1, math.Sqrt2 / 2, 0x1p52, 0x1p52 + 1023, math.Ln2,
	2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2,
}

// Exp sets dst[i] to [math.Exp] of x[i], to 1e-15 of that. dst may be x.
func Exp(dst, x []float64) { elementary(active.exp, dst, x, expConstants, math.Exp) }

// Log is [Exp] for [math.Log].
func Log(dst, x []float64) { elementary(active.log, dst, x, logConstants, math.Log) }

// elementary leaves to the twin the values beyond the range of simd, or all if there is none.
func elementary(simd elementaryRoutine, dst, x, constants []float64, twin func(float64) float64) {
	mustBePadded(len(x))
	dst = dst[:len(x)]
	var isDone [16]uint64
	for len(x) > 0 {
		n := min(len(x), len(isDone)*Word)
		if simd != nil {
			Within(isDone[:], x[:n], constants[0], constants[1])
			simd(&dst[0], &x[0], n, &constants[0])
		}
		for w, word := range isDone[:n/Word] {
			for left := ^word; left != 0; left &= left - 1 {
				i := w*Word + bits.TrailingZeros64(left)
				dst[i] = twin(x[i])
			}
		}
		dst, x = dst[n:], x[n:]
	}
}
