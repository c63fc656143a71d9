package batch

import (
	"context"
	"errors"
	"fmt"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

// Stretch is what a [pipeline.StretchJob] has beyond the main job. It writes each scene's name + ".stretch.tif".
type Stretch struct{ Clip bands.Optional }

// Anomaly is what a [pipeline.AnomalyJob] has beyond the main job. It writes each scene's name + ".anomaly.tif".
type Anomaly struct {
	Score  pipeline.Score
	Target string
}

// isDerived reports whether each scene gets a raster that is made from statistics, and is not components.
func (job Job) isDerived() bool { return job.Stretch != nil || job.Anomaly != nil }

func (s *Stretch) job(each pipeline.RotateJob, stats string) pipeline.StretchJob {
	return pipeline.StretchJob{
		Input: each.Input, Stats: stats, Matrix: each.Rotation.Matrix, Gaps: each.Rotation.Gaps, Sampling: each.Sampling,
		Clip: s.Clip, Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

func (a *Anomaly) job(each pipeline.RotateJob, stats string) pipeline.AnomalyJob {
	return pipeline.AnomalyJob{
		Input: each.Input, Stats: stats, Score: a.Score, Target: a.Target, Rotation: each.Rotation, Sampling: each.Sampling,
		Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

func (job Job) checkDerived() error {
	switch each := job.Each; {
	case !job.isDerived():
		return nil
	case job.Stretch != nil && job.Anomaly != nil:
		return errors.New("a batch does one of stretch and anomaly")
	case job.FitOnly || job.Signatures != "" || job.findsClasses() || each.Labelling != pipeline.Labelling{}:
		return errors.New("stretch and anomaly make no classes, and --fit-only is for a batch without them")
	case job.Stretch != nil:
		return new(job.Stretch.job(each, job.Stats)).Normalise()
	}
	return new(job.Anomaly.job(job.Each, job.Stats)).Normalise()
}

// derivedStage stretches or scores each scene by its own statistics, or by saved ones. Its raster has that ending.
func derivedStage(batch Job, ending string) (s *stage, err error) {
	s = &stage{title: "Scenes"}
	s.do = func(ctx context.Context, job pipeline.RotateJob, stem string) (pixel.Census, []note.Note, error) {
		if job.Output.File = stem + ending; batch.Stretch != nil {
			return summary(pipeline.Stretch(ctx, batch.Stretch.job(job, batch.Stats)))
		}
		return summary(pipeline.Anomaly(ctx, batch.Anomaly.job(job, batch.Stats)))
	}
	if batch.Stretch != nil {
		s.recipe, err = recipe(fmt.Sprintf("stretch %#v", *batch.Stretch), batch.Each, batch.Stats)
	} else {
		s.recipe, err = recipe("anomaly "+string(batch.Anomaly.Score), batch.Each, batch.Stats, batch.Anomaly.Target)
	}
	return s, err
}
