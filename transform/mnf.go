package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/note"
)

// fitMNFOrPart lets a part that is too small or too flat to show its noise still count in the whole.
func fitMNFOrPart(ctx context.Context, e Evidence, r Request) (*Model, error) {
	m, err := fitMNF(ctx, e, r)
	if !r.IsPart || !errors.Is(err, ErrNoise) {
		return m, err
	}
	if m, err = fitPCA(ctx, e, r); err != nil {
		return nil, err
	}
	m.Differences = NewDifferences(e.Differences)
	m.Differences.Requested = cmp.Or(r.Noise, AutoNoise)
	return m, nil
}

// fitMNF is [Fit] for the minimum noise fraction: the solutions of C·v = λ·N·v, scaled to unit noise variance.
func fitMNF(ctx context.Context, evidence Evidence, r Request) (*Model, error) {
	r.Matrix = Correlation // any gives the same result, and this one most accurately
	m, err := fitPCA(ctx, evidence, r)
	if err != nil {
		return nil, err
	}
	if m.Noise, err = m.estimateNoise(ctx, evidence, r); err != nil {
		return nil, err
	}
	if m.Noise.Estimate != ShiftNoise {
		m.Differences = NewDifferences(evidence.Differences)
	}
	s := m.sphere()
	// Where the data have unit variance in every direction, the noise's eigenvalues are the noise fractions.
	m.Eigenvectors = nil // the sphere has all that they held
	whiten := linalg.FromRows(s.weights[:s.rank])
	noise := linalg.Chain(ctx, r.Threads, whiten, linalg.FromRows(m.Noise.Covariance), whiten.Transposed())
	fractions, directions, err := eigen(ctx, noise.AllRows(), r.Threads)
	if err != nil {
		return nil, err
	}
	slices.Reverse(fractions)
	slices.Reverse(directions)
	if err = s.rotate(ctx, directions, r.Threads); err != nil {
		return nil, err
	}
	if !(fractions[0] > noiselessFraction*max(1, fractions[s.rank-1])) {
		return nil, fmt.Errorf("%w: its matrix is singular, because %s; "+
			"leave out such bands with --exclude-bands", ErrNoise, m.noiseless(s.weights[0]))
	}
	clear(m.Eigenvalues)
	for k, fraction := range fractions {
		m.Eigenvalues[k] = 1 / fraction
		deviation := math.Sqrt(m.Eigenvalues[k])
		floats.Scale(deviation, s.weights[k])
		floats.Scale(1/deviation, s.loadings[k])
	}
	m.Method, m.Matrix, m.Eigenvectors, m.Loadings = MNF, Covariance, s.weights, s.loadings
	m.Reorient(r.Orient)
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
	least := 0.01 * floats.Max(parts)
	list := reordered(m.Used(), lists.Places(parts, func(part float64) bool { return part > least }))
	if len(list) == 1 {
		return fmt.Sprintf("%v has no noise", list[0])
	}
	return fmt.Sprintf("a combination of bands %s has no noise", bands.Format(list))
}

func remarkOnPCA(m *Model) (notes note.List) {
	if m.NoiseRequest() == "" {
		return remarkOnMeanMap(m)
	}
	notes.Add("noise", "this part cannot estimate the noise by itself, "+
		"so it holds principal components until it is merged")
	return notes
}

// remarkOnNoise says which estimate of the noise MNF took, and why.
func remarkOnNoise(m *Model) (notes note.List) {
	noise := m.Noise
	if noise.Estimate == ShiftNoise {
		notes.Add("noise", "the noise is estimated by shift, from %s of neighbouring pixels",
			note.Counted(noise.Count, "pair", "pairs"))
	} else {
		notes.Add("noise", "the noise is estimated by regression of each band on the others, over %s",
			note.Counted(noise.Count, "pixel", "pixels"))
		if noise.Requested == AutoNoise {
			notes[0].Text += "; that suits denoising, and --noise shift suits classifying"
		}
	}
	if len(noise.Dependent) > 0 {
		dependent := bands.Where(m.Used(), func(b bands.Band) bool { return slices.Contains(noise.Dependent, b.Number) })
		notes.Add("dependent-noise", "the noise of %s is taken from the other bands, "+
			"which share it, as smoothed, interpolated or repeated bands do", bands.Listed(dependent))
	}
	if noise.Objection != "" && noise.Estimate == ShiftNoise {
		notes[0].Text += ", and not by regression: " + noise.Objection
	} else if noise.Objection != "" {
		notes.Warn("weak-regression", "regression takes signal for noise here: %s; consider --noise shift", noise.Objection)
	}
	if m.Rank < len(m.Bands) {
		notes.Add("singular-noise", "the noise matrix is singular, because earlier bands determine %s; "+
			"MNF leaves out what repeats", bands.Listed(m.Redundant()))
	}
	return notes
}
