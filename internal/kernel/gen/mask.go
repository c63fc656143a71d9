package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// word emits one word of a mask. test compares the register of pixels from
// that one on, as [isa.compare] does.
func (s isa) word(bits Register, test func(first int) Register) {
	for i := 0; i < 64; i += 8 {
		if s == avx512 {
			KMOVB(test(i), at(bits, i/8))
			continue
		}
		low, eight := test(i), GP32()
		VSHUFPS(U8(0b10_00_10_00), test(i+4), low, low)
		VPERMPD(U8(0b11_01_10_00), low, low)
		VMOVMSKPS(low, eight)
		MOVB(eight.As8(), at(bits, i/8))
	}
	ADDQ(U8(8), bits)
}

func (s isa) within() {
	s.begin("within", "func(bits *uint64, x *float64, n int, lo, hi float64)")
	bits, x, lo, hi := load("bits"), load("x"), s.broadcast("lo"), s.broadcast("hi")
	repeat("words", load("n"), 64, func() {
		s.word(bits, func(first int) Register {
			v := s.vec()
			VMOVUPD(at(x, first*8), v)
			inside := s.compare(greaterOrEqual, v, lo)
			if s == avx512 {
				VCMPPD(lessOrEqual, hi, v, inside, inside)
			} else {
				VANDPD(s.compare(lessOrEqual, v, hi), inside, inside)
			}
			return inside
		})
		ADDQ(U32(64*8), x)
	})
	end()
}

func (s isa) differ() {
	s.begin("differ", "func(bits *uint64, x *float64, whole *int16, n int)")
	bits, x, whole := load("bits"), load("x"), load("whole")
	repeat("words", load("n"), 64, func() {
		s.word(bits, func(first int) Register {
			widened, v := s.half(), s.vec()
			VPMOVSXWD(at(whole, first*2), widened)
			VCVTDQ2PD(widened, v)
			return s.compare(notEqual, v, at(x, first*8))
		})
		ADDQ(U32(64*8), x)
		ADDQ(U32(64*2), whole)
	})
	end()
}

func (s isa) blank() {
	var toSignBit Mem
	if s == avx2 {
		toSignBit = GLOBL("toSignBit", RODATA|NOPTR)
		for lane := range 4 {
			DATA(lane*8, U64(3-lane))
		}
	}
	s.begin("blank", "func(x *float64, keep *uint64, n int, value float64)")
	x, keep, value := load("x"), load("keep"), s.broadcast("value")
	repeat("words", load("n"), 64, func() {
		CMPQ(at(keep, 0), I8(-1))
		JE(LabelRef("next"))
		word := s.vec()
		if s == avx2 {
			VPBROADCASTQ(at(keep, 0), word)
			VPSLLVQ(toSignBit, word, word)
		}
		// Backwards, so that each shift brings the next four bits to the signs.
		for i := 64 - s.lanes(); i >= 0; i -= s.lanes() {
			v := s.vec()
			if s == avx512 {
				k := K()
				KMOVB(at(keep, i/8), k)
				VBLENDMPD(at(x, i*8), value, k, v)
			} else {
				VBLENDVPD(word, at(x, i*8), value, v)
				VPSLLQ(U8(4), word, word)
			}
			VMOVUPD(v, at(x, i*8))
		}
		Label("next")
		ADDQ(U8(8), keep)
		ADDQ(U32(64*8), x)
	})
	end()
}
