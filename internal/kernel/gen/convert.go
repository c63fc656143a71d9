package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// convertStep is the number of values that one turn of a converter handles. Package kernel must agree.
const convertStep = 32

func (s isa) converters() {
	if s == arm {
		convertersNEON()
		return
	}
	fromInteger := func(extend func(...Op)) func(Mem, VecVirtual) {
		return func(src Mem, v VecVirtual) {
			ints := s.half()
			extend(src, ints)
			VCVTDQ2PD(ints, v)
		}
	}
	s.widen("Uint8", 1, fromInteger(VPMOVZXBD))
	s.widen("Int8", 1, fromInteger(VPMOVSXBD))
	s.widen("Uint16", 2, fromInteger(VPMOVZXWD))
	s.widen("Int16", 2, fromInteger(VPMOVSXWD))
	s.widen("Int32", 4, func(src Mem, v VecVirtual) { VCVTDQ2PD(src, v) })
	s.widen("Float32", 4, func(src Mem, v VecVirtual) { VCVTPS2PD(src, v) })

	s.narrow("Uint8", 1, s.toPacked(VPACKUSDW, true))
	s.narrow("Uint16", 2, s.toPacked(VPACKUSDW, false))
	s.narrow("Int16", 2, s.toPacked(VPACKSSDW, false))
	s.narrow("Int32", 4, s.toWords(s.pick(VCVTPD2DQY, VCVTPD2DQ)))
	s.narrow("Float32", 4, s.toWords(s.pick(VCVTPD2PSY, VCVTPD2PS)))
}

func (s isa) pick(forAVX2, forAVX512 func(...Op)) func(...Op) {
	if s == avx512 {
		return forAVX512
	}
	return forAVX2
}

// converter emits a routine whose turn converts convertStep values, of those sizes in dst and src.
func (s isa) converter(name, signature string, dstSize, srcSize int, turn func(dst, src Register)) {
	s.begin(name, signature)
	dst, src := load("dst"), load("src")
	repeat("values", load("n"), convertStep, func() {
		turn(dst, src)
		ADDQ(U32(convertStep*srcSize), src)
		ADDQ(U32(convertStep*dstSize), dst)
	})
	end()
}

const (
	widenSignature  = "func(dst *float64, src *byte, n int)"
	narrowSignature = "func(dst *byte, src *float64, n int)"
)

func (s isa) widen(kind string, size int, convert func(src Mem, v VecVirtual)) {
	s.converter("widen"+kind, widenSignature, 8, size, func(dst, src Register) {
		for i := 0; i < convertStep; i += s.lanes() {
			v := s.vec()
			convert(at(src, i*size), v)
			VMOVUPD(v, at(dst, i*8))
		}
	})
}

// narrow emits a converter from float64; convert handles two registers' worth.
func (s isa) narrow(kind string, size int, convert func(src, dst Mem)) {
	s.converter("narrow"+kind, narrowSignature, size, 8, func(dst, src Register) {
		for i := 0; i < convertStep; i += 2 * s.lanes() {
			convert(at(src, i*8), at(dst, i*size))
		}
	})
}

func (s isa) toWords(convert func(...Op)) func(src, dst Mem) {
	return func(src, dst Mem) {
		for i := range 2 {
			v := s.half()
			convert(src.Offset(i*s.bytes), v)
			VMOVUPS(v, dst.Offset(i*s.bytes/2))
		}
	}
}

func (s isa) toPacked(pack func(...Op), toBytes bool) func(src, dst Mem) {
	return func(src, dst Mem) {
		round, a, b := s.pick(VCVTPD2DQY, VCVTPD2DQ), s.half(), s.half()
		round(src, a)
		round(src.Offset(s.bytes), b)
		pack(b, a, a)
		if s == avx512 {
			VPERMQ(U8(0b11_01_10_00), a, a) // packing works within 128-bit lanes
		}
		switch {
		case !toBytes:
			VMOVDQU(a, dst)
		case s == avx512:
			VPMOVWB(a, dst)
		default:
			VPACKUSWB(a, a, a)
			VMOVQ(a, dst)
		}
	}
}
