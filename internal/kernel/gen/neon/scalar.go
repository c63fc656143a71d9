package neon

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

var branches = map[string]string{
	"JMP": "B", "JE": "BEQ", "JNE": "BNE", "JG": "BGT", "JGE": "BGE", "JL": "BLT", "JLE": "BLE",
}

// scalar translates the instructions of pointers and loops, and reports whether this was one.
// Only SUBQ, CMPQ and TESTQ set the flags for a branch.
func (t *translator) scalar(in *ir.Instruction) bool {
	o := in.Operands
	if branch, isBranch := branches[in.Opcode]; isBranch {
		t.add(branch, o[0].Asm())
		return true
	}
	switch in.Opcode {
	case "VZEROUPPER", "PREFETCHT0", "PREFETCHT1":
	case "RET":
		t.add("RET")
	case "MOVQ":
		t.add("MOVD", t.place(o[0]), t.place(o[1]))
	case "LEAQ":
		t.add("MOVD", t.pointer(o[0].(operand.Mem)), general(o[1]))
	case "ADDQ":
		t.add("ADD", t.value(o[0]), general(o[1]))
	case "SUBQ":
		t.add("SUBS", t.value(o[0]), general(o[1]))
	case "XORQ":
		t.add("EOR", t.value(o[0]), general(o[1]))
	case "INCQ":
		t.add("ADD", "$1", general(o[0]))
	case "CMPQ":
		t.add("CMP", t.value(o[1]), t.value(o[0]))
	case "TESTQ":
		t.add("TST", t.value(o[1]), t.value(o[0]))
	default:
		return false
	}
	return true
}

// place spells a constant, a general register or an address.
func (t *translator) place(o operand.Op) string {
	switch o := o.(type) {
	case operand.Constant:
		return o.Asm()
	case operand.Mem:
		return t.address(o)
	}
	return general(o)
}

// value is place for arithmetic, which cannot read memory.
func (t *translator) value(o operand.Op) string {
	if operand.IsMem(o) {
		t.add("MOVD", t.place(o), spareGeneral)
		return spareGeneral
	}
	return t.place(o)
}
