package kernel

import (
	"math"
	"unsafe"
)

// Summary describes a plane: the extremes of its values, and the sum and sum
// of squares of their differences from a shift.
type Summary struct{ Min, Max, Sum, Squares float64 }

// Centre sets dst[i] to x[i]-shift and summarises x. If x holds a NaN, so does
// the sum, and the extremes are unspecified.
func Centre(dst, x []float64, shift float64) Summary {
	mustBePadded(len(x))
	dst = dst[:len(x)]
	if active.centre != nil {
		lo, hi, sum, squares := active.centre(&dst[0], &x[0], len(x), shift)
		return Summary{lo, hi, sum, squares}
	}
	s := Summary{Min: x[0], Max: x[0]}
	for i, v := range x {
		if v < s.Min {
			s.Min = v
		}
		if v > s.Max {
			s.Max = v
		}
		v -= shift
		dst[i] = v
		s.Sum += v
		s.Squares += v * v
	}
	return s
}

type gramRoutine func(dst *float64, dstStride int, columns, rows *byte, stride, length, count int)

// GramOrder is the number of planes, and the side of dst, that [Gram] needs for so many bands.
func GramOrder(bands int) int { return (bands + 3) &^ 3 }

// Gram adds the dot product of planes i and j, each n long and stride apart, to
// dst[i*GramOrder(bands)+j] for all j <= i < bands. The rest of dst is unspecified.
func Gram(dst, planes []float64, stride, bands, n int) {
	gram(active.gram, dst, planes, stride, bands, n)
}

// GramInt16 is [Gram] for integers, exact and about four times as fast. It sums
// in 32 bits, so n may not exceed the [GramInt16Run] of any plane.
func GramInt16(dst []float64, planes []int16, stride, bands, n int) {
	gram(active.gramInt16, dst, planes, stride, bands, n)
}

// GramInt16Run returns how many values [GramInt16] can take at a time, given
// their largest magnitude and their sum of squares: a multiple of [Word], or 0.
func GramInt16Run(magnitude, squares float64) int {
	const unlimited = 1 << 30
	switch {
	case magnitude > math.MaxInt16:
		return 0
	case squares <= math.MaxInt32: // by Cauchy-Schwarz, no partial dot product is larger
		return unlimited
	}
	perLane := int(math.MaxInt32/(magnitude*magnitude)) &^ 1
	return min(perLane, unlimited/16) * active.int32Lanes &^ (Word - 1)
}

func gram[T int16 | float64](simd gramRoutine, dst []float64, planes []T, stride, bands, n int) {
	mustBePadded(n)
	order, size := GramOrder(bands), int(unsafe.Sizeof(T(0)))
	_, _ = dst[order*order-1], planes[(order-1)*stride+n-1]
	block := GramOrder(1 + blockBytes/(n*size))
	for top := 0; top < bands; top += block {
		bottom := min(bands, top+block)
		for j := 0; j < bottom; j += 4 {
			i := max(top, j)
			if simd != nil {
				simd(&dst[i*order+j], order*8, firstByte(planes[j*stride:]), firstByte(planes[i*stride:]), stride*size, n*size, bottom-i)
				continue
			}
			for ; i < bottom; i++ {
				addDots(dst[i*order+j:], planes[j*stride:], planes[i*stride:][:n], stride)
			}
		}
	}
}

// addDots adds the dot products of a plane with four others to dst.
func addDots[T int16 | float64](dst []float64, others, plane []T, stride int) {
	n := len(plane)
	a, b, c, d := others[:n], others[stride:][:n], others[2*stride:][:n], others[3*stride:][:n]
	var sa, sb, sc, sd float64
	for p, value := range plane {
		v := float64(value)
		sa += v * float64(a[p])
		sb += v * float64(b[p])
		sc += v * float64(c[p])
		sd += v * float64(d[p])
	}
	dst[0], dst[1], dst[2], dst[3] = dst[0]+sa, dst[1]+sb, dst[2]+sc, dst[3]+sd
}
