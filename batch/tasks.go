package batch

import (
	"cmp"
	"context"
	"hash/crc64"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/internal/saved"
	"pcraster/internal/sidefile"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/transform"
)

// task is what a batch does to each scene. The options that it is given are [Job.Each].
type task struct {
	// endings make, after a scene's name, the names of its outputs. The main one comes first.
	endings []string
	// precheck finds what would fail every scene, so that it fails once and before any work.
	precheck func(ctx context.Context, each pipeline.RotateJob) error
	// run does one scene, whose main output is each.Output.File. Of the result, Pixels and Notes are recorded.
	run func(ctx context.Context, each pipeline.RotateJob) (*pipeline.Result, error)
}

// classesSuffix comes before the extension of a class map. Like the other suffixes,
// it keeps a batch from replacing the components that an earlier one left in its folder.
const classesSuffix = ".classes"

// mainTask is the table of tasks: the first that the job asks for is done. Its rasters have that extension.
func (job Job) mainTask(extension string) task {
	switch {
	case job.Stretch != nil:
		return taskOf(job.stretchJob, pipeline.Stretch, ".stretch"+extension)
	case job.Anomaly != nil:
		return taskOf(job.anomalyJob, pipeline.Anomaly, ".anomaly"+extension)
	case job.Change != nil:
		return taskOf(job.changeJob, change, changeSuffix+extension, job.Change.endings()...)
	case job.FitOnly:
		return taskOf(job.fitJob, pipeline.Fit, saved.StatsEnding, saved.SampleBeside(saved.StatsEnding))
	case job.Stats != "" && job.Signatures != "":
		both := &applyAndClassify{Job: job}
		return task{[]string{extension, saved.ClassesEnding}, both.precheck, both.run}
	case job.Stats != "":
		return taskOf(job.applyJob, pipeline.Apply, extension)
	case job.Signatures != "":
		return taskOf(job.classifyJob, classify, classesSuffix+extension)
	}
	return taskOf(rotateJob, pipeline.Rotate, extension, job.besideComponents()...)
}

// taskOf returns the task that is one job of package pipeline, with the endings of its main file and of the others.
func taskOf[J interface{ Precheck(context.Context) error }](
	jobOf func(each pipeline.RotateJob) J, do func(context.Context, J) (*pipeline.Result, error), main string, others ...string,
) task {
	return task{
		endings:  append([]string{main}, others...),
		precheck: func(ctx context.Context, each pipeline.RotateJob) error { return jobOf(each).Precheck(ctx) },
		run: func(ctx context.Context, each pipeline.RotateJob) (*pipeline.Result, error) {
			return do(ctx, jobOf(each))
		},
	}
}

func rotateJob(each pipeline.RotateJob) pipeline.RotateJob { return each }

// besideComponents lists the endings of a rotation's other files. Those of a shared basis are no scene's.
func (job Job) besideComponents() (endings []string) {
	if job.findsClasses() {
		endings = []string{saved.ClassesEnding}
	}
	switch {
	case job.Shared:
		return endings
	case job.findsClasses():
		endings = append(endings, saved.SignaturesEnding)
	}
	if job.Each.Rotation.Method == transform.EOF {
		endings = append(endings, saved.CoefficientsEnding)
	}
	return append([]string{saved.StatsEnding}, endings...)
}

func (job Job) stretchJob(each pipeline.RotateJob) pipeline.StretchJob {
	return pipeline.StretchJob{
		Input: each.Input, Stats: job.Stats, Matrix: each.Rotation.Matrix, Gaps: each.Rotation.Gaps, Sampling: each.Sampling,
		Robust: each.Rotation.Robust, Clip: job.Stretch.Clip,
		Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

func (job Job) anomalyJob(each pipeline.RotateJob) pipeline.AnomalyJob {
	return pipeline.AnomalyJob{
		Input: each.Input, Stats: job.Stats, Score: job.Anomaly.Score, Rotation: each.Rotation,
		Target: job.Anomaly.Target, OtherTargets: job.Anomaly.OtherTargets,
		Sampling: each.Sampling, Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

func (job Job) fitJob(each pipeline.RotateJob) pipeline.FitJob {
	// With one seed, all scenes would be sampled at the same few places.
	name := strings.TrimSuffix(filepath.Base(each.Output.File), saved.StatsEnding)
	each.Sampling.Seed += crc64.Checksum([]byte(name), crc64.MakeTable(crc64.ECMA))
	return pipeline.FitJob{
		Input: each.Input, Rotation: each.Rotation, Sampling: each.Sampling, Stats: each.Output.File, Part: &job.part,
		Reporting: each.Reporting, Settings: each.Settings,
	}
}

func (job Job) classifyJob(each pipeline.RotateJob) pipeline.ClassifyJob {
	return pipeline.ClassifyJob{
		Signatures: job.Signatures, Input: each.Input, Gaps: each.Rotation.Gaps, Labelling: each.Labelling,
		Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

func classify(ctx context.Context, job pipeline.ClassifyJob) (*pipeline.Result, error) {
	r, err := pipeline.Classify(ctx, job)
	if err != nil {
		return nil, err
	}
	return &pipeline.Result{Pixels: r.Pixels, Notes: r.Notes}, nil
}

func (job Job) applyJob(each pipeline.RotateJob) pipeline.ApplyJob {
	return pipeline.ApplyJob{
		Stats: job.Stats, Signatures: job.Signatures, Input: each.Input, Labelling: each.Labelling,
		Keep: each.Rotation.Keep, Orient: each.Rotation.Orient, Gaps: each.Rotation.Gaps,
		Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

// applyAndClassify is the task of saved statistics together with signatures.
type applyAndClassify struct {
	Job
	inOneScan bool // the signatures are in that basis, so Apply can label by them itself
}

func (t *applyAndClassify) precheck(ctx context.Context, each pipeline.RotateJob) error {
	if err := cmp.Or(t.applyJob(each).Precheck(ctx), t.classifyJob(each).Precheck(ctx)); err != nil {
		return err
	}
	model, modelErr := saved.ReadStats(ctx, t.Stats)
	signatures, err := saved.ReadSignatures(ctx, t.Signatures)
	err = cmp.Or(modelErr, err)
	t.inOneScan = err == nil && saved.InBasis(signatures, model)
	return err
}

func (t *applyAndClassify) run(ctx context.Context, each pipeline.RotateJob) (*pipeline.Result, error) {
	apply := t.applyJob(each)
	if !t.inOneScan {
		apply.Signatures = ""
	}
	applied, err := pipeline.Apply(ctx, apply)
	if err != nil || t.inOneScan {
		return applied, err
	}
	each.Output = each.Output.Beside(sidefile.Stem(each.Output.File) + saved.ClassesEnding)
	each.Reporting, each.Admit = pipeline.Reporting{}, nil
	result, err := classify(ctx, t.classifyJob(each))
	if err != nil {
		return nil, err
	}
	isRepeated := func(n note.Note) bool { return slices.Contains(applied.Notes, n) } // both note what the rules did
	result.Notes = append(applied.Notes, slices.DeleteFunc(result.Notes, isRepeated)...)
	return result, nil
}
