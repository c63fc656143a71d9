package neon

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// alike lists the instructions OP(m, n, d) that NEON has too. Its minimum and maximum
// pass over a NaN in either operand, where those of amd64 do so only in n.
var alike = map[string]string{
	"VXORPD":       "EOR d.16B, n.16B, m.16B",
	"VANDPD":       "AND d.16B, n.16B, m.16B",
	"VADDPD":       "FADD d.2D, n.2D, m.2D",
	"VSUBPD":       "FSUB d.2D, n.2D, m.2D",
	"VMULPD":       "FMUL d.2D, n.2D, m.2D",
	"VDIVPD":       "FDIV d.2D, n.2D, m.2D",
	"VMINPD":       "FMINNM d.2D, n.2D, m.2D",
	"VMAXPD":       "FMAXNM d.2D, n.2D, m.2D",
	"VFMADD231PD":  "FMLA d.2D, n.2D, m.2D",
	"VFNMADD231PD": "FMLS d.2D, n.2D, m.2D",
	"VPADDB":       "ADD d.16B, n.16B, m.16B",
	"VPADDW":       "ADD d.8H, n.8H, m.8H",
	"VPADDD":       "ADD d.4S, n.4S, m.4S",
	"VPADDQ":       "ADD d.2D, n.2D, m.2D",
	"VPSUBB":       "SUB d.16B, n.16B, m.16B",
	"VPSUBW":       "SUB d.8H, n.8H, m.8H",
	"VPSUBD":       "SUB d.4S, n.4S, m.4S",
	"VPSUBQ":       "SUB d.2D, n.2D, m.2D",
	"VPUNPCKLBW":   "ZIP1 d.16B, n.16B, m.16B",
	"VPUNPCKHBW":   "ZIP2 d.16B, n.16B, m.16B",
	"VPUNPCKLWD":   "ZIP1 d.8H, n.8H, m.8H",
	"VPUNPCKHWD":   "ZIP2 d.8H, n.8H, m.8H",
	"VPUNPCKLDQ":   "ZIP1 d.4S, n.4S, m.4S",
	"VPUNPCKHDQ":   "ZIP2 d.4S, n.4S, m.4S",
	"VPUNPCKLQDQ":  "ZIP1 d.2D, n.2D, m.2D",
	"VPUNPCKHQDQ":  "ZIP2 d.2D, n.2D, m.2D",
}

// vector translates an instruction on vectors, and reports whether it could.
func (t *translator) vector(in *ir.Instruction) bool {
	o := in.Operands
	if _, isNative := encodings[in.Opcode]; isNative {
		var numbers [3]int
		for i, r := range o {
			numbers[i] = t.source(r)
		}
		t.word(in.Opcode, numbers[0], numbers[1], numbers[2])
		return true
	}
	if form, isAlike := alike[in.Opcode]; isAlike {
		t.word(form, number(o[2]), number(o[1]), t.source(o[0]))
		return true
	}
	switch in.Opcode {
	case "VMOVUPD", "VMOVAPD", "VMOVDQU":
		t.move(o[0], o[1])
	case "MOVSD", "VMOVQ":
		t.add("FMOVD", t.floatPlace(o[0]), t.floatPlace(o[1]))
	case "VMOVD":
		t.add("FMOVS", t.floatPlace(o[0]), t.floatPlace(o[1]))
	case "VBROADCASTSD", "VPBROADCASTQ":
		t.broadcast(o[0].(operand.Mem), number(o[1]))
	case "VPSLLQ":
		t.word(fmt.Sprintf("SHL d.2D, n.2D, #%d", o[0]), number(o[2]), number(o[1]), 0)
	case "VFMADD213PD": // d = d·o[1] + o[0], where NEON can only add to d
		t.word(move, spare, t.source(o[0]), 0)
		t.word(alike["VFMADD231PD"], spare, number(o[2]), number(o[1]))
		t.word(move, number(o[2]), spare, 0)
	default:
		return false
	}
	return true
}

func (t *translator) word(form string, d, n, m int) {
	word, meaning := encode(form, d, n, m)
	t.add("WORD", word+" // "+meaning)
}

// source returns the number of the register that holds an operand, after loading it if it is in memory.
func (t *translator) source(o operand.Op) int {
	if m, isMemory := o.(operand.Mem); isMemory {
		t.transfer(access{place: m, register: spare})
		return spare
	}
	return number(o)
}

func (t *translator) floatPlace(o operand.Op) string {
	if m, isMemory := o.(operand.Mem); isMemory {
		return t.address(m)
	}
	return fmt.Sprint("F", number(o))
}

func (t *translator) broadcast(from operand.Mem, to int) {
	if from.Base == reg.FramePointer { // go vet wants a parameter read as what it is
		t.add("FMOVD", from.Asm(), fmt.Sprint("F", to))
		t.add("VDUP", fmt.Sprintf("V%d.D[0]", to), fmt.Sprintf("V%d.D2", to))
		return
	}
	t.add("VLD1R", "("+t.pointer(from)+")", fmt.Sprintf("[V%d.D2]", to))
}

func (t *translator) move(from, to operand.Op) {
	if m, isLoad := from.(operand.Mem); isLoad {
		t.transfer(access{place: m, register: number(to)})
	} else if m, isStore := to.(operand.Mem); isStore {
		t.transfer(access{place: m, register: number(from), isStore: true})
	} else {
		t.word(move, number(to), number(from), 0)
	}
}

// access is a load or a store of a whole vector.
type access struct {
	place    operand.Mem
	register int
	isStore  bool
	end      int // the count of nodes once it was added
}

// joins reports whether a and the access before it can be one instruction.
func (a access) joins(before access) bool {
	const reach = 1008
	return a.place == before.place.Offset(16) && a.isStore == before.isStore && a.register != before.register &&
		a.place.Index == nil && a.place.Base != reg.StaticBase && a.place.Disp%16 == 0 && a.place.Disp <= reach
}

func (t *translator) transfer(a access) {
	if m := a.place; m.Index != nil && m.Scale == 1 && m.Disp == 0 {
		mnemonic, bits := "LDR", 0x3ce06800
		if a.isStore {
			mnemonic, bits = "STR", 0x3ca06800
		}
		base, index := number(m.Base), number(m.Index)
		t.add("WORD", fmt.Sprintf("$0x%08x // %s Q%d, [X%d, X%d]",
			bits|index<<16|base<<5|a.register, mnemonic, a.register, base, index))
		return
	}
	load, store, place, registers := "FMOVQ", "FMOVQ", a.place, fmt.Sprint("F", a.register)
	isPair := t.last.end == len(t.nodes) && a.joins(t.last)
	if isPair {
		t.nodes = t.nodes[:len(t.nodes)-1]
		load, store, place = "FLDPQ", "FSTPQ", t.last.place
		registers = fmt.Sprintf("(F%d, F%d)", t.last.register, a.register)
	}
	if a.isStore {
		t.add(store, registers, t.address(place))
	} else {
		t.add(load, t.address(place), registers)
	}
	t.last = access{}
	if !isPair {
		t.last, t.last.end = a, len(t.nodes)
	}
}
