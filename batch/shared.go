package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pcraster/bands"
	"pcraster/pipeline"
	"pcraster/raster"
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
		Stats: out.file(sharedName + statsEnding), Settings: each.Settings,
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
	if each.Clustering != (pipeline.Clustering{}) {
		files = append(files, pipeline.SignaturesBeside(merge.Stats))
	}
	if err = out.claim(files, each.Overwrite); err != nil {
		return nil, err
	}
	if merge.Parts, err = job.fitParts(ctx, scenes); err != nil {
		return nil, err
	}
	merge.Overwrite, merge.Staging = true, work
	basis, err := pipeline.Merge(ctx, merge)
	if err != nil {
		return nil, err
	}

	// What the basis has settled is no longer an option.
	job.Stats, job.Each.Rotation, job.Each.Sampling, job.Each.Clustering = basis.Stats, pipeline.Rotation{}, pipeline.Sampling{}, pipeline.Clustering{}
	in := &job.Each.Input
	in.Bands, in.Exclude, in.Raw = bands.Selection{}, bands.Selection{}, false
	in.Masks = slices.DeleteFunc(slices.Clone(in.Masks), func(m raster.Mask) bool { return m.FitOnly })
	if job.isDerived() { // a residual is by default of what the fit kept
		job.Each.Rotation.Uncentered = each.Rotation.Uncentered
	} else if job.Each.Rotation.Keep, err = transform.ParsePick(bands.FormatNumbers(basis.Components)); err != nil {
		return nil, err
	}
	if basis.Classes != nil {
		job.Signatures = basis.Classes.SignatureFile
	}
	if reports != nil {
		_, err = pipeline.Report(ctx, pipeline.ReportJob{
			Stats: job.Stats, Signatures: job.Signatures, Reporting: pipeline.Reporting{Files: reports, Command: each.Reporting.Command}, Settings: merge.Settings,
		})
		if err != nil {
			return nil, err
		}
	}
	stage, err := job.stage(len(scenes))
	if err != nil {
		return nil, err
	}
	result, err := job.runStage(ctx, stage, scenes)
	if err == nil {
		result.Stats, result.Signatures, result.Reports, result.Notes = job.Stats, job.Signatures, reports, basis.Notes
	}
	return result, err
}

// fitParts runs the first stage, and returns the statistics files in the order of their names.
func (job Job) fitParts(ctx context.Context, scenes []scene) (parts []string, err error) {
	out, each := folder(folder(job.OutDir).file(partsFolder)), job.Each
	rotation, err := each.Rotation.OfParts()
	if err != nil {
		return nil, err
	}
	fit := Job{OutDir: string(out), FitOnly: true, Each: pipeline.RotateJob{
		Input: each.Input, Rotation: rotation, Sampling: each.Sampling, Settings: each.Settings,
	}}
	fit.Finished = func(o Outcome) {
		if o.Status == Done {
			parts = append(parts, o.Name)
		}
		if o.Fitting = true; job.Finished != nil {
			job.Finished(o)
		}
	}
	stage, err := fit.stage(len(scenes))
	if err == nil {
		_, err = fit.runStage(ctx, stage, scenes)
	}
	if err == nil && parts == nil {
		err = fmt.Errorf("no scene could be fitted, so there is no basis; %s says why", out.log())
	}
	return out.parts(parts), err
}

// parts returns the statistics files of the scenes of those names, sorted so that pooling rounds alike every time.
func (f folder) parts(names []string) []string {
	slices.Sort(names)
	for i, name := range names {
		names[i] = f.file(name + statsEnding)
	}
	return names
}

// Merge is [pipeline.Merge], where a part may also be the folder of a batch: it stands for the statistics of the scenes done there.
func Merge(ctx context.Context, job pipeline.MergeJob) (*pipeline.Result, error) {
	var parts []string
	var notes []transform.Note
	for _, part := range job.Parts {
		if !exists(part + "/.") {
			parts = append(parts, part)
			continue
		}
		found, warnings, err := folder(part).fitted()
		if err != nil {
			return nil, fmt.Errorf("cannot merge %s: %w", part, err)
		}
		parts, notes = append(parts, found...), append(notes, warnings...)
	}
	job.Parts = parts
	result, err := pipeline.Merge(ctx, job)
	if err == nil {
		result.Notes = append(notes, result.Notes...)
	}
	return result, err
}

// fitted returns the statistics files of the scenes that are done, and warns where those are not the last list's.
func (f folder) fitted() (parts []string, notes []transform.Note, err error) {
	if !f.isBatch() {
		return nil, nil, errors.New("it is a folder that no batch wrote; name the statistics files in it")
	}
	awaited, err := f.readRoster()
	if err != nil {
		return nil, nil, err
	}
	var failed, unlisted int
	err = f.each(func(e *entry) error {
		if _, listed := awaited.Scenes[e.ID]; listed && e.Recipe == awaited.Recipe {
			delete(awaited.Scenes, e.ID)
		} else if awaited.Scenes != nil && e.Status == Done {
			unlisted++
		}
		switch {
		case e.Status == Started:
			return fmt.Errorf("%s is not finished; wait for its batch, or run that again", e.Scene)
		case e.Status == Failed:
			failed++
		case e.Status == Done && !slices.ContainsFunc(e.Outputs, func(o File) bool { return o.Name == e.Name+statsEnding }):
			return fmt.Errorf("its batch wrote no statistics for %s; use batch --fit-only", e.Scene)
		case e.Status == Done:
			parts = append(parts, e.Name)
		}
		return nil
	})
	if left := slices.Collect(maps.Values(awaited.Scenes)); err == nil && left != nil {
		err = fmt.Errorf("its last batch has not reached every scene (%d left, such as %s); run every shard, with the same list and flags", len(left), slices.Min(left))
	}
	if err == nil && parts == nil {
		err = errors.New("none of its scenes is done")
	}
	if failed > 0 {
		notes = append(notes, transform.Note{Kind: "failed-parts", Warning: true,
			Text: fmt.Sprintf("left out of the basis: the scenes that failed (%d); %s says why", failed, f.log())})
	}
	if unlisted > 0 {
		notes = append(notes, transform.Note{Kind: "earlier-parts", Warning: true,
			Text: fmt.Sprintf("also in the basis: scenes that only earlier batches in %s listed (%d); fit into a new folder to leave them out", f, unlisted)})
	}
	return f.parts(parts), notes, err
}
