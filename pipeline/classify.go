package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"pcraster/cluster"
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

func (job ClassifyJob) readSignatures() (*cluster.Signatures, error) {
	signatures, err := ReadSignatures(job.Signatures)
	if err == nil && job.Gaps == FillGaps && !signatures.RecordsBands() {
		err = fmt.Errorf("%w, and %s does not record its bands", checkFilling(nil, job.Gaps, "signatures"), job.Signatures)
	}
	return signatures, err
}

// Normalise is as [RotateJob.Normalise].
func (job *ClassifyJob) Normalise() error {
	return cmp.Or(normaliseGaps(&job.Gaps), job.Labelling.normalise(), job.Reporting.Check())
}

// Classify writes a class raster. It estimates nothing, so class numbers mean the same in every scene.
func Classify(ctx context.Context, job ClassifyJob) (*ClassResult, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	return untilSettled(ctx, job.Settings, job.attempt)
}

func (job ClassifyJob) attempt(ctx context.Context, settings Settings) (*ClassResult, error) {
	signatures, err := job.readSignatures()
	if err != nil {
		return nil, err
	}
	r, err := start(settings, job.Input, job.Output.File, job.Signatures, job.Labelling.PriorsFile())
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.outputBytes = r.classBytes(job.Labelling, len(signatures.Classes))
	space, err := r.selectSpace(signatures, job.Signatures, job.Gaps)
	if err != nil {
		return nil, err
	}
	outputs, err := r.claimClasses(ctx, job.Output, job.Labelling, signatures.HighestID(), len(signatures.Classes), signatures.Dimensions())
	if err == nil {
		err = r.claimSavedReports(job.Reporting)
	}
	if err != nil {
		return nil, err
	}
	if err = r.prepare(ctx); err != nil {
		return nil, err
	}
	signatures, features, err := space()
	if err != nil {
		return nil, err
	}
	if err = r.addClasses(outputs, signatures, features); err != nil {
		return nil, err
	}
	if err = r.scanOutputs(ctx); err != nil {
		return nil, err
	}
	r.noteStack()
	r.notePixels()
	return r.finishClasses(ctx)
}
