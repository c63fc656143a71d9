package kernel

import "math"

// Interleave is the inverse of [Deinterleave], for all of a pixel's bands: it joins n values of size bytes from
// each plane. src must have room for whole [Group]s of planes, and dst for 16 bytes more, which may be overwritten.
func Interleave(dst, src []byte, planeStride, size, bands, n int) {
	group, pixelStride := Group(size), bands*size
	last := (bands - 1) / group * group
	_, _ = dst[n*pixelStride+15], src[(last+group-1)*planeStride+n*size-1]
	done := 0
	if simd := active.interleave[size]; simd != nil {
		done = n &^ (32/size - 1)
		// The last group spills into the next pixel, so it goes first.
		for band := last; band >= 0 && done > 0; band -= group {
			simd(&dst[band*size], pixelStride, &src[band*planeStride], planeStride, done)
		}
	}
	for band := 0; band < bands && done < n; band++ {
		to, from := dst[done*pixelStride+band*size:], src[band*planeStride:][done*size:n*size]
		switch size {
		case 1:
			scatter(to, from, bands)
		case 2:
			scatter(View[uint16](to), View[uint16](from), bands)
		case 4:
			scatter(View[uint32](to), View[uint32](from), bands)
		default:
			scatter(View[uint64](to), View[uint64](from), bands)
		}
	}
}

func scatter[T Number](dst, src []T, stride int) {
	for i, v := range src {
		dst[i*stride] = v
	}
}

// Subtract sets dst to a − b, where all three hold integers of size bytes, which wrap round. dst overlaps neither.
func Subtract(dst, a, b []byte, size int) {
	a, b = a[:len(dst)], b[:len(dst)]
	const step = 64
	if simd := active.subtract[size]; simd != nil && len(dst) >= step {
		simd(&dst[0], &a[0], &b[0], len(dst)&^(step-1))
		tail := len(dst) - step // it overlaps what is done
		simd(&dst[tail], &a[tail], &b[tail], step)
		return
	}
	switch size {
	case 1:
		subtract[uint8](dst, a, b)
	case 2:
		subtract[uint16](dst, a, b)
	case 4:
		subtract[uint32](dst, a, b)
	default:
		subtract[uint64](dst, a, b)
	}
}

func subtract[T Number](dst, a, b []byte) {
	difference, left, right := View[T](dst), View[T](a), View[T](b)
	for i := range difference {
		difference[i] = left[i] - right[i]
	}
}

// Halve sets dst[i] to the mean of values 2i and 2i+1 of both rows, leaving out NaN. The mean of none is NaN.
func Halve(dst, upper, lower []float64) {
	mustBePadded(len(dst))
	upper, lower = upper[:2*len(dst)], lower[:2*len(dst)]
	if active.halve != nil {
		active.halve(&dst[0], &upper[0], &lower[0], len(dst))
		return
	}
	for i := range dst {
		var sums [2]float64 // of quarters, which cannot overflow
		weight := 0.0
		for k, v := range [4]float64{upper[2*i], upper[2*i+1], lower[2*i], lower[2*i+1]} {
			if !math.IsNaN(v) {
				sums[k%2] += v / 4
				weight += 0.25
			}
		}
		dst[i] = (sums[0] + sums[1]) / weight
	}
}
