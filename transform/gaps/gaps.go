// Package gaps estimates the bands that a pixel lacks from those that it has,
// by probabilistic PCA. In its chunks a gap is a NaN in a valid pixel.
package gaps

import (
	"errors"
	"math"
	"slices"
	"sync"

	"pcraster/internal/choice"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/pixel"
)

// Policy says what becomes of pixels that lack some bands.
type Policy string

// The policies.
const (
	Drop Policy = "drop"
	Fill Policy = "fill"
)

// Policies are the values of a Policy.
var Policies = choice.List[Policy]{Drop, Fill}

// maxRank bounds the rank, whose square is the cost of filling a value.
const maxRank = 48

// Model says that a pixel is Mean + Σ z[k]·Loadings[k] + noise, with independent
// z of unit variance. A gap is filled with its expected value given the pixel's other bands.
type Model struct {
	Rank int `json:"rank"`
	// Error is the RMS error of filling held-out values at that rank, and MeanError that of using band means.
	Error     float64     `json:"error"`
	MeanError float64     `json:"mean_error"`
	Mean      []float64   `json:"mean"`
	Noise     []float64   `json:"noise"` // its variance in each band
	Loadings  [][]float64 `json:"loadings"`
}

// LeastBands is how many bands a pixel must have to be filled: a quarter of them, or 10 if that is fewer.
func (m *Model) LeastBands() int { return min(10, (len(m.Mean)+3)/4) }

// uselessFill is the share of the band means' error from which filling is said to be no better.
const uselessFill = 0.95

// Notes says how well the model, which may be nil, fills gaps.
func (m *Model) Notes(isStandardised bool) []note.Note {
	if m == nil {
		return nil
	}
	n := note.New("gaps", "gaps are filled at rank %d, in pixels that have %d or more bands; on held-out patches "+
		"the RMS error was %.4g, and that of band means %.4g", m.Rank, m.LeastBands(), m.Error, m.MeanError)
	if isStandardised {
		n.Text += ", in standard deviations"
	}
	if m.Error > uselessFill*m.MeanError {
		n.Warning, n.Text = true, n.Text+"; so the bands say little about each other"
	}
	return []note.Note{n}
}

// Check finds what would make a model from outside give a wrong result or a panic. It may be nil.
func (m *Model) Check(bands int) error {
	if m == nil {
		return nil
	}
	misfits := func(row []float64) bool { return len(row) != bands }
	if m.Rank < 1 || m.Rank > maxRank || len(m.Loadings) != m.Rank || misfits(m.Mean) || misfits(m.Noise) ||
		slices.ContainsFunc(m.Loadings, misfits) || bands == 0 || slices.Min(m.Noise) <= 0 {
		return errors.New("its model for filling gaps does not fit its bands and rank")
	}
	return nil
}

func (m *Model) clone() *Model {
	c := &Model{m.Rank, m.Error, m.MeanError, slices.Clone(m.Mean), slices.Clone(m.Noise), nil}
	c.Loadings = lists.Map(m.Loadings, slices.Clone)
	return c
}

// Filler returns a function, safe for concurrent use, that fills the gaps in
// chunks of stored values, where the model is of stored·scale + offset.
func (m *Model) Filler(scale, offset []float64) func(*pixel.Chunk) {
	stored := m.clone()
	for b := range stored.Mean {
		inverseScale, inverseOffset := 1/scale[b], -offset[b]/scale[b]
		mean := m.Mean[b]*inverseScale + inverseOffset
		stored.Mean[b], stored.Noise[b] = mean, m.Noise[b]*inverseScale*inverseScale
		for _, row := range stored.Loadings {
			row[b] *= inverseScale
		}
		// A constant band must be filled with its very value, or it would seem to vary by what unscaling rounds off.
		for _, exact := range []float64{float64(float32(mean)), math.Round(mean)} {
			if math.Abs(exact-mean) <= 1e-15*(math.Abs(mean)+math.Abs(inverseOffset)) {
				stored.Mean[b] = exact
			}
		}
	}
	w := newWeights(stored)
	solvers := sync.Pool{New: func() any { return newSolver(len(m.Mean), m.Rank) }}
	return func(c *pixel.Chunk) {
		s, _ := solvers.Get().(*solver)
		defer solvers.Put(s)
		for start := 0; start < c.Len; start += s.capacity {
			if complete := s.find(c, start); !complete {
				s.fill(w, c, start)
			}
		}
	}
}

func (s *solver) fill(w *weights, c *pixel.Chunk, start int) {
	s.solve(w, c, start)
	s.estimate(w)
	for b := range c.Bands {
		// A gap becomes 0, and then gains the estimate; other values gain 0 and so stay exact.
		values, estimates := c.Plane(b)[start:][:s.n], s.plane(s.centred, b)
		kernel.Blank(values, s.has[b], 0)
		kernel.Blank(estimates, s.has[b].Invert(), 0)
		kernel.Eliminate(values, values, s.ones, estimates, s.minusOnes, 0, 0, 1)
	}
}

// FromComponents returns the likeliest model of a rank for complete pixels whose
// bands, each over its divisor, have these descending eigenvalues and unit eigenvectors.
func FromComponents(mean, divisors, eigenvalues []float64, eigenvectors [][]float64, rank int) *Model {
	m, noise := &Model{Rank: rank, Mean: slices.Clone(mean)}, 0.0
	for _, rest := range eigenvalues[rank:] {
		noise += rest / float64(len(mean)-rank)
	}
	noise = max(noise, leastNoise*positive(eigenvalues[0]/float64(len(mean))))
	m.Noise = lists.Map(divisors, func(d float64) float64 { return noise * d * d })
	for k, vector := range eigenvectors[:rank] {
		m.Loadings = append(m.Loadings, slices.Clone(vector))
		for b, d := range divisors {
			m.Loadings[k][b] *= d * math.Sqrt(max(0, eigenvalues[k]-noise))
		}
	}
	return m
}

// leastNoise is a fraction of the bands' variance that keeps each pixel's system well conditioned.
const leastNoise = 1e-8

// positive stands 1 in for the spread of what is constant.
func positive(spread float64) float64 {
	if spread > 0 {
		return spread
	}
	return 1
}
