// Package kernel holds the inner loops, over pixels and over large matrices:
// AVX2, AVX-512 and NEON assembly, each routine beside a plain Go twin that is its
// specification and the fallback for other processors and the purego build tag.
//
// Arithmetic works on planes: one band's values for a run of pixels, padded to
// a multiple of [Word] so that no arithmetic kernel has a tail.
package kernel

import "unsafe"

//go:generate go run -C gen . -out ../simd_amd64.s -stubs ../simd_amd64.go -pkg kernel
//go:generate go run -C gen . -arch arm64 -out ../simd_arm64.s -stubs ../simd_arm64.go -pkg kernel

// Word is the number of pixels that one uint64 of a bit mask covers.
const Word = 64

// Words returns how many uint64 a bit mask of n pixels takes.
func Words(n int) int { return (n + Word - 1) / Word }

// blockBytes is how much of its input a kernel passes over repeatedly before it moves on: it stays in the L2 cache.
const blockBytes = 256 << 10

// Number is a type that rasters store.
type Number interface {
	uint8 | int8 | uint16 | int16 | uint32 | int32 | uint64 | int64 | float32 | float64
}

// routines is the assembly for one instruction set. A nil entry selects the Go twin.
type routines struct {
	name           string
	deinterleave   [9]func(dst *byte, planeStride int, src *byte, pixelStride, n int) // by value size
	interleave     [9]func(dst *byte, pixelStride int, src *byte, planeStride, n int)
	subtract       [9]func(dst, a, b *byte, length int)
	halve          func(dst, upper, lower *float64, n int)
	widen          converters[func(dst *float64, src *byte, n int)]
	narrow         converters[func(dst *byte, src *float64, n int)]
	runningSum     [9]func(dst, src *byte, length int)
	within         func(bits *uint64, x *float64, n int, lo, hi float64)
	differ         func(bits *uint64, x *float64, whole *int16, n int)
	blank          func(x *float64, keep *uint64, n int, value float64)
	centre         func(dst, x *float64, n int, shift float64) (lo, hi, sum, squares float64)
	gram           gramRoutine
	gramInt16      gramRoutine
	int32Lanes     int              // partial sums over which gramInt16 spreads a plane
	affine         [6]affineRoutine // by rows, from 1
	quadratic      [4]quadraticRoutine
	nearer         func(dst, bound, src *float64, stride, n int, centre *float64, bands int) float64
	leastLinear    [MostFusedBands]leastRoutine // by bands, from 1
	leastQuadratic [MostFusedBands]leastRoutine
	argMin         func(label, least, costs *float64, stride, n int, labels *float64, planes int)
	softMin        func(dst, costs, least *float64, stride, n, planes int, constants *float64)
	powerOfTwo     func(x *float64, n int, lowest float64, constants *float64)
	exp, log       elementaryRoutine
	unequal        func(bits *uint64, a, b *uint16, n int)
	order          func(lo, hi *float64, n int)
	eliminate      func(dst, x, scale, a, b *float64, aStride, bStride, n, planes int)
	multiplyTile   func(c *float64, cStride int, a *float64, aStride int, b *float64, depth int)
	tileColumns    int
	dotAndAdd      func(dots, weights, y, x, rows *float64, stride, length int)
	sweep          func(rows *float64, scale float64, shears *float64, n int)
	extreme        [2]func(dst, start, src *float32, n int, offsets *int, count int) // by Direction
	spread         [2]func(dst, limit, src *float32, n, stride int, start float32)
	descend        func(queue *uint64, waiting, forks *int32, cuts *uint64)
	countDown      func(counts *uint8, mask *uint64, n int)
	slideCounts    func(counts, entering, leaving *uint16, n int, class uint16)
	vote           func(winners, most, own, counts *uint16, n, side int, class uint16)
}

// supported lists what this processor can run, the Go twins first and the fastest last.
var supported = append([]routines{{name: "Go", int32Lanes: 1, tileColumns: goTileColumns}}, assembly()...)

var active = &supported[len(supported)-1]

// Name says which kernels are in use: "AVX-512", "AVX2", "NEON" or "Go".
func Name() string { return active.name }

// Aligned returns n zeroed values that start on a cache line.
func Aligned[T Number](n int) []T {
	const line = 64
	size := int(unsafe.Sizeof(T(0)))
	s := make([]T, n+line/size)
	skip := int(-uintptr(unsafe.Pointer(&s[0]))%line) / size
	return s[skip : skip+n : skip+n]
}

// View reinterprets bytes as values of type T in the machine's byte order.
func View[T Number](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(T(0))))
}

func firstByte[T Number](s []T) *byte { return (*byte)(unsafe.Pointer(&s[0])) }

func mustBePadded(n int) {
	if n <= 0 || n%Word != 0 {
		panic("kernel: a plane's length must be a positive multiple of Word")
	}
}
