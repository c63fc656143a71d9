package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// multiplyTile emits c += a·b for six rows. Strides are in bytes.
func (s isa) multiplyTile() {
	s.begin("multiplyTile", "func(c *float64, cStride int, a *float64, aStride int, b *float64, depth int)")
	const rows = 6
	width := s.width()
	c, cStride, b, aStride, upper := load("c"), load("cStride"), load("b"), load("aStride"), load("a")
	lower, ahead := GP64(), clone(c)
	LEAQ(Mem{Base: upper, Index: aStride, Scale: 2}, lower)
	ADDQ(aStride, lower)
	for range rows {
		for offset := 0; offset < width*s.bytes; offset += 64 {
			PREFETCHT0(at(ahead, offset))
		}
		ADDQ(cStride, ahead)
	}
	sums := s.zeros(rows * width)
	repeat("depth", load("depth"), 1, func() {
		right := s.loadRun(b, width)
		for r := range rows {
			address := at([]Register{upper, lower}[r/3], 0)
			if r%3 > 0 {
				address = address.Idx(aStride, uint8(r%3))
			}
			left := s.broadcastAt(address)
			for i := range right {
				VFMADD231PD(right[i], left, sums[r*width+i])
			}
		}
		ADDQ(U8(8), upper)
		ADDQ(U8(8), lower)
		ADDQ(U32(width*s.bytes), b)
	})
	for row := range slices.Chunk(sums, width) {
		for i, sum := range row {
			VADDPD(at(c, i*s.bytes), sum, sum)
		}
		s.storeRun(c, row)
		ADDQ(cStride, c)
	}
	end()
}

// dotAndAdd emits four rows' dot products with x, and adds the weighted rows to y. Stride and length are in bytes.
func (s isa) dotAndAdd() {
	s.begin("dotAndAdd", "func(dots, weights, y, x, rows *float64, stride, length int)")
	y, x, length, table := load("y"), load("x"), load("length"), load("weights")
	rows := spaced(load("rows"), load("stride"), 4)
	weights := s.each(len(rows), func(i int, v VecVirtual) { VBROADCASTSD(at(table, 8*i), v) })
	sums, offset := s.zeros(len(rows)), GP64()
	XORQ(offset, offset)
	Label("columns")
	next := func(base Register) VecVirtual {
		v := s.vec()
		VMOVUPD(Mem{Base: base, Index: offset, Scale: 1}, v)
		return v
	}
	factor, total := next(x), next(y)
	for r, row := range rows {
		v := next(row)
		VFMADD231PD(v, factor, sums[r])
		VFMADD231PD(v, weights[r], total)
	}
	VMOVUPD(total, Mem{Base: y, Index: offset, Scale: 1})
	ADDQ(U8(s.bytes), offset)
	CMPQ(offset, length)
	JL(LabelRef("columns"))
	totals := s.totals(false, sums)
	dots := load("dots")
	for i, v := range totals {
		VMOVUPD(v, at(dots, i*s.bytes))
	}
	end()
}

// sweep emits a chain of shears down rows of 32 values. The row that two shears share stays in registers.
func (s isa) sweep() {
	s.begin("sweep", "func(rows *float64, scale float64, shears *float64, n int)")
	const rowBytes = 32 * 8
	rows, shears, scale := load("rows"), load("shears"), s.broadcast("scale")
	carried := s.each(rowBytes/s.bytes, func(i int, v VecVirtual) { VMULPD(at(rows, i*s.bytes), scale, v) })
	repeat("shears", load("n"), 1, func() {
		up, down := s.broadcastAt(at(shears, 0)), s.broadcastAt(at(shears, 8))
		for i, x := range carried {
			y, finished := s.vec(), s.vec()
			VMOVUPD(at(rows, rowBytes+i*s.bytes), y)
			VMOVAPD(x, finished)
			VFMADD231PD(up, y, finished)
			VFMADD213PD(y, down, x)
			VMOVUPD(finished, at(rows, i*s.bytes))
		}
		ADDQ(U32(rowBytes), rows)
		ADDQ(U8(16), shears)
	})
	s.storeRun(rows, carried)
	end()
}
