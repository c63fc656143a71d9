package transform

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/linalg"
)

// Background is the pixels among which targets are sought.
type Background struct {
	centre []float64
	// whitening takes the bands to unit variance, or energy, in each direction that counts.
	whitening [][]float64
}

// Background returns the fitted pixels as the components of those numbers see them, or as all bands do for nil.
// If uncentered, it takes their energy about zero in place of their variance about the mean.
func (m *Model) Background(ctx context.Context, numbers []int, uncentered bool, threads int) (b Background, err error) {
	b.centre = m.Mean
	seen := m
	if uncentered {
		b.centre = make([]float64, len(m.Mean))
		seen = &Model{}
		for i, row := range m.Covariance {
			energy := floats.ScaleTo(make([]float64, len(row)), float64(m.Count-1)/float64(m.Count), row)
			floats.AddScaled(energy, m.Mean[i], m.Mean)
			seen.Covariance = append(seen.Covariance, energy)
		}
	}
	if numbers == nil {
		b.whitening, err = seen.whitening(ctx, threads)
		return b, err
	}
	var rows [][]float64
	for _, c := range m.Pick(numbers) {
		if c.Number <= m.Rank { // the others hold rounding error, which whitening would make count
			rows = append(rows, c.Weights)
		}
	}
	if rows == nil {
		return b, errors.New("the pixels do not vary in the chosen components")
	}
	weights := linalg.FromRows(rows)
	within := linalg.Chain(ctx, threads, weights, linalg.FromRows(seen.Covariance), weights.Transposed())
	if rows, err = (&Model{Covariance: within.AllRows()}).whitening(ctx, threads); err != nil {
		return b, err
	}
	b.whitening = linalg.Chain(ctx, threads, linalg.FromRows(rows), weights).AllRows()
	return b, context.Cause(ctx)
}

// MatchedFilter returns the map of least variance over the background that is 1 at the target and 0 at its mean.
// If that is uncentered, it is the map of least energy that is 0 at zero: constrained energy minimisation.
func (b Background) MatchedFilter(target []float64) (Affine, error) {
	if len(target) != len(b.centre) {
		return Affine{}, fmt.Errorf("the target has %d values for %d bands", len(target), len(b.centre))
	}
	contrast, weights := linalg.Minus(target, b.centre), make([]float64, len(target))
	for _, row := range b.whitening {
		floats.AddScaled(weights, floats.Dot(row, contrast), row)
	}
	squaredDistance := floats.Dot(weights, contrast)
	if !(squaredDistance > 1e-12) || math.IsInf(squaredDistance, 0) {
		return Affine{}, errors.New("the target does not differ from the background in any direction " +
			"in which the pixels vary, or is too large to compare")
	}
	floats.Scale(1/squaredDistance, weights)
	return Affine{weights, b.centre, []float64{0}}, nil
}
