package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"pcraster/internal/kernel/gen/neon"
)

func (s isa) centre() {
	s.begin("centre", "func(dst, x *float64, n int, shift float64) (lo, hi, sum, squares float64)")
	dst, x, shift := load("dst"), load("x"), s.broadcast("shift")
	unroll := max(2, 8/s.lanes())
	first := func(_ int, v VecVirtual) { VMOVUPD(at(x, 0), v) }
	lo, hi, sum, squares := s.each(unroll, first), s.each(unroll, first), s.zeros(unroll), s.zeros(unroll)
	repeat("values", load("n"), unroll*s.lanes(), func() {
		values := s.loadRun(x, unroll)
		for i, v := range values {
			VMINPD(v, lo[i], lo[i])
			VMAXPD(v, hi[i], hi[i])
			VSUBPD(shift, v, v)
			VADDPD(v, sum[i], sum[i])
			VFMADD231PD(v, v, squares[i])
		}
		s.storeRun(dst, values)
		ADDQ(U32(unroll*s.bytes), x)
		ADDQ(U32(unroll*s.bytes), dst)
	})
	Store(s.reduce(VMINPD, lo), Return("lo"))
	Store(s.reduce(VMAXPD, hi), Return("hi"))
	Store(s.reduce(VADDPD, sum), Return("sum"))
	Store(s.reduce(VADDPD, squares), Return("squares"))
	end()
}

// reduce combines all lanes of vs into the first lane of the result.
func (s isa) reduce(combine func(...Op), vs []VecVirtual) Register {
	v := vs[0]
	for _, other := range vs[1:] {
		combine(other, v, v)
	}
	if s == arm {
		combine(neon.Of("ZIP2 d.2D, n.2D, m.2D", v, v), v, v)
		return v.AsX()
	}
	s.foldTo256(combine, v)
	low, high := avx2.split(v.AsY())
	combine(high, low, low)
	VPERMILPD(U8(1), low, high)
	combine(high, low, low)
	return low
}

// foldTo256 combines the lanes of v into its lower 256 bits.
func (s isa) foldTo256(combine func(...Op), v VecVirtual) {
	if s == avx512 {
		low, high := s.split(v)
		combine(high, low, low)
	}
}

// gram emits the dot products of four planes, which stay in the L1 cache, with a run of planes
// taken as many at a time as the registers allow. Strides and length are in bytes.
func (s isa) gram(integer bool) {
	name := "gram"
	if integer {
		name = "gramInt16"
	}
	s.begin(name, "func(dst *float64, dstStride int, columns, rows *byte, stride, length, count int)")
	dst, stride, length, count := load("dst"), load("stride"), load("length"), load("count")
	columns, first := spaced(load("columns"), stride, 4), load("rows")
	group := func(label string, height int) {
		planes, sums, offset := spaced(first, stride, height), s.zeros(4*height), GP64()
		XORQ(offset, offset)
		Label(label)
		loadFrom := func(planes []Register) []VecVirtual {
			return s.each(len(planes), func(i int, v VecVirtual) {
				VMOVUPD(Mem{Base: planes[i], Index: offset, Scale: 1}, v)
			})
		}
		rows := loadFrom(planes)
		for c := range columns {
			column := loadFrom(columns[c : c+1])[0]
			for r, row := range rows {
				s.multiplyAdd(integer, row, column, sums[4*r+c])
			}
		}
		ADDQ(U8(s.bytes), offset)
		CMPQ(offset, length)
		JL(LabelRef(label))
		for row := range slices.Chunk(sums, 4) {
			for i, totals := range s.totals(integer, row) {
				VADDPD(at(dst, i*s.bytes), totals, totals)
				VMOVUPD(totals, at(dst, i*s.bytes))
			}
			PREFETCHT1(at(dst, 64)) // for the calls to come: no processor foresees a walk down columns
			ADDQ(s.addressOf("dstStride"), dst)
		}
		LEAQ(Mem{Base: planes[height-1], Index: stride, Scale: 1}, first)
	}
	if s == avx2 && !integer { // twelve sums hide the latency of FMA, and floats need no register for a product
		SUBQ(U8(3), count)
		JL(LabelRef("rest"))
		Label("threes")
		group("pixelsOfThree", 3)
		SUBQ(U8(3), count)
		JGE(LabelRef("threes"))
		Label("rest")
		ADDQ(U8(3), count)
		JE(LabelRef("done"))
		repeat("ones", count, 1, func() { group("pixels", 1) })
		Label("done")
		end()
		return
	}
	if s != avx2 {
		Label("fours")
		CMPQ(count, I8(2))
		JLE(LabelRef("pairs"))
		group("pixelsOfFour", 4)
		SUBQ(U8(4), count)
		JG(LabelRef("fours"))
		end()
	}
	repeat("pairs", count, 2, func() { group("pixels", 2) })
	end()
}

func (s isa) multiplyAdd(integer bool, a, b, sum VecVirtual) {
	switch {
	case !integer:
		VFMADD231PD(a, b, sum)
	case s == avx512:
		VPDPWSSD(a, b, sum)
	case s == arm:
		neon.Emit("SMLAL d.4S, n.4H, m.4H", sum, a, b)
		neon.Emit("SMLAL2 d.4S, n.8H, m.8H", sum, a, b)
	default:
		product := s.vec()
		VPMADDWD(a, b, product)
		VPADDD(product, sum, sum)
	}
}

// totals returns the total of each of four registers, as four float64: in one register, or in two of NEON's.
func (s isa) totals(integer bool, sums []VecVirtual) []Register {
	if s == arm {
		return totalsNEON(integer, sums)
	}
	if integer {
		for _, v := range sums {
			low, high := s.split(v)
			upper := s.vec()
			VCVTDQ2PD(high, upper)
			VCVTDQ2PD(low, v)
			VADDPD(upper, v, v)
		}
	}
	// Neighbouring lanes of two registers are added and interleaved, by instructions that reach all 32 registers.
	pairUp := func(a, b VecVirtual) Register {
		odd := s.vec()
		VUNPCKHPD(b, a, odd)
		VUNPCKLPD(b, a, a)
		VADDPD(odd, a, a)
		s.foldTo256(VADDPD, a)
		return a.AsY()
	}
	a, c, crossed := pairUp(sums[0], sums[1]), pairUp(sums[2], sums[3]), YMM()
	if s == avx512 {
		VSHUFF64X2(U8(0b11), c, a, crossed)
		VSHUFF64X2(U8(0b00), c, a, a)
	} else {
		VPERM2F128(U8(0x31), c, a, crossed)
		VPERM2F128(U8(0x20), c, a, a)
	}
	VADDPD(crossed, a, a)
	return []Register{a}
}

func totalsNEON(integer bool, sums []VecVirtual) (totals []Register) {
	if integer {
		for _, v := range sums {
			neon.Emit("SADDLP d.2D, n.4S", v, v)
			neon.Emit("SCVTF d.2D, n.2D", v, v)
		}
	}
	for _, v := range pairwise("FADDP d.2D, n.2D, m.2D", sums) {
		totals = append(totals, v)
	}
	return totals
}

// pairwise halves the number of registers, by a NEON instruction that makes one of each two.
func pairwise(form string, vs []VecVirtual) (halved []VecVirtual) {
	for pair := range slices.Chunk(vs, 2) {
		halved = append(halved, neon.Of(form, pair[0], pair[1]))
	}
	return halved
}
