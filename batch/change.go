package batch

import (
	"context"
	"strings"

	"pcraster/internal/sidefile"
	"pcraster/pipeline"
)

const changeSuffix = ".change"

// endings are those of the further rasters.
func (c *Change) endings() (endings []string) {
	for _, name := range []string{c.Magnitude, c.Variates, c.Matched} {
		if name != "" {
			endings = append(endings, asEnding(name))
		}
	}
	return endings
}

func (job Job) changeJob(each pipeline.RotateJob) pipeline.ChangeJob {
	c, scene := job.Change, ""
	if len(each.Input.Files) > 0 { // a precheck has no scene
		scene = each.Input.Files[0]
	}
	each.Input.Files = []string{c.Before, scene}
	named := func(ending string) string {
		if ending == "" {
			return ""
		}
		return strings.TrimSuffix(sidefile.Stem(each.Output.File), changeSuffix) + asEnding(ending)
	}
	return pipeline.ChangeJob{
		Input: each.Input, Sampling: each.Sampling, Threshold: c.Threshold, Output: each.Output,
		Magnitude: named(c.Magnitude), Variates: named(c.Variates), Matched: named(c.Matched),
		Reporting: each.Reporting, Settings: each.Settings,
	}
}

func change(ctx context.Context, job pipeline.ChangeJob) (*pipeline.Result, error) {
	r, err := pipeline.Change(ctx, job)
	if err != nil {
		return nil, err
	}
	return &pipeline.Result{Pixels: r.Pixels, Notes: r.Notes}, nil
}
