package kernel

import (
	"math"
	"unsafe"
)

// convertStep is the number of values that the assembly converts at a time.
const convertStep = 32

// converters holds one routine for each stored type that has assembly.
type converters[F any] struct{ u8, i8, u16, i16, i32, f32 F }

// converterFor tells the types apart by constants. A type switch would run in every call.
func converterFor[T Number, F any](c *converters[F]) (none F) {
	switch size, isSigned, isFloat := unsafe.Sizeof(T(0)), T(0)-T(1) < 0, T(1)/2 != 0; {
	case size == 1 && !isSigned:
		return c.u8
	case size == 1:
		return c.i8
	case size == 2 && !isSigned:
		return c.u16
	case size == 2:
		return c.i16
	case size == 4 && isFloat:
		return c.f32
	case size == 4 && isSigned:
		return c.i32
	}
	return none
}

// Widen sets dst[i] to src[i] for every i of src.
func Widen[T Number](dst []float64, src []T) {
	dst = dst[:len(src)]
	if same, ok := any(src).([]float64); ok {
		copy(dst, same)
		return
	}
	done := len(src) &^ (convertStep - 1)
	if simd := converterFor[T](&active.widen); simd != nil && done > 0 {
		simd(&dst[0], firstByte(src), done)
		dst, src = dst[done:], src[done:]
	}
	for i, v := range src {
		dst[i] = float64(v)
	}
}

// Narrow sets dst[i] to the nearest value to src[i], ties to even, for every i
// of src. The result is unspecified where that value is outside T's range.
func Narrow[T Number](dst []T, src []float64) {
	dst = dst[:len(src)]
	if same, ok := any(dst).([]float64); ok {
		copy(same, src)
		return
	}
	done := len(src) &^ (convertStep - 1)
	if simd := converterFor[T](&active.narrow); simd != nil && done > 0 {
		simd(firstByte(dst), &src[0], done)
		dst, src = dst[done:], src[done:]
	}
	isInteger := T(1)/2 == 0
	for i, v := range src {
		if isInteger {
			v = math.RoundToEven(v)
		}
		dst[i] = T(v)
	}
}

// Group is the number of bands, of size bytes each, that [Deinterleave] splits at once.
func Group(size int) int { return min(8, 16/size) }

// Deinterleave splits n pixels, pixelStride bytes apart, into planes that are
// planeStride bytes apart. It takes the first bands values of each pixel, at
// most Group(size), and may overwrite the rest of dst's Group(size) planes.
func Deinterleave(dst []byte, planeStride int, src []byte, pixelStride, size, bands, n int) {
	_ = dst[(Group(size)-1)*planeStride+n*size-1]
	done := 0
	// The assembly loads 16 bytes a pixel, so it stops short of the end of src.
	if simd := active.deinterleave[size]; simd != nil && len(src) >= 16 {
		if done = min(n, (len(src)-16)/pixelStride+1) &^ (32/size - 1); done > 0 {
			simd(&dst[0], planeStride, &src[0], pixelStride, done)
		}
	}
	for band := 0; band < bands && done < n; band++ {
		to, from := dst[band*planeStride:][done*size:n*size], src[done*pixelStride+band*size:]
		switch size {
		case 1:
			gather(to, from, pixelStride)
		case 2:
			gather(View[uint16](to), View[uint16](from), pixelStride/size)
		case 4:
			gather(View[uint32](to), View[uint32](from), pixelStride/size)
		default:
			gather(View[uint64](to), View[uint64](from), pixelStride/size)
		}
	}
}

func gather[T Number](dst, src []T, stride int) {
	for i := range dst {
		dst[i] = src[i*stride]
	}
}

// RunningSum sets each value of dst to the sum of src's up to that place. They are integers of size bytes, which wrap round.
func RunningSum(dst, src []byte, size int) {
	src = src[:len(dst)]
	done := 0
	if simd := active.runningSum[size]; simd != nil && len(dst) >= 32 {
		done = len(dst) &^ 31
		simd(&dst[0], &src[0], done)
	}
	switch size {
	case 1:
		continueSum[uint8](dst, src, done)
	case 2:
		continueSum[uint16](dst, src, done/2)
	case 4:
		continueSum[uint32](dst, src, done/4)
	default:
		continueSum[uint64](dst, src, done/8)
	}
}

func continueSum[T Number](dst, src []byte, done int) {
	sums, values := View[T](dst), View[T](src)
	var sum T
	if done > 0 {
		sum = sums[done-1]
	}
	for i := done; i < len(sums); i++ {
		sum += values[i]
		sums[i] = sum
	}
}
