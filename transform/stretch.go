package transform

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Decorrelation returns the decorrelation stretch: it whitens the principal components of that matrix,
// turns them back, and gives each band its own mean and standard deviation again. The bands come out
// uncorrelated, unless the rank falls short: directions in which the pixels do not vary are not stretched.
func (m *Model) Decorrelation(ctx context.Context, matrix Matrix, threads int) (Affine, error) {
	p, err := m.principal(ctx, matrix, threads)
	if err == nil {
		err = p.checkWhitening()
	}
	if err != nil {
		return Affine{}, err
	}
	s, n := p.sphere(), len(m.Mean)
	a := Affine{make([]float64, n*n), m.Mean, m.Mean}
	for b, variance := range m.Variances() {
		row, reached := a.W[b*n:][:n], 0.0
		for k, vector := range p.Eigenvectors[:s.rank] {
			floats.AddScaled(row, vector[b], s.weights[k])
			reached += vector[b] * vector[b]
		}
		if reached > 0 {
			floats.Scale(math.Sqrt(variance/reached), row)
		}
	}
	return a, nil
}

// Display is a [pixel.Op] that spreads a range of each of a map's outputs over 0 to 255, and clips the rest.
type Display struct{ Affine }

// NewDisplay returns the display of a's outputs from lo to hi. An empty range is mid-grey.
func NewDisplay(a Affine, lo, hi []float64) Display {
	step, origin := make([]float64, len(lo)), slices.Clone(lo)
	for b := range step {
		if step[b] = (hi[b] - lo[b]) / math.MaxUint8; !(step[b] > 0) {
			step[b], origin[b] = 1, lo[b]-128
		}
	}
	return Display{a.ToStored(step, origin)}
}

// Apply implements [pixel.Op].
func (d Display) Apply(dst, src *pixel.Chunk) {
	d.Affine.Apply(dst, src)
	var room [pixel.MaxCapacity / kernel.Word]uint64
	for b := range dst.Bands {
		kernel.Within(room[:], dst.Plane(b), 0, math.Inf(1))
		kernel.Blank(dst.Plane(b), room[:], 0)
		kernel.Within(room[:], dst.Plane(b), 0, math.MaxUint8)
		kernel.Blank(dst.Plane(b), room[:], math.MaxUint8)
	}
}
