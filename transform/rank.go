package transform

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/linalg"
)

// rankTolerance is the share of the correlation matrix's largest eigenvalue above which another counts in the rank.
const rankTolerance = 1e-10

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

// Redundant returns the bands that earlier ones determine, as many as the rank falls short.
func (m *Model) Redundant() []bands.Band { return reordered(m.Used(), m.redundantPlaces()) }

func (m *Model) redundantPlaces() []int {
	unexplained, order := linalg.Pivots(m.Correlations(), rankTolerance), make([]int, len(m.Covariance))
	floats.ArgsortStable(unexplained, order)
	return slices.Sorted(slices.Values(order[:len(order)-m.Rank]))
}

// checkWhitening returns an error unless the principal components within the rank can be given unit variance.
func (m *Model) checkWhitening() error {
	const (
		rounding = 1e-13  // of a variance, with room for three digits of the eigenvalue
		faintest = 1e-250 // of the largest eigenvalue; below it, the decomposition's squares underflow
	)
	if m.Rank == 0 || m.Matrix == Correlation {
		return nil
	}
	least := m.Eigenvalues[m.Rank-1]
	switch share := least / m.Eigenvalues[0]; {
	case share < faintest && m.Rank == len(m.Eigenvalues):
		return errors.New("the bands differ too much in scale to whiten their covariance; use --matrix correlation")
	case share >= rounding || m.Rank == len(m.Eigenvalues):
		return nil
	}
	// Where a redundant band dwarfs others, its rounding error becomes a component that mixes with theirs or takes its place.
	for _, b := range m.redundantPlaces() {
		if least < rounding*m.Covariance[b][b] {
			return fmt.Errorf("earlier bands determine %v, and its rounding error outweighs bands on a far smaller scale; "+
				"leave it out with --exclude-bands, or use --matrix correlation", m.Bands[b].Band)
		}
	}
	return nil
}
