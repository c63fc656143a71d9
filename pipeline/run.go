package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"pcraster/bands"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// run holds what a job has open.
type run struct {
	settings    Settings
	files       []string
	inputKey    string // a metadata item that this job's inputs have and its output lacks, if any
	keepsClouds bool
	inputs      *raster.Inputs
	stack       *raster.Stack
	engine      *raster.Engine
	outputs     *output.Set
	notes       []transform.Note
	reporter    reporter
	saved       *savedSample // nil unless a fit saves one

	forNoise    bool // the fit, made now or saved, compares neighbouring pixels
	outputBytes int  // of a pixel, where that can exceed a Float32 for each band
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
	r := &run{settings: settings, files: in.Files, keepsClouds: in.KeepClouds, inputs: inputs, outputs: output.NewSet(append(inputs.Files(), alsoRead...), settings.Overwrite)}
	r.outputs.Staging = settings.Staging
	r.engine = &raster.Engine{Threads: settings.Threads, Memory: settings.Memory, Progress: settings.Progress, Warn: settings.Warn}
	if mainOutput != "" {
		r.engine.Scratch = cmp.Or(settings.Scratch, filepath.Dir(mainOutput))
	}
	return r, nil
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

// selectBands makes the stack of the bands that the user chose; if fixed, even empty ones.
func (r *run) selectBands(in Input, fixed bool) error {
	chosen, err := bands.Choose(r.inputs.Bands, in.Bands, in.Exclude)
	if err != nil {
		return err
	}
	return r.selectStack(raster.Selection{Bands: chosen, NoData: in.NoData, Fixed: fixed})
}

func (r *run) selectStack(selection raster.Selection) (err error) {
	selection.OutputBytes, selection.ForNoise = r.outputBytes, r.forNoise
	if r.stack, err = r.inputs.Select(selection); err != nil || r.settings.Admit == nil {
		return err
	}
	return r.settings.Admit(Workload{r.inputs.Files(), r.stack.Grid().Pixels(), len(selection.Bands)})
}

func (r *run) prepare(ctx context.Context) error {
	if r.stack.IsPrepared() {
		return nil
	}
	return r.engine.Prepare(ctx, r.stack)
}

// scanSettled scans into a new sink until the rules hold, which is nearly always once, and requires so many valid pixels.
func (r *run) scanSettled(ctx context.Context, stage string, least int64, newSink func() pixel.Sink) error {
	return r.settle(ctx, r.engine.Scan, stage, least, newSink)
}

// scanToFit is scanSettled for a sink that estimates something, and so obeys the fit-only masks too.
func (r *run) scanToFit(ctx context.Context, stage string, newSink func() pixel.Sink) error {
	if err := r.settle(ctx, r.engine.ScanToFit, stage, 2, func() pixel.Sink { return r.alsoSaved(r.alsoSource(newSink())) }); err != nil {
		return err
	}
	return r.requireFitted()
}

type scanner func(ctx context.Context, s *raster.Stack, stage string, sinks ...pixel.Sink) error

func (r *run) settle(ctx context.Context, scan scanner, stage string, least int64, newSink func() pixel.Sink) error {
	for err := r.prepare(ctx); ; {
		if err == nil {
			err = scan(ctx, r.stack, stage, newSink())
		}
		if err != nil {
			return err
		}
		if r.stack.Settle() {
			return r.requireValid(least)
		}
	}
}

// addPlane makes the chunks of the stack that is selected next carry an overlay's values.
func (r *run) addPlane(o raster.Overlay) error {
	err := r.inputs.AddPlane(o)
	r.outputs.Protect(r.inputs.Files())
	return err
}

// checkSaved refuses the options that a saved fit decides.
func (in Input) checkSaved() error {
	if !in.Bands.IsZero() || !in.Exclude.IsZero() || in.Raw || slices.ContainsFunc(in.Masks, func(m raster.Mask) bool { return m.FitOnly }) {
		return errors.New("this job estimates nothing and takes its bands from the fit: leave out Bands, Exclude, Raw and fit-only masks")
	}
	return nil
}

// progress returns the callback for a stage that is no scan, or nil if nobody listens.
func (r *run) progress(stage string) func(done, total int) {
	if r.settings.Progress == nil {
		return nil
	}
	return func(done, total int) { r.settings.Progress(stage, done, total) }
}

func (r *run) note(kind, format string, args ...any) {
	r.notes = append(r.notes, transform.Note{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

func (r *run) warn(kind, format string, args ...any) {
	r.note(kind, format, args...)
	r.notes[len(r.notes)-1].Warning = true
}

// ReadStats reads and checks a statistics file.
func ReadStats(name string) (*transform.Model, error) {
	return Settings{}.readStats(context.Background(), name)
}

func (s Settings) readStats(ctx context.Context, name string) (*transform.Model, error) {
	model, err := readFile("statistics", name, func(r io.Reader) (*transform.Model, error) { return transform.Read(ctx, r, s.workers()) })
	return model, cmp.Or(context.Cause(ctx), err)
}

func (s Settings) writeStats(ctx context.Context, document output.Document, model *transform.Model) error {
	err := document.Write(func(w io.Writer) error { return model.Write(ctx, w, s.workers()) })
	return cmp.Or(context.Cause(ctx), err)
}

func (s Settings) workers() int { return (&raster.Engine{Threads: s.Threads}).Workers() }

// readFile reads a file that holds what.
func readFile[Content any](what, name string, read func(io.Reader) (Content, error)) (content Content, err error) {
	file, err := os.Open(name)
	if err != nil {
		return content, fmt.Errorf("cannot read the %s file: %w", what, err)
	}
	defer func() { _ = file.Close() }()
	if err = checkLoadable(file); err == nil {
		content, err = read(file)
	}
	if err != nil {
		err = fmt.Errorf("cannot use the %s in %s: %w", what, name, err)
	}
	return content, err
}
