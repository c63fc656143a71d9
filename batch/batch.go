// Package batch runs pipeline's jobs on many scenes, within one budget of threads and memory.
//
// One bad scene does not stop the rest. Each leaves a [Record] in the output folder, by which
// a later [Run] skips the work that is done, and several processes can write there at once.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"pcraster/bands"
	"pcraster/batch/internal/folder"
	"pcraster/batch/internal/ledger"
	"pcraster/batch/internal/scene"
	"pcraster/internal/batching"
	"pcraster/internal/fileset"
	"pcraster/internal/system"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster"
)

// Job is a batch.
type Job struct {
	// Scenes are rasters, products, folders or archives, one for each scene.
	Scenes []string
	// Windows, if any, cut every scene into parts, which then count as scenes.
	Windows []image.Rectangle
	// OutDir is made if need be. It must hold none of the scenes.
	OutDir string
	// Each is the main job as every scene gets it. Input.Files, Output.File and Stats are ignored, and
	// the names of further outputs, such as Labelling.Confidence, are endings to add to each scene's name.
	// Its Settings are those of the whole batch; Overwrite is only for files that the batch did not write,
	// or that were changed since.
	Each pipeline.RotateJob

	// Stretch, Anomaly or Change, if set, takes the place of the main job, with those options of Each that it has.
	Stretch *Stretch
	Anomaly *Anomaly
	Change  *Change

	// Shared pools all scenes into one rotation and one set of classes.
	Shared bool
	// Stats and Signatures are saved files to apply. With Signatures alone, only classes are written.
	Stats, Signatures string
	// FitOnly writes each scene's statistics and a sample, for [Merge].
	FitOnly bool
	Shard   Shard

	// Finished, if set, hears of each scene's outcome, from one goroutine at a time.
	Finished func(Outcome)

	part batching.Part // of a fit
}

// Stretch is what a [pipeline.StretchJob] has beyond the main job. It writes each scene's name + ".stretch.tif".
type Stretch struct{ Clip bands.Optional }

// Anomaly is what a [pipeline.AnomalyJob] has beyond the main job. It writes each scene's name + ".anomaly.tif".
type Anomaly struct {
	Score        pipeline.Score
	Target       string
	OtherTargets []string
}

// Change compares each scene with one earlier date. It writes each scene's name + ".change.tif".
type Change struct {
	Before    string
	Threshold float64
	// Magnitude, Variates and Matched are the endings of further rasters, or "".
	Magnitude, Variates, Matched string
}

type (
	// Record is the outcome of a scene: a line of batch.jsonl.
	Record = folder.Record
	// File is an output as it was written.
	File = ledger.File
	// Status is how far a scene got.
	Status = folder.Status
)

// The states of a scene.
const (
	Done    = folder.Done
	Empty   = folder.Empty // it has no valid pixel, and so no output
	Failed  = folder.Failed
	Started = folder.Started // it is under way, or its run was stopped
)

// Outcome is a scene's record, and how this run came by it.
type Outcome struct {
	Record
	// Skipped says that an earlier run did the work.
	Skipped bool
	// Fitting says that this is the first pass of a shared basis.
	Fitting bool

	scene scene.Scene
}

// Result counts the scenes of a run by their outcome.
type Result struct {
	Done  int `json:"done"`
	Empty int `json:"empty"`
	// Skipped were done or empty already.
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
	// Log lists the records of all scenes in the folder.
	Log string `json:"log"`
	// Stats, Signatures and Reports are the files of a shared basis, and Notes are about that.
	Stats      string      `json:"stats,omitempty"`
	Signatures string      `json:"signatures,omitempty"`
	Reports    []string    `json:"reports,omitempty"`
	Notes      []note.Note `json:"notes"`
}

func (r *Result) count(o Outcome) {
	switch {
	case o.Skipped:
		r.Skipped++
	case o.Status == Done:
		r.Done++
	case o.Status == Empty:
		r.Empty++
	default:
		r.Failed++
	}
}

func (job Job) findsClasses() bool { return job.Each.Clustering != pipeline.Clustering{} }

// isDerived reports whether each scene gets a raster that is made from statistics, and is not components.
func (job Job) isDerived() bool { return job.Stretch != nil || job.Anomaly != nil }

// Check returns an error for options that contradict each other.
func (job Job) Check() error {
	saved := job.Stats+job.Signatures != ""
	labels := job.Signatures != "" || job.findsClasses() || job.Each.Labelling != pipeline.Labelling{}
	switch {
	case job.OutDir == "":
		return errors.New("batch needs --out-dir")
	case job.Shared && job.Shard.Of > 0:
		return errors.New("--basis shared needs every scene, so it cannot go with --shard; run its three stages:\n" +
			"  pcraster batch --fit-only --shard I/N --out-dir PARTS --from LIST\n" +
			"  pcraster merge [--classes K] PARTS basis.json\n" +
			"  pcraster batch --stats basis.json [--signatures basis.signatures.json] --shard I/N --out-dir DIR --from LIST")
	case job.Shared && (saved || job.FitOnly), saved && job.FitOnly:
		return errors.New("give only one of --basis shared, --fit-only, and saved --stats or --signatures")
	case job.findsClasses() && (saved || job.FitOnly):
		return errors.New("--classes cannot go with --fit-only, --stats or --signatures; give it to merge, which makes the signatures")
	case job.Stretch != nil && job.Anomaly != nil, job.isDerived() && job.Change != nil:
		return errors.New("a batch does one of stretch, anomaly and change")
	case job.Change != nil && (job.Change.Before == "" || job.Shared || saved || job.FitOnly || labels):
		return errors.New("a batch of change needs --before, and takes no basis and no classes")
	case job.isDerived() && (job.FitOnly || labels):
		return errors.New("stretch and anomaly make no classes, and --fit-only is for a batch without them")
	}
	return errors.Join(job.Shard.check(), job.checkEndings())
}

// Run works through the scenes. Its error is about the batch as a whole: scenes that fail are only counted.
func Run(ctx context.Context, job Job) (*Result, error) {
	if err := cmp.Or(job.Each.Normalise(), job.Check()); err != nil {
		return nil, err
	}
	budget := (&raster.Engine{Threads: job.Each.Threads, Memory: job.Each.Memory}).Budget()
	garbage := min(maxGarbage, budget/16)
	defer system.AllowGarbage(garbage)()
	job.Each.Memory = budget - garbage
	scenes, err := job.list()
	if err != nil {
		return nil, err
	}
	stage, err := job.stage(ctx, len(scenes))
	if err != nil {
		return nil, err
	}
	if job.Shared { // it has stages of its own, and this one has only checked the options
		return job.runShared(ctx, scenes)
	}
	return job.runStage(ctx, stage, scenes)
}

// Merge is [pipeline.Merge], where a part may also be the folder of a batch: it stands for the statistics of the scenes done there.
func Merge(ctx context.Context, job pipeline.MergeJob) (*pipeline.Result, error) {
	var parts []string
	var notes []note.Note
	for _, part := range job.Parts {
		if !fileset.Exists(part + "/.") {
			parts = append(parts, part)
			continue
		}
		found, warnings, err := folder.Folder(part).Fitted()
		if err != nil {
			return nil, fmt.Errorf("cannot merge %s: %w", part, err)
		}
		parts, notes = append(parts, found...), append(notes, warnings...)
	}
	job.Parts = parts
	defer system.AllowGarbage(maxGarbage)()
	result, err := pipeline.Merge(ctx, job)
	if err == nil {
		result.Notes = append(notes, result.Notes...)
	}
	return result, err
}

// maxGarbage is the most of the budget that is left to garbage.
const maxGarbage = 16 << 20
