package neon

import (
	"fmt"
	"strings"
)

// encodings holds vector instructions in ARM's notation, with d, n and m for their registers, and
// the word that they make with register 0 for each. Go's assembler lacks most of them.
var encodings = map[string]uint32{
	"MOV d.16B, n.16B":             0x4ea01c00, // with n in the place of m too
	"NOT d.16B, n.16B":             0x6e205800,
	"AND d.16B, n.16B, m.16B":      0x4e201c00,
	"EOR d.16B, n.16B, m.16B":      0x6e201c00,
	"BIT d.16B, n.16B, m.16B":      0x6ea01c00,
	"BIF d.16B, n.16B, m.16B":      0x6ee01c00,
	"CMTST d.2D, n.2D, m.2D":       0x4ee08c00,
	"SHL d.2D, n.2D, #52":          0x4f745400,
	"USHR d.2D, n.2D, #2":          0x6f7e0400,
	"ADD d.16B, n.16B, m.16B":      0x4e208400,
	"ADD d.8H, n.8H, m.8H":         0x4e608400,
	"ADD d.4S, n.4S, m.4S":         0x4ea08400,
	"ADD d.2D, n.2D, m.2D":         0x4ee08400,
	"SUB d.16B, n.16B, m.16B":      0x6e208400,
	"SUB d.8H, n.8H, m.8H":         0x6e608400,
	"SUB d.4S, n.4S, m.4S":         0x6ea08400,
	"SUB d.2D, n.2D, m.2D":         0x6ee08400,
	"ADDP d.16B, n.16B, m.16B":     0x4e20bc00,
	"SADDLP d.2D, n.4S":            0x4ea02800,
	"SMLAL d.4S, n.4H, m.4H":       0x0e608000,
	"SMLAL2 d.4S, n.8H, m.8H":      0x4e608000,
	"FADD d.2D, n.2D, m.2D":        0x4e60d400,
	"FSUB d.2D, n.2D, m.2D":        0x4ee0d400,
	"FMUL d.2D, n.2D, m.2D":        0x6e60dc00,
	"FDIV d.2D, n.2D, m.2D":        0x6e60fc00,
	"FMLA d.2D, n.2D, m.2D":        0x4e60cc00,
	"FMLS d.2D, n.2D, m.2D":        0x4ee0cc00,
	"FADDP d.2D, n.2D, m.2D":       0x6e60d400,
	"FMINNM d.2D, n.2D, m.2D":      0x4ee0c400,
	"FMAXNM d.2D, n.2D, m.2D":      0x4e60c400,
	"FCMEQ d.2D, n.2D, m.2D":       0x4e60e400,
	"FCMGE d.2D, n.2D, m.2D":       0x6e60e400,
	"FCMGT d.2D, n.2D, m.2D":       0x6ee0e400,
	"SCVTF d.4S, n.4S":             0x4e21d800,
	"SCVTF d.2D, n.2D":             0x4e61d800,
	"FCVTNS d.2D, n.2D":            0x4e61a800,
	"FCVTL d.2D, n.2S":             0x0e617800,
	"FCVTL2 d.2D, n.4S":            0x4e617800,
	"FCVTN d.2S, n.2D":             0x0e616800,
	"FCVTN2 d.4S, n.2D":            0x4e616800,
	"UXTL d.8H, n.8B":              0x2f08a400,
	"UXTL2 d.8H, n.16B":            0x6f08a400,
	"UXTL d.4S, n.4H":              0x2f10a400,
	"UXTL2 d.4S, n.8H":             0x6f10a400,
	"SXTL d.8H, n.8B":              0x0f08a400,
	"SXTL2 d.8H, n.16B":            0x4f08a400,
	"SXTL d.4S, n.4H":              0x0f10a400,
	"SXTL2 d.4S, n.8H":             0x4f10a400,
	"SXTL d.2D, n.2S":              0x0f20a400,
	"SXTL2 d.2D, n.4S":             0x4f20a400,
	"ZIP1 d.16B, n.16B, m.16B":     0x4e003800,
	"ZIP2 d.16B, n.16B, m.16B":     0x4e007800,
	"ZIP1 d.8H, n.8H, m.8H":        0x4e403800,
	"ZIP2 d.8H, n.8H, m.8H":        0x4e407800,
	"ZIP1 d.4S, n.4S, m.4S":        0x4e803800,
	"ZIP2 d.4S, n.4S, m.4S":        0x4e807800,
	"ZIP1 d.2D, n.2D, m.2D":        0x4ec03800,
	"ZIP2 d.2D, n.2D, m.2D":        0x4ec07800,
	"UZP1 d.16B, n.16B, m.16B":     0x4e001800,
	"UZP1 d.8H, n.8H, m.8H":        0x4e401800,
	"UZP1 d.4S, n.4S, m.4S":        0x4e801800,
	"EXT d.16B, n.16B, m.16B, #8":  0x6e004000,
	"EXT d.16B, n.16B, m.16B, #12": 0x6e006000,
	"EXT d.16B, n.16B, m.16B, #14": 0x6e007000,
	"EXT d.16B, n.16B, m.16B, #15": 0x6e007800,
	"DUP d.16B, n.B[15]":           0x4e1f0400,
	"DUP d.8H, n.H[7]":             0x4e1e0400,
	"DUP d.4S, n.S[3]":             0x4e1c0400,
	"DUP d.2D, n.D[1]":             0x4e180400,
}

const move = "MOV d.16B, n.16B"

// readsDestination lists the instructions that keep or add to what d holds.
var readsDestination = []string{"BIT", "BIF", "SMLAL", "SMLAL2", "FMLA", "FMLS", "FCVTN2"}

// encode returns the instruction with those register numbers as a WORD, and as text for its reader.
func encode(form string, d, n, m int) (word, text string) {
	bits, known := encodings[form]
	if !known {
		panic("no encoding for " + form)
	}
	if form == move {
		m = n
	}
	name := func(number int) string { return fmt.Sprintf("V%d.", number) }
	text = strings.NewReplacer("d.", name(d), "n.", name(n), "m.", name(m)).Replace(form)
	return fmt.Sprintf("$0x%08x", bits|uint32(m<<16|n<<5|d)), text
}
