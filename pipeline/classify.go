package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/match"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
)

// ClassifyJob labels a scene's pixels with saved signatures.
type ClassifyJob struct {
	// Signatures is the file to read. It decides the bands and whether they are
	// raw, unless it does not record them, as a .gsg file does not.
	Signatures string
	// Input holds the bands that the signatures were measured in. If those were
	// components, it may hold them or the original bands.
	Input Input
	// Gaps are by default filled if they were for the signatures.
	Gaps      Gaps
	Labelling Labelling
	Output    Output // its Type is ignored
	Reporting Reporting
	Settings
}

// Normalise is as [RotateJob.Normalise].
func (job *ClassifyJob) Normalise() error {
	return cmp.Or(normaliseGaps(&job.Gaps), job.Labelling.normalise(), job.Reporting.Check())
}

// Precheck is as [RotateJob.Precheck].
func (job ClassifyJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	signatures, err := job.readSignatures(ctx)
	switch {
	case err != nil:
	case !signatures.RecordsBands():
		_, err = job.Input.possibleBands()
	case signatures.Rotation == nil:
		err = cmp.Or(match.CheckRecorded(scene.Input(job.Input), job.Signatures),
			fill.Check(signatures.Gaps, job.Gaps, "signatures"))
	default: // an input of components needs no filling
		err = match.CheckRecorded(scene.Input(job.Input), job.Signatures)
	}
	if err == nil {
		err = job.Input.Precheck()
	}
	if err != nil {
		return err
	}
	return label.Options(job.Labelling).Precheck(ctx, signatures)
}

func (job ClassifyJob) readSignatures(ctx context.Context) (*cluster.Signatures, error) {
	signatures, err := saved.ReadSignatures(ctx, job.Signatures)
	if err == nil && job.Gaps == FillGaps && !signatures.RecordsBands() {
		err = fmt.Errorf("%w, and %s does not record its bands", fill.Check(nil, job.Gaps, "signatures"), job.Signatures)
	}
	return signatures, err
}

// Classify writes a class raster. It estimates nothing, so class numbers mean the same in every scene.
func Classify(ctx context.Context, job ClassifyJob) (*ClassResult, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	s, err := job.readSignatures(ctx)
	if err != nil {
		return nil, err
	}
	setup := job.setup(job.Input, job.Output.File, job.Signatures, job.Labelling.priorsFile())
	return scene.Do(setup, func(sc *scene.Scene) (*ClassResult, error) { return job.on(ctx, sc, s) })
}

func (job ClassifyJob) on(ctx context.Context, sc *scene.Scene, s *cluster.Signatures) (*ClassResult, error) {
	labelling := label.Options(job.Labelling)
	outputBytes := labelling.PixelBytes(len(sc.Inputs.Bands), len(s.Classes))
	describe, err := match.Signatures(sc, s, job.Signatures, job.Gaps, outputBytes)
	if err != nil {
		return nil, err
	}
	labeller := label.Claim(ctx, sc, scene.Output(job.Output), labelling, label.BoundsOf(s))
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	if err = sc.Prepare(ctx); err != nil {
		return nil, err
	}
	s, features, err := describe()
	if err != nil {
		return nil, err
	}
	match.WatchClasses(sc, s, features)
	labeller.Add(s, features, reporter.NewMapSink())
	reporter.AddLook(ctx, s, features)
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}
	sc.NoteStack()
	sc.NotePixels()
	return finishClasses(ctx, sc, reporter, labeller.Finish())
}
