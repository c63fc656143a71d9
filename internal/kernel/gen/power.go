package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Places in softMinConstants.
const toPower, lowestPower, rounding, firstTerm, lastTerm = 0, 1, 2, 3, 14

// powersOfTwo returns 2^x as 2^whole · 2^fraction, the latter by a polynomial. It overwrites x.
func (s isa) powersOfTwo(x []VecVirtual, constants Register) []VecVirtual {
	constant := func(i int) VecVirtual { return s.broadcastAt(at(constants, 8*i)) }
	rounder := constant(rounding)
	powers := s.each(len(x), func(i int, whole VecVirtual) {
		rounded := s.vec()
		VADDPD(rounder, x[i], whole)
		VSUBPD(rounder, whole, rounded)
		VSUBPD(rounded, x[i], x[i])
		VPSLLQ(U8(52), whole, whole)
	})
	y := s.polynomial(x, constant, firstTerm, lastTerm)
	for i := range y {
		VMULPD(powers[i], y[i], y[i])
	}
	return y
}

func (s isa) powerOfTwo() {
	s.begin("powerOfTwo", "func(x *float64, n int, lowest float64, constants *float64)")
	values, constants, lowest := load("x"), load("constants"), s.broadcast("lowest")
	const width = 4
	repeat("values", load("n"), width*s.lanes(), func() {
		x := s.loadRun(values, width)
		for _, v := range x {
			VMAXPD(lowest, v, v)
		}
		s.storeRun(values, s.powersOfTwo(x, constants))
		ADDQ(U32(width*s.bytes), values)
	})
	end()
}
