package batch

import (
	"context"
	"hash/crc64"
	"path/filepath"
	"slices"

	"pcraster/cluster"
	"pcraster/internal/batching"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// stage is what a pass over the scenes does to each.
type stage struct {
	title  string // for progress
	recipe string
	// endings make, after a scene's name, the names of its outputs.
	endings []string
	// sample is the least size of each saved sample, or 0.
	sample int
	// isOfSharedRun says that its run holds the folder's basis already.
	isOfSharedRun bool
	// do works on the scene of job, whose outputs' names start with stem.
	do func(ctx context.Context, job pipeline.RotateJob, stem string) (pixel.Census, []note.Note, error)
}

// stage returns the one pass of a batch without a shared basis, whose whole list has so many scenes.
func (job Job) stage(scenes int) (s *stage, err error) {
	endings, err := job.outputEndings()
	switch {
	case err != nil:
	case job.isDerived():
		s, err = derivedStage(job, endings[0])
	case job.FitOnly:
		s, err = fitStage(job.Each, scenes, "")
	case job.Stats+job.Signatures != "":
		s, err = savedStage(job, endings[0])
	default:
		s, err = rotateStage(job.Each, endings[0])
	}
	if err != nil {
		return nil, err
	}
	s.endings = endings
	return s, nil
}

// summary takes from a job's result what a record keeps.
func summary(r *pipeline.Result, err error) (pixel.Census, []note.Note, error) {
	if err != nil {
		return pixel.Census{}, nil, err
	}
	return r.Pixels, r.Notes, nil
}

func rotateStage(each pipeline.RotateJob, extension string) (s *stage, err error) {
	s = &stage{title: "Scenes"}
	s.do = func(ctx context.Context, job pipeline.RotateJob, stem string) (pixel.Census, []note.Note, error) {
		job.Output.File, job.Stats = stem+extension, ""
		return summary(pipeline.Rotate(ctx, job))
	}
	s.recipe, err = recipe("rotate", each)
	return s, err
}

// leastSample is so large that a pool of a few dozen scenes is as good as any.
const leastSample = 1024

// fitStage fills gaps by the statistics in the file filler, if that is named.
func fitStage(each pipeline.RotateJob, scenes int, filler string) (s *stage, err error) {
	s = &stage{title: "Fitting", sample: max(leastSample, 2*cluster.DefaultSample/scenes)}
	s.do = func(ctx context.Context, job pipeline.RotateJob, stem string) (pixel.Census, []note.Note, error) {
		// With one seed, all scenes would be sampled at the same few places.
		job.Sampling.Seed += crc64.Checksum([]byte(filepath.Base(stem)), crc64.MakeTable(crc64.ECMA))
		fit := pipeline.FitJob{
			Input: job.Input, Rotation: job.Rotation, Sampling: job.Sampling, Reporting: job.Reporting, Settings: job.Settings,
			Stats: stem + saved.StatsEnding, Part: &batching.Part{LeastSample: s.sample, Filler: filler},
		}
		return summary(pipeline.Fit(ctx, fit))
	}
	s.recipe, err = recipe("fit", each, filler)
	return s, err
}

func applyJob(each pipeline.RotateJob, stats, signatures string) pipeline.ApplyJob {
	return pipeline.ApplyJob{
		Stats: stats, Signatures: signatures, Input: each.Input, Keep: each.Rotation.Keep, Orient: each.Rotation.Orient,
		Gaps: each.Rotation.Gaps, Labelling: each.Labelling, Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

func classifyJob(each pipeline.RotateJob, signatures string) pipeline.ClassifyJob {
	return pipeline.ClassifyJob{
		Signatures: signatures, Input: each.Input, Gaps: each.Rotation.Gaps, Labelling: each.Labelling,
		Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

// savedStage applies statistics, signatures or both; its main raster has that ending.
func savedStage(batch Job, ending string) (s *stage, err error) {
	s = &stage{title: "Scenes"}
	var model *transform.Model
	if batch.Stats != "" {
		if model, err = pipeline.ReadStats(batch.Stats); err != nil {
			return nil, err
		}
	}
	classes, inOneScan := ending, "" // the latter are signatures that Apply can use itself
	if batch.Signatures != "" {
		signatures, err := pipeline.ReadSignatures(batch.Signatures)
		if err != nil {
			return nil, err
		}
		if model != nil {
			classes = saved.ClassesEnding
		}
		if model != nil && saved.InBasis(signatures, model) {
			inOneScan = batch.Signatures
		}
	}
	s.do = func(ctx context.Context, job pipeline.RotateJob, stem string) (census pixel.Census, notes []note.Note, err error) {
		if job.Output.File = stem + ending; model != nil {
			census, notes, err = summary(pipeline.Apply(ctx, applyJob(job, batch.Stats, inOneScan)))
			job.Output, job.Reporting, job.Admit = job.Output.Beside(""), pipeline.Reporting{}, nil // for the classes
		}
		if err != nil || batch.Signatures == inOneScan {
			return census, notes, err
		}
		job.Output.File = stem + classes
		r, err := pipeline.Classify(ctx, classifyJob(job, batch.Signatures))
		if err != nil {
			return census, nil, err
		}
		// Both jobs note what the rules did.
		return r.Pixels, append(notes, slices.DeleteFunc(r.Notes, func(n note.Note) bool { return slices.Contains(notes, n) })...), nil
	}
	s.recipe, err = recipe("apply", batch.Each, batch.Stats, batch.Signatures)
	return s, err
}
