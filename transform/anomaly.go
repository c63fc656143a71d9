package transform

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/raster/pixel"
)

// Distance is the score |W·(x − Centre)|², or its root, for a lower triangular W. It is a [pixel.Op].
type Distance struct {
	factor Affine
	root   bool
}

// newDistance takes any map of at most as many rows as bands. A triangle that gives the same lengths halves the work.
func newDistance(ctx context.Context, rows [][]float64, centre []float64, root bool, threads int) (Distance, error) {
	// Reversing the bands before and after turns the upper triangle of a QR decomposition into a lower one.
	reversed := linalg.FromRows(rows)
	for _, row := range reversed.AllRows() {
		slices.Reverse(row)
	}
	lower, err := linalg.Triangle(ctx, reversed.Transposed(), threads)
	w := lower.Transposed().Values
	slices.Reverse(w)
	return Distance{Affine{w, centre, make([]float64, len(centre))}, root}, err
}

// Outputs implements [pixel.Op].
func (d Distance) Outputs() int { return 1 }

// Apply implements [pixel.Op].
func (d Distance) Apply(dst, src *pixel.Chunk) {
	scores := dst.Plane(0)
	kernel.Quadratic(scores, src.Values, src.Stride, d.factor.W, d.factor.Centre, 0, true)
	if d.root {
		for i, square := range scores {
			scores[i] = math.Sqrt(square)
		}
	}
}

// FromStored returns the same score taking stored values, where x = stored·scale + offset.
func (d Distance) FromStored(scale, offset []float64) Distance {
	return Distance{d.factor.FromStored(scale, offset), d.root}
}

// whitening returns rows that take the model's pixels to unit variance in each direction in which they vary.
func (m *Model) whitening(ctx context.Context, threads int) ([][]float64, error) {
	p, err := m.principal(ctx, Correlation, threads)
	if err != nil {
		return nil, err
	}
	s := p.sphere()
	if s.rank == 0 {
		return nil, errors.New("every band is constant, so no pixel differs from the background")
	}
	return s.weights[:s.rank], nil
}

// RX returns the squared Mahalanobis distance from the mean, in the directions in which the fitted pixels vary.
func (m *Model) RX(ctx context.Context, threads int) (Distance, error) {
	rows, err := m.whitening(ctx, threads)
	if err != nil {
		return Distance{}, err
	}
	return newDistance(ctx, rows, m.Mean, false, threads)
}

// Residual returns the root mean square, over the bands, of what the components of those
// numbers fail to reconstruct. For a correlation matrix each band counts in its standard deviations.
func (m *Model) Residual(ctx context.Context, numbers []int, threads int) (Distance, error) {
	components, n := m.Pick(numbers), len(m.Mean)
	rows := slices.Collect(slices.Chunk(m.Inverse(components).After(m.Forward(components)).W, n))
	for b, divisor := range m.divisors() {
		rows[b][b]--
		floats.Scale(1/(divisor*math.Sqrt(float64(n))), rows[b])
	}
	return newDistance(ctx, rows, m.Mean, true, threads)
}
