package kernel

import (
	"math"
	"slices"
)

// ArgMin finds, for each pixel, the first of len(labels) planes, stride apart,
// that has the least cost. It writes that plane's label, and the cost.
func ArgMin(label, least, costs []float64, stride int, labels []float64) {
	mustBePadded(len(label))
	n := len(label)
	least, _ = least[:n], costs[(len(labels)-1)*stride+n-1]
	if active.argMin != nil {
		active.argMin(&label[0], &least[0], &costs[0], stride*8, n, &labels[0], len(labels))
		return
	}
	for k, own := range labels {
		for i, cost := range costs[k*stride:][:n] {
			if k == 0 || cost < least[i] {
				label[i], least[i] = own, cost
			}
		}
	}
}

// softMinConstants are, in the assembly's order: the factor to a power of two,
// the lowest power, the number whose addition rounds to an integer and biases it
// as an exponent, and the Taylor coefficients of 2^x from the highest down.
var softMinConstants = func() []float64 {
	const degree = 11
	c := append([]float64{0.5 * math.Log2E, -1000, 0x1.8p52 + 1023}, make([]float64, degree+1)...)
	for k, term := 0, 1.0; k <= degree; k, term = k+1, term*math.Ln2/float64(k+1) {
		c[len(c)-1-k] = term
	}
	return c
}()

// SoftMin sets each plane of dst to exp(−cost/2) divided by the sum of that over
// all planes, to 1e-13. least is each pixel's least cost. Planes are stride apart.
func SoftMin(dst, costs, least []float64, stride, planes int) {
	mustBePadded(len(least))
	n := len(least)
	_, _ = dst[(planes-1)*stride+n-1], costs[(planes-1)*stride+n-1]
	if active.softMin != nil {
		active.softMin(&dst[0], &costs[0], &least[0], stride*8, n, planes, &softMinConstants[0])
		return
	}
	for i, lowest := range least { // least may be a plane of dst
		sum := 0.0
		for k := range planes {
			dst[k*stride+i] = math.Exp((lowest - costs[k*stride+i]) / 2)
			sum += dst[k*stride+i]
		}
		for k := range planes {
			dst[k*stride+i] /= sum
		}
	}
}

// MostFusedBands is the most bands that [LeastLinear] and [LeastQuadratic] take: they must all stay in registers.
const MostFusedBands = 6

type leastRoutine func(label, src *float64, stride, n int, centre, table *float64, classes int)

// LeastLinear is [Affine] and then [ArgMin], without the costs ever leaving the registers.
// For each class, table holds its label, a bias, and the weights that apply to x − centre.
func LeastLinear(label, src []float64, stride int, centre, table []float64) {
	least(active.leastLinear[len(centre)-1], label, src, stride, centre, table, 2+len(centre), weighted)
}

// LeastQuadratic is [LeastLinear] for the costs of [Quadratic]. For each class, table holds
// its label, its floor, and for each row r of a lower triangular map a bias and r+1 weights.
func LeastQuadratic(label, src []float64, stride int, centre, table []float64) {
	bands := len(centre)
	least(active.leastQuadratic[bands-1], label, src, stride, centre, table, 2+bands*(bands+3)/2, func(own, x []float64) float64 {
		cost, row := own[0], own[1:]
		for r := range x {
			y := weighted(row, x[:r+1])
			cost, row = cost+y*y, row[r+2:]
		}
		return cost
	})
}

// weighted returns row[0] + Σ row[1+b]·x[b].
func weighted(row, x []float64) float64 {
	y := row[0]
	for b, weight := range row[1:][:len(x)] {
		y += weight * x[b]
	}
	return y
}

// least labels each pixel by simd, if there is one, or by the cost that follows from what table holds after each label.
func least(simd leastRoutine, label, src []float64, stride int, centre, table []float64, size int, cost func(own, x []float64) float64) {
	mustBePadded(len(label))
	_, _ = src[(len(centre)-1)*stride+len(label)-1], table[size-1]
	if simd != nil {
		simd(&label[0], &src[0], stride*8, len(label), &centre[0], &table[0], len(table)/size)
		return
	}
	x := make([]float64, len(centre))
	for i := range label {
		for b, origin := range centre {
			x[b] = src[b*stride+i] - origin
		}
		lowest := math.Inf(1)
		label[i] = table[0]
		for own := range slices.Chunk(table, size) {
			if c := cost(own[1:], x); c < lowest {
				label[i], lowest = own[0], c
			}
		}
	}
}
