// Package change finds what changed between two dates, by iteratively reweighted multivariate alteration
// detection (IR-MAD, Nielsen 2007). It is blind to gains and offsets of either date, so they need no calibration.
//
// A pixel has the bands of the earlier date, and then the same bands of the later one.
package change

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pcraster/internal/linalg"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

const (
	mostIterations = 50
	// The correlations are at rest when none moves by more than this.
	tolerance = 1e-3
	// PixelsPerBand is how many sampled pixels [Fit] needs for each band of a date.
	PixelsPerBand = 20
)

// ErrSameDate is the error of [Fit] for dates that hold the same values.
var ErrSameDate = errors.New("the two dates hold the same values; was one file given twice?")

// Model relates two dates by their unchanged pixels.
type Model struct {
	// Correlations are those of the canonical pairs, rising.
	Correlations []float64
	// Variates gives the difference of each pair, over its standard deviation in the unchanged pixels.
	Variates transform.Affine
	// Gain and Offset put each band of the later date on the radiometry of the earlier.
	Gain, Offset []float64
	// Threshold is the length of the variates above which a pixel has changed.
	Threshold  float64
	Iterations int
	Converged  bool

	// likeness is the highest correlation before any reweighting, which raises even that of unrelated dates.
	likeness float64
}

// Fit weighs each pixel of a sample by its probability of no change, and estimates again, until the
// correlations rest. steps gives each band's rounding: the distance between the values that it can hold, or 0.
func Fit(ctx context.Context, sample []*pixel.Chunk, steps []float64) (*Model, error) {
	if areSame(sample) {
		return nil, ErrSameDate
	}
	m, bands := &Model{}, len(steps)/2
	centre := make([]float64, 2*bands)
	for b := range centre {
		centre[b] = sample[0].Plane(b)[0]
	}
	var weigh pixel.Op = transform.Affine{W: make([]float64, 2*bands), Centre: centre, Bias: []float64{1}}
	var rounding []float64
	survival := newSurvival(bands)
	for !m.Converged && m.Iterations < mostIterations {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		sums := stats.NewWeighted(centre, weigh)
		pixel.Feed(sums, sample)
		mean, covariance := sums.Moments()
		if rounding == nil {
			rounding = roundingVariances(steps, mean, covariance)
		}
		m.matchRadiometry(mean, covariance)
		for b, variance := range rounding {
			covariance[b][b] += variance
		}
		before := m.Correlations
		if err := m.correlate(mean, covariance); err != nil {
			return nil, err
		}
		if before == nil {
			m.likeness = slices.Max(m.Correlations)
		}
		m.Iterations++
		m.Converged = before != nil && floats.Distance(before, m.Correlations, math.Inf(1)) <= tolerance
		centre, weigh = mean, noChange{m.Variates, survival}
	}
	m.Threshold = threshold(m.Variates, sample)
	return m, nil
}

func areSame(sample []*pixel.Chunk) bool {
	for _, c := range sample {
		for b := range c.Bands / 2 {
			if !slices.Equal(c.Plane(b)[:c.Len], c.Plane(b + c.Bands/2)[:c.Len]) {
				return false
			}
		}
	}
	return true
}

// roundingVariances returns the least variance that a band's noise can have. Without
// that floor the weights close in on the few pixels that happen to agree to the last digit.
func roundingVariances(steps, mean []float64, covariance [][]float64) []float64 {
	const float32Step = 0x1p-23
	variances := make([]float64, len(steps))
	for b, step := range steps {
		step = max(math.Abs(step), float32Step*math.Abs(mean[b]))
		variances[b] = step*step/12 + 1e-10*covariance[b][b]
		if variances[b] == 0 { // the band is all 0
			variances[b] = 1
		}
	}
	return variances
}

// matchRadiometry fits each band's line by orthogonal regression, in units of each date's own spread.
func (m *Model) matchRadiometry(mean []float64, covariance [][]float64) {
	bands := len(mean) / 2
	m.Gain, m.Offset = make([]float64, bands), make([]float64, bands)
	for b := range bands {
		later := bands + b
		m.Gain[b] = 1
		if covariance[b][b] > 0 && covariance[later][later] > 0 {
			m.Gain[b] = math.Copysign(math.Sqrt(covariance[b][b]/covariance[later][later]), covariance[b][later])
		}
		m.Offset[b] = mean[b] - m.Gain[b]*mean[later]
	}
}

// correlate finds the canonical pairs: the singular vectors of the cross-covariance of the whitened dates.
func (m *Model) correlate(mean []float64, covariance [][]float64) error {
	n := len(mean) / 2
	whole := mat.NewSymDense(2*n, slices.Concat(covariance...))
	earlier, earlierOK := linalg.NewCholesky(whole.SliceSym(0, n).(*mat.SymDense))
	later, laterOK := linalg.NewCholesky(whole.SliceSym(n, 2*n).(*mat.SymDense))
	if !earlierOK || !laterOK {
		return errors.New("the dates have too few unchanged pixels in common to be compared")
	}
	whitenEarlier, whitenLater := earlier.Inverse(), later.Inverse()
	var cross, left, right, a, b mat.Dense
	cross.Product(whitenEarlier.T(), mat.DenseCopyOf(whole).Slice(0, n, n, 2*n), whitenLater)
	var svd mat.SVD
	if !svd.Factorize(&cross, mat.SVDThin) {
		return linalg.ErrNoConvergence
	}
	svd.UTo(&left)
	svd.VTo(&right)
	a.Mul(whitenEarlier, &left)
	b.Mul(whitenLater, &right)
	m.Correlations = svd.Values(nil)
	slices.Reverse(m.Correlations)
	m.Variates = transform.Affine{Centre: mean, Bias: make([]float64, n)}
	for k, correlation := range m.Correlations {
		ofEarlier, ofLater := mat.Col(nil, n-1-k, &a), mat.Col(nil, n-1-k, &b)
		floats.Scale(-1, ofEarlier)
		row := slices.Concat(ofEarlier, ofLater)
		floats.Scale(brightening(ofLater, covariance[n:])/math.Sqrt(2*(1-correlation)), row)
		m.Variates.W = append(m.Variates.W, row...)
	}
	return nil
}

// brightening returns the sign that makes a variate of the later date rise with most of its bands.
func brightening(weights []float64, laterRows [][]float64) float64 {
	n, sum := len(weights), 0.0
	for b, row := range laterRows {
		sum += floats.Dot(row[n:], weights) / math.Sqrt(row[n+b])
	}
	return math.Copysign(1, sum)
}

// Matched returns the map from the later date's bands alone to their values on the earlier date's radiometry.
func (m *Model) Matched() transform.Affine {
	n := len(m.Gain)
	matched := transform.Affine{W: make([]float64, n*n), Centre: make([]float64, n), Bias: m.Offset}
	for b, gain := range m.Gain {
		matched.W[b*n+b] = gain
	}
	return matched
}

// Memory is what [Fit] takes besides its sample, for so many bands of both dates, in bytes.
func Memory(bands int) int64 { return 100 * int64(bands) * int64(bands) }

// Notes says how the fit to so many pixels went.
func (m *Model) Notes(pixels int64) (notes note.List) {
	notes.Add("change", "compared the dates on %s, in %d iterations", note.Counted(pixels, "pixel", "pixels"), m.Iterations)
	if !m.Converged {
		notes.Warn("change", "the canonical correlations still moved after %d iterations", m.Iterations)
	}
	const related = 0.5
	if m.likeness < related {
		notes.Warn("unrelated-dates", "the dates have little in common, with a canonical correlation of at most %.2f, "+
			"so the map means little; check that they are registered, and that under half of the scene changed", m.likeness)
	}
	return notes
}
