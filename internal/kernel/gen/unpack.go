package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"pcraster/internal/kernel/gen/neon"
)

// zips holds, by the size of a value, the instructions that mingle the lower and the upper halves of two rows of 16 bytes.
var zips = map[int][2]func(...Op){
	1: {VPUNPCKLBW, VPUNPCKHBW}, 2: {VPUNPCKLWD, VPUNPCKHWD}, 4: {VPUNPCKLDQ, VPUNPCKHDQ}, 8: {VPUNPCKLQDQ, VPUNPCKHQDQ},
}

// transpose transposes each 16 bytes of the rows, by log2(rows) perfect shuffles.
func (s isa) transpose(rows []VecVirtual, size int) []VecVirtual {
	for done := 1; done < len(rows); done *= 2 {
		old := rows
		rows = s.each(len(old), func(i int, v VecVirtual) { zips[size][i%2](old[i/2+len(old)/2], old[i/2], v) })
	}
	return rows
}

// deinterleave emits a transposition of 16-byte rows, one row a pixel.
// Bytes are first paired into words, which keeps the rows within AVX2's 16 registers.
func (s isa) deinterleave(size int) {
	s.begin(fmt.Sprintf("deinterleave%d", size*8), "func(dst *byte, planeStride int, src *byte, pixelStride, n int)")
	dst, planeStride, src, pixelStride := load("dst"), load("planeStride"), load("src"), load("pixelStride")
	perLane, toUpperLane := 16/size, GP64()
	if s == avx2 {
		IMUL3Q(U32(perLane), pixelStride, toUpperLane)
	}
	nextRow := func(v VecVirtual) {
		if s == avx2 {
			VBROADCASTI128(at(src, 0), v) // a half write would make avo keep v alive
			VINSERTI128(U8(1), Mem{Base: src, Index: toUpperLane, Scale: 1}, v, v)
		} else {
			VMOVDQU(at(src, 0), v)
		}
		ADDQ(pixelStride, src)
	}
	repeat("pixels", load("n"), s.bytes/size, func() {
		rows := s.each(min(8, perLane), func(_ int, v VecVirtual) {
			nextRow(v)
			if size == 1 {
				second := s.vec()
				nextRow(second)
				VPUNPCKLBW(second, v, v)
			}
		})
		if s == avx2 {
			ADDQ(toUpperLane, src)
		}
		rows = s.transpose(rows, max(2, size))
		plane := clone(dst)
		for _, v := range rows {
			VMOVDQU(v, at(plane, 0))
			ADDQ(planeStride, plane)
		}
		ADDQ(U32(s.bytes), dst)
	})
	end()
}

// runningSum emits a prefix sum of integers of that size. The length is in bytes.
func (s isa) runningSum(size int) {
	s.begin(fmt.Sprint("runningSum", 8*size), "func(dst, src *byte, length int)")
	dst, src, carry := load("dst"), load("src"), s.zeros(1)[0]
	lanes := integerLanes{size, map[int]func(...Op){1: VPADDB, 2: VPADDW, 4: VPADDD, 8: VPADDQ}[size]}
	sum := lanes.sumAVX2
	if s == arm {
		zero := s.zeros(1)[0]
		sum = func(v, carry VecVirtual) { lanes.sumNEON(v, carry, zero) }
	}
	repeat("values", load("length"), 32, func() {
		values := s.loadRun(src, 32/s.bytes)
		for _, v := range values {
			sum(v, carry)
		}
		s.storeRun(dst, values)
		ADDQ(U8(32), src)
		ADDQ(U8(32), dst)
	})
	end()
}

// integerLanes is a register's division into integers of one size.
type integerLanes struct {
	size int
	add  func(...Op)
}

// sumAVX2 turns v into its running sum from carry on, and adds its total to carry.
func (l integerLanes) sumAVX2(v, carry VecVirtual) {
	shifted := YMM()
	for bytes := l.size; bytes < 16; bytes *= 2 {
		VPSLLDQ(U8(bytes), v, shifted)
		l.add(shifted, v, v)
	}
	// Each 128-bit lane now holds its own sums, and doubling its upper half spreads the last of them over it.
	totals := v
	for size := l.size; size < 16; size *= 2 {
		half := totals
		totals = YMM()
		map[int]func(...Op){1: VPUNPCKHBW, 2: VPUNPCKHWD, 4: VPUNPCKHDQ, 8: VPUNPCKHQDQ}[size](half, half, totals)
	}
	// The upper lane adds the lower's total, and both the carry.
	VPERM2I128(U8(0x08), totals, totals, shifted)
	l.add(shifted, v, v)
	l.add(carry, v, v)
	VPERM2I128(U8(0x01), totals, totals, shifted)
	l.add(shifted, totals, totals)
	l.add(totals, carry, carry)
}

func (l integerLanes) sumNEON(v, carry, zero VecVirtual) {
	for bytes := l.size; bytes < 16; bytes *= 2 {
		l.add(neon.Of(fmt.Sprint("EXT d.16B, n.16B, m.16B, #", 16-bytes), zero, v), v, v)
	}
	l.add(carry, v, v)
	neon.Emit(map[int]string{
		1: "DUP d.16B, n.B[15]", 2: "DUP d.8H, n.H[7]", 4: "DUP d.4S, n.S[3]", 8: "DUP d.2D, n.D[1]",
	}[l.size], carry, v)
}
