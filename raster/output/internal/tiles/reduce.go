package tiles

import (
	"math"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// reducer makes overviews, a row at a time. It averages in float64, with NaN for an invalid pixel.
type reducer struct {
	*Layout
	upper, lower, means []float64
	stored              []byte
	valid, spare        pixel.Mask
}

func newReducer(l *Layout) *reducer {
	n := ints.RoundUp(l.Tile.X, 2*kernel.Word)
	return &reducer{
		Layout: l,
		upper:  kernel.Aligned[float64](n), lower: kernel.Aligned[float64](n), means: kernel.Aligned[float64](n / 2),
		stored: kernel.Aligned[byte](8 * n), valid: pixel.NewMask(n), spare: pixel.NewMask(n),
	}
}

// halve fills dst, each of whose pixels stands for a square of four in src. At an odd edge there are fewer.
func (r *reducer) halve(dst, src patch) {
	for plane := range src.planes {
		for y := dst.Min.Y; y < dst.Max.Y; y++ {
			switch {
			case r.Nearest:
				r.pick(dst.row(plane, y), src.row(plane, 2*y), src.sizes[plane])
			case plane == r.groupBands():
				r.unite(dst.row(plane, y), src.row(plane, 2*y), src.row(plane, min(2*y+1, src.Max.Y-1)))
			default:
				r.load(r.upper, src, plane, 2*y)
				r.load(r.lower, src, plane, min(2*y+1, src.Max.Y-1))
				r.average(dst.row(plane, y))
			}
		}
	}
}

// pick takes every second value.
func (r *reducer) pick(dst, src []byte, size int) {
	kernel.Deinterleave(r.stored, len(dst), src, 2*size, size, 1, len(dst)/size)
	copy(dst, r.stored)
}

// unite halves two rows of a mask: a pixel is valid if any of its four is.
func (r *reducer) unite(dst, upper, lower []byte) {
	kernel.Widen(r.upper, upper)
	kernel.Widen(r.lower, lower)
	clear(r.upper[len(upper):])
	clear(r.lower[len(lower):])
	kernel.Halve(r.means, r.upper, r.lower)
	r.blankWithin(r.means, 1, math.MaxUint8, math.MaxUint8)
	kernel.Narrow(dst, r.means[:len(dst)])
}

// load unpacks a row, with NaN at invalid pixels and beyond its end.
func (r *reducer) load(values []float64, src patch, plane, y int) {
	if r.Masked {
		kernel.Widen(values, src.row(r.groupBands(), y))
		kernel.Within(r.valid, values, 1, math.MaxUint8)
	}
	r.Type.Unpack(values[:src.Dx()], src.row(plane, y))
	if r.Masked {
		kernel.Blank(values, r.valid, math.NaN())
	} else if !math.IsNaN(r.NoData) {
		r.blankWithin(values, r.NoData, r.NoData, math.NaN())
	}
	for i := src.Dx(); i < len(values); i++ {
		values[i] = math.NaN()
	}
}

// blankWithin replaces the values from lo to hi.
func (r *reducer) blankWithin(values []float64, lo, hi, replacement float64) {
	kernel.Within(r.spare, values, lo, hi)
	kernel.Blank(values, r.spare.Invert(), replacement)
}

func (r *reducer) average(dst []byte) {
	kernel.Halve(r.means, r.upper, r.lower)
	valid := r.valid[:len(r.means)/kernel.Word]
	kernel.Within(valid, r.means, math.Inf(-1), math.Inf(1))
	if r.Mend != nil {
		r.Mend(r.means, valid, r.spare[:len(valid)])
	}
	kernel.Blank(r.means, valid, r.NoData) // a NaN too, whose bits would depend on the processor
	r.Type.Pack(dst, r.means[:len(dst)/r.Type.Size()])
}
