package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"pcraster/internal/kernel/gen/neon"
)

// isa is a vector instruction set.
type isa struct {
	name  string
	bytes int // width of a register
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
	arm    = isa{"NEON", 16}
)

// lanes is the number of float64 in a register.
func (s isa) lanes() int { return s.bytes / 8 }

// width is how many registers of pixels leave room for six times as many sums.
func (s isa) width() int {
	if s == avx2 {
		return 2 // it has 16 registers, and the others 32
	}
	return 4
}

// begin starts the function name+ISA.
func (s isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (s isa) vec() VecVirtual {
	if s == avx512 {
		return ZMM()
	}
	return YMM()
}

// half returns a register of half the width: one int32 for each float64 lane.
func (s isa) half() VecVirtual {
	if s == avx512 {
		return YMM()
	}
	return XMM()
}

// split returns the lower and upper halves of v.
func (s isa) split(v Register) (low, high Register) {
	high = s.half()
	if s == avx512 {
		VEXTRACTF64X4(U8(1), v, high)
		return v.(Vec).AsY(), high
	}
	VEXTRACTF128(U8(1), v, high)
	return v.(Vec).AsX(), high
}

// each returns n registers, each set up by fill.
func (s isa) each(n int, fill func(i int, v VecVirtual)) []VecVirtual {
	vs := make([]VecVirtual, n)
	for i := range vs {
		vs[i] = s.vec()
		fill(i, vs[i])
	}
	return vs
}

func (s isa) zeros(n int) []VecVirtual {
	return s.each(n, func(_ int, v VecVirtual) { VXORPD(v, v, v) })
}

// loadRun loads consecutive registers.
func (s isa) loadRun(from Register, n int) []VecVirtual {
	return s.each(n, func(i int, v VecVirtual) { VMOVUPD(at(from, i*s.bytes), v) })
}

func (s isa) storeRun(to Register, vs []VecVirtual) {
	for i, v := range vs {
		VMOVUPD(v, at(to, i*s.bytes))
	}
}

func (s isa) broadcastAt(m Mem) VecVirtual {
	v := s.vec()
	VBROADCASTSD(m, v)
	return v
}

// Predicates of VCMPPD that are false for NaN.
const (
	equal          = U8(0x00)
	notEqual       = U8(0x0c)
	less           = U8(0x11)
	lessOrEqual    = U8(0x12)
	greaterOrEqual = U8(0x1d)
)

// compare returns the lanes where the predicate holds of v and other: a mask register for AVX-512, and else a vector.
func (s isa) compare(predicate U8, v VecVirtual, other Op) Register {
	if s == arm {
		return compareNEON(predicate, v, other)
	}
	var result Register = s.vec()
	if s == avx512 {
		result = K()
	}
	VCMPPD(predicate, other, v, result)
	return result
}

// compareNEON differs in that notEqual holds of NaN.
func compareNEON(predicate U8, v, other Op) Register {
	switch predicate {
	case equal:
		return neon.Of("FCMEQ d.2D, n.2D, m.2D", v, other)
	case notEqual:
		return neon.Of("NOT d.16B, n.16B", compareNEON(equal, v, other))
	case less:
		return neon.Of("FCMGT d.2D, n.2D, m.2D", other, v)
	case lessOrEqual:
		return neon.Of("FCMGE d.2D, n.2D, m.2D", other, v)
	case greaterOrEqual:
		return neon.Of("FCMGE d.2D, n.2D, m.2D", v, other)
	}
	panic("NEON lacks that predicate")
}

// broadcast loads a float64 parameter into every lane.
func (s isa) broadcast(param string) VecVirtual {
	return s.broadcastAt(s.addressOf(param))
}

func (s isa) addressOf(param string) Mem {
	b, err := Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

func load(param string) Register { return Load(Param(param), GP64()) }

func at(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func clone(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// spaced returns n pointers, stride apart from first on.
func spaced(first, stride Register, n int) []Register {
	pointers := []Register{first}
	for len(pointers) < n {
		next := clone(pointers[len(pointers)-1])
		ADDQ(stride, next)
		pointers = append(pointers, next)
	}
	return pointers
}

// repeat emits body in a loop that runs until n, which must be positive, has
// been counted down to zero in steps.
func repeat(label string, n Register, step int, body func()) {
	Label(label)
	body()
	SUBQ(U32(step), n)
	JG(LabelRef(label))
}
