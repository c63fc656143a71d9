package batch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/batch/internal/folder"
	"pcraster/batch/internal/scene"
	"pcraster/internal/fileset"
	"pcraster/internal/lists"
	"pcraster/internal/saved"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/transform"
)

// partsFolder holds the fits from which a shared basis is pooled.
const partsFolder = "parts"

// runShared is the three stages that a cluster would run: fit, merge and apply.
func (job Job) runShared(ctx context.Context, scenes []scene.Scene) (*Result, error) {
	out, each := folder.Folder(job.OutDir), job.Each
	merge := pipeline.MergeJob{
		Rotation: each.Rotation, Clustering: each.Clustering, Seed: each.Sampling.Seed, SkipMisfits: true,
		Stats: out.File(folder.SharedName + saved.StatsEnding), Settings: each.Settings,
	}
	if job.isDerived() { // there it concerns the target, not the basis
		merge.Rotation.Uncentered = false
	}
	var reports []string
	for _, ending := range each.Reporting.Files {
		reports = append(reports, out.File(folder.SharedName+asEnding(ending)))
	}
	work, release, err := out.Open(each.Overwrite)
	if err != nil {
		return nil, err
	}
	defer release()
	files := append([]string{merge.Stats}, reports...)
	if job.findsClasses() {
		files = append(files, saved.SignaturesBeside(merge.Stats))
	}
	leave, err := out.LockBasis(ctx, true)
	if err != nil {
		return nil, err
	}
	defer leave()
	shared := &folder.SharedFiles{Folder: out, Work: work, Overwrite: each.Overwrite}
	if err = shared.RefuseChanged(files); err != nil {
		return nil, err
	}
	if merge.Parts, err = job.fitParts(ctx, scenes); err != nil {
		return nil, err
	}
	merge.Overwrite, merge.Staging = true, work
	merge.Approve = func(changes []output.Change) error { return shared.ApproveBasis(changes, scenes, job.readInOutDir) }
	basis, err := pipeline.Merge(ctx, merge)
	if err != nil {
		return nil, err
	}

	if job, err = job.applying(basis); err != nil {
		return nil, err
	}
	if reports != nil {
		merge.Approve = shared.Approve
		_, err = pipeline.Report(ctx, pipeline.ReportJob{
			Stats: job.Stats, Signatures: job.Signatures, Settings: merge.Settings,
			Reporting: pipeline.Reporting{Files: reports, Command: each.Reporting.Command},
		})
		if err != nil {
			return nil, err
		}
	}
	if err = shared.Settle(files); err != nil {
		return nil, err
	}
	stage, err := job.stage(ctx, len(scenes))
	if err != nil {
		return nil, err
	}
	result, err := job.runStage(ctx, stage, scenes)
	if err != nil {
		return nil, err
	}
	result.Stats, result.Signatures, result.Reports, result.Notes = job.Stats, job.Signatures, reports, basis.Notes
	if old := saved.SignaturesBeside(job.Stats); job.Signatures == "" && fileset.Exists(old) {
		result.Notes = append(result.Notes, staleNote(old))
	}
	notes, err := out.ClearSuperseded()
	if err != nil {
		return nil, err
	}
	result.Notes = slices.Concat(result.Notes, shared.Notes, notes)
	return result, nil
}

// applying returns the last stage. What the basis has settled is no longer an option there.
func (job Job) applying(basis *pipeline.Result) (_ Job, err error) {
	each := &job.Each
	uncentered := each.Rotation.Uncentered
	keepsComponents := !job.isDerived() || !each.Rotation.Keep.IsZero()
	job.Stats = basis.Stats
	each.Rotation, each.Sampling, each.Clustering = pipeline.Rotation{}, pipeline.Sampling{}, pipeline.Clustering{}
	each.Input.Bands, each.Input.Exclude, each.Input.Raw = bands.Selection{}, bands.Selection{}, false
	each.Input.Indices = nil
	each.Input.Masks = slices.DeleteFunc(slices.Clone(each.Input.Masks), func(m raster.Mask) bool { return m.FitOnly })
	if basis.Classes != nil {
		job.Signatures = basis.Classes.SignatureFile
	}
	if job.isDerived() {
		each.Rotation.Uncentered = uncentered
	}
	if keepsComponents {
		each.Rotation.Keep, err = transform.ParsePick(bands.FormatNumbers(basis.Components))
	}
	return job, err
}

// fitParts runs the first stage, and returns the statistics files in the order of their names.
func (job Job) fitParts(ctx context.Context, scenes []scene.Scene) (files []string, err error) {
	out, each := folder.Folder(filepath.Join(job.OutDir, partsFolder)), job.Each
	rotation := rotationOfParts(each.Rotation)
	fit := Job{OutDir: string(out), FitOnly: true, Finished: job.Finished, Each: pipeline.RotateJob{
		Input: each.Input, Rotation: rotation, Sampling: each.Sampling, Settings: each.Settings,
	}}
	parts, err := fit.runFit(ctx, scenes, len(scenes))
	switch {
	case err != nil:
	case parts == nil:
		err = fmt.Errorf("no scene could be fitted, so there is no basis; %s says why", out.Log())
	case rotation.Gaps == pipeline.FillGaps:
		err = fit.fillEmptyBands(ctx, parts, len(scenes))
	}
	files = lists.Map(parts, func(p part) string { return p.file })
	return files, err
}

// runFit fits some scenes of so many that are listed, and returns the parts of those that are done.
func (job Job) runFit(ctx context.Context, scenes []scene.Scene, listed int) (parts []part, err error) {
	var done []Outcome
	finished := job.Finished
	job.Finished = func(o Outcome) {
		if o.Status == Done {
			done = append(done, o)
		}
		o.Fitting = true
		if finished != nil {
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
		parts = append(parts, part{o.scene, folder.Folder(job.OutDir).File(o.Name + saved.StatsEnding)})
	}
	return parts, nil
}

// rotationOfParts returns what the fits of parts need, if their merge is to have that rotation. It leaves the rest
// to the merge: one part may have a constant band, or fewer components, where the whole has not.
func rotationOfParts(whole pipeline.Rotation) pipeline.Rotation {
	parts := pipeline.Rotation{Gaps: whole.Gaps, NoiseMask: whole.NoiseMask}
	if whole.Method.MeasuresNoise() {
		parts.Method, parts.Noise = whole.Method, whole.Noise
		parts.Robust = whole.Robust // only a part can keep its outliers out of the differences between neighbours
	}
	if whole.Method.WeighsAreas() {
		parts.Method = whole.Method
	}
	if whole.Gaps == pipeline.FillGaps { // it says how gaps are filled
		parts.Matrix = whole.Matrix
	}
	return parts
}

func (job Job) refuseOtherBasis(ctx context.Context, out folder.Folder) error {
	sharedStats := out.SharedStats()
	if job.FitOnly || !fileset.Exists(sharedStats) {
		return nil
	}
	shared, err := saved.ReadStats(ctx, sharedStats)
	if err != nil {
		return err
	}
	if same, err := job.isInBasis(ctx, shared); same || err != nil {
		return err
	}
	return fmt.Errorf("this batch would put rasters of another basis beside %[1]s; "+
		"give it another --out-dir, or use that basis with --stats %[1]s and no --orient", sharedStats)
}

func (job Job) isInBasis(ctx context.Context, shared *transform.Model) (bool, error) {
	switch {
	case job.Stats != "":
		model, err := saved.ReadStats(ctx, job.Stats)
		if err != nil {
			return false, err
		}
		err = model.OrientBy(job.Each.Rotation.Orient)
		hasSameSigns := slices.EqualFunc(model.Eigenvectors, shared.Eigenvectors, slices.Equal)
		return model.ID() == shared.ID() && hasSameSigns, err
	case job.Signatures != "":
		signatures, err := saved.ReadSignatures(ctx, job.Signatures)
		return err == nil && (signatures.Rotation == nil || saved.InBasis(signatures, shared)), err
	}
	return false, nil
}
