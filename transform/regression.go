package transform

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/linalg"
	"pcraster/internal/lists"
)

// Regression takes for a band's noise its residual on all the others, whose variance is 1 / diag(C⁻¹). That holds
// where they predict its signal and know nothing of its noise. Bands that were smoothed, interpolated or repeated
// share their noise, so they are set aside until the rest are independent. Their noise then follows from the rest's.
// Variances in this file are shares of the band's own.
const (
	// With fewer bands than this, the residuals of real cubes hold so much signal that MNF does no better than PCA.
	leastRegressionBands = 20
	pixelsPerBand        = 2
	// mostUnexplained is the residual of the median band from which the bands have too little in common.
	mostUnexplained = 0.8

	// Two bands whose partial correlation is above sharedNoise share their noise. Unprocessed cubes reach 0.75, and
	// smoothed ones 0.99. Once a cube shows any such band, it is thinned down to the stricter thinnedNoise.
	sharedNoise  = 0.85
	thinnedNoise = 0.7
	// A band with this share of the median band's residual is too clean to have been measured.
	tooClean = 1e-3
)

// regressionMemory is what MNF by regression takes for so many bands beyond a PCA, in bytes.
func regressionMemory(bands, _ int) int64 { return 48 * int64(bands) * int64(bands) }

// regressNoise returns the noise by regression, and any objection to it. The noise is nil if it cannot be estimated,
// or if there is an objection and the evidence does not insist. m is the PCA of the correlation matrix.
func (m *Model) regressNoise(ctx context.Context, evidence Evidence, insists bool, threads int) (*Noise, string, error) {
	n := len(m.Bands)
	var objection string
	if n < leastRegressionBands {
		objection = fmt.Sprintf("it needs %d bands, and has %d", leastRegressionBands, n)
	}
	if n == 1 || objection != "" && !insists {
		return nil, objection, nil
	}
	if least := int64(max(leastPairs, pixelsPerBand*n)); evidence.Pixels < least {
		return nil, fmt.Sprintf("it needs %d pixels for %d bands, and has %d", least, n, evidence.Pixels), nil
	}
	r := m.newRegression(ctx, evidence.Raw, threads)
	if err := r.thin(ctx); err != nil {
		return nil, "", err
	}
	switch kept := len(r.kept); {
	case kept < 2 || kept < leastRegressionBands && objection == "":
		objection = fmt.Sprintf("the bands were smoothed, interpolated or repeated, "+
			"and only %d of %d have noise of their own", kept, n)
	case median(r.residuals()) > mostUnexplained:
		objection = "the bands have too little in common to predict each other"
	}
	if len(r.kept) < 2 || objection != "" && !insists {
		return nil, objection, nil
	}
	covariance, err := r.noise(ctx, m.Correlations(), threads)
	if err != nil {
		return nil, "", err
	}
	deviations := m.divisorsFor(Correlation)
	for i, row := range covariance {
		for j := range row {
			row[j] *= deviations[i] * deviations[j]
		}
	}
	noise := &Noise{Estimate: RegressionNoise, Count: evidence.Pixels, Covariance: covariance}
	noise.Dependent = lists.Map(r.setAside(), func(b int) int { return m.Bands[b].Number })
	return noise, objection, nil
}

// regression is that of each kept band on the other kept bands.
type regression struct {
	kept []int
	// precision is the inverse of the kept bands' correlation matrix, in their places among all bands.
	precision [][]float64
	// leastResidual is what a band with noise of its own has at the least.
	leastResidual []float64
}

func (m *Model) newRegression(ctx context.Context, raw bool, threads int) *regression {
	floor := rankTolerance * m.Eigenvalues[0]
	whiten := whitening(m.Eigenvalues, m.Eigenvectors, floor)
	precision := linalg.Chain(ctx, threads, whiten.Transposed(), whiten)
	r := &regression{kept: lists.Indexes(0, len(m.Bands)), precision: precision.AllRows()}
	variances, residuals := m.Variances(), r.residuals()
	usualShare := median(residuals)
	floats.Mul(residuals, variances)
	usualVariance := median(residuals)
	steps, _ := bands.Scaling(m.Used(), raw)
	for b, variance := range variances {
		// A band must look too clean both for its own variance and in the cube's units, since either may vary widely.
		least := max(10*floor, tooClean*min(usualShare, usualVariance/variance))
		if !m.Bands[b].Type.IsFloat() { // rounding alone leaves half of this
			least = max(least, steps[b]*steps[b]/6/variance)
		}
		r.leastResidual = append(r.leastResidual, least)
	}
	return r
}

// whitening returns the eigenvectors over the roots of their eigenvalues, none of which counts as less than floor.
func whitening(eigenvalues []float64, eigenvectors [][]float64, floor float64) linalg.Matrix {
	whiten := linalg.FromRows(eigenvectors)
	for k, eigenvalue := range eigenvalues {
		floats.Scale(1/math.Sqrt(max(eigenvalue, floor)), whiten.Row(k))
	}
	return whiten
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (r *regression) residual(band int) float64 { return 1 / r.precision[band][band] }

// residuals returns those of the kept bands.
func (r *regression) residuals() []float64 { return lists.Map(r.kept, r.residual) }

// thin sets aside, one at a time, the bands that have no noise of their own.
func (r *regression) thin(ctx context.Context) error {
	limit := sharedNoise
	if len(r.kept) < leastRegressionBands { // among so few, the signal alone ties neighbours closely
		limit = math.Inf(1)
	}
	for len(r.kept) > 1 && ctx.Err() == nil {
		place := r.mostDependent(limit)
		if place < 0 {
			break
		}
		r.remove(place)
		if limit == sharedNoise {
			limit = thinnedNoise
		}
	}
	return context.Cause(ctx)
}

// mostDependent returns the place in kept of the best predicted band among those that are too clean,
// or have a partial correlation above limit, or -1. Of a band and its copy, it is the later.
func (r *regression) mostDependent(limit float64) int {
	const tie = 1.001
	residuals := r.residuals()
	found, least := -1, math.Inf(1)
	for i, b := range r.kept {
		if residuals[i] > tie*least {
			continue
		}
		isDependent := residuals[i] < r.leastResidual[b]
		for j := 0; j < len(r.kept) && !isDependent; j++ {
			p := r.precision[b][r.kept[j]]
			isDependent = j != i && p*p*residuals[i]*residuals[j] > limit*limit
		}
		if isDependent {
			found, least = i, min(least, residuals[i])
		}
	}
	return found
}

// remove takes the band at that place in kept out of the regression, by one step of elimination.
func (r *regression) remove(place int) {
	band := r.kept[place]
	r.kept = slices.Delete(r.kept, place, place+1)
	pivot := r.precision[band]
	for _, b := range r.kept {
		floats.AddScaled(r.precision[b], -pivot[b]/pivot[band], pivot)
	}
}

func (r *regression) setAside() []int {
	return lists.Filter(lists.Indexes(0, len(r.precision)), func(b int) bool { return !slices.Contains(r.kept, b) })
}

// noise returns the noise's covariance, for bands of unit variance. It is diagonal for the kept bands. A band that was
// set aside has their noise by the weights that predict it from them, and all that they leave unpredicted.
func (r *regression) noise(ctx context.Context, correlations [][]float64, threads int) ([][]float64, error) {
	n := len(correlations)
	if len(r.kept) == n {
		noise := linalg.New(n, n).AllRows()
		for b := range noise {
			noise[b][b] = r.residual(b)
		}
		return noise, nil
	}
	// The precision lost digits to the bands that were set aside, so the kept ones are decomposed afresh.
	values, vectors, err := eigen(ctx, reorderedMatrix(correlations, r.kept), threads)
	if err != nil {
		return nil, err
	}
	whiten := whitening(values, vectors, rankTolerance*values[0])
	predicted := linalg.Chain(ctx, threads, whiten, linalg.FromRows(reordered(correlations, r.kept)))
	unwhiten := whiten.Transposed()
	passed := linalg.Chain(ctx, threads, unwhiten, predicted) // each kept band's weight in each band
	for i, row := range passed.AllRows() {
		floats.Scale(1/floats.Norm(unwhiten.Row(i), 2), row) // the deviation of that band's noise
	}
	explained := linalg.Chain(ctx, threads, predicted.Transposed(), predicted)
	noise := linalg.Chain(ctx, threads, passed.Transposed(), passed)
	aside := r.setAside()
	for _, i := range aside {
		for _, j := range aside {
			noise.Row(i)[j] += correlations[i][j] - explained.Row(i)[j]
		}
	}
	return noise.AllRows(), context.Cause(ctx)
}
