package pipeline

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform/gaps"
)

// measured is what the scans of a fit, or its pooled parts, give.
type measured struct {
	moments     *stats.Moments // after scale and offset
	differences *stats.Moments // likewise; for MNF
	pixels      int64          // that were fitted
	extremes    []*pixel.Chunk // the stored pixels that hold the bands' extremes, unless the fit is sampled
	gaps        *gaps.Model
	sample      []*pixel.Chunk // of stored values
	seed        uint64
	threads     int
	unmixing    func(done, total int) // hears when ICA starts and ends; may be nil
}

// measure returns the moments, a sample of that size, and what else the method needs.
// If the user asked for the sample the moments are its own, all but the extremes.
func (r *run) measure(ctx context.Context, rotation Rotation, sampling Sampling, size int) (found measured, err error) {
	found.seed, found.threads, found.unmixing = sampling.Seed, r.engine.Workers(), r.progress("Unmixing")
	if rotation.Gaps == FillGaps {
		if found.gaps, err = r.learnGaps(ctx, rotation.Matrix, sampling.Seed); err != nil {
			return found, err
		}
	}
	var differences *stats.Differences
	var fold *stats.Fold
	var sample *stats.Sample
	var extremes *stats.Extremes
	err = r.scanToFit(ctx, "Statistics", func() pixel.Sink {
		n := len(r.stack.Bands())
		fold, sample, extremes = stats.NewFold(r.stack.Types()), stats.NewSample(n, size, sampling.Seed), stats.NewExtremes(n)
		if sampling.Size == 0 {
			fold.KeepExtremePixels()
		}
		sinks := pixel.Tee{fold}
		switch {
		case sampling.Size > 0:
			sinks = pixel.Tee{sample, extremes}
		case size > 0:
			sinks = pixel.Tee{sample, fold}
		}
		if rotation.comparesNeighbours() {
			differences = stats.NewDifferences(r.stack.Types(), r.stack.Grid().Size.X)
			differences.Masked = rotation.NoiseMask.File != ""
			sinks = append(sinks, differences)
		}
		return sinks
	})
	if err != nil {
		return found, err
	}
	chunks := sample.Take()
	if sampling.Size > 0 {
		pixel.Feed(fold, chunks)
	}
	moments := fold.Moments()
	if sampling.Size > 0 {
		moments.Min, moments.Max = extremes.Min, extremes.Max
	} else {
		found.extremes = fold.ExtremePixels()
	}
	scale, offset := r.scaling()
	moments.Rescale(scale, offset)
	found.moments, found.pixels, found.sample = moments, moments.Count, chunks
	if differences != nil {
		found.differences = differences.Moments()
		found.differences.Rescale(scale, make([]float64, len(offset)))
	}
	return found, nil
}

// dropConstant leaves the constant bands out of the stack, and reports whether there were any.
func (r *run) dropConstant(moments *stats.Moments) (dropped bool) {
	for i, b := range r.stack.Bands() {
		if moments.Min[i] == moments.Max[i] {
			r.stack.DropConstant(b.Number, moments.Min[i])
			dropped = true
		}
	}
	return dropped
}

// partID identifies a scene by its place and values, whatever its file's name or its bands' order.
func (r *run) partID(moments *stats.Moments) string {
	grid, h := r.stack.Grid(), sha256.New()
	spreads := make([]float64, len(moments.Mean))
	for i := range spreads {
		spreads[i] = moments.Variance(i)
	}
	_, _ = fmt.Fprintf(h, "%v %v %v %d %.12g %.9g", grid.Size, grid.Transform, grid.GCPs, moments.Count,
		slices.Sorted(slices.Values(moments.Mean)), slices.Sorted(slices.Values(spreads)))
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}
