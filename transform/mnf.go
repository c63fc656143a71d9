package transform

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/linalg"
	"pcraster/stats"
)

// Noise is estimated from the differences between valid pixels and their lower-right neighbours.
type Noise struct {
	Count      int64       `json:"count"`      // of differences
	Mean       []float64   `json:"mean"`       // of the differences, so that scenes can be pooled
	Covariance [][]float64 `json:"covariance"` // half of theirs
}

// ErrNoise is in the error of a fit whose noise cannot be estimated or inverted.
var ErrNoise = errors.New("cannot estimate the noise")

// FitMNF is [Fit] for the minimum noise fraction: the solutions of C·v = λ·N·v, scaled to
// unit noise variance. differences are the moments of a [stats.Differences], after scale.
func FitMNF(ctx context.Context, used []bands.Band, moments, differences *stats.Moments, options Options, threads int) (*Model, error) {
	options.Matrix = Correlation // any gives the same result, and this one most accurately
	m, err := Fit(ctx, used, moments, options, threads)
	if err != nil {
		return nil, err
	}
	s := m.sphere()
	if differences.Count <= int64(s.rank) {
		return nil, fmt.Errorf("%w: too few pixels; the count with a valid lower-right neighbour is %d, and %d independent bands need more than %d",
			ErrNoise, differences.Count, s.rank, s.rank)
	}
	m.Noise = &Noise{differences.Count, differences.Mean, scaled(0.5, differences.Covariance())}
	// Where the data have unit variance in every direction, the noise's eigenvalues are the noise fractions.
	m.Eigenvectors = nil // the sphere has all that they held
	whiten := linalg.FromRows(s.weights[:s.rank])
	noise, err := product(ctx, threads, whiten, linalg.FromRows(m.Noise.Covariance), whiten.Transposed())
	if err != nil {
		return nil, err
	}
	fractions, directions, err := eigen(ctx, noise.AllRows(), threads)
	if err != nil {
		return nil, err
	}
	slices.Reverse(fractions)
	slices.Reverse(directions)
	if err = s.turn(ctx, directions, threads); err != nil {
		return nil, err
	}
	if !(fractions[0] > noiselessFraction*max(1, fractions[s.rank-1])) {
		return nil, fmt.Errorf("%w: its matrix is singular, because %s between neighbouring pixels; "+
			"leave out such bands with --exclude-bands", ErrNoise, m.noiseless(s.weights[0]))
	}
	clear(m.Eigenvalues)
	for k, fraction := range fractions {
		m.Eigenvalues[k] = 1 / fraction
		s.stretch(k, math.Sqrt(m.Eigenvalues[k]))
	}
	m.Method, m.Matrix, m.Eigenvectors, m.Loadings = MNF, Covariance, s.weights, s.loadings
	m.Reorient(options.Orient)
	return m, nil
}

// noiselessFraction is below the rounding noise of 16-bit data that fill their range.
const noiselessFraction = 1e-11

// noiseless names the bands that weigh in a combination without noise.
func (m *Model) noiseless(weights []float64) string {
	parts := m.Variances()
	for b, variance := range parts {
		parts[b] = math.Abs(weights[b]) * math.Sqrt(variance)
	}
	var list []bands.Band
	for b, largest := 0, floats.Max(parts); b < len(parts); b++ {
		if parts[b] > 0.01*largest {
			list = append(list, m.Bands[b].Band)
		}
	}
	if len(list) == 1 {
		return fmt.Sprintf("%v has no noise", list[0])
	}
	return fmt.Sprintf("a combination of bands %s has no noise", bands.FormatNumbers(bands.NumbersOf(list)))
}

func scaled(factor float64, matrix [][]float64) [][]float64 {
	for _, row := range matrix {
		floats.Scale(factor, row)
	}
	return matrix
}

// differences returns the moments that the noise came from, for its bands in that order.
func (n *Noise) differences(order []int) *stats.Moments {
	mean := reordered(n.Mean, order)
	return stats.FromCovariance(n.Count, mean, mean, mean, scaled(2, reorderedMatrix(n.Covariance, order)))
}
