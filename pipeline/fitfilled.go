package pipeline

import (
	"context"

	"pcraster/internal/saved"
)

// fitFilled is [Fit] for a scene in which a band is empty, so that it can be pooled with scenes that have the band.
// The statistics in the file complete, fitted with [FillGaps], choose the bands and fill their gaps. It writes no reports.
func fitFilled(ctx context.Context, job FitJob, complete string) (*Result, error) {
	filler, err := saved.ReadStats(ctx, complete)
	if err != nil {
		return nil, err
	}
	r, err := start(job.Settings, job.Input, job.Stats, complete)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err = r.selectSaved(filler, complete, FillGaps); err != nil {
		return nil, err
	}
	if err = r.claimSample(job); err != nil {
		return nil, err
	}
	save, err := job.claimStats(r.outputs, job.Stats)
	if err != nil {
		return nil, err
	}
	job.Rotation.Gaps = "" // the stack fills them already
	model, _, err := r.fit(ctx, job.Rotation, job.Sampling, 0)
	if err != nil {
		return nil, err
	}
	return save(ctx, model)
}
