package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// constants broadcasts the constant at an index.
type constants func(i int) VecVirtual

// elementary emits an elementaryRoutine. The function may overwrite its registers.
func elementary(name string, function func(x []VecVirtual, constant constants) []VecVirtual) {
	const width, lowest, highest = 4, 0, 1
	s := avx2
	s.begin(name, "func(dst, x *float64, n int, constants *float64)")
	dst, values, table := load("dst"), load("x"), load("constants")
	constant := func(i int) VecVirtual { return s.broadcastAt(at(table, 8*i)) }
	repeat("values", load("n"), width*s.lanes(), func() {
		y := function(s.loadRun(values, width), constant)
		for i, x := range s.loadRun(values, width) {
			inside := s.compare(greaterOrEqual, x, constant(lowest))
			VANDPD(s.compare(lessOrEqual, x, constant(highest)), inside, inside)
			VBLENDVPD(inside, y[i], x, y[i])
		}
		s.storeRun(dst, y)
		ADDQ(U32(width*s.bytes), values)
		ADDQ(U32(width*s.bytes), dst)
	})
	end()
}

// polynomial has the constants from first to last as its coefficients, the highest first.
func (s isa) polynomial(x []VecVirtual, constant constants, first, last int) []VecVirtual {
	y := make([]VecVirtual, len(x))
	for i := range y {
		y[i] = constant(first)
	}
	for term := first + 1; term <= last; term++ {
		coefficient := constant(term)
		for i := range y {
			VFMADD213PD(coefficient, x[i], y[i])
		}
	}
	return y
}

// exp returns 2^k · e^r, where x is k·ln 2 + r.
func exp(x []VecVirtual, constant constants) []VecVirtual {
	const toPower, rounding, upperLn2, lowerLn2, firstTerm, lastTerm = 2, 3, 4, 5, 6, 19
	powers := avx2.each(len(x), func(i int, power VecVirtual) {
		k, rounder := YMM(), constant(rounding)
		VMOVAPD(rounder, power)
		VFMADD231PD(constant(toPower), x[i], power)
		VSUBPD(rounder, power, k)
		VFNMADD231PD(constant(upperLn2), k, x[i])
		VFNMADD231PD(constant(lowerLn2), k, x[i])
		VPSLLQ(U8(52), power, power)
	})
	y := avx2.polynomial(x, constant, firstTerm, lastTerm)
	for i := range y {
		VMULPD(powers[i], y[i], y[i])
	}
	return y
}

// log returns k·ln 2 + ln m, where x is 2^k · m, and m = (1+s)/(1−s) lies between √½ and √2.
func log(x []VecVirtual, constant constants) []VecVirtual {
	const one, leastMantissa, whole, biasedWhole, ln2, firstTerm, lastTerm = 2, 3, 4, 5, 6, 7, 17
	var y []VecVirtual
	for _, m := range x {
		k, s, square, unit := YMM(), YMM(), YMM(), constant(one)
		VPSUBQ(constant(leastMantissa), m, k)
		VPADDQ(unit, k, k)
		VPSRLQ(U8(52), k, k)
		VPSLLQ(U8(52), k, s)
		VPSUBQ(s, m, m)
		VPADDQ(unit, m, m)
		VSUBPD(unit, m, s)
		VADDPD(unit, m, m)
		VDIVPD(m, s, s)
		VMULPD(s, s, square)
		sum := avx2.polynomial([]VecVirtual{square}, constant, firstTerm, lastTerm)[0]
		VMULPD(s, sum, sum)
		VORPD(constant(whole), k, k)
		VSUBPD(constant(biasedWhole), k, k)
		VFMADD231PD(constant(ln2), k, sum)
		y = append(y, sum)
	}
	return y
}
