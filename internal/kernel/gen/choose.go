package main

import (
	"fmt"
	"math"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"pcraster/internal/kernel/gen/neon"
)

func (s isa) argMin() {
	s.begin("argMin", "func(label, least, costs *float64, stride, n int, labels *float64, planes int)")
	label, least, costs, stride := load("label"), load("least"), load("costs"), load("stride")
	const width = 4
	repeat("pixels", load("n"), width*s.lanes(), func() {
		plane, own := clone(costs), load("labels")
		best := s.loadRun(plane, width)
		chosen := s.each(width, func(_ int, v VecVirtual) { VBROADCASTSD(at(own, 0), v) })
		repeat("planes", load("planes"), 1, func() {
			candidate := s.broadcastAt(at(own, 0))
			for i, cost := range s.loadRun(plane, width) {
				s.keepLower(cost, best[i], candidate, chosen[i])
			}
			ADDQ(stride, plane)
			ADDQ(U8(8), own)
		})
		s.storeRun(label, chosen)
		s.storeRun(least, best)
		for _, p := range []Register{label, least, costs} {
			ADDQ(U32(width*s.bytes), p)
		}
	})
	end()
}

func (s isa) softMin() {
	s.begin("softMin", "func(dst, costs, least *float64, stride, n, planes int, constants *float64)")
	dst, costs, least, stride, constants := load("dst"), load("costs"), load("least"), load("stride"), load("constants")
	const width = 2
	constant := func(i int) VecVirtual { return s.broadcastAt(at(constants, 8*i)) }
	repeat("pixels", load("n"), width*s.lanes(), func() {
		lowest, sums, from, to := s.loadRun(least, width), s.zeros(width), clone(costs), clone(dst)
		repeat("exponentials", load("planes"), 1, func() {
			x := s.loadRun(from, width)
			for i := range x {
				VSUBPD(x[i], lowest[i], x[i])
				VMULPD(constant(toPower), x[i], x[i])
				VMAXPD(constant(lowestPower), x[i], x[i])
			}
			y := s.powersOfTwo(x, constants)
			for i := range y {
				VADDPD(y[i], sums[i], sums[i])
			}
			s.storeRun(to, y)
			ADDQ(stride, from)
			ADDQ(stride, to)
		})
		for _, sum := range sums {
			VDIVPD(sum, constant(lastTerm), sum) // the last term is 1
		}
		MOVQ(dst, to)
		repeat("shares", load("planes"), 1, func() {
			s.storeRun(to, s.each(width, func(i int, v VecVirtual) { VMULPD(at(to, i*s.bytes), sums[i], v) }))
			ADDQ(stride, to)
		})
		for _, p := range []Register{dst, costs, least} {
			ADDQ(U32(width*s.bytes), p)
		}
	})
	end()
}

// keepLower makes candidate the choice in the lanes where cost is below best.
func (s isa) keepLower(cost, best, candidate, chosen VecVirtual) {
	lower := s.compare(less, cost, best)
	switch s {
	case avx512:
		VBLENDMPD(candidate, chosen, lower, chosen)
		VMINPD(best, cost, best)
	case avx2:
		VBLENDVPD(lower, candidate, chosen, chosen)
		VMINPD(best, cost, best)
	case arm:
		neon.Emit("BIT d.16B, n.16B, m.16B", chosen, candidate, lower)
		neon.Emit("BIT d.16B, n.16B, m.16B", best, cost, lower)
	}
}

func (s isa) leastLinear(bands int) {
	s.least(fmt.Sprint("leastLinear", bands), bands, func(x [][]VecVirtual, row *tableRow) []VecVirtual { return row.affine(x) })
}

func (s isa) leastQuadratic(bands int) {
	s.least(fmt.Sprint("leastQuadratic", bands), bands, func(x [][]VecVirtual, row *tableRow) []VecVirtual {
		costs := row.affine(nil)
		for r := range bands {
			for i, y := range row.affine(x[:r+1]) {
				VFMADD231PD(y, y, costs[i])
			}
		}
		return costs
	})
}

// tableRow emits the reading of one class's numbers, in order, for width registers of pixels.
type tableRow struct {
	isa
	table       Register
	width, next int
}

// affine takes a bias and a weight for each band of x, and returns the weighted sums.
func (t *tableRow) affine(x [][]VecVirtual) []VecVirtual {
	y := t.each(t.width, func(_ int, v VecVirtual) { VBROADCASTSD(at(t.table, 8*t.next), v) })
	for b, values := range x {
		weight := t.broadcastAt(at(t.table, 8*(t.next+1+b)))
		for i := range y {
			VFMADD231PD(values[i], weight, y[i])
		}
	}
	t.next += 1 + len(x)
	return y
}

// least emits the choice of the class of least cost.
func (s isa) least(name string, bands int, cost func(x [][]VecVirtual, row *tableRow) []VecVirtual) {
	s.begin(name, "func(label, src *float64, stride, n int, centre, table *float64, classes int)")
	label, src, stride, centre := load("label"), load("src"), load("stride"), load("centre")
	width := s.width()
	if bands > 3 {
		width /= 2
	}
	repeat("pixels", load("n"), width*s.lanes(), func() {
		x, plane, table := make([][]VecVirtual, bands), clone(src), load("table")
		for b := range x {
			x[b] = s.loadLess(plane, width, s.broadcastAt(at(centre, 8*b)))
			ADDQ(stride, plane)
		}
		chosen := s.each(width, func(_ int, v VecVirtual) { VBROADCASTSD(at(table, 0), v) })
		best := s.each(width, func(_ int, v VecVirtual) { VBROADCASTSD(infinity(), v) })
		repeat("classes", load("classes"), 1, func() {
			row := &tableRow{s, table, width, 1} // past the label
			costs, candidate := cost(x, row), s.broadcastAt(at(table, 0))
			for i := range costs {
				s.keepLower(costs[i], best[i], candidate, chosen[i])
			}
			ADDQ(U32(8*row.next), table)
		})
		s.storeRun(label, chosen)
		ADDQ(U32(width*s.bytes), src)
		ADDQ(U32(width*s.bytes), label)
	})
	end()
}

var infinity = sync.OnceValue(func() Mem { return ConstData("infinity", U64(math.Float64bits(math.Inf(1)))) })
