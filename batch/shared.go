package batch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/fileset"
	"pcraster/internal/saved"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/transform"
)

// A shared basis is written under sharedName, from the fits in partsFolder.
const (
	sharedName  = "shared"
	partsFolder = "parts"
)

// runShared is the three stages that a cluster would run: fit, merge and apply.
func (job Job) runShared(ctx context.Context, scenes []scene) (*Result, error) {
	out, each := folder(job.OutDir), job.Each
	merge := pipeline.MergeJob{
		Rotation: each.Rotation, Clustering: each.Clustering, Seed: each.Sampling.Seed, SkipMisfits: true,
		Stats: out.file(sharedName + saved.StatsEnding), Settings: each.Settings,
	}
	if job.isDerived() { // there it concerns the target, not the basis
		merge.Rotation.Uncentered = false
	}
	var reports []string
	for _, ending := range each.Reporting.Files {
		reports = append(reports, out.file(sharedName+asEnding(ending)))
	}
	work, release, err := out.open(each.Overwrite)
	if err != nil {
		return nil, err
	}
	defer release()
	files := append([]string{merge.Stats}, reports...)
	if job.findsClasses() {
		files = append(files, saved.SignaturesBeside(merge.Stats))
	}
	leave, err := out.lockBasis(ctx, true)
	if err != nil {
		return nil, err
	}
	defer leave()
	shared := &sharedFiles{folder: out, work: work, overwrite: each.Overwrite}
	if err = shared.refuseChanged(files); err != nil {
		return nil, err
	}
	if merge.Parts, err = job.fitParts(ctx, scenes); err != nil {
		return nil, err
	}
	merge.Overwrite, merge.Staging = true, work
	merge.Approve = func(changes []output.Change) error { return shared.approveBasis(changes, job, scenes) }
	basis, err := pipeline.Merge(ctx, merge)
	if err != nil {
		return nil, err
	}

	if job, err = job.applying(basis); err != nil {
		return nil, err
	}
	if reports != nil {
		merge.Approve = shared.approve
		_, err = pipeline.Report(ctx, pipeline.ReportJob{
			Stats: job.Stats, Signatures: job.Signatures, Reporting: pipeline.Reporting{Files: reports, Command: each.Reporting.Command}, Settings: merge.Settings,
		})
		if err != nil {
			return nil, err
		}
	}
	if err = shared.settle(files); err != nil {
		return nil, err
	}
	stage, err := job.stage(ctx, len(scenes))
	if err != nil {
		return nil, err
	}
	stage.holdsBasis = true
	result, err := job.runStage(ctx, stage, scenes)
	if err != nil {
		return nil, err
	}
	result.Stats, result.Signatures, result.Reports, result.Notes = job.Stats, job.Signatures, reports, basis.Notes
	if old := saved.SignaturesBeside(job.Stats); job.Signatures == "" && fileset.Exists(old) {
		result.Notes = append(result.Notes, staleNote(old))
	}
	notes, err := out.clearSuperseded()
	if err != nil {
		return nil, err
	}
	result.Notes = slices.Concat(result.Notes, shared.notes, notes)
	return result, nil
}

// applying returns the last stage. What the basis has settled is no longer an option there.
func (job Job) applying(basis *pipeline.Result) (_ Job, err error) {
	each := &job.Each
	uncentered := each.Rotation.Uncentered
	job.Stats, each.Rotation, each.Sampling, each.Clustering = basis.Stats, pipeline.Rotation{}, pipeline.Sampling{}, pipeline.Clustering{}
	each.Input.Bands, each.Input.Exclude, each.Input.Raw = bands.Selection{}, bands.Selection{}, false
	each.Input.Masks = slices.DeleteFunc(slices.Clone(each.Input.Masks), func(m raster.Mask) bool { return m.FitOnly })
	if basis.Classes != nil {
		job.Signatures = basis.Classes.SignatureFile
	}
	if job.isDerived() { // a residual is by default of what the fit kept
		each.Rotation.Uncentered = uncentered
	} else {
		each.Rotation.Keep, err = transform.ParsePick(bands.FormatNumbers(basis.Components))
	}
	return job, err
}

// fitParts runs the first stage, and returns the statistics files in the order of their names.
func (job Job) fitParts(ctx context.Context, scenes []scene) (files []string, err error) {
	out, each := folder(folder(job.OutDir).file(partsFolder)), job.Each
	rotation := rotationOfParts(each.Rotation)
	fit := Job{OutDir: string(out), FitOnly: true, Finished: job.Finished, Each: pipeline.RotateJob{
		Input: each.Input, Rotation: rotation, Sampling: each.Sampling, Settings: each.Settings,
	}}
	parts, err := fit.runFit(ctx, scenes, len(scenes))
	switch {
	case err != nil:
	case parts == nil:
		err = fmt.Errorf("no scene could be fitted, so there is no basis; %s says why", out.log())
	case rotation.Gaps == pipeline.FillGaps:
		err = fit.fillEmptyBands(ctx, parts, len(scenes))
	}
	for _, p := range parts {
		files = append(files, p.file)
	}
	return files, err
}

// runFit fits some scenes of so many that are listed, and returns the parts of those that are done.
func (job Job) runFit(ctx context.Context, scenes []scene, listed int) (parts []part, err error) {
	var done []Outcome
	finished := job.Finished
	job.Finished = func(o Outcome) {
		if o.Status == Done {
			done = append(done, o)
		}
		if o.Fitting = true; finished != nil {
			finished(o)
		}
	}
	stage, err := job.stage(ctx, listed)
	if err != nil {
		return nil, err
	}
	if _, err = job.runStage(ctx, stage, scenes); err != nil {
		return nil, err
	}
	slices.SortFunc(done, func(a, b Outcome) int { return strings.Compare(a.Name, b.Name) }) // as merge does
	for _, o := range done {
		parts = append(parts, part{o.scene, folder(job.OutDir).file(o.Name + saved.StatsEnding)})
	}
	return parts, nil
}

// rotationOfParts returns what the fits of parts need, if their merge is to have that rotation. It leaves the rest
// to the merge: one part may have a constant band, or fewer components, where the whole has not.
func rotationOfParts(whole pipeline.Rotation) pipeline.Rotation {
	parts := pipeline.Rotation{Gaps: whole.Gaps, NoiseMask: whole.NoiseMask}
	if whole.Method.MeasuresNoise() {
		parts.Method, parts.Noise = whole.Method, whole.Noise
	}
	if whole.Gaps == pipeline.FillGaps { // it says how gaps are filled
		parts.Matrix = whole.Matrix
	}
	return parts
}
