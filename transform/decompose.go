package transform

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/linalg"
)

const rankTolerance = 1e-10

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
	if m.Matrix == Correlation {
		return m.Correlations()
	}
	return m.Covariance
}

// rankByBounds finds the rank from the covariance's eigenvalues, if they leave no doubt. By Ostrowski's theorem,
// each eigenvalue of the correlation matrix is the covariance's over something between the least and the most variance.
func (m *Model) rankByBounds() (rank int, certain bool) {
	variances, n := m.Variances(), float64(len(m.Eigenvalues))
	least, most := math.Inf(1), floats.Max(variances)
	for _, variance := range variances {
		if variance > 0 { // a constant band adds an eigenvalue of zero to both matrices
			least = min(least, variance)
		}
	}
	if least < 0x1p-900 || most <= 0 {
		return 0, false
	}
	rounding := 0x1p-50 * math.Sqrt(n) * m.Eigenvalues[0]
	// The correlation matrix's largest eigenvalue lies between these.
	lo, hi := max(1, m.Eigenvalues[0]/most), min(n, m.Eigenvalues[0]/least)
	rank = countAbove(m.Eigenvalues, rankTolerance*hi*most+rounding)
	return rank, rank == countAbove(m.Eigenvalues, rankTolerance*lo*least-rounding)
}

func countAbove(values []float64, limit float64) int {
	return floats.Count(func(v float64) bool { return v > limit }, values)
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

// product returns the product of the factors, from left to right.
func product(ctx context.Context, threads int, first linalg.Matrix, others ...linalg.Matrix) (p linalg.Matrix, err error) {
	p = first
	for i := 0; i < len(others) && err == nil; i++ {
		p, err = linalg.Product(ctx, p, others[i], threads)
	}
	return p, err
}
