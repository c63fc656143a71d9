// Command gen writes the kernel package's amd64 assembly. It is a module of
// its own so that building pcraster never downloads avo.
//
// Each kernel is described once, in terms of an instruction set, and emitted
// for AVX2 and for AVX-512.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	ConstraintExpr("amd64,!purego")
	for _, size := range []int{1, 2, 4, 8} {
		deinterleave(size)
	}
	runningSum()
	for _, s := range []isa{avx2, avx512} {
		s.converters()
		s.within()
		s.blank()
		s.centre()
		s.differ()
		s.nearer()
		s.argMin()
		for bands := 1; bands <= 6; bands++ {
			s.leastLinear(bands)
			s.leastQuadratic(bands)
		}
		s.softMin()
		s.eliminate()
		s.multiplyTile()
		s.dotAndAdd()
		s.sweep()
		s.gram(false)
		s.gram(true)
		for rows := 1; rows <= 6; rows++ {
			if s.affine(rows, false); rows <= 4 {
				s.affine(rows, true)
			}
		}
	}
	Generate()
}
