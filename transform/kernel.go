package transform

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/transform/nystroem"
)

// Gaussian is the kernel of kernel PCA, and what it was fitted to.
type Gaussian struct {
	nystroem.Kernel
	IsGammaGiven bool  `json:"gamma_given"` // and not taken from the pixels
	Sample       int64 `json:"sample"`      // pixels
	// Held is the share of the sample's variance in feature space that the model's components hold.
	Held float64 `json:"held"`
}

func (g *Gaussian) givenGamma() float64 {
	if g != nil && g.IsGammaGiven {
		return g.Gamma
	}
	return 0
}

const (
	kernelPixels = 20_000
	// kernelComponents is how many a kernel model has at most, whatever the bands.
	kernelComponents = 64
)

func kernelMemory(bands, _ int) int64 {
	const asText = 120 // bytes for each of a landmark's values in a raster's metadata, of which GDAL makes several copies
	return nystroem.Memory(bands) + asText*nystroem.MostLandmarks*int64(bands+kernelComponents)
}

// fitKernel finds the principal components in the feature space of a Gaussian kernel (Schölkopf and others 1998).
// Its loadings are the slopes of the bands on the scores, which describe a component but do not undo it.
func fitKernel(ctx context.Context, e Evidence, r Request) (*Model, error) {
	m, err := describe(e.Bands, e.Moments, r.Options)
	if err != nil {
		return nil, err
	}
	// Whoever wants classes too gets the same components.
	sample := nystroem.Sample{Chunks: e.Sample[:min(len(e.Sample), kernelPixels/pixel.GatherCapacity)], Divisors: m.divisors()}
	sample.Scale, sample.Offset = bands.Scaling(e.Bands, e.Raw)
	kernel, found, err := nystroem.Fit(ctx, sample, r.Gamma, kernelComponents, r.Seed, r.Threads)
	if err != nil {
		return nil, err
	}
	for k, covariances := range found.Covariances {
		floats.Scale(1/found.Variances[k], covariances)
	}
	m.Method, m.Rank = Kernel, len(found.Variances)
	m.Eigenvalues, m.Eigenvectors, m.Loadings = found.Variances, found.Weights, found.Covariances
	m.Kernel = &Gaussian{*kernel, r.Gamma != 0, pixelsIn(sample.Chunks), floats.Sum(found.Variances) / found.Total}
	return m, nil
}

func checkKernel(m *Model) error {
	if err := m.Kernel.Check(len(m.Bands)); err != nil {
		return err
	}
	count := len(m.Eigenvalues)
	if count > len(m.Kernel.Landmarks) || m.Uncentered || m.Orient != 0 || !(slices.Min(m.Eigenvalues) > 0) ||
		!isMatrix(m.Eigenvectors, count, len(m.Kernel.Landmarks)) || !isMatrix(m.Loadings, count, len(m.Bands)) {
		return errors.New("its components do not fit its kernel's landmarks and its bands")
	}
	// No decomposition vouches for these, and products of larger ones overflow.
	isHuge := func(row []float64) bool { return floats.Norm(row, math.Inf(1)) > 1e90 }
	if isHuge(m.Mean) || slices.ContainsFunc(slices.Concat(m.Loadings, m.Covariance), isHuge) {
		return errors.New("its mean, covariance or loadings pass 1e90")
	}
	return nil
}

func remarkOnKernel(m *Model) (notes note.List) {
	k := m.Kernel
	notes.Add("kernel", "the kernel has a gamma of %.4g and %s; its %d components hold %.1f%% of the variance of %s "+
		"in feature space, and shares are of that part", k.Gamma, note.Counted(len(k.Landmarks), "landmark", "landmarks"),
		m.Rank, 100*k.Held, note.Counted(k.Sample, "pixel", "pixels"))
	if k.Held < 0.5 {
		notes.Warn("narrow-kernel", "the kernel is so narrow that most pixels are like no landmark, "+
			"and their scores say little; give a smaller --gamma")
	}
	return notes
}

// BandCorrelations returns the correlation of a component's score with each band; for EOFs, with each date's anomalies.
// Scores are uncorrelated, so a loading is the slope of the band on the score, whatever the method.
func (m *Model) BandCorrelations(c Component) []float64 {
	correlations := m.Explainable()
	for b, variance := range correlations {
		if variance > 0 {
			correlations[b] = max(-1, min(1, c.Loadings[b]*math.Sqrt(c.Variance)/math.Sqrt(variance)))
		}
	}
	return correlations
}

// Scores returns the map to those components from stored values, where x = stored·scale + offset.
// It is an [Affine] unless the basis has a kernel.
func (b *Basis) Scores(components []Component, scale, offset []float64) pixel.Op {
	if b.Kernel == nil {
		return b.Forward(components).FromStored(scale, offset)
	}
	weights := lists.Map(components, func(c Component) []float64 { return c.Weights })
	return b.Kernel.Scores(weights, scale, offset)
}

// Axes returns a linear map of the bands that goes with those components: their own, or for a kernel's their slopes.
func (m *Model) Axes(numbers []int) Affine {
	components := m.Pick(numbers)
	for i := 0; m.Kernel != nil && i < len(components); i++ {
		components[i].Weights = nil
		for b, divisor := range m.divisors() {
			components[i].Weights = append(components[i].Weights, components[i].Loadings[b]/divisor/divisor)
		}
	}
	return m.Forward(components)
}
