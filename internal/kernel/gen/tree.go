package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The sizes of kernel.Descent: its queue, and a set's bytes as a power of two.
const queueLen, setShift = 1024, 6

// descend emits the walk of kernel.Descent. Each side of a fork is written without a branch: for a leaf, joined with
// its class's set; else joined with the empty set, at the tail of the queue, which grows only if the side has pixels.
func descend() {
	s := avx2
	s.begin("descend", "func(queue *uint64, waiting, forks *int32, cuts *uint64)")
	queue, waiting, forks, cuts := load("queue"), load("waiting"), load("forks"), load("cuts")
	head, tail := GP64(), GP64()
	XORQ(head, head)
	MOVQ(U32(1), tail)
	inRing := func(count Register) Register {
		place := clone(count)
		ANDQ(U32(queueLen-1), place)
		return place
	}
	// setAt turns an index into the address of its set.
	setAt := func(base, index Register) Register {
		SHLQ(U8(setShift), index)
		ADDQ(base, index)
		return index
	}
	Label("fork")
	place, fork, cut := inRing(head), GP64(), GP64()
	MOVLQSX(Mem{Base: waiting, Index: place, Scale: 4}, fork)
	LEAQ(Mem{Base: fork, Index: fork, Scale: 2}, fork)
	LEAQ(Mem{Base: forks, Index: fork, Scale: 4}, fork)
	MOVLQSX(at(fork, 0), cut)
	here, first := s.loadRun(setAt(queue, place), 2), s.loadRun(setAt(cuts, cut), 2)
	for i, part := range []func(mxy, xy, xy1 Op){VPAND, VPANDN} {
		pixels := s.each(2, func(half int, v VecVirtual) { part(here[half], first[half], v) })
		side, to, joined := GP64(), inRing(tail), GP64()
		MOVLQSX(at(fork, 4+4*i), side)
		MOVL(side.As32(), Mem{Base: waiting, Index: to, Scale: 4})
		MOVQ(U32(queueLen), joined)
		TESTQ(side, side)
		CMOVQMI(side, to)
		CMOVQMI(side, joined)
		setAt(queue, joined)
		s.storeRun(setAt(queue, to), s.each(2, func(half int, v VecVirtual) {
			VPOR(at(joined, half*s.bytes), pixels[half], v)
		}))
		VPOR(pixels[0], pixels[1], pixels[0])
		grows := GP64()
		XORL(grows.As32(), grows.As32())
		VPTEST(pixels[0], pixels[0])
		SETNE(grows.As8())
		SARQ(U8(63), side)
		NOTQ(side)
		ANDQ(side, grows)
		ADDQ(grows, tail)
	}
	INCQ(head)
	CMPQ(head, tail)
	JL(LabelRef("fork"))
	end()
}

// countDown gives each byte the byte of the mask that holds its bit, and adds the -1 of the comparison with that bit.
func countDown() {
	s := avx2
	s.begin("countDown", "func(counts *uint8, mask *uint64, n int)")
	order := GLOBL("byteOfBit", RODATA|NOPTR)
	for i := range 4 {
		DATA(8*i, U64(0x0101010101010101*uint64(i)))
	}
	counts, mask, byteOfBit := load("counts"), load("mask"), s.vec()
	VMOVDQU(order, byteOfBit)
	bit := s.broadcastAt(ConstData("bitOfByte", U64(0x8040201008040201)))
	repeat("pixels", load("n"), 2*s.bytes, func() {
		s.storeRun(counts, s.each(2, func(half int, v VecVirtual) {
			VPBROADCASTD(at(mask, 4*half), v)
			VPSHUFB(byteOfBit, v, v)
			VPAND(bit, v, v)
			VPCMPEQB(bit, v, v)
			VPADDB(at(counts, half*s.bytes), v, v)
		}))
		ADDQ(U8(8), mask)
		ADDQ(U32(2*s.bytes), counts)
	})
	end()
}
