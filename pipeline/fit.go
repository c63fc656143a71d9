package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/batching"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// FitJob finds a rotation without writing a raster.
type FitJob struct {
	Input    Input
	Rotation Rotation
	Sampling Sampling
	// Stats is the statistics file to write; "" only returns the model.
	Stats     string
	Reporting Reporting
	// Part is set only by package batch.
	Part *batching.Part
	Settings
}

// Normalise is as [RotateJob.Normalise].
func (job *FitJob) Normalise() error {
	return cmp.Or(job.Rotation.normalise(), job.Reporting.Check())
}

// Fit reads a scene once and returns its statistics and rotation.
func Fit(ctx context.Context, job FitJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	if job.Part != nil && job.Part.Filler != "" {
		return fitFilled(ctx, job, job.Part.Filler)
	}
	r, err := start(job.Settings, job.Input, job.Stats)
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.engine.Scratch = cmp.Or(r.engine.Scratch, job.Scratch, os.TempDir())
	job.Rotation.isPart = job.Part != nil
	if _, err = r.selectRotated(job.Rotation); err != nil {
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
	model, _, err := r.fit(ctx, job.Rotation, job.Sampling, 0)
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

// selectRotated makes the stack for a fit, refuses what cannot work whatever
// the pixels are, and returns the most components that can be kept.
func (r *run) selectRotated(rotation Rotation) (int, error) {
	r.forNoise = rotation.Method == transform.MNF
	var err error
	if rotation.NoiseMask.File != "" {
		err = r.addPlane(rotation.NoiseMask)
	}
	if err == nil {
		err = r.selectBands(false)
	}
	if err != nil {
		return 0, err
	}
	return rotation.atMost(r.stack.Candidates(), len(r.inputs.Bands))
}

// atMost returns the most components that can be kept of those bands of a stack, and refuses to orient by another.
func (rotation Rotation) atMost(candidates []bands.Band, stackSize int) (int, error) {
	possible := transform.Source{StackSize: stackSize}
	for _, b := range candidates {
		possible.Bands = append(possible.Bands, transform.Band{Band: b})
	}
	if _, err := orientation(possible, rotation.Orient); err != nil {
		return 0, err
	}
	return rotation.Keep.AtMost(len(possible.Bands))
}

// orientation returns the place, from 1, of the band to orient by among those used, or 0 for none.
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

// fit returns the model and, if it is sampled or some pixels are wanted, the sample of stored values.
func (r *run) fit(ctx context.Context, rotation Rotation, sampling Sampling, wanted int) (*transform.Model, []*pixel.Chunk, error) {
	if rotation.Method == transform.ICA {
		wanted = cluster.DefaultSample
	}
	size := r.planSample(sampling, wanted)
	r.holdFor(rotation, size)
	found, err := r.measure(ctx, rotation, sampling, size)
	for err == nil && rotation.dividesByVariance() && r.dropConstant(found.moments) {
		if len(r.stack.Bands()) == 0 {
			return nil, nil, errors.New("every band is constant, so there is no correlation and no noise")
		}
		found, err = r.measure(ctx, rotation, sampling, size)
	}
	if err != nil {
		return nil, nil, r.suggestFilling(err, rotation.Gaps)
	}
	source := transform.Source{Raw: r.raw, StackSize: len(r.inputs.Bands), Dropped: r.stack.Dropped()}
	model, err := solve(ctx, r.stack.Bands(), found, source, rotation)
	if errors.Is(err, transform.ErrNoise) && rotation.NoiseMask.File != "" {
		err = fmt.Errorf("within --noise-mask, %w", err)
	}
	if err != nil {
		return nil, nil, err
	}
	model.Pixels, model.Parts, model.ZeroIsFill = r.stack.Census(), []string{r.partID(found.moments)}, r.stack.ZeroIsFill()
	r.noteStack()
	r.notePixels()
	r.noteFitted()
	if model.Population = r.stack.Fitted(); model.Count < model.Population {
		r.note("sampled", "fitted on %s of %s valid pixels", humanize.Comma(model.Count), humanize.Comma(model.Population))
	}
	if model.Noise != nil && model.Noise.Estimate == transform.RegressionNoise { // repeated pixels do not hide that noise
		r.notes = slices.DeleteFunc(r.notes, func(n note.Note) bool { return n.Kind == "noise-grid" && n.Warning })
	}
	r.notes = append(r.notes, modelNotes(model)...)
	if err = r.noteDominantPixels(ctx, model, found, sampling.Size > 0); err != nil {
		return nil, nil, err
	}
	model.Notes = r.notes
	return model, found.sample, r.savedSample.write(model)
}

// solve makes the model. source gives what concerns the input as a whole.
func solve(ctx context.Context, used []bands.Band, found measured, source transform.Source, rotation Rotation) (*transform.Model, error) {
	model, err := found.decompose(ctx, used, source.Raw, rotation)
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
