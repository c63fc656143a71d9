// Package pipeline is pcraster's jobs as a Go API, one for each command:
//
//   - components: [Rotate], [Fit], [Apply], [Inverse], [Merge], [Info], [Report] and [Stretch];
//   - detection: [Anomaly] and [Change];
//   - classes: [Cluster], [Classify], [Profile], [CreateSignatures], [EditSignatures] and [InspectSignatures];
//   - finished maps: [EditClasses], [ShowClasses], [SampleClasses] and [AssessClasses].
//
// A job checks its inputs and outputs before the heavy work, stops when its
// context is cancelled, and leaves either all of its files or none. It prints
// nothing: what the default rules did comes back as notes. The zero value of
// every option is the command's default.
package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"pcraster/cluster"
	"pcraster/internal/batching"
	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/transform"
)

// Version is the release of pcraster.
const Version = "0.2.0"

// Backends names the GDAL release and the arithmetic kernels in use.
func Backends() (gdalRelease, kernels string) { return gdal.Version(), kernel.Name() }

// software names the release in reports.
const software = "pcraster " + Version

// Settings are what all jobs share. None of them changes a result.
type Settings struct {
	// Overwrite allows replacing existing outputs, never inputs.
	Overwrite bool
	Threads   int   // 0 for all cores
	Memory    int64 // the peak of the whole process in bytes; 0 for [raster.DefaultMemory]
	// Scratch is the folder for decoded pixels that do not fit in memory; by default the output's.
	Scratch string
	// Progress, if set, is called as work advances, by one goroutine at a time.
	Progress func(stage string, done, total int)
	// Warn, if set, hears before the work starts that it will exceed Memory.
	Warn func(text string)
	// Hooks are set only by package batch.
	batching.Hooks
}

// newOutputs returns an empty set that will spare the files that the job reads.
func (s Settings) newOutputs(read ...string) *output.Set {
	outputs := output.NewSet(read, s.Overwrite)
	outputs.Staging, outputs.Approve = s.Staging, s.Approve
	return outputs
}

// setup describes a job's scene. The folder of mainOutput is the default for scratch,
// and alsoRead are other files that outputs must not replace.
func (s Settings) setup(in Input, mainOutput string, alsoRead ...string) scene.Setup {
	engine := raster.Engine{Threads: s.Threads, Memory: s.Memory, Progress: s.Progress, Warn: s.Warn}
	engine.Scratch = cmp.Or(s.Scratch, os.TempDir())
	if mainOutput != "" {
		engine.Scratch = cmp.Or(s.Scratch, filepath.Dir(mainOutput))
	}
	newOutputs := func() *output.Set { return s.newOutputs(alsoRead...) }
	return scene.Setup{Input: scene.Input(in), Engine: engine, Scratch: s.Scratch, NewOutputs: newOutputs, Admit: s.Admit}
}

func (s Settings) workers() int { return (&raster.Engine{Threads: s.Threads}).Workers() }

// The errors of a job whose input has too few valid pixels.
var (
	ErrTooFewPixels = scene.ErrTooFewPixels
	ErrNoPixels     = scene.ErrNoPixels // is in it too if there is none at all
)

// Result is what a job that fits or applies a rotation did.
type Result struct {
	// Model is the rotation. After Apply its bands are those of the scene it was applied to.
	Model *transform.Model
	// Components are the numbers, from 1, that were kept.
	Components []int
	// Pixels counts the pixels of this job's input.
	Pixels pixel.Census
	Notes  []note.Note
	// Classes is the class map, if one was asked for.
	Classes *ClassMap
	// Raster, Stats and the table of EOFs' Coefficients are the files written, or "".
	Raster, Stats, Coefficients string
	// Reports are the reports and the preview written.
	Reports []string
}

// ClassResult is what [Cluster] or [Classify] did.
type ClassResult struct {
	*ClassMap
	Pixels pixel.Census
	Notes  []note.Note
	// Reports are the reports and the preview written.
	Reports []string
}

// ClassMap is a class raster that a job wrote.
type ClassMap struct {
	Signatures *cluster.Signatures
	// Table has a row for each class: the raster's attribute table.
	Table []output.Category
	// Rejected counts the valid pixels that were left unclassified.
	Rejected int64
	// Outcome says how clustering went; nil if the signatures were given.
	Outcome *cluster.Outcome
	// The files written, or "".
	Raster, SignatureFile, Confidence, Probability string
}

// commit follows a job's last scan: it writes the reports of that content, and puts all files in place.
func commit(ctx context.Context, sc *scene.Scene, reporter *pictures.Reporter, content report.Report) ([]string, error) {
	content.Software = software
	reports, err := reporter.Finish(content)
	if err != nil {
		return nil, err
	}
	return reports, sc.Outputs.Commit(ctx)
}

// finish completes the result, and commits with reports about shown.
// Notes that the result has already are about other files, and stay out of the reports.
func finish(
	ctx context.Context, sc *scene.Scene, reporter *pictures.Reporter, shown *transform.Model, result *Result,
) (_ *Result, err error) {
	result.Pixels, result.Notes = sc.Stack.Census(), slices.Concat(sc.Notes, result.Notes)
	content := report.Report{Model: shown}
	if m := result.Classes; m != nil {
		content.Classes = &report.Classes{Signatures: m.Signatures}
		for _, row := range m.Table {
			content.Classes.Cover = append(content.Classes.Cover, report.Cover{Pixels: row.Count, Area: row.Area})
		}
	}
	if result.Reports, err = commit(ctx, sc, reporter, content); err != nil {
		return nil, err
	}
	return result, nil
}

// finishClasses is finish for a job whose main output is the class map.
func finishClasses(ctx context.Context, sc *scene.Scene, reporter *pictures.Reporter, m *label.Map) (*ClassResult, error) {
	r, err := finish(ctx, sc, reporter, nil, &Result{Classes: (*ClassMap)(m)})
	if err != nil {
		return nil, err
	}
	return &ClassResult{ClassMap: r.Classes, Pixels: r.Pixels, Notes: r.Notes, Reports: r.Reports}, nil
}

// ReadStats reads and checks a statistics file.
func ReadStats(name string) (*transform.Model, error) {
	return saved.ReadStats(context.Background(), name)
}

// ReadSignatures reads and checks a signature file, JSON or .gsg.
func ReadSignatures(name string) (*cluster.Signatures, error) {
	return saved.ReadSignatures(context.Background(), name)
}
