package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// affine emits rows output planes of w·(x−centre)+bias or, if squared, one
// plane with the sum of their squares. Strides are in bytes.
func (s isa) affine(rows int, squared bool) {
	if squared {
		s.begin(fmt.Sprint("quadratic", rows), "func(dst, src *float64, stride, n int, w *float64, rowStride int, centre *float64, bands int, floor float64, row int)")
	} else {
		s.begin(fmt.Sprint("affine", rows), "func(dst, src *float64, stride, n int, w *float64, rowStride int, centre, bias *float64, bands int)")
	}
	dst, src, stride := load("dst"), load("src"), load("stride")
	centre := load("centre")
	weights := spaced(load("w"), load("rowStride"), rows)
	width := s.width()
	repeat("pixels", load("n"), width*s.lanes(), func() {
		var bias Register
		if !squared {
			bias = load("bias")
		}
		sums := s.each(rows*width, func(i int, v VecVirtual) {
			if squared {
				VXORPD(v, v, v)
			} else {
				VBROADCASTSD(at(bias, i/width*8), v)
			}
		})
		plane, band := clone(src), GP64()
		XORQ(band, band)
		Label("bands")
		ofBand := func(table Register) VecVirtual {
			v := s.vec()
			VBROADCASTSD(Mem{Base: table, Index: band, Scale: 8}, v)
			return v
		}
		origin := ofBand(centre)
		x := s.loadLess(plane, width, origin)
		for r, row := range weights {
			weight := ofBand(row)
			for i := range x {
				VFMADD231PD(x[i], weight, sums[r*width+i])
			}
		}
		ADDQ(stride, plane)
		INCQ(band)
		CMPQ(band, s.addressOf("bands"))
		JL(LabelRef("bands"))

		if squared {
			totals := s.each(width, func(_ int, v VecVirtual) { VBROADCASTSD(s.addressOf("floor"), v) })
			CMPQ(load("row"), I8(0))
			JE(LabelRef("squares"))
			for i, total := range totals {
				VMOVUPD(at(dst, i*s.bytes), total)
			}
			Label("squares")
			for i, y := range sums {
				VFMADD231PD(y, y, totals[i%width])
			}
			sums = totals
		}
		MOVQ(dst, plane)
		for row := range slices.Chunk(sums, width) {
			s.storeRun(plane, row)
			ADDQ(stride, plane)
		}
		ADDQ(U32(width*s.bytes), src)
		ADDQ(U32(width*s.bytes), dst)
	})
	end()
}

// loadLess loads consecutive registers and subtracts origin from each.
func (s isa) loadLess(from Register, n int, origin VecVirtual) []VecVirtual {
	x := s.loadRun(from, n)
	for _, v := range x {
		VSUBPD(origin, v, v)
	}
	return x
}

func (s isa) nearer() {
	s.begin("nearer", "func(dst, bound, src *float64, stride, n int, centre *float64, bands int) float64")
	dst, bound, src, stride := load("dst"), load("bound"), load("src"), load("stride")
	const width = 4
	totals := s.zeros(width)
	repeat("pixels", load("n"), width*s.lanes(), func() {
		sums, plane, centre := s.zeros(width), clone(src), load("centre")
		repeat("planes", load("bands"), 1, func() {
			origin := s.broadcastAt(at(centre, 0))
			for i, x := range s.loadRun(plane, width) {
				VSUBPD(origin, x, x)
				VFMADD231PD(x, x, sums[i])
			}
			ADDQ(stride, plane)
			ADDQ(U8(8), centre)
		})
		for i, sum := range sums {
			VMINPD(at(bound, i*s.bytes), sum, sum)
			VADDPD(sum, totals[i], totals[i])
		}
		s.storeRun(dst, sums)
		for _, p := range []Register{dst, bound, src} {
			ADDQ(U32(width*s.bytes), p)
		}
	})
	Store(s.reduce(VADDPD, totals), ReturnIndex(0))
	end()
}
