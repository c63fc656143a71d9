package transform

import (
	"context"

	"pcraster/internal/linalg"
)

// decompose sets the eigenvalues, the eigenvectors and the rank.
func (m *Model) decompose(ctx context.Context, threads int) (err error) {
	if m.Eigenvalues, m.Eigenvectors, err = eigen(ctx, m.decomposed(), threads); err != nil {
		return err
	}
	values := m.Eigenvalues
	if m.Matrix == Covariance {
		var certain bool
		if m.Rank, certain = m.rankByBounds(); certain {
			return nil
		}
		if values, err = linalg.Eigenvalues(ctx, m.Correlations(), threads); err != nil {
			return err
		}
	}
	m.Rank = countAbove(values, rankTolerance*values[0])
	return nil
}

// decomposed returns the matrix whose eigenvectors the principal components are.
func (m *Model) decomposed() [][]float64 {
	if m.Anomalies != nil {
		return m.Anomalies.Products
	}
	if m.Matrix == Correlation {
		return m.Correlations()
	}
	return m.Covariance
}

// principal returns the PCA of the model's covariance by that matrix, whatever the model's own method.
func (m *Model) principal(ctx context.Context, matrix Matrix, threads int) (*Model, error) {
	if m.Method == PCA && m.Matrix == matrix {
		return m, nil
	}
	p := &Model{Options: Options{Method: PCA, Matrix: matrix}, Source: m.Source, Covariance: m.Covariance}
	return p, p.decompose(ctx, threads)
}

// Spectrum returns the PCA that the model starts from, without its eigenvectors and rank.
func (m *Model) Spectrum() (*Model, error) {
	p := &Model{Options: Options{Method: PCA, Matrix: m.Matrix}, Source: m.Source, Covariance: m.Covariance}
	values, err := linalg.Eigenvalues(context.Background(), p.decomposed(), 1)
	p.Eigenvalues = clamped(values)
	return p, err
}

// eigen returns a symmetric matrix's eigenvalues, descending and clamped at zero, and a unit eigenvector for each.
func eigen(ctx context.Context, matrix [][]float64, threads int) (values []float64, vectors [][]float64, err error) {
	values, vectors, err = linalg.Eigen(ctx, matrix, threads)
	return clamped(values), vectors, err
}

func clamped(eigenvalues []float64) []float64 {
	for k, v := range eigenvalues {
		eigenvalues[k] = max(v, 0)
	}
	return eigenvalues
}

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
		turned := linalg.Chain(ctx, threads, left, linalg.FromRows(rows[:left.Rows]))
		for k, row := range turned.AllRows() {
			copy(rows[k], row)
		}
	}
	return context.Cause(ctx)
}
