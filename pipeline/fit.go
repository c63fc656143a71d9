package pipeline

import (
	"cmp"
	"context"

	"pcraster/internal/batching"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/fit"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/pool"
	"pcraster/pipeline/internal/scene"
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

// Precheck is as [RotateJob.Precheck].
func (job FitJob) Precheck(context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	_, _, err := precheckFit(job.Input, job.Rotation)
	return err
}

// Fit reads a scene once and returns its statistics and rotation.
func Fit(ctx context.Context, job FitJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	var filler string
	if job.Part != nil {
		filler = job.Part.Filler
	}
	setup := job.setup(job.Input, job.Stats, filler)
	return scene.Do(setup, func(sc *scene.Scene) (*Result, error) { return job.on(ctx, sc, filler) })
}

func (job FitJob) on(ctx context.Context, sc *scene.Scene, filler string) (_ *Result, err error) {
	plan := fit.Plan{Rotation: fit.Rotation(job.Rotation), Sampling: fit.Sampling(job.Sampling), IsPart: job.Part != nil}
	source := background{stats: filler, rotation: job.Rotation}
	if filler != "" { // the stack then fills the gaps, so the fit need not
		source.rotation.Gaps, plan.Gaps = FillGaps, ""
	}
	if _, err = source.selectStack(ctx, sc); err != nil {
		return nil, err
	}
	var sample *pool.PartSample
	if plan.IsPart {
		sample = pool.ClaimSample(sc, job.Stats, job.Part.LeastSample, job.Sampling.Seed)
		plan.Further = append(plan.Further, sample.NewSink)
	}
	writeStats, err := saved.ClaimStats(sc.Outputs, job.Stats, sc.Workers())
	sc.Refuse(err)
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), false)
	plan.Further = append(plan.Further, reporter.NewSourceSink)

	model, _, err := fit.Model(ctx, sc, plan)
	if err == nil && sample != nil {
		err = sample.Write(model)
	}
	if err != nil {
		return nil, err
	}
	if err = writeStats(ctx, model); err != nil {
		return nil, err
	}
	reporter.AddScores(model)
	return finish(ctx, sc, reporter, model, &Result{Model: model, Components: model.Components, Stats: job.Stats})
}
