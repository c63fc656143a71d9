package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"pcraster/internal/kernel/gen/neon"
)

// interleave emits the inverse of deinterleave. Pixels are stored in order, since each store may spill into the next.
func (s isa) interleave(size int) {
	s.begin(fmt.Sprintf("interleave%d", size*8), "func(dst *byte, pixelStride int, src *byte, planeStride, n int)")
	dst, pixelStride, src, planeStride := load("dst"), load("pixelStride"), load("src"), load("planeStride")
	// store stores the pixel in the lowest 16 bytes of v or, for bytes, the two there.
	store := func(v VecVirtual) {
		if size > 1 {
			VMOVDQU(v.AsX(), at(dst, 0))
		} else {
			upper := s.vec()
			VPUNPCKHQDQ(v, v, upper)
			VMOVQ(v.AsX(), at(dst, 0))
			ADDQ(pixelStride, dst)
			VMOVQ(upper.AsX(), at(dst, 0))
		}
		ADDQ(pixelStride, dst)
	}
	repeat("pixels", load("n"), s.bytes/size, func() {
		plane := clone(src)
		planes := s.each(min(8, 16/size), func(_ int, v VecVirtual) {
			VMOVDQU(at(plane, 0), v)
			ADDQ(planeStride, plane)
		})
		pixels := s.transpose(planes, size)
		for _, v := range pixels {
			store(v)
		}
		if s == avx2 {
			for _, v := range pixels {
				VPERMQ(U8(0b11_10_11_10), v, v)
				store(v)
			}
		}
		ADDQ(U32(s.bytes), src)
	})
	end()
}

// subtract emits a − b for integers of that size, which wrap round. The length is in bytes.
func (s isa) subtract(size int) {
	s.begin(fmt.Sprintf("subtract%d", size*8), "func(dst, a, b *byte, length int)")
	dst, a, b := load("dst"), load("a"), load("b")
	difference := map[int]func(...Op){1: VPSUBB, 2: VPSUBW, 4: VPSUBD, 8: VPSUBQ}[size]
	const step = 64
	repeat("values", load("length"), step, func() {
		values := s.loadRun(a, step/s.bytes)
		for i, v := range s.loadRun(b, step/s.bytes) {
			difference(v, values[i], values[i])
		}
		s.storeRun(dst, values)
		for _, p := range []Register{dst, a, b} {
			ADDQ(U8(step), p)
		}
	})
	end()
}

// halve emits the means of squares of four values, NaN aside. n counts the means.
func (s isa) halve() {
	s.begin("halve", "func(dst, upper, lower *float64, n int)")
	dst, upper, lower := load("dst"), load("upper"), load("lower")
	quarter := s.broadcastAt(ConstData("quarter", U64(math.Float64bits(0.25))))
	// share returns a quarter of each value, which cannot overflow in the sum, and its weight. Both are 0 for NaN.
	share := func(v VecVirtual) VecVirtual {
		isNumber, weight := s.compare(equal, v, v), s.vec()
		VANDPD(isNumber, quarter, weight)
		VANDPD(isNumber, v, v)
		VMULPD(quarter, v, v)
		return weight
	}
	repeat("means", load("n"), s.lanes(), func() {
		sums, below := s.loadRun(upper, 2), s.loadRun(lower, 2)
		var weights []VecVirtual
		for i, sum := range sums {
			weights = append(weights, share(sum))
			VADDPD(share(below[i]), weights[i], weights[i])
			VADDPD(below[i], sum, sum)
		}
		mean := s.addNeighbours(sums)
		VDIVPD(s.addNeighbours(weights), mean, mean)
		VMOVUPD(mean, at(dst, 0))
		ADDQ(U8(2*s.bytes), upper)
		ADDQ(U8(2*s.bytes), lower)
		ADDQ(U8(s.bytes), dst)
	})
	end()
}

// addNeighbours returns the sums of each two lanes of two registers.
func (s isa) addNeighbours(pair []VecVirtual) VecVirtual {
	if s == arm {
		return neon.Of("FADDP d.2D, n.2D, m.2D", pair[0], pair[1])
	}
	sums := s.vec()
	VHADDPD(pair[1], pair[0], sums)
	VPERMQ(U8(0b11_01_10_00), sums, sums)
	return sums
}
