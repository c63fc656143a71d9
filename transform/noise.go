package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/choice"
	"pcraster/stats"
)

// NoiseEstimate is a way to estimate the noise for MNF.
type NoiseEstimate string

// The estimates. The zero value means AutoNoise.
const (
	AutoNoise       NoiseEstimate = "auto"       // regression where the bands allow it, and else shift
	RegressionNoise NoiseEstimate = "regression" // what the other bands cannot predict of a band
	ShiftNoise      NoiseEstimate = "shift"      // the differences between neighbouring pixels
)

// NoiseEstimates are the values of a NoiseEstimate.
var NoiseEstimates = choice.List[NoiseEstimate]{AutoNoise, RegressionNoise, ShiftNoise}

// Noise is the noise that MNF measures the components by.
type Noise struct {
	Estimate  NoiseEstimate `json:"estimate"`  // regression or shift
	Requested NoiseEstimate `json:"requested"` // that, or auto, which a merge decides again
	// Dependent are the numbers of the bands that regression found to have no noise of their own.
	Dependent  []int       `json:"dependent_bands,omitempty"`
	Count      int64       `json:"count"`          // of pixels for regression, and of pairs for shift
	Mean       []float64   `json:"mean,omitempty"` // for shift, of the differences
	Covariance [][]float64 `json:"covariance"`
	// Objection says why the bands do not suit regression, if it was tried. The file has it in its notes.
	Objection string `json:"-"`
}

// Differences summarises each valid pixel less its valid lower-right neighbour.
type Differences struct {
	// Requested is set in a part that was fitted for MNF but could not estimate its own noise, and so holds a PCA.
	Requested  NoiseEstimate `json:"requested,omitempty"`
	Count      int64         `json:"count"`
	Mean       []float64     `json:"mean"`
	Covariance [][]float64   `json:"covariance"` // half of theirs
}

// NewDifferences returns the summary of the moments of a [stats.Differences], or nil for nil.
func NewDifferences(moments *stats.Moments) *Differences {
	if moments == nil {
		return nil
	}
	return &Differences{Count: moments.Count, Mean: moments.Mean, Covariance: scaled(0.5, moments.Covariance())}
}

// differences returns the moments of the model's differences, for its bands in that order, or nil if it has none.
func (m *Model) differences(order []int) *stats.Moments {
	d := m.Differences
	if m.Noise != nil && m.Noise.Estimate == ShiftNoise {
		d = &Differences{Count: m.Noise.Count, Mean: m.Noise.Mean, Covariance: m.Noise.Covariance}
	}
	if d == nil {
		return nil
	}
	mean := reordered(d.Mean, order)
	return stats.FromCovariance(d.Count, mean, mean, mean, scaled(2, reorderedMatrix(d.Covariance, order)))
}

// NoiseRequest returns the estimate that the fit was asked for, or "" if it was not asked for MNF.
func (m *Model) NoiseRequest() NoiseEstimate {
	switch {
	case m.Noise != nil:
		return m.Noise.Requested
	case m.Differences != nil:
		return m.Differences.Requested
	}
	return ""
}

func scaled(factor float64, matrix [][]float64) [][]float64 {
	for _, row := range matrix {
		floats.Scale(factor, row)
	}
	return matrix
}

// ErrNoise is in the error of a fit whose noise cannot be estimated or inverted.
var ErrNoise = errors.New("cannot estimate the noise")

// estimateNoise chooses an estimate and makes it. m is the PCA of the correlation matrix.
// The choice rests on the covariance alone, so that pooled parts choose as the whole would.
func (m *Model) estimateNoise(ctx context.Context, e Evidence, r Request) (noise *Noise, err error) {
	var objection string
	if r.Noise != ShiftNoise {
		if noise, objection, err = m.regressNoise(ctx, e, r.Noise == RegressionNoise, r.Threads); err != nil {
			return nil, err
		}
	}
	if noise == nil && r.Noise == RegressionNoise {
		return nil, fmt.Errorf("%w by regression: %s; use --noise shift", ErrNoise, objection)
	}
	if noise == nil {
		noise, err = m.shiftNoise(e.Differences)
	}
	if err == nil {
		noise.Requested, noise.Objection = cmp.Or(r.Noise, AutoNoise), objection
	} else if objection != "" {
		err = fmt.Errorf("%w. Regression cannot take its place: %s", err, objection)
	}
	return noise, err
}

// With p pairs for n bands, chance puts the noise of some direction at (1 − √(n/p))² of the truth (Marchenko and
// Pastur), and MNF takes that direction for signal. Four pairs a band keep that above a quarter.
const (
	pairsPerBand = 4
	leastPairs   = 30
)

func (m *Model) shiftNoise(differences *stats.Moments) (*Noise, error) {
	if differences == nil {
		return nil, fmt.Errorf("%w: shift needs every part's noise between neighbours; "+
			"fit them all with --method mnf, and without --noise regression", ErrNoise)
	}
	if least := int64(max(leastPairs, pairsPerBand*m.Rank)); differences.Count < least {
		return nil, fmt.Errorf("%w: too few pixels; the count with a valid lower-right neighbour is %d, "+
			"and %d independent bands need %d such pairs; use a larger area or fewer bands",
			ErrNoise, differences.Count, m.Rank, least)
	}
	d := NewDifferences(differences)
	return &Noise{Estimate: ShiftNoise, Count: d.Count, Mean: d.Mean, Covariance: d.Covariance}, nil
}
