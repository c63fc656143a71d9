package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// order emits the exchange of a sorting network.
func (s isa) order() {
	s.begin("order", "func(lo, hi *float64, n int)")
	lo, hi := load("lo"), load("hi")
	const width = 4
	repeat("pixels", load("n"), width*s.lanes(), func() {
		as, bs := s.loadRun(lo, width), s.loadRun(hi, width)
		s.storeRun(lo, s.each(width, func(i int, v VecVirtual) { VMINPD(as[i], bs[i], v) }))
		s.storeRun(hi, s.each(width, func(i int, v VecVirtual) { VMAXPD(as[i], bs[i], v) }))
		ADDQ(U32(width*s.bytes), lo)
		ADDQ(U32(width*s.bytes), hi)
	})
	end()
}
