package transform

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/choice"
	"pcraster/internal/lists"
	"pcraster/stats"
)

// Matrix is the matrix whose eigenvectors are the components.
type Matrix string

// The matrices. The zero value means Covariance.
const (
	Covariance  Matrix = "covariance"
	Correlation Matrix = "correlation" // every band counts equally, whatever its unit
)

// Matrices are the values of a Matrix.
var Matrices = choice.List[Matrix]{Covariance, Correlation}

// Options say how scores are made from the moments.
type Options struct {
	Method     Method `json:"method"` // set by the fit
	Matrix     Matrix `json:"matrix"`
	Whiten     bool   `json:"whiten"`     // divide each score by its standard deviation
	Uncentered bool   `json:"uncentered"` // leave the mean in the scores
	// Orient is the used band, from 1, whose weight is positive in every
	// component. With 0 each component's largest weight is.
	Orient int `json:"orient"`
}

// tieTolerance is how close two weights of a unit vector are when they tie for the largest.
const tieTolerance = 1e-9

// Fit finds the principal components of the used bands from their moments,
// which are after scale and offset. It keeps all components, and leaves what
// concerns the input as a whole for the caller to fill in. The threads change no result.
func Fit(ctx context.Context, used []bands.Band, moments *stats.Moments, options Options, threads int) (*Model, error) {
	m, err := describe(used, moments, options)
	if err != nil {
		return nil, err
	}
	if err = m.decompose(ctx, threads); err == nil && options.Whiten {
		err = m.checkWhitening()
	}
	if err != nil {
		return nil, err
	}
	m.Reorient(options.Orient)
	return m, nil
}

// describe returns a model that has the bands' statistics, and as yet no components.
func describe(used []bands.Band, moments *stats.Moments, options Options) (*Model, error) {
	if moments.Count < 2 {
		return nil, fmt.Errorf("a covariance needs 2 valid pixels, and there are %d", moments.Count)
	}
	var err error
	if options.Matrix, err = Matrices.Parse(string(cmp.Or(options.Matrix, Covariance))); err != nil {
		return nil, err
	}
	options.Method = PCA
	m := &Model{
		FormatVersion: 1, Options: options, Count: moments.Count, Population: moments.Count,
		Source: Source{StackSize: len(used), Mean: moments.Mean}, Covariance: moments.Covariance(),
	}
	for i, b := range used {
		m.Bands = append(m.Bands, Band{b, moments.Min[i], moments.Max[i]})
		m.Components = append(m.Components, i+1)
		switch variance := m.Covariance[i][i]; {
		case !(variance <= math.MaxFloat64/float64(len(used))):
			return nil, fmt.Errorf("the variance of %v overflows: its values run from %g to %g; "+
				"if one of those is a fill value, give it with --nodata", b, moments.Min[i], moments.Max[i])
		case variance <= 0 && options.Matrix == Correlation:
			return nil, fmt.Errorf("%v is constant, so it has no correlation; leave it out of the fit with --exclude-bands", b)
		}
	}
	return m, nil
}

// Correlations returns the correlation matrix, with zeros for a constant band.
func (m *Model) Correlations() [][]float64 {
	deviations := lists.Map(m.Variances(), math.Sqrt)
	r := make([][]float64, len(deviations))
	for i := range r {
		r[i] = make([]float64, len(r))
		for j, c := range m.Covariance[i] {
			if deviations[i] > 0 && deviations[j] > 0 {
				r[i][j] = c / deviations[i] / deviations[j]
			}
		}
	}
	return r
}

// Reorient sets Orient and flips the eigenvectors to suit. Where that band has
// no weight to speak of, the largest weight decides: the first, if several tie.
func (m *Model) Reorient(band int) {
	m.Orient = band
	deciding := m.Eigenvectors
	if m.Kernel != nil { // whose weights depend on the landmarks that were drawn
		deciding = m.Loadings
	}
	for k, v := range deciding {
		largest, length := max(floats.Max(v), -floats.Min(v)), floats.Norm(v, 2)
		decisive := slices.IndexFunc(v, func(w float64) bool { return math.Abs(w) >= largest-tieTolerance*length })
		if band > 0 && math.Abs(v[band-1]) > 1e-14*length {
			decisive = band - 1
		}
		if v[decisive] < 0 {
			negate(m.Eigenvectors[k])
			if m.Loadings != nil {
				negate(m.Loadings[k])
			}
		}
	}
}

func negate(v []float64) {
	for i := range v {
		v[i] = 0 - v[i] // not -v[i], which would print as -0
	}
}
