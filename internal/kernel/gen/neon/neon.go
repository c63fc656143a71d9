// Package neon lets avo, which knows only amd64, write arm64 assembly.
//
// A kernel is described with avo's instructions, in which a YMM register stands for one of NEON's 32 registers of
// 16 bytes. Once avo has allotted the registers, [Translate] replaces each instruction by those of arm64 that do the
// same. Where the two sets have nothing alike, as in conversions, the kernel names NEON's instruction with [Emit].
package neon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Emit adds an instruction that is listed in encodings. The registers come in ARM's order: d, n and m.
func Emit(form string, registers ...operand.Op) {
	mnemonic, _, _ := strings.Cut(form, " ")
	inputs := registers[1:]
	if slices.Contains(readsDestination, mnemonic) {
		inputs = registers
	}
	build.Instruction(&ir.Instruction{
		Opcode: form, Operands: registers, Inputs: slices.Clone(inputs), Outputs: []operand.Op{registers[0]},
	})
}

// Of emits an instruction whose result goes to a new register, and returns that.
func Of(form string, sources ...operand.Op) reg.VecVirtual {
	d := build.YMM()
	Emit(form, append([]operand.Op{d}, sources...)...)
	return d
}

// Translate is a pass that turns a compiled function into arm64's.
func Translate(f *ir.Function) error {
	var t translator
	for _, node := range f.Nodes {
		in, isInstruction := node.(*ir.Instruction)
		if !isInstruction {
			t.nodes = append(t.nodes, node)
			continue
		}
		if slices.ContainsFunc(in.Registers(), isSpare) {
			return fmt.Errorf("%s needs more than %d vector registers", f.Name, spare)
		}
		if !t.scalar(in) && !t.vector(in) {
			return fmt.Errorf("%s: %s has no translation to arm64", f.Name, in.Opcode)
		}
	}
	f.Nodes, f.ISA, f.LocalSize = t.nodes, nil, 0
	return nil
}

// Registers that hold nothing from one of avo's instructions to the next. avo hands out the lowest first.
const (
	spare        = 31 // a vector
	spareGeneral = "R19"
)

func isSpare(r reg.Register) bool { return r.Kind() == reg.KindVector && number(r) == spare }

// translator gathers the instructions of one function.
type translator struct {
	nodes []ir.Node
	last  access // the latest load or store of a vector, which the next may join
}

// text is an operand that is already spelled for Go's arm64 assembler.
type text string

func (t text) Asm() string { return string(t) }

func (t *translator) add(opcode string, operands ...string) {
	in := &ir.Instruction{Opcode: opcode}
	for _, o := range operands {
		in.Operands = append(in.Operands, text(o))
	}
	t.nodes = append(t.nodes, in)
}

func number(r operand.Op) int { return int(reg.ToPhysical(r.(reg.Register)).PhysicalIndex()) }

func general(r operand.Op) string { return fmt.Sprint("R", number(r)) }

// address spells a memory operand. What arm64 cannot address directly is first worked out in the spare register.
func (t *translator) address(m operand.Mem) string {
	switch {
	case m.Base == reg.FramePointer:
		return m.Asm()
	case m.Base == reg.StaticBase || m.Index != nil:
		return "(" + t.pointer(m) + ")"
	}
	return fmt.Sprintf("%d(%s)", m.Disp, general(m.Base))
}

// pointer returns a register that holds the address of m.
func (t *translator) pointer(m operand.Mem) string {
	if m.Base == reg.FramePointer || m.Base == reg.StaticBase {
		t.add("MOVD", "$"+m.Asm(), spareGeneral)
		return spareGeneral
	}
	base := general(m.Base)
	if m.Index != nil {
		shift := slices.Index([]uint8{1, 2, 4, 8}, m.Scale)
		t.add("ADD", fmt.Sprintf("%s<<%d", general(m.Index), shift), base, spareGeneral)
		base = spareGeneral
	}
	if m.Disp != 0 {
		t.add("ADD", fmt.Sprint("$", m.Disp), base, spareGeneral)
		base = spareGeneral
	}
	return base
}
