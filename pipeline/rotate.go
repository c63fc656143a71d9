package pipeline

import (
	"cmp"
	"context"
	"io"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/components"
	"pcraster/pipeline/internal/fit"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster/output"
	"pcraster/report"
	"pcraster/transform"
)

// RotateJob is the main job. EOFs' time coefficients go to the output's stem + ".coefficients.csv".
type RotateJob struct {
	Input    Input
	Rotation Rotation
	Sampling Sampling
	Output   Output
	// Stats is the statistics file to write; by default the output's stem + ".stats.json".
	Stats string
	// Clustering, if it asks for classes, also classifies the components by Labelling,
	// into the output's stem + ".classes.tif" and ".signatures.json".
	Clustering Clustering
	Labelling  Labelling
	Reporting  Reporting
	Settings
}

// Normalise gives named options, such as the method, their canonical spelling, and returns an [OptionError] for
// options that are unknown or contradict each other. It reads no file. Every job calls its own first.
func (job *RotateJob) Normalise() error {
	return cmp.Or(job.Rotation.normalise(), job.Clustering.check(job.Clustering.most() > 0),
		job.Labelling.normalise(), job.Reporting.Check())
}

// Precheck returns an error that the job would meet whatever its input holds, for a caller that is to run it on many.
// It reads the files that options name, and no input. A job that is not prechecked finds the same errors itself.
func (job RotateJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	_, kept, err := precheckFit(job.Input, job.Rotation)
	if err == nil {
		err = job.Output.precheck(ctx, kept)
	}
	if err != nil || job.Clustering.most() == 0 {
		return err
	}
	most := &cluster.Signatures{} // a scene may have fewer classes, and no others
	for id := range job.Clustering.most() {
		most.Classes = append(most.Classes, cluster.Class{ID: id + 1})
	}
	return label.Options(job.Labelling).Precheck(ctx, most)
}

// Rotate fits a rotation to a scene, and writes its components and statistics.
// Classes come from the same two scans.
func Rotate(ctx context.Context, job RotateJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	job.Stats = cmp.Or(job.Stats, saved.WithEnding(job.Output.File, saved.StatsEnding))
	setup := job.setup(job.Input, job.Output.File, job.Labelling.priorsFile())
	return scene.Do(setup, func(sc *scene.Scene) (*Result, error) { return job.on(ctx, sc) })
}

func (job RotateJob) on(ctx context.Context, sc *scene.Scene) (*Result, error) {
	plan := fit.Plan{Rotation: fit.Rotation(job.Rotation), Sampling: fit.Sampling(job.Sampling)}
	classes, labelling := job.Clustering.most(), label.Options(job.Labelling)
	most, err := fit.Select(sc, plan.Rotation, labelling.PixelBytesWithComponents(len(sc.Inputs.Bands), classes))
	if err != nil {
		return nil, err
	}
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	target := components.Claim(ctx, sc, scene.Output(job.Output), plan.Keep, most)
	writeStats, err := saved.ClaimStats(sc.Outputs, job.Stats, sc.Workers())
	sc.Refuse(err)
	result := &Result{Raster: job.Output.File, Stats: job.Stats}
	var coefficients output.Document
	if plan.Method == transform.EOF {
		result.Coefficients = saved.WithEnding(job.Output.File, saved.CoefficientsEnding)
		coefficients, err = sc.Outputs.ClaimDocument(result.Coefficients)
		sc.Refuse(err)
	}
	var clusterer *label.Clusterer
	if classes > 0 {
		plan.Wanted = cluster.DefaultSample
		clusterer = label.ClaimClustering(ctx, sc, job.Output.classes(), labelling, label.Search{
			Options: job.Clustering.options(job.Sampling.Seed), Pixels: plan.Sampling.Pixels(sc.Stack, plan.Wanted),
			File: saved.WithEnding(job.Output.File, saved.SignaturesEnding), HighestID: classes, Dimensions: most,
		})
	}

	model, sample, err := fit.Model(ctx, sc, plan)
	if err != nil {
		return nil, err
	}
	scores, err := components.Add(ctx, sc, target, job.Output.Type, model, false)
	if err != nil {
		return nil, err
	}
	if clusterer != nil {
		if err = clusterer.Add(ctx, label.InComponents(model), scores, sample, reporter.NewMapSink()); err != nil {
			return nil, err
		}
	}
	reporter.AddScores(model)
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}

	result.Model, result.Components = model, model.Components
	if result.Coefficients != "" {
		if err = coefficients.Write(func(w io.Writer) error { return report.WriteCoefficients(w, model) }); err != nil {
			return nil, err
		}
	}
	if clusterer != nil {
		result.Classes = (*ClassMap)(clusterer.Finish())
	}
	model.Notes = sc.Notes
	if err = writeStats(ctx, model); err != nil {
		return nil, err
	}
	if clusterer == nil {
		result.Notes = saved.StaleClasses(job.Output.File, model)
	}
	return finish(ctx, sc, reporter, model, result)
}
