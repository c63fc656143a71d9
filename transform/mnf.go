package transform

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/linalg"
	"pcraster/stats"
)

// FitMNF is [Fit] for the minimum noise fraction: the solutions of C·v = λ·N·v, scaled to unit noise variance.
func FitMNF(
	ctx context.Context, used []bands.Band, moments *stats.Moments, evidence NoiseEvidence, options Options, threads int,
) (*Model, error) {
	options.Matrix = Correlation // any gives the same result, and this one most accurately
	m, err := Fit(ctx, used, moments, options, threads)
	if err != nil {
		return nil, err
	}
	if m.Noise, err = m.estimateNoise(ctx, evidence, threads); err != nil {
		return nil, err
	}
	if m.Noise.Estimate != ShiftNoise {
		m.Differences = NewDifferences(evidence.Differences)
	}
	s := m.sphere()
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
		return nil, fmt.Errorf("%w: its matrix is singular, because %s; "+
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
	return fmt.Sprintf("a combination of bands %s has no noise", bands.Format(list))
}
