// Command gen writes the kernel package's assembly. It is a module of its own so that building pcraster never
// downloads avo.
//
// Each kernel is described once, in terms of an instruction set, and emitted for AVX2, AVX-512 and NEON.
// Package neon says how the last is done.
package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"

	"pcraster/internal/kernel/gen/neon"
)

func main() {
	arch := flag.String("arch", "amd64", "amd64 or arm64")
	flag.Parse()
	ConstraintExpr(*arch + ",!purego")
	if *arch == "arm64" {
		pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(neon.Translate))
		arm.memoryKernels()
		arm.kernels()
	} else {
		avx2.memoryKernels()
		for _, s := range []isa{avx2, avx512} {
			s.kernels()
			s.amd64Kernels()
		}
	}
	Generate()
}

// memoryKernels are bound by loads and stores, so those of AVX2 serve AVX-512 too.
func (s isa) memoryKernels() {
	for _, size := range []int{1, 2, 4, 8} {
		s.deinterleave(size)
		s.interleave(size)
		s.subtract(size)
		s.runningSum(size)
	}
	s.halve()
}

// kernels are those that every instruction set has.
func (s isa) kernels() {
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
	s.powerOfTwo()
	s.eliminate()
	s.multiplyTile()
	s.dotAndAdd()
	s.sweep()
	s.gram(false)
	s.gram(true)
	for rows := 1; rows <= 6; rows++ {
		s.affine(rows, false)
		if rows <= 4 {
			s.affine(rows, true)
		}
	}
}

// amd64Kernels have no NEON version, so arm64 runs their twins.
func (s isa) amd64Kernels() {
	s.order()
	if s == avx2 { // AVX-512 uses these too
		morphology()
		descend()
		countDown()
		slideCounts()
		vote()
		unequal()
		elementary("exp", exp)
		elementary("log", log)
	}
}
