package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"

	"pcraster/bands"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// FitJob finds a rotation without writing a raster.
type FitJob struct {
	Input    Input
	Rotation Rotation
	Sampling Sampling
	// Stats is the statistics file to write; "" only returns the model.
	Stats string
	// SaveSample, if set, also writes a sample of pixels beside Stats, from which [Merge] can find classes.
	SaveSample *SampleBound
	Reporting  Reporting
	Settings
}

// Fit reads a scene once and returns its statistics and rotation.
func Fit(ctx context.Context, job FitJob) (*Result, error) {
	r, err := start(job.Settings, job.Input, job.Stats)
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.engine.Scratch = cmp.Or(r.engine.Scratch, job.Scratch, os.TempDir())
	if _, err = r.selectRotated(job.Input, job.Rotation); err != nil {
		return nil, err
	}
	if err = r.claimSample(job); err != nil {
		return nil, err
	}
	save, err := job.claimStats(r.outputs, job.Stats)
	if err == nil {
		err = r.reporter.claim(r.outputs, job.Reporting)
	}
	if err != nil {
		return nil, err
	}
	r.reporter.keepsSource = true
	model, _, err := r.fit(ctx, job.Input, job.Rotation, job.Sampling, false)
	if err == nil {
		r.addScorePictures(model)
		err = r.writeReports(model, nil)
	}
	if err != nil {
		return nil, err
	}
	result, err := save(ctx, model)
	if err == nil {
		result.Reports = job.Reporting.names()
	}
	return result, err
}

// claimStats returns the last step of a job that writes no raster: it saves the statistics, if named, and commits.
func (s Settings) claimStats(outputs *output.Set, name string) (save func(context.Context, *transform.Model) (*Result, error), err error) {
	var document output.Document
	if name != "" {
		document, err = outputs.ClaimText(name)
	}
	return func(ctx context.Context, model *transform.Model) (*Result, error) {
		if name != "" {
			if err := s.writeStats(ctx, document, model); err != nil {
				return nil, err
			}
		}
		if err := outputs.Commit(ctx); err != nil {
			return nil, err
		}
		return &Result{Model: model, Components: model.Components, Pixels: model.Pixels, Notes: model.Notes, Stats: name}, nil
	}, err
}

// selectRotated makes the stack for a fit, refuses what cannot work whatever
// the pixels are, and returns the most components that can be kept.
func (r *run) selectRotated(in Input, rotation Rotation) (int, error) {
	r.forNoise = rotation.Method == transform.MNF
	err := rotation.check()
	if err == nil && rotation.NoiseMask.File != "" {
		err = r.addPlane(rotation.NoiseMask)
	}
	if err == nil {
		err = r.selectBands(in, false)
	}
	if err != nil {
		return 0, err
	}
	possible := transform.Source{StackSize: len(r.inputs.Bands)}
	for _, b := range r.stack.Candidates() {
		possible.Bands = append(possible.Bands, transform.Band{Band: b})
	}
	if _, err := orientation(possible, rotation.Orient); err != nil {
		return 0, err
	}
	return rotation.Keep.AtMost(len(possible.Bands))
}

func orientation(source transform.Source, band bands.Selection) (int, error) {
	if band.IsZero() {
		return 0, nil
	}
	place, err := source.UsedBand(band)
	if err != nil {
		return 0, fmt.Errorf("--orient: %w", err)
	}
	return place, nil
}

// fit returns the model and, if it is sampled or one is wanted, the sample of stored values.
func (r *run) fit(ctx context.Context, in Input, rotation Rotation, sampling Sampling, wantSample bool) (*transform.Model, []*pixel.Chunk, error) {
	size := r.planSample(sampling, wantSample || rotation.Method == transform.ICA)
	r.holdFor(rotation, size)
	found, err := r.measure(ctx, in.Raw, rotation, sampling, size)
	for err == nil && rotation.dividesByVariance() && r.dropConstant(found.moments) {
		if len(r.stack.Bands()) == 0 {
			return nil, nil, errors.New("every band is constant, so there is no correlation and no noise")
		}
		found, err = r.measure(ctx, in.Raw, rotation, sampling, size)
	}
	if err != nil {
		return nil, nil, r.suggestFilling(err, rotation.Gaps)
	}
	source := transform.Source{Raw: in.Raw, StackSize: len(r.inputs.Bands), Dropped: r.stack.Dropped()}
	model, err := solve(ctx, r.stack.Bands(), found, source, rotation)
	if errors.Is(err, transform.ErrNoise) && rotation.NoiseMask.File != "" {
		err = fmt.Errorf("within --noise-mask, %w", err)
	}
	if err != nil {
		return nil, nil, err
	}
	model.Pixels, model.Parts, model.ZeroIsFill = r.stack.Census(), []string{r.partID(found.moments)}, r.stack.ZeroIsFill()
	r.noteStack(in.NoData, in.Raw)
	r.notePixels()
	r.noteFitted()
	if model.Population = r.stack.Fitted(); model.Count < model.Population {
		r.note("sampled", "fitted on %s of %s valid pixels", humanize.Comma(model.Count), humanize.Comma(model.Population))
	}
	r.notes = append(r.notes, modelNotes(model)...)
	model.Notes = r.notes
	return model, found.sample, r.saved.write(model)
}

// measure returns the moments, a sample of that size, and what else the method needs.
// If the user asked for the sample the moments are its own, all but the extremes.
func (r *run) measure(ctx context.Context, raw bool, rotation Rotation, sampling Sampling, size int) (found measured, err error) {
	found.seed, found.threads, found.unmixing = sampling.Seed, r.engine.Workers(), r.progress("Unmixing")
	if rotation.Gaps == FillGaps {
		if found.gaps, err = r.learnGaps(ctx, raw, rotation.Matrix, sampling.Seed); err != nil {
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
		sinks := pixel.Tee{fold}
		switch {
		case sampling.Size > 0:
			sinks = pixel.Tee{sample, extremes}
		case size > 0:
			sinks = pixel.Tee{sample, fold}
		}
		if rotation.Method == transform.MNF {
			differences = stats.NewDifferences(r.stack.Types(), r.stack.Grid().Size.X)
			differences.Masked = rotation.NoiseMask.File != ""
			sinks = append(sinks, differences)
		}
		return sinks
	})
	if err != nil {
		return found, err
	}
	chunks := sample.Chunks()
	if sampling.Size > 0 {
		pixel.Feed(fold, chunks)
	}
	moments := fold.Moments()
	if sampling.Size > 0 {
		moments.Min, moments.Max = extremes.Min, extremes.Max
	}
	scale, offset := bands.Scaling(r.stack.Bands(), raw)
	moments.Rescale(scale, offset)
	if found.moments, found.sample = moments, chunks; differences != nil {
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

// solve makes the model. source gives what concerns the input as a whole.
func solve(ctx context.Context, used []bands.Band, found measured, source transform.Source, rotation Rotation) (*transform.Model, error) {
	model, err := found.decompose(ctx, used, rotation)
	if err != nil {
		return nil, err
	}
	model.Raw, model.StackSize, model.Dropped, model.Gaps = source.Raw, source.StackSize, source.Dropped, found.gaps
	orient, err := orientation(model.Source, rotation.Orient)
	if err != nil {
		return nil, err
	}
	model.Reorient(orient)
	if model.Components, err = model.Choose(rotation.Keep); err == nil && rotation.Method == transform.ICA {
		err = found.unmix(ctx, model, rotation.Keep)
	}
	return model, err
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
