// Package ints is the arithmetic of sizes that the standard library lacks. No argument may be negative.
package ints

// CeilDiv returns how many pieces of size d cover n.
func CeilDiv(n, d int) int { return (n + d - 1) / d }

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return CeilDiv(n, step) * step }

// LCM returns the least common multiple.
func LCM(a, b int) int { return a / GCD(a, b) * b }

// GCD returns the greatest common divisor; with 0, that is the other number.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
