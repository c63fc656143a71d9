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
type task interface {
	// endings make, after a scene's name, the names of its outputs, given that of a raster. The main one comes first.
	endings(extension string) []string
	// prepare finds what would fail every scene, so that it fails once and before any work.
	prepare(ctx context.Context, each pipeline.RotateJob) error
	// run does one scene, whose main output is each.Output.File. Of the result, Pixels and Notes are recorded.
	run(ctx context.Context, each pipeline.RotateJob) (*pipeline.Result, error)
}

// classesSuffix comes before the extension of a class map. Like the other suffixes,
// it keeps a batch from replacing the components that an earlier one left in its folder.
const classesSuffix = ".classes"

// task is the table of tasks: the first that the job asks for is done.
func (job Job) task() task {
	switch {
	case job.Stretch != nil:
		return single[pipeline.StretchJob]{job.stretchJob, pipeline.Stretch, ".stretch", nil}
	case job.Anomaly != nil:
		return single[pipeline.AnomalyJob]{job.anomalyJob, pipeline.Anomaly, ".anomaly", nil}
	case job.Change != nil:
		return single[pipeline.ChangeJob]{job.changeJob, change, changeSuffix, job.Change.endings()}
	case job.FitOnly:
		return fitTask{single[pipeline.FitJob]{job: job.fitJob, do: pipeline.Fit}}
	case job.Stats != "":
		return &applyTask{job: job}
	case job.Signatures != "":
		return single[pipeline.ClassifyJob]{job.classifyJob, classify, classesSuffix, nil}
	}
	return single[pipeline.RotateJob]{rotateJob, pipeline.Rotate, "", job.besideComponents()}
}

// single is a task that is one job of package pipeline.
type single[J interface{ Precheck(context.Context) error }] struct {
	job    func(each pipeline.RotateJob) J
	do     func(context.Context, J) (*pipeline.Result, error)
	suffix string   // between a scene's name and the extension of its raster
	beside []string // the endings of its other files
}

func (t single[J]) endings(extension string) []string {
	return append([]string{t.suffix + extension}, t.beside...)
}

func (t single[J]) prepare(ctx context.Context, each pipeline.RotateJob) error {
	return t.job(each).Precheck(ctx)
}

func (t single[J]) run(ctx context.Context, each pipeline.RotateJob) (*pipeline.Result, error) {
	return t.do(ctx, t.job(each))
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

// fitTask writes no raster.
type fitTask struct{ single[pipeline.FitJob] }

func (fitTask) endings(string) []string {
	return []string{saved.StatsEnding, saved.SampleBeside(saved.StatsEnding)}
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

// applyTask applies saved statistics, and signatures too if there are any.
type applyTask struct {
	job Job
	// inOneScan names the signatures if they are in that basis, so that Apply can label by them itself.
	inOneScan string
}

func (t *applyTask) endings(extension string) []string {
	if t.job.Signatures == "" {
		return []string{extension}
	}
	return []string{extension, saved.ClassesEnding}
}

func (t *applyTask) applyJob(each pipeline.RotateJob) pipeline.ApplyJob {
	return pipeline.ApplyJob{
		Stats: t.job.Stats, Signatures: t.inOneScan, Input: each.Input, Labelling: each.Labelling,
		Keep: each.Rotation.Keep, Orient: each.Rotation.Orient, Gaps: each.Rotation.Gaps,
		Output: each.Output, Reporting: each.Reporting, Settings: each.Settings,
	}
}

func (t *applyTask) prepare(ctx context.Context, each pipeline.RotateJob) error {
	if err := t.applyJob(each).Precheck(ctx); err != nil || t.job.Signatures == "" {
		return err
	}
	if err := t.job.classifyJob(each).Precheck(ctx); err != nil {
		return err
	}
	model, modelErr := saved.ReadStats(ctx, t.job.Stats)
	signatures, err := saved.ReadSignatures(ctx, t.job.Signatures)
	if err = cmp.Or(modelErr, err); err == nil && saved.InBasis(signatures, model) {
		t.inOneScan = t.job.Signatures
	}
	return err
}

func (t *applyTask) run(ctx context.Context, each pipeline.RotateJob) (*pipeline.Result, error) {
	applied, err := pipeline.Apply(ctx, t.applyJob(each))
	if err != nil || t.job.Signatures == t.inOneScan {
		return applied, err
	}
	each.Output = each.Output.Beside(sidefile.Stem(each.Output.File) + saved.ClassesEnding)
	each.Reporting, each.Admit = pipeline.Reporting{}, nil
	result, err := classify(ctx, t.job.classifyJob(each))
	if err != nil {
		return nil, err
	}
	isRepeated := func(n note.Note) bool { return slices.Contains(applied.Notes, n) } // both note what the rules did
	result.Notes = append(applied.Notes, slices.DeleteFunc(result.Notes, isRepeated)...)
	return result, nil
}
