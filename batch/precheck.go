package batch

import (
	"context"

	"pcraster/pipeline"
)

// precheck finds what would fail every scene, so that it fails once and before any work.
func (job Job) precheck(ctx context.Context) error {
	each := job.Each
	each.Output.File, each.Input.Window = "", pipeline.Input{}.Window
	if each.Labelling.Probability != "" {
		each.Labelling.Probability = asEnding(each.Labelling.Probability)
	}
	switch {
	case job.Stretch != nil:
		return job.Stretch.job(each, job.Stats).Precheck(ctx)
	case job.Anomaly != nil:
		return job.Anomaly.job(each, job.Stats).Precheck(ctx)
	case job.FitOnly:
		return pipeline.FitJob{Input: each.Input, Rotation: each.Rotation}.Precheck(ctx)
	case job.Stats+job.Signatures == "":
		return each.Precheck(ctx)
	}
	if job.Stats != "" {
		if err := applyJob(each, job.Stats, "").Precheck(ctx); err != nil || job.Signatures == "" {
			return err
		}
	}
	return classifyJob(each, job.Signatures).Precheck(ctx)
}
