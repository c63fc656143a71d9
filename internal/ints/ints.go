// Package ints is the arithmetic of sizes that the standard library lacks. No argument may be negative.
package ints

import "iter"

// CeilDiv returns how many pieces of size d cover n.
func CeilDiv(n, d int) int { return (n + d - 1) / d }

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return CeilDiv(n, step) * step }

// Pieces cuts the range from start up to end at the multiples of step, and yields the start and end of each piece.
func Pieces(start, end, step int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := start; at < end && yield(at, min(end, (at/step+1)*step)); {
			at = (at/step + 1) * step
		}
	}
}

// LCM returns the least common multiple.
func LCM(a, b int) int { return a / GCD(a, b) * b }

// GCD returns the greatest common divisor; with 0, that is the other number.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
