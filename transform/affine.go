package transform

import (
	"context"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/raster/pixel"
)

// Affine is the map y = W·(x − Centre) + Bias, and a [pixel.Op]. Keeping the
// centre apart from the bias saves the digits of data far from zero.
type Affine struct {
	W      []float64 // len(Bias) rows of len(Centre) weights
	Centre []float64
	Bias   []float64
}

// Identity returns the map that leaves so many bands as they are.
func Identity(bands int) Affine {
	a := Affine{make([]float64, bands*bands), make([]float64, bands), make([]float64, bands)}
	for b := range bands {
		a.W[b*bands+b] = 1
	}
	return a
}

// IsIdentity reports whether an operation is an affine map that changes nothing.
func IsIdentity(op pixel.Op) bool {
	a, isAffine := op.(Affine)
	return isAffine && slices.Equal(a.Centre, a.Bias) && slices.Equal(a.W, Identity(len(a.Bias)).W)
}

// At returns the image of one point.
func (a Affine) At(x []float64) []float64 {
	y := slices.Clone(a.Bias)
	for i, w := range a.W {
		b := i % len(a.Centre)
		y[i/len(a.Centre)] += w * (x[b] - a.Centre[b])
	}
	return y
}

// After returns the map that applies first and then a.
func (a Affine) After(first Affine) Affine {
	left, right := linalg.Over(a.W, len(a.Centre)), linalg.Over(first.W, len(first.Centre))
	w := linalg.Chain(context.Background(), 1, left, right)
	return Affine{w.Values, first.Centre, a.At(first.Bias)}
}

// Outputs implements [pixel.Op].
func (a Affine) Outputs() int { return len(a.Bias) }

// Apply implements [pixel.Op].
func (a Affine) Apply(dst, src *pixel.Chunk) {
	kernel.Affine(dst.Values, src.Values, src.Stride, src.Padded(), a.W, a.Centre, a.Bias)
}

// Before returns a sink that passes next what an operation makes of each chunk. The identity costs nothing.
func Before(op pixel.Op, next pixel.Sink) pixel.Sink {
	if IsIdentity(op) {
		return next
	}
	return pixel.Through(op, next)
}

// BeforeBoth is [Before] for two operations in turn. Two affine maps cost only as much as one.
func BeforeBoth(first, second pixel.Op, next pixel.Sink) pixel.Sink {
	a, isFirstAffine := first.(Affine)
	if b, isAffine := second.(Affine); isAffine && isFirstAffine {
		return pixel.Through(b.After(a), next)
	}
	return Before(first, pixel.Through(second, next))
}

func (a Affine) clone() Affine {
	return Affine{slices.Clone(a.W), slices.Clone(a.Centre), slices.Clone(a.Bias)}
}

// FromStored returns the same map taking stored values, where x = stored·scale + offset.
func (a Affine) FromStored(scale, offset []float64) Affine {
	a = a.clone()
	for i := range a.W {
		a.W[i] *= scale[i%len(a.Centre)]
	}
	for b := range a.Centre {
		a.Centre[b] = (a.Centre[b] - offset[b]) / scale[b]
	}
	return a
}

// ToStored returns the same map giving stored values, where y = stored·scale + offset.
func (a Affine) ToStored(scale, offset []float64) Affine {
	a = a.clone()
	for i := range a.W {
		a.W[i] /= scale[i/len(a.Centre)]
	}
	for r := range a.Bias {
		a.Bias[r] = (a.Bias[r] - offset[r]) / scale[r]
	}
	return a
}

// Rows returns the map that gives only those outputs, counted from 0.
func (a Affine) Rows(outputs ...int) Affine {
	some, n := Affine{Centre: a.Centre}, len(a.Centre)
	for _, row := range outputs {
		some.W, some.Bias = append(some.W, a.W[row*n:][:n]...), append(some.Bias, a.Bias[row])
	}
	return some
}
