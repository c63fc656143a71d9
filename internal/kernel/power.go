package kernel

import "math"

// lowestPower keeps the results of [PowerOfTwo], and their products with weights, clear of subnormal numbers, which are slow.
const lowestPower = -300

// PowerOfTwo replaces each x, which is at most 1000, by 2^x, to 1e-13 of that. Powers below -300 count as -300.
func PowerOfTwo(x []float64) {
	mustBePadded(len(x))
	if active.powerOfTwo != nil {
		active.powerOfTwo(&x[0], len(x), lowestPower, &softMinConstants[0])
		return
	}
	for i, power := range x {
		x[i] = math.Exp(max(power, lowestPower) * math.Ln2)
	}
}
