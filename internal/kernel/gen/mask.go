package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"pcraster/internal/kernel/gen/neon"
)

// word emits one word of a mask. test compares the register of pixels from
// that one on, as [isa.compare] does.
func (s isa) word(bits Register, test func(first int) Register) {
	if s == arm {
		wordNEON(bits, test)
		return
	}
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

// wordNEON has no instruction that gathers bits. It narrows each result
// to a byte, keeps the bit of that byte's place, and adds up each eight.
func wordNEON(bits Register, test func(first int) Register) {
	places := arm.broadcastAt(bitOfEachByte())
	var sixteens []VecVirtual
	for first := 0; first < 64; first += 16 {
		var results []VecVirtual
		for i := first; i < first+16; i += 2 {
			results = append(results, test(i).(VecVirtual))
		}
		for len(results) > 1 {
			results = pairwise("UZP1 d.16B, n.16B, m.16B", results)
		}
		VANDPD(places, results[0], results[0])
		sixteens = append(sixteens, results[0])
	}
	const addPairs = "ADDP d.16B, n.16B, m.16B"
	halves := pairwise(addPairs, pairwise(addPairs, sixteens))[0]
	VMOVQ(neon.Of(addPairs, halves, halves).AsX(), at(bits, 0))
	ADDQ(U8(8), bits)
}

var bitOfEachByte = sync.OnceValue(func() Mem { return ConstData("bitOfEachByte", U64(0x8040201008040201)) })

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
		var widened []VecVirtual // but not yet compared
		s.word(bits, func(first int) Register {
			if len(widened) == 0 {
				widened = s.loadInt16(at(whole, first*2))
			}
			v := widened[0]
			widened = widened[1:]
			return s.compare(notEqual, v, at(x, first*8))
		})
		ADDQ(U32(64*8), x)
		ADDQ(U32(64*2), whole)
	})
	end()
}

// loadInt16 returns as many values as one load brings, as float64.
func (s isa) loadInt16(from Mem) []VecVirtual {
	v := s.vec()
	if s == arm {
		VMOVUPD(from, v)
		return widenNEON([]VecVirtual{v}, fromInt16)
	}
	ints := s.half()
	VPMOVSXWD(from, ints)
	VCVTDQ2PD(ints, v)
	return []VecVirtual{v}
}

// laneTable declares a constant with a value for each lane.
func laneTable(name string, values ...U64) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for lane, value := range values {
		DATA(lane*8, value)
	}
	return table
}

// blankWordNEON tests the word's two lowest bits for each register, and shifts the next two down.
func blankWordNEON(x, keep Register, value VecVirtual) {
	word, laneBits := arm.broadcastAt(at(keep, 0)), arm.vec()
	VMOVUPD(laneTable("laneBits", 1, 2), laneBits)
	const width = 16
	run := clone(x)
	for range 64 / (width * arm.lanes()) {
		values := arm.loadRun(run, width)
		for _, v := range values {
			neon.Emit("BIF d.16B, n.16B, m.16B", v, value, neon.Of("CMTST d.2D, n.2D, m.2D", word, laneBits))
			neon.Emit("USHR d.2D, n.2D, #2", word, word)
		}
		arm.storeRun(run, values)
		ADDQ(U32(width*arm.bytes), run)
	}
}

func (s isa) blankWord(x, keep Register, value VecVirtual) {
	if s == arm {
		blankWordNEON(x, keep, value)
		return
	}
	word := s.vec()
	if s == avx2 {
		VPBROADCASTQ(at(keep, 0), word)
		VPSLLVQ(laneTable("toSignBit", 3, 2, 1, 0), word, word)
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
}

func (s isa) blank() {
	s.begin("blank", "func(x *float64, keep *uint64, n int, value float64)")
	x, keep, value := load("x"), load("keep"), s.broadcast("value")
	repeat("words", load("n"), 64, func() {
		CMPQ(at(keep, 0), I8(-1))
		JE(LabelRef("next"))
		s.blankWord(x, keep, value)
		Label("next")
		ADDQ(U8(8), keep)
		ADDQ(U32(64*8), x)
	})
	end()
}

func unequal() {
	avx2.begin("unequal", "func(bits *uint64, a, b *uint16, n int)")
	bits, a, b := load("bits"), load("a"), load("b")
	repeat("values", load("n"), 32, func() {
		halves, word := avx2.loadRun(a, 2), GP32()
		for i, half := range halves {
			VPCMPEQW(at(b, i*avx2.bytes), half, half)
		}
		VPACKSSWB(halves[1], halves[0], halves[0])
		VPERMQ(U8(0b11_01_10_00), halves[0], halves[0])
		VPMOVMSKB(halves[0], word)
		NOTL(word)
		MOVL(word, at(bits, 0))
		ADDQ(U8(4), bits)
		ADDQ(U8(64), a)
		ADDQ(U8(64), b)
	})
	end()
}
