package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
)

// run holds what a job has open. A job starts one, selects its stack, claims its outputs, scans, and commits.
type run struct {
	settings Settings
	input    Input
	inputs   *raster.Inputs
	stack    *raster.Stack
	engine   *raster.Engine
	needs    raster.Needs
	outputs  *output.Set
	notes    []note.Note

	// These are set before the stack is selected.
	raw         bool // values are used as stored, because the input or a saved fit says so
	forNoise    bool // the fit, made now or saved, compares neighbouring pixels
	outputBytes int  // of a pixel, where that can exceed a Float32 for each band
	// orientedBy is the used band, from 1, by which the job has changed the signs of saved statistics, or 0.
	orientedBy int
	// inherited is the --nodata of a saved fit.
	inherited raster.NoData

	inputKey    string // a metadata item that this job's inputs have and its output lacks, if any
	reporter    reporter
	savedSample *savedSample    // nil unless a fit saves one
	classes     *classification // nil unless the job labels pixels

	// What the writing scan will feed.
	sinks   pixel.Tee
	writers []*output.Writer
}

// start opens the rasters and masks. alsoRead are other files that outputs must not replace,
// and mainOutput is the file whose folder is the default for scratch.
func start(settings Settings, in Input, mainOutput string, alsoRead ...string) (*run, error) {
	if info, err := os.Stat(settings.Scratch); settings.Scratch != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("--scratch: %s is not a folder", settings.Scratch)
	}
	runtime.LockOSThread() // PROJ opens its database anew for each thread that meets a CRS
	inputs, err := raster.Open(in.View, in.Files...)
	if err != nil {
		runtime.UnlockOSThread()
		return nil, err
	}
	r := &run{settings: settings, input: in, raw: in.Raw, inputs: inputs, outputs: settings.newOutputs(append(inputs.Files(), alsoRead...))}
	r.engine = &raster.Engine{Threads: settings.Threads, Memory: settings.Memory, Progress: settings.Progress, Warn: settings.Warn}
	if mainOutput != "" {
		r.engine.Scratch = cmp.Or(settings.Scratch, filepath.Dir(mainOutput))
	}
	return r, nil
}

// newOutputs returns an empty set that will spare the files that the job reads.
func (s Settings) newOutputs(read []string) *output.Set {
	outputs := output.NewSet(read, s.Overwrite)
	outputs.Staging, outputs.Approve = s.Staging, s.Approve
	return outputs
}

func (r *run) close() {
	for _, w := range r.writers {
		w.Close()
	}
	if r.stack != nil {
		r.stack.Close()
	}
	r.inputs.Close()
	r.outputs.Close() // last, as removing folders takes handles
	runtime.UnlockOSThread()
}

// progress returns the callback for a stage that is no scan, or nil if nobody listens.
func (r *run) progress(stage string) func(done, total int) {
	if r.settings.Progress == nil {
		return nil
	}
	return func(done, total int) { r.settings.Progress(stage, done, total) }
}

func (s Settings) workers() int { return (&raster.Engine{Threads: s.Threads}).Workers() }

// commit puts the outputs in place, and completes the result.
func (r *run) commit(ctx context.Context, result *Result) (*Result, error) {
	if err := r.outputs.Commit(ctx); err != nil {
		return nil, err
	}
	result.Pixels, result.Notes, result.Reports = r.stack.Census(), r.notes, r.reporter.names()
	return result, nil
}
