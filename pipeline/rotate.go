package pipeline

import (
	"cmp"
	"context"

	"pcraster/cluster"
	"pcraster/internal/saved"
)

// RotateJob is the main job.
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

// Rotate fits a rotation to a scene, and writes its components and statistics.
// Classes come from the same two scans.
func Rotate(ctx context.Context, job RotateJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	out, clustering := job.Output, job.Clustering.most() > 0
	job.Stats = cmp.Or(job.Stats, saved.WithEnding(out.File, saved.StatsEnding))
	r, err := start(job.Settings, job.Input, out.File, job.Labelling.PriorsFile())
	if err != nil {
		return nil, err
	}
	defer r.close()
	if job.Labelling.Probability != "" {
		r.outputBytes = 4*len(r.inputs.Bands) + r.classBytes(job.Labelling, job.Clustering.most())
	}
	most, err := r.selectRotated(job.Rotation)
	if err != nil {
		return nil, err
	}
	if err = r.reporter.claim(r.outputs, job.Reporting); err != nil {
		return nil, err
	}
	target, err := r.claimComponents(ctx, out, job.Rotation.Keep, most)
	if err != nil {
		return nil, err
	}
	document, err := r.outputs.ClaimText(job.Stats)
	var classes *clusterOutputs
	if err == nil && clustering {
		classes, err = r.claimClustering(ctx, out.Beside(saved.WithEnding(out.File, saved.ClassesEnding)), saved.WithEnding(out.File, saved.SignaturesEnding),
			job.Clustering, job.Labelling, job.Clustering.most(), most)
	}
	if err != nil {
		return nil, err
	}

	r.needs.Rescans = true
	var wanted int
	if clustering {
		wanted = cluster.DefaultSample
		r.holdForClustering(job.Sampling)
	}
	model, sample, err := r.fit(ctx, job.Rotation, job.Sampling, wanted)
	if err != nil {
		return nil, err
	}
	if err = r.addComponents(ctx, target, out, model, model.Components); err == nil && clustering {
		err = r.addClusters(ctx, classes, inComponents(model), scores(model, model.Components), sample, job.Sampling.Seed)
	}
	if err == nil {
		r.addScorePictures(model)
		err = r.scanOutputs(ctx)
	}
	if err != nil {
		return nil, err
	}
	result := &Result{Model: model, Components: model.Components, Classes: r.describeClasses(), Raster: out.File, Stats: job.Stats}
	model.Notes = r.notes
	if err = cmp.Or(job.writeStats(ctx, document, model), r.writeReports(model, result.Classes)); err != nil {
		return nil, err
	}
	if !clustering { // after the statistics are written, since it is not about them
		r.noteStaleClasses(out.File, model)
	}
	return r.commit(ctx, result)
}
