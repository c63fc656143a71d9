package pipeline

import (
	"cmp"
	"context"

	"pcraster/bands"
	"pcraster/internal/saved"
	"pcraster/transform"
)

// ApplyJob rotates a scene with saved statistics.
type ApplyJob struct {
	// Stats is the statistics file to read. It also decides the bands, and whether they are raw.
	Stats string
	Input Input
	Keep  transform.Keep
	// Orient names a band of the fit whose weight is to be positive in every component.
	Orient bands.Selection
	// Gaps are by default filled if the fit filled them.
	Gaps   Gaps
	Output Output
	// Signatures, if set, is a file of classes measured in components of this basis. The
	// same scan then labels the scene by Labelling, into the output's stem + ".classes.tif".
	Signatures string
	Labelling  Labelling
	// Reporting shows the saved rotation, with this scene's pictures, pixel counts and notes.
	Reporting Reporting
	Settings
}

// readBasis returns the statistics as the job orients them, and the components to keep.
func (job ApplyJob) readBasis(ctx context.Context) (model *transform.Model, numbers []int, err error) {
	if model, err = saved.ReadStats(ctx, job.Stats); err != nil {
		return nil, nil, err
	}
	if numbers, err = model.Choose(job.Keep); err != nil {
		return nil, nil, err
	}
	orient, err := orientation(model.Source, job.Orient)
	if orient > 0 {
		model.Reorient(orient)
	}
	return model, numbers, err
}

// Normalise is as [RotateJob.Normalise].
func (job *ApplyJob) Normalise() error {
	return cmp.Or(job.Input.checkSaved(), normaliseGaps(&job.Gaps), job.Labelling.normalise(), job.Reporting.Check())
}

// Apply writes a scene's components in a saved basis. It estimates nothing.
func Apply(ctx context.Context, job ApplyJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	return untilSettled(ctx, job.Settings, job.attempt)
}

func (job ApplyJob) attempt(ctx context.Context, settings Settings) (*Result, error) {
	model, numbers, err := job.readBasis(ctx)
	if err != nil {
		return nil, err
	}
	r, err := start(settings, job.Input, job.Output.File, job.Stats, job.Signatures, job.Labelling.PriorsFile())
	if err != nil {
		return nil, err
	}
	defer r.close()
	if !job.Orient.IsZero() {
		r.orientedBy = model.Orient
	}
	signatures, err := r.readClassesOf(model, job)
	if err != nil {
		return nil, err
	}
	if err = r.selectSaved(model, job.Stats, job.Gaps); err != nil {
		return nil, err
	}
	if err = r.claimSavedReports(job.Reporting); err != nil {
		return nil, err
	}
	target, err := r.claimComponents(ctx, job.Output, transform.First(len(numbers)), len(numbers))
	if err != nil {
		return nil, err
	}
	var classes *classOutputs
	if signatures != nil {
		if classes, err = r.claimSavedClasses(ctx, job, signatures); err != nil {
			return nil, err
		}
	}
	if err = r.addComponents(ctx, target, job.Output, model, numbers); err != nil {
		return nil, err
	}
	if signatures != nil {
		if err = r.addClassesInBasis(classes, signatures); err != nil {
			return nil, err
		}
	}
	r.watchFit(model)
	shown := keeping(model, numbers)
	r.addScorePictures(shown)
	if err = r.scanOutputs(ctx); err != nil {
		return nil, err
	}
	r.noteStack()
	r.notePixels()
	result := &Result{Model: model, Components: numbers, Classes: r.describeClasses(), Raster: job.Output.File}
	if err = r.writeReports(shown, result.Classes); err != nil {
		return nil, err
	}
	if signatures == nil {
		r.noteStaleClasses(job.Output.File, model)
	}
	return r.commit(ctx, result)
}
