package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/note"
	"pcraster/pipeline/internal/components"
	"pcraster/pipeline/internal/dates"
	"pcraster/pipeline/internal/fit"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
	"pcraster/transform/change"
)

// ChangeJob maps what changed between two dates.
type ChangeJob struct {
	// Input has two Files, the earlier date first. Its Bands are chosen in that one, and matched in the other.
	Input    Input
	Sampling Sampling
	// Threshold is the magnitude above which a pixel has changed; 0 takes it from the data.
	Threshold float64
	// Output is the class raster, with 1 for unchanged and 2 for changed. Its Type is ignored.
	Output Output
	// Magnitude, Variates and Matched name further rasters, or are "". Matched is the later date on the earlier's radiometry.
	Magnitude, Variates, Matched string
	Reporting                    Reporting
	Settings
}

// ChangeResult is what [Change] did.
type ChangeResult struct {
	ClassResult
	Model *change.Model
	// Bands are those of the earlier date.
	Bands []bands.Band
	// The further rasters written, or "".
	Magnitude, Variates, Matched string
}

// Normalise is as [RotateJob.Normalise].
func (job *ChangeJob) Normalise() error {
	if len(job.Input.Files) != 2 {
		return OptionError("change takes two inputs, each a raster, a product or a folder of bands: BEFORE and AFTER")
	}
	if job.Input.Mosaic != "" {
		return OptionError("--mosaic would merge the two dates; make each date's mosaic first, or give each as a VRT")
	}
	if !(job.Threshold >= 0) || math.IsInf(job.Threshold, 0) {
		return OptionError("--threshold must be a positive number")
	}
	return job.Reporting.Check()
}

// Precheck is as [RotateJob.Precheck]. It opens the earlier date.
func (job ChangeJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	earlier, err := raster.Open(raster.View{BandAxis: job.Input.BandAxis}, job.Input.Files[0])
	if err != nil {
		return err
	}
	earlier.Close()
	job.Output.Type = pixel.Uint8
	return cmp.Or(job.Input.Precheck(), job.Output.precheck(ctx, 1))
}

// Change compares two dates by IR-MAD, and writes a class raster of what changed.
func Change(ctx context.Context, job ChangeJob) (*ChangeResult, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	return scene.Do(job.setup(job.Input, job.Output.File), func(sc *scene.Scene) (*ChangeResult, error) {
		return job.on(ctx, sc)
	})
}

var changeClasses = &cluster.Signatures{Classes: []cluster.Class{
	{ID: change.Unchanged, Name: "Unchanged", Colour: cluster.Colour{R: 0xdd, G: 0xdd, B: 0xd8, A: 0xff}},
	{ID: change.Changed, Name: "Changed", Colour: cluster.Colour{R: 0xc8, G: 0x1e, B: 0x28, A: 0xff}},
}}

// changeRaster is one of the further rasters.
type changeRaster struct {
	name    string
	mapping scene.Mapping
	// op makes the raster's values from the stack's stored ones.
	op     func(*change.Model) pixel.Op
	target *output.Raster
}

func (job ChangeJob) on(ctx context.Context, sc *scene.Scene) (*ChangeResult, error) {
	const bytesPerBand = 12 // a variate, and a matched value of any type
	if err := dates.Select(sc, bytesPerBand); err != nil {
		return nil, err
	}
	out, classSpec := scene.Output(job.Output), label.ClassSpec(sc, changeClasses)
	classes := sc.ClaimRaster(ctx, out, classSpec, 1)
	further := job.furtherRasters(sc)
	for _, r := range further {
		r.target = sc.ClaimRaster(ctx, out.Beside(r.name), r.mapping.Spec, len(r.mapping.Spec.Bands))
	}
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	model, err := job.fit(ctx, sc)
	if err != nil {
		return nil, err
	}

	all := sc.Stack.Bands()
	result := &ChangeResult{Model: model, Bands: all[:len(all)/2], Magnitude: job.Magnitude, Variates: job.Variates, Matched: job.Matched}
	onBoth := sc.Stack.Census()
	if job.Matched != "" { // a cloud on the earlier date must leave no hole in it
		sc.Stack.SetGaps(raster.Gaps{Least: len(result.Bands)})
	}
	labels := sc.Create(classes, classSpec)
	decide := change.Label{Variates: model.Variates.FromStored(sc.Scaling()), Threshold: model.Threshold}
	sc.Feed(pixel.Through(job.onBothDates(decide, len(all)), pixel.Join(labels, reporter.NewMapSink())))
	sc.Feed(pixel.Tee(reporter.ChangeSinks(model)))
	for _, r := range further {
		r.mapping.First, r.mapping.Values = r.op(model), transform.Identity(len(r.mapping.Spec.Bands))
		sc.AddRaster(ctx, r.target, r.mapping)
	}
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}
	m := &label.Map{Signatures: changeClasses, Table: labels.Legend(), Raster: job.Output.File}
	classResult, err := finishClasses(ctx, sc, reporter, m)
	if err != nil {
		return nil, err
	}
	result.ClassResult = *classResult
	result.Pixels = onBoth
	return result, nil
}

// onBothDates keeps an operation from the pixels that only one date has, which a job with Matched lets in.
func (job ChangeJob) onBothDates(op pixel.Op, bands int) pixel.Op {
	if job.Matched == "" {
		return op
	}
	return dates.Whole{Op: op, Count: bands}
}

// furtherRasters describes those that the job names.
func (job ChangeJob) furtherRasters(sc *scene.Scene) []*changeRaster {
	all := sc.Stack.Bands()
	n := len(all) / 2
	scale, offset := sc.Scaling()
	magnitude := &changeRaster{name: job.Magnitude, mapping: sc.NewMapping(pixel.Float32, 1)}
	magnitude.mapping.Spec.Bands[0].Name = "Change magnitude"
	magnitude.op = func(m *change.Model) pixel.Op {
		return job.onBothDates(change.Magnitude{Variates: m.Variates.FromStored(scale, offset)}, 2*n)
	}
	variates := &changeRaster{name: job.Variates, mapping: sc.NewMapping(pixel.Float32, n)}
	for i := range n {
		variates.mapping.Spec.Bands[i].Name = fmt.Sprint("MAD", i+1)
	}
	variates.op = func(m *change.Model) pixel.Op { return job.onBothDates(m.Variates.FromStored(scale, offset), 2*n) }
	matched := &changeRaster{name: job.Matched, mapping: components.Like(all[:n], sc.Raw)}
	matched.mapping.Spec.Grid = sc.Stack.Grid()
	matched.op = func(m *change.Model) pixel.Op {
		return dates.Whole{Op: m.Matched().FromStored(scale[n:], offset[n:]), First: n, Count: n}
	}
	return slices.DeleteFunc([]*changeRaster{magnitude, variates, matched}, func(r *changeRaster) bool { return r.name == "" })
}

// fit estimates the model from a sample.
func (job ChangeJob) fit(ctx context.Context, sc *scene.Scene) (*change.Model, error) {
	all := sc.Stack.Bands()
	size := fit.Sampling(job.Sampling).Pixels(sc.Stack, cluster.DefaultSample)
	sc.Declare(raster.Needs{Held: stats.SampleMemory(size, len(all)) + change.Memory(len(all))})
	var sample *stats.Sample
	_, err := scanForClasses(ctx, sc, DropGaps, job.Sampling.Seed, "Sampling", func() pixel.Sink {
		sample = stats.NewSample(len(all), size, job.Sampling.Seed)
		return sample
	})
	if err != nil {
		return nil, err
	}
	count, least := min(int64(size), sc.Stack.Fitted()), int64(change.PixelsPerBand*len(all)/2)
	if count < least {
		return nil, fmt.Errorf("%w: %s valid on both dates, and %d bands need %d", ErrTooFewPixels,
			note.Counted(count, "sampled pixel is", "sampled pixels are"), len(all)/2, least)
	}
	steps, _ := sc.Scaling()
	for i, b := range all {
		if b.Type.IsFloat() {
			steps[i] = 0
		}
	}
	model, err := change.Fit(ctx, pixel.Map(sc.Unscaling(), sample.Chunks()), steps)
	if err != nil {
		return nil, err
	}
	if job.Threshold > 0 {
		model.Threshold = job.Threshold
	}
	sc.Notes = append(sc.Notes, model.Notes(count)...)
	return model, nil
}
