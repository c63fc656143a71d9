package pipeline

import (
	"cmp"
	"context"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/fit"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/match"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform/gaps"
)

// ClusterJob finds classes in any raster and labels its pixels.
type ClusterJob struct {
	Input      Input
	Sampling   Sampling
	Clustering Clustering
	// Start is a signature file to start from, or "". It also decides the bands, and by default the class count.
	Start string
	// Gaps are by default dropped, or filled if they were for Start.
	Gaps      Gaps
	Labelling Labelling
	// Output is the class raster; its Type is ignored. The signatures go to its stem + ".signatures.json".
	Output    Output
	Reporting Reporting
	Settings
}

// Normalise is as [RotateJob.Normalise].
func (job *ClusterJob) Normalise() error {
	return cmp.Or(job.Clustering.check(job.Start == ""), normaliseGaps(&job.Gaps),
		job.Labelling.normalise(), job.Reporting.Check())
}

// Cluster finds classes in a sample of a scene, and writes their signatures and the class raster.
func Cluster(ctx context.Context, job ClusterJob) (_ *ClassResult, err error) {
	if err = job.Normalise(); err != nil {
		return nil, err
	}
	var start *cluster.Signatures
	highest := job.Clustering.most()
	if job.Start != "" {
		if start, err = saved.ReadSignatures(ctx, job.Start); err != nil {
			return nil, err
		}
		start.Model = nil // it knows only the classes as they were
		job.Clustering.Classes = cmp.Or(job.Clustering.Classes, len(start.Classes))
		highest = max(highest, start.HighestID())
	}
	if err = job.Clustering.check(true); err != nil {
		return nil, err
	}
	setup := job.setup(job.Input, job.Output.File, job.Start, job.Labelling.priorsFile())
	return scene.Do(setup, func(sc *scene.Scene) (*ClassResult, error) { return job.on(ctx, sc, start, highest) })
}

func (job ClusterJob) on(ctx context.Context, sc *scene.Scene, start *cluster.Signatures, highest int) (*ClassResult, error) {
	labelling, seed := label.Options(job.Labelling), job.Sampling.Seed
	outputBytes := labelling.PixelBytes(len(sc.Inputs.Bands), job.Clustering.most())
	describe, err := match.Signatures(sc, start, job.Start, job.Gaps, outputBytes)
	if err != nil {
		return nil, err
	}
	size := fit.Sampling(job.Sampling).Pixels(sc.Stack, cluster.DefaultSample)
	sc.Declare(raster.Needs{Held: stats.SampleMemory(size, len(sc.Stack.Candidates()))})
	dimensions := len(sc.Stack.Candidates())
	if start != nil {
		dimensions = start.Dimensions()
	}
	clusterer := label.ClaimClustering(ctx, sc, scene.Output(job.Output), labelling, label.Search{
		Options: job.Clustering.options(seed), Pixels: size,
		File: saved.WithEnding(job.Output.File, saved.SignaturesEnding), HighestID: highest, Dimensions: dimensions,
	})
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)

	learn := job.Gaps
	if start != nil && start.RecordsBands() { // the stack fills gaps as they did
		learn = ""
	}
	var sample *stats.Sample
	filling, err := scanForClasses(ctx, sc, learn, seed, "Sampling", func() pixel.Sink {
		sample = stats.NewSample(len(sc.Stack.Bands()), size, seed)
		return sample
	})
	if err != nil {
		return nil, fill.Suggest(sc, err, job.Gaps)
	}
	s, features, err := describe()
	if err != nil {
		return nil, err
	}
	if filling != nil && s.Rotation == nil || job.Gaps == DropGaps {
		s.Gaps = filling
	}
	if err = clusterer.Add(ctx, s, features, sample.Chunks(), reporter.NewMapSink()); err != nil {
		return nil, err
	}
	reporter.AddLook(ctx, s, features)
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}
	return finishClasses(ctx, sc, reporter, clusterer.Finish())
}

// scanForClasses is the fitting scan of a job that fits no rotation.
// It returns the model that it learnt to fill gaps by, if any.
func scanForClasses(
	ctx context.Context, sc *scene.Scene, asked Gaps, seed uint64, stage string, newSink func() pixel.Sink,
) (*gaps.Model, error) {
	sc.Declare(fill.Needs(sc, asked))
	filling, err := fill.Learn(ctx, sc, asked, false, seed)
	if err != nil {
		return nil, err
	}
	if err = sc.ScanToFit(ctx, stage, newSink); err != nil {
		return nil, err
	}
	sc.NoteStack()
	sc.NoteFitted()
	sc.NotePixels()
	sc.Notes = append(sc.Notes, filling.Notes(false)...)
	return filling, nil
}
