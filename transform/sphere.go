package transform

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/linalg"
)

// sphere is a map to uncorrelated scores and its inverse, a row for each
// component. The first rank scores have unit variance, and the rest none to speak of.
type sphere struct {
	weights, loadings [][]float64
	rank              int
}

// sphere returns the whitened components of a PCA model.
func (m *Model) sphere() (s sphere) {
	whitened := *m
	whitened.Whiten = true
	for k, eigenvalue := range m.Eigenvalues {
		c := whitened.Component(k + 1)
		s.weights, s.loadings = append(s.weights, c.Weights), append(s.loadings, c.Loadings)
		if k < m.Rank && eigenvalue > 0 {
			s.rank++
		}
	}
	return s
}

// rotate replaces the leading components by combinations of them: the rows of an orthogonal matrix.
func (s sphere) rotate(ctx context.Context, rotation [][]float64, threads int) error {
	left := linalg.FromRows(rotation)
	for _, rows := range [][][]float64{s.weights, s.loadings} {
		turned, err := product(ctx, threads, left, linalg.FromRows(rows[:left.Rows]))
		if err != nil {
			return err
		}
		for k, row := range turned.AllRows() {
			copy(rows[k], row)
		}
	}
	return nil
}

// stretch multiplies a component's scores by a factor.
func (s sphere) stretch(k int, factor float64) {
	floats.Scale(factor, s.weights[k])
	floats.Scale(1/factor, s.loadings[k])
}
