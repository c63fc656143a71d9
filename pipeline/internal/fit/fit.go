// Package fit scans a scene for what its rotation needs, has package transform solve it, and notes what it found.
package fit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/dustin/go-humanize"

	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// Select makes the stack for a fit, refuses what cannot work whatever
// the pixels are, and returns the most components that can be kept.
func Select(sc *scene.Scene, r Rotation, outputBytes int) (most int, err error) {
	if r.NoiseMask.File != "" {
		if err = sc.AddPlane(r.NoiseMask); err != nil {
			return 0, err
		}
	}
	if err = sc.SelectChosen(raster.Selection{ForNoise: r.Method.MeasuresNoise(), OutputBytes: outputBytes}); err != nil {
		return 0, err
	}
	return r.AtMost(sc.Stack.Candidates(), len(sc.Inputs.Bands))
}

// Model makes the scene's first scans. It returns the model and, if one was taken, the sample of stored values.
func Model(ctx context.Context, sc *scene.Scene, p Plan) (*transform.Model, []*pixel.Chunk, error) {
	size := p.Sampling.Pixels(sc.Stack, p.samplePixels())
	sc.Declare(p.needs(sc, size))
	if !p.triesRegressionFirst(len(sc.Stack.Candidates())) {
		return p.solve(ctx, sc, size)
	}
	p.withoutDifferences = true
	model, sample, err := p.solve(ctx, sc, size)
	if p.withoutDifferences = false; errors.Is(err, transform.ErrNoise) {
		return p.solve(ctx, sc, size)
	}
	return model, sample, err
}

// solve is [Model] once the needs are declared, with a sample of that size.
func (p Plan) solve(ctx context.Context, sc *scene.Scene, size int) (*transform.Model, []*pixel.Chunk, error) {
	found, err := p.measure(ctx, sc, size)
	dividesByVariance := p.Matrix == transform.Correlation || p.Method.MeasuresNoise()
	for err == nil && dividesByVariance && dropConstant(sc, found.Moments) {
		if len(sc.Stack.Bands()) == 0 {
			return nil, nil, errors.New("every band is constant, so there is no correlation and no noise")
		}
		found, err = p.measure(ctx, sc, size)
	}
	if err != nil {
		return nil, nil, fill.Suggest(sc, err, p.Gaps)
	}
	found.Bands, found.Dropped = sc.Stack.Bands(), sc.Stack.Dropped()
	found.Raw, found.StackSize = sc.Raw, len(sc.Inputs.Bands)
	sample, id := found.Sample, partID(sc, found.Moments)
	if p.Robust {
		if err = p.setOutliersAside(ctx, sc, &found.Evidence); err != nil {
			return nil, nil, err
		}
	}
	request := p.Request(p.Sampling.Seed, sc.Workers())
	request.IsPart, request.Progress = p.IsPart, sc.Progress
	dropMatrices(len(found.Bands))
	model, err := transform.Solve(ctx, found.Evidence, request)
	dropMatrices(len(found.Bands))
	if errors.Is(err, transform.ErrNoise) && p.NoiseMask.File != "" {
		err = fmt.Errorf("within --noise-mask, %w", err)
	}
	if err != nil {
		return nil, nil, err
	}
	model.Pixels, model.Population, model.ZeroIsFill = sc.Stack.Census(), sc.Stack.Fitted(), sc.Stack.ZeroIsFill()
	model.Parts = []string{id}
	noteModel(sc, model)
	if model.CanBeDominated() {
		err = noteDominantPixels(ctx, sc, model, found, p.isSampled())
	}
	model.Notes = sc.Notes
	return model, sample, err
}

// setOutliersAside also scans for the differences between the neighbours that are kept, if the method may need them.
func (p Plan) setOutliersAside(ctx context.Context, sc *scene.Scene, e *transform.Evidence) error {
	if err := e.SetOutliersAside(ctx, sc.Workers()); err != nil || !p.comparesNeighbours() || p.withoutDifferences {
		return err
	}
	differences := p.newDifferences(sc)
	err := sc.RescanFitted(ctx, "Noise", pixel.Through(e.Robust.Rule.Screen(), differences))
	e.Differences = momentsOf(sc, differences)
	return err
}

func (p Plan) newDifferences(sc *scene.Scene) *stats.Differences {
	differences := stats.NewDifferences(sc.Stack.Types(), sc.Stack.Grid().Size.X)
	differences.Masked = p.NoiseMask.File != ""
	return differences
}

// momentsOf returns the moments of differences, after scale.
func momentsOf(sc *scene.Scene, differences *stats.Differences) *stats.Moments {
	scale, _ := sc.Scaling()
	moments := differences.Moments()
	moments.Rescale(scale, make([]float64, len(scale)))
	return moments
}

// dropMatrices frees what a step has left, if that is large. The collector would first let the next step add to it.
func dropMatrices(bands int) {
	const manyBands = 1024
	if bands >= manyBands {
		debug.FreeOSMemory()
	}
}

func noteModel(sc *scene.Scene, model *transform.Model) {
	sc.NoteStack()
	sc.NotePixels()
	sc.NoteFitted()
	if model.Count < model.Population && model.Robust == nil {
		sc.Notes.Add("sampled", "fitted on %s of %s valid pixels", humanize.Comma(model.Count), humanize.Comma(model.Population))
	}
	if model.Noise != nil && model.Noise.Estimate == transform.RegressionNoise { // repeated pixels do not hide that noise
		sc.Notes = slices.DeleteFunc(sc.Notes, func(n note.Note) bool { return n.Kind == "noise-grid" && n.Warning })
	}
	sc.Notes = append(sc.Notes, model.Remarks()...)
}

// measured is what the scans of a fit give.
type measured struct {
	transform.Evidence
	extremes []*pixel.Chunk // the stored pixels that hold the bands' extremes, unless the fit is sampled
}

// measure returns the moments, a sample of that size, and what else the method needs.
// If the fit is sampled the moments are its own, all but the extremes.
func (p Plan) measure(ctx context.Context, sc *scene.Scene, size int) (found measured, err error) {
	if found.Gaps, err = fill.Learn(ctx, sc, p.Gaps, p.Matrix == transform.Correlation, p.Sampling.Seed); err != nil {
		return found, err
	}
	isSampled := p.isSampled()
	var differences *stats.Differences
	var fold *stats.Fold
	var sample *stats.Sample
	var extremes *stats.Extremes
	byArea := areas{scene: sc}
	err = sc.ScanToFit(ctx, "Statistics", func() pixel.Sink {
		types := sc.Stack.Types()
		fold, extremes = stats.NewFold(types), stats.NewExtremes(len(types))
		sample = stats.NewSample(len(types), size, p.Sampling.Seed)
		var sinks pixel.Tee
		for _, newSink := range p.Further {
			sinks = append(sinks, newSink())
		}
		if p.Method.WeighsAreas() {
			sinks = append(sinks, byArea.newSink())
		}
		if size > 0 {
			sinks = append(sinks, sample)
		}
		if isSampled {
			sinks = append(sinks, extremes)
		} else {
			fold.KeepExtremePixels()
			sinks = append(sinks, fold)
		}
		if p.comparesNeighbours() && !p.withoutDifferences && !p.Robust {
			differences = p.newDifferences(sc)
			sinks = append(sinks, differences)
		}
		return sinks
	})
	if err != nil {
		return found, err
	}
	found.Sample = sample.Chunks()
	if isSampled {
		pixel.Feed(fold, found.Sample)
		found.Moments = fold.Moments()
		found.Moments.Min, found.Moments.Max = extremes.Min, extremes.Max
	} else {
		found.Moments, found.extremes = fold.Moments(), fold.ExtremePixels()
	}
	found.Moments.Rescale(sc.Scaling())
	found.Pixels = found.Moments.Count
	if p.Method.WeighsAreas() {
		found.Anomalies = byArea.anomalies(found.Moments)
	}
	if differences != nil {
		found.Differences = momentsOf(sc, differences)
	}
	return found, nil
}

// dropConstant leaves the constant bands out of the stack, and reports whether there were any.
func dropConstant(sc *scene.Scene, moments *stats.Moments) (dropped bool) {
	for i, b := range sc.Stack.Bands() {
		if moments.Min[i] == moments.Max[i] {
			sc.Stack.DropConstant(b.Number, moments.Min[i])
			dropped = true
		}
	}
	return dropped
}

// partID identifies a scene by its place and values, whatever its file's name or its bands' order.
func partID(sc *scene.Scene, moments *stats.Moments) string {
	grid, h := sc.Stack.Grid(), sha256.New()
	spreads := lists.Map(lists.Indexes(0, len(moments.Mean)), moments.Variance)
	_, _ = fmt.Fprintf(h, "%v %v %v %d %.12g %.9g", grid.Size, grid.Transform, grid.GCPs, moments.Count,
		slices.Sorted(slices.Values(moments.Mean)), slices.Sorted(slices.Values(spreads)))
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}
