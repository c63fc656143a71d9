package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestWidenAndNarrowCoverEachTypesRange(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		checkConversions(t, everyValue[uint8]())
		checkConversions(t, everyValue[int8]())
		checkConversions(t, everyValue[uint16]())
		checkConversions(t, everyValue[int16]())
		checkConversions(t, append([]int32{math.MinInt32, math.MaxInt32}, anyBits[int32](rng, 9999)...))
		checkConversions(t, append([]uint32{0, math.MaxUint32}, anyBits[uint32](rng, 9999)...))
		checkConversions(t, append([]float32{math.MaxFloat32, 1e-45, float32(math.Inf(-1))}, anyBits[float32](rng, 9999)...))
		checkConversions(t, anyBits[float64](rng, 9999))
		checkConversions(t, append([]int64{math.MinInt64, 1 << 62}, make([]int64, 99)...))
		checkConversions(t, append([]uint64{1 << 63, 1 << 53}, make([]uint64, 99)...))
	})
}

func everyValue[T uint8 | int8 | uint16 | int16]() []T {
	values := make([]T, 1<<16)
	for i := range values {
		values[i] = T(i)
	}
	return values
}

func checkConversions[T Number](t *testing.T, all []T) {
	lengths := []int{len(all)}
	for n := range 3*convertStep + 1 {
		lengths = append(lengths, n)
	}
	for _, n := range lengths {
		wide, back := guarded[float64](t, n), guarded[T](t, n)
		Widen(wide, all[:n])
		Narrow(back, wide)
		for i, v := range all[:n] {
			if !same(wide[i], float64(v)) || !same(float64(back[i]), float64(v)) {
				t.Fatalf("%T %v at %d of %d widened to %v and narrowed to %v", v, v, i, n, wide[i], back[i])
			}
		}
	}
}

func TestNarrowRoundsToNearestWithTiesToEven(t *testing.T) {
	onEachSet(t, func(t *testing.T, _ *rand.Rand) {
		checkRounding[uint8](t)
		checkRounding[uint16](t)
		checkRounding[int16](t)
		checkRounding[int32](t)
	})
}

func checkRounding[T Number](t *testing.T) {
	from, want := []float64{-0.4, 0.5, 1.5, 2.5, 2.51, 3.49, 254.5, 255.4}, []float64{0, 0, 2, 2, 3, 3, 254, 255}
	src, dst := make([]float64, 40), make([]T, 40)
	for i := range src {
		src[i] = from[i%len(from)]
	}
	Narrow(dst, src)
	for i, got := range dst {
		if float64(got) != want[i%len(want)] {
			t.Errorf("%v became %T %v", src[i], got, got)
		}
	}
}

func TestDeinterleave(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for _, size := range []int{1, 2, 4, 8} {
			for _, perPixel := range []int{1, 2, 3, 6, 8, 19} {
				for n := 1; n < 100; n++ {
					bands, stride := min(perPixel, Group(size)), n*size
					src, dst := anyBits[byte](rng, n*perPixel*size), guarded[byte](t, Group(size)*stride)
					Deinterleave(dst, stride, src, perPixel*size, size, bands, n)
					for i := range bands * stride {
						band, pixel := i/stride, i%stride/size
						if dst[i] != src[(pixel*perPixel+band)*size+i%size] {
							t.Fatalf("size %d, %d bands, %d pixels: band %d of pixel %d is wrong", size, perPixel, n, band, pixel)
						}
					}
				}
			}
		}
	})
}

func TestRunningSum(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		checkRunningSum[uint8](t, rng, 1)
		checkRunningSum[uint16](t, rng, 2)
		checkRunningSum[uint32](t, rng, 4)
		checkRunningSum[uint64](t, rng, 8)
	})
}

func checkRunningSum[T Number](t *testing.T, rng *rand.Rand, size int) {
	t.Helper()
	for n := range 100 {
		src, dst, sum := anyBits[byte](rng, n*size), guarded[byte](t, n*size), T(0)
		RunningSum(dst, src, size)
		for i, v := range View[T](src) {
			if sum += v; View[T](dst)[i] != sum {
				t.Fatalf("sum %d of %d is %v, want %v", i, n, View[T](dst)[i], sum)
			}
		}
	}
}
