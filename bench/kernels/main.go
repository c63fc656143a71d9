// Command kernels runs one kernel once on a chunk of pixels, so that bench/kernels/count can count its instructions.
// Without an argument it lists the kernels.
package main

import (
	"fmt"
	"os"

	"pcraster/internal/kernel"
)

const pixels, few, many, classes = 512, 6, 32, 12

func floats(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i * 7919 % 1000)
	}
	return x
}

func main() {
	src, dst, table := floats(many*pixels), floats(many*pixels), floats(many*many)
	plane, mask := dst[:pixels], make([]uint64, kernel.Words(pixels))
	bytes, split, whole := make([]byte, 16*pixels), make([]byte, 16*pixels), make([]int16, many*pixels)
	kernels := []struct {
		name string
		run  func()
	}{
		{"split-6-bands", func() { kernel.Deinterleave(split, 2*pixels, bytes, 2*few, 2, few, pixels) }},
		{"widen-int16", func() { kernel.Widen(dst, whole[:pixels]) }},
		{"narrow-int16", func() { kernel.Narrow(whole, plane) }},
		{"narrow-float32", func() { kernel.Narrow(kernel.View[float32](bytes), plane) }},
		{"find-valid", func() { kernel.Within(mask, plane, 1, 900) }},
		{"centre", func() { kernel.Centre(dst, src[:pixels], 1) }},
		{"sums-32-bands-float", func() { kernel.Gram(table, src, pixels, many, pixels) }},
		{"sums-32-bands-int16", func() { kernel.GramInt16(table, whole, pixels, many, pixels) }},
		{"affine-6-to-3", func() { kernel.Affine(dst, src, pixels, pixels, table, table[:few], table[:3]) }},
		{"affine-32-to-12", func() { kernel.Affine(dst, src, pixels, pixels, table, table[:many], table[:12]) }},
		{"least-distance-12-classes", func() { kernel.LeastLinear(plane, src, pixels, table[:3], table[:5*classes]) }},
		{"likeliest-12-classes", func() { kernel.LeastQuadratic(plane, src, pixels, table[:3], table[:11*classes]) }},
	}
	for _, k := range kernels {
		if len(os.Args) == 1 {
			fmt.Println(k.name, pixels)
		} else if os.Args[1] == k.name {
			k.run()
		}
	}
}
