package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// eachWordRun emits a loop over n values of 16 bits. The body gets their places, and the class in every lane.
func eachWordRun(body func(place func(base Register) Mem, class VecVirtual)) {
	s, offset := avx2, GP64()
	class := s.vec()
	VPBROADCASTW(s.addressOf("class"), class)
	XORQ(offset, offset)
	repeat("pixels", load("n"), s.bytes/2, func() {
		body(func(base Register) Mem { return Mem{Base: base, Index: offset, Scale: 1} }, class)
		ADDQ(U8(s.bytes), offset)
	})
	end()
}

// slideCounts counts with the -1 of a comparison.
func slideCounts() {
	avx2.begin("slideCounts", "func(counts, entering, leaving *uint16, n int, class uint16)")
	counts, entering, leaving := load("counts"), load("entering"), load("leaving")
	eachWordRun(func(place func(Register) Mem, class VecVirtual) {
		enters, leaves := YMM(), YMM()
		VPCMPEQW(place(entering), class, enters)
		VPCMPEQW(place(leaving), class, leaves)
		VPSUBW(enters, leaves, leaves)
		VPADDW(place(counts), leaves, leaves)
		VMOVDQU(leaves, place(counts))
	})
}

func vote() {
	avx2.begin("vote", "func(winners, most, own, counts *uint16, n, side int, class uint16)")
	winners, most, own, counts := load("winners"), load("most"), load("own"), load("counts")
	zero := avx2.zeros(1)[0]
	eachWordRun(func(place func(Register) Mem, class VecVirtual) {
		votes, column := avx2.zeros(1)[0], clone(counts)
		repeat("columns", load("side"), 1, func() {
			VPADDW(place(column), votes, votes)
			ADDQ(U8(2), column)
		})
		winner, best, pixel, wins, ties, isBlank := YMM(), YMM(), YMM(), YMM(), YMM(), YMM()
		VMOVDQU(place(winners), winner)
		VMOVDQU(place(most), best)
		VMOVDQU(place(own), pixel)
		VPCMPGTW(best, votes, wins)
		VPCMPEQW(best, votes, ties)
		VPCMPEQW(zero, pixel, isBlank)
		VPANDN(wins, isBlank, wins)
		VPBLENDVB(ties, pixel, winner, winner)
		VPBLENDVB(wins, class, winner, winner)
		VPMAXSW(votes, best, best)
		VMOVDQU(winner, place(winners))
		VMOVDQU(best, place(most))
	})
}
