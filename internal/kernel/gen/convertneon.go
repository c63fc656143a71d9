package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/reg"

	"pcraster/internal/kernel/gen/neon"
)

// A widening is NEON's steps from a stored type to float64. A step of two instructions makes two registers of each.
type widening [][]string

var (
	fromFloat32 = widening{{"FCVTL d.2D, n.2S", "FCVTL2 d.2D, n.4S"}}
	fromInt32   = widening{{"SXTL d.2D, n.2S", "SXTL2 d.2D, n.4S"}, {"SCVTF d.2D, n.2D"}}
	// Integers of 16 bits are exact in float32, where four are converted at once.
	fromSmall  = append(widening{{"SCVTF d.4S, n.4S"}}, fromFloat32...)
	fromInt16  = append(widening{{"SXTL d.4S, n.4H", "SXTL2 d.4S, n.8H"}}, fromSmall...)
	fromUint16 = append(widening{{"UXTL d.4S, n.4H", "UXTL2 d.4S, n.8H"}}, fromSmall...)
	fromInt8   = append(widening{{"SXTL d.8H, n.8B", "SXTL2 d.8H, n.16B"}}, fromInt16...)
	fromUint8  = append(widening{{"UXTL d.8H, n.8B", "UXTL2 d.8H, n.16B"}}, fromInt16...)
)

func convertersNEON() {
	widen := func(kind string, size int, steps widening) {
		arm.converter("widen"+kind, widenSignature, 8, size, func(dst, src Register) {
			arm.storeRun(dst, widenNEON(arm.loadRun(src, convertStep*size/arm.bytes), steps))
		})
	}
	widen("Uint8", 1, fromUint8)
	widen("Int8", 1, fromInt8)
	widen("Uint16", 2, fromUint16)
	widen("Int16", 2, fromInt16)
	widen("Int32", 4, fromInt32)
	widen("Float32", 4, fromFloat32)

	narrow := func(kind string, size int, convert func(values []VecVirtual, size int) []VecVirtual) {
		arm.converter("narrow"+kind, narrowSignature, size, 8, func(dst, src Register) {
			arm.storeRun(dst, convert(arm.loadRun(src, convertStep/arm.lanes()), size))
		})
	}
	narrow("Int8", 1, toIntegers)
	narrow("Int16", 2, toIntegers)
	narrow("Int32", 4, toIntegers)
	narrow("Float32", 4, toFloat32)
}

func widenNEON(values []VecVirtual, steps widening) []VecVirtual {
	for _, step := range steps {
		var wider []VecVirtual
		for _, v := range values {
			for _, form := range step {
				wider = append(wider, neon.Of(form, v))
			}
		}
		values = wider
	}
	return values
}

// toIntegers rounds, and keeps the low bytes, which suits signed and unsigned types alike.
func toIntegers(values []VecVirtual, size int) []VecVirtual {
	for _, v := range values {
		neon.Emit("FCVTNS d.2D, n.2D", v, v)
	}
	for step, form := range []string{"UZP1 d.4S, n.4S, m.4S", "UZP1 d.8H, n.8H, m.8H", "UZP1 d.16B, n.16B, m.16B"} {
		if 8>>step > size {
			values = pairwise(form, values)
		}
	}
	return values
}

func toFloat32(values []VecVirtual, _ int) (narrow []VecVirtual) {
	for pair := range slices.Chunk(values, 2) {
		v := neon.Of("FCVTN d.2S, n.2D", pair[0])
		neon.Emit("FCVTN2 d.4S, n.2D", v, pair[1])
		narrow = append(narrow, v)
	}
	return narrow
}
