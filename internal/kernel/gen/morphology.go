package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// picker emits the choice of the more extreme of two float32, which is kept if either is NaN.
type picker func(kept, candidate, result Op)

func lowest(kept, candidate, result Op)  { VMINPS(kept, candidate, result) }
func highest(kept, candidate, result Op) { VMAXPS(kept, candidate, result) }

// morphologyWidth is how many registers make the kernels' step of 32 values.
const morphologyWidth = 4

// morphology emits AVX2 alone: these kernels wait on the cache.
func morphology() {
	extreme("Lowest", lowest)
	extreme("Highest", highest)
	spread("Lowest", lowest, highest)
	spread("Highest", highest, lowest)
}

func extreme(name string, pick picker) {
	s := avx2
	s.begin("extreme"+name, "func(dst, start, src *float32, n int, offsets *int, count int)")
	dst, start, src := load("dst"), load("start"), load("src")
	repeat("pixels", load("n"), morphologyWidth*s.bytes/4, func() {
		kept, offsets := s.loadRun(start, morphologyWidth), load("offsets")
		repeat("offsets", load("count"), 1, func() {
			from := GP64()
			MOVQ(at(offsets, 0), from)
			LEAQ(Mem{Base: src, Index: from, Scale: 4}, from)
			for i, candidate := range s.loadRun(from, morphologyWidth) {
				pick(kept[i], candidate, kept[i])
			}
			ADDQ(U8(8), offsets)
		})
		s.storeRun(dst, kept)
		for _, pointer := range []Op{dst, start, src} {
			ADDQ(U32(morphologyWidth*s.bytes), pointer)
		}
	})
	end()
}

func spread(name string, pick, opposite picker) {
	s := avx2
	s.begin("spread"+name, "func(dst, limit, src *float32, n, stride int, start float32)")
	dst, limit, rows := load("dst"), load("limit"), spaced(load("src"), load("stride"), 3)
	start := s.vec()
	VBROADCASTSS(s.addressOf("start"), start)
	repeat("pixels", load("n"), morphologyWidth*s.bytes/4, func() {
		for i := range morphologyWidth {
			kept := start
			for neighbour := range 9 {
				candidate := s.vec()
				VMOVUPS(at(rows[neighbour/3], i*s.bytes+4*(neighbour%3)), candidate)
				pick(kept, candidate, candidate)
				kept = candidate
			}
			opposite(at(limit, i*s.bytes), kept, kept)
			VMOVUPS(kept, at(dst, i*s.bytes))
		}
		for _, pointer := range []Op{dst, limit, rows[0], rows[1], rows[2]} {
			ADDQ(U32(morphologyWidth*s.bytes), pointer)
		}
	})
	end()
}
