package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// deinterleave emits a transposition of 16-byte rows, one row a pixel. It is
// bound by loads, so AVX2 serves both instruction sets. Bytes are first paired
// into words, which keeps the rows within the 16 registers.
func deinterleave(size int) {
	avx2.begin(fmt.Sprintf("deinterleave%d", size*8), "func(dst *byte, planeStride int, src *byte, pixelStride, n int)")
	dst, planeStride, src, pixelStride := load("dst"), load("planeStride"), load("src"), load("pixelStride")
	perLane := 16 / size
	toUpperLane := GP64()
	IMUL3Q(U32(perLane), pixelStride, toUpperLane)
	nextRow := func(v VecVirtual) {
		VBROADCASTI128(at(src, 0), v) // a half write would make avo keep v alive
		VINSERTI128(U8(1), Mem{Base: src, Index: toUpperLane, Scale: 1}, v, v)
		ADDQ(pixelStride, src)
	}
	low, high := VPUNPCKLWD, VPUNPCKHWD
	switch size {
	case 4:
		low, high = VPUNPCKLDQ, VPUNPCKHDQ
	case 8:
		low, high = VPUNPCKLQDQ, VPUNPCKHQDQ
	}
	repeat("pixels", load("n"), 2*perLane, func() {
		rows := avx2.each(min(8, perLane), func(_ int, v VecVirtual) {
			nextRow(v)
			if size == 1 {
				second := YMM()
				nextRow(second)
				VPUNPCKLBW(second, v, v)
			}
		})
		ADDQ(toUpperLane, src)
		// log2(rows) perfect shuffles are a transposition.
		for done := 1; done < len(rows); done *= 2 {
			old := rows
			rows = avx2.each(len(old), func(i int, v VecVirtual) {
				unpack := low
				if i%2 == 1 {
					unpack = high
				}
				unpack(old[i/2+len(old)/2], old[i/2], v)
			})
		}
		plane := clone(dst)
		for _, v := range rows {
			VMOVDQU(v, at(plane, 0))
			ADDQ(planeStride, plane)
		}
		ADDQ(U32(32), dst)
	})
	end()
}

// runningSum emits a prefix sum of 16-bit values. AVX2 already outruns the decoder before it.
func runningSum() {
	avx2.begin("runningSum", "func(dst, src *uint16, n int)")
	dst, src, carry := load("dst"), load("src"), avx2.zeros(1)[0]
	repeat("values", load("n"), 16, func() {
		v, shifted, totals := avx2.loadRun(src, 1)[0], YMM(), YMM()
		for bytes := 2; bytes < 16; bytes *= 2 {
			VPSLLDQ(U8(bytes), v, shifted)
			VPADDW(shifted, v, v)
		}
		// Each 128-bit lane now holds its own sums. The upper adds the lower's total, and both the carry.
		VPSHUFHW(U8(0xff), v, totals)
		VPUNPCKHQDQ(totals, totals, totals)
		VPERM2I128(U8(0x08), totals, totals, shifted)
		VPADDW(shifted, v, v)
		VPADDW(carry, v, v)
		VMOVDQU(v, at(dst, 0))
		VPERM2I128(U8(0x01), totals, totals, shifted)
		VPADDW(shifted, totals, totals)
		VPADDW(totals, carry, carry)
		ADDQ(U8(32), src)
		ADDQ(U8(32), dst)
	})
	end()
}
