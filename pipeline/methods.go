package pipeline

import (
	"cmp"
	"context"
	"errors"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// noise returns the estimate to ask for. Whoever marks a uniform area wants its neighbours compared.
func (rotation Rotation) noise() transform.NoiseEstimate {
	if rotation.NoiseMask.File != "" {
		return transform.ShiftNoise
	}
	return rotation.Noise
}

// comparesNeighbours reports whether the fit may need the differences between neighbouring pixels.
func (rotation Rotation) comparesNeighbours() bool {
	return rotation.Method == transform.MNF && (rotation.Noise != transform.RegressionNoise || rotation.isPart)
}

// dividesByVariance reports whether constant bands must be left out.
func (rotation Rotation) dividesByVariance() bool {
	return rotation.Matrix == transform.Correlation || rotation.Method == transform.MNF
}

// holdFor sets aside the memory that a method needs besides the scans and a sample of that size.
func (r *run) holdFor(rotation Rotation, size int) {
	switch n := len(r.stack.Candidates()); {
	case rotation.comparesNeighbours():
		r.needs.Held += stats.DifferencesMemory(r.stack.Types(), r.stack.Grid().Size.X)
	case rotation.Method == transform.MNF:
		r.needs.Held += transform.RegressionMemory(n)
	case rotation.Method == transform.ICA:
		r.needs.Held += transform.UnmixingMemory(min(size, icaSampleSize(n)), n)
	}
	if rotation.Gaps == FillGaps {
		r.holdForGaps()
	}
}

func icaSampleSize(bands int) int { return stats.SampleSize(cluster.DefaultSample, bands) }

// decompose finds the components by the method, those of ICA aside: it starts from the principal ones.
func (m measured) decompose(ctx context.Context, used []bands.Band, raw bool, rotation Rotation) (*transform.Model, error) {
	options := transform.Options{Matrix: rotation.Matrix, Whiten: rotation.Whiten, Uncentered: rotation.Uncentered}
	switch {
	case rotation.Method == transform.ICA && m.sample == nil:
		return nil, errors.New("independent components need pixels, which statistics files do not hold; " +
			"give --method pca to merge, or fit the parts with batch --fit-only, which saves some")
	case rotation.Method != transform.MNF:
		return transform.Fit(ctx, used, m.moments, options, m.threads)
	}
	evidence := transform.NoiseEvidence{Estimate: rotation.noise(), Differences: m.differences, Pixels: m.pixels, Raw: raw}
	model, err := transform.FitMNF(ctx, used, m.moments, evidence, options, m.threads)
	if !rotation.isPart || !errors.Is(err, transform.ErrNoise) {
		return model, err
	}
	// A part that is too small or too flat to show its noise still counts in the whole.
	if model, err = transform.Fit(ctx, used, m.moments, options, m.threads); err != nil {
		return nil, err
	}
	model.Differences = transform.NewDifferences(m.differences)
	model.Differences.Requested = cmp.Or(evidence.Estimate, transform.AutoNoise)
	return model, nil
}

// unmix turns a PCA model into ICA's. The components that were to be kept say how many are unmixed; a pick says all.
func (m measured) unmix(ctx context.Context, model *transform.Model, keep transform.Keep) error {
	count := len(model.Components)
	if keep.IsPick() {
		count = len(model.Bands)
	}
	chunks := min(len(m.sample), 1+icaSampleSize(len(model.Bands))/pixel.GatherCapacity)
	if m.unmixing != nil {
		m.unmixing(0, 1)
		defer m.unmixing(1, 1)
	}
	return model.Unmix(ctx, count, m.sample[:chunks], m.seed, m.threads)
}
