// Package fill has a scene's scans fill the bands that pixels lack, by a model that it learns or that was saved.
package fill

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/internal/parallel"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform/gaps"
)

// sampleSize is half the usual bound, because the sample is gone through a hundred times.
func sampleSize(bands int) int { return stats.SampleSize(1<<15, 2*bands) }

// Learn scans for a sample, fits a model to it, and has later scans fill by that.
// It returns nil unless gaps are to be filled.
func Learn(ctx context.Context, sc *scene.Scene, asked gaps.Policy, standardise bool, seed uint64) (*gaps.Model, error) {
	if asked != gaps.Fill {
		return nil, nil
	}
	var sample *stats.Sample
	var byBand stats.ByBand
	sc.Stack.SetGaps(raster.Gaps{Least: 1})
	err := sc.ScanToFit(ctx, "Sampling", func() pixel.Sink {
		n := len(sc.Stack.Bands())
		sample, byBand = stats.NewSample(n, sampleSize(n), seed), stats.NewByBand(n)
		return pixel.Tee{sample, byBand}
	})
	if err != nil {
		return nil, err
	}
	seen := gaps.Sample{Bands: byBand.Moments()}
	if err = requireSeen(sc, seen.Bands); err != nil {
		return nil, err
	}
	seen.Chunks, seen.Places = sample.Located()
	seen.Scale, seen.Offset = sc.Scaling()
	options := gaps.Options{Standardise: standardise, Seed: seed, Threads: sc.Workers()}
	options.Progress = func(done, total int) { sc.Progress("Learning gaps", done, total) }
	model, err := gaps.Fit(ctx, seen, options)
	if err == nil {
		fillBy(sc, model)
	}
	return model, err
}

// Needs returns what [Learn] and the filling after it take.
func Needs(sc *scene.Scene, asked gaps.Policy) raster.Needs {
	if asked != gaps.Fill {
		return raster.Needs{}
	}
	n, threads := len(sc.Stack.Candidates()), max(parallel.Lanes, sc.Workers())
	return raster.Needs{Held: stats.SampleMemory(sampleSize(n), n) + gaps.Memory(n)*int64(threads), Rescans: true}
}

// requireSeen refuses bands with no value to learn from. Empty ones get here only if signatures fix the bands.
func requireSeen(sc *scene.Scene, byBand []*stats.Moments) error {
	var unseen []bands.Band
	for i, b := range sc.Stack.Bands() {
		if byBand[i].Count == 0 {
			unseen = append(unseen, b)
		}
	}
	list, masks := bands.Format(unseen), sc.FitMasks()
	switch {
	case unseen == nil:
		return nil
	case masks == "":
		return fmt.Errorf("band %s has no valid pixel, so its gaps cannot be filled, and the signatures need it", list)
	}
	return fmt.Errorf("band %s has no value within --fit-mask %s, so its gaps cannot be filled; "+
		"widen the mask, or give --exclude-bands %s", list, masks, list)
}

func fillBy(sc *scene.Scene, model *gaps.Model) {
	sc.Stack.SetGaps(raster.Gaps{Least: model.LeastBands(), Fill: model.Filler(sc.Scaling())})
}

// AsSaved has the stack, whose bands are the model's, fill gaps by it, if there is one and asked allows it.
// It returns the model that fills, or nil. holders names the kind of file that it comes from.
func AsSaved(sc *scene.Scene, model *gaps.Model, asked gaps.Policy, holders string) (*gaps.Model, error) {
	if model == nil || asked == gaps.Drop {
		return nil, Check(model, asked, holders)
	}
	sc.Declare(raster.Needs{Held: gaps.Memory(len(model.Mean)) * int64(sc.Workers())})
	fillBy(sc, model)
	return model, nil
}

// Check returns the error of [AsSaved].
func Check(model *gaps.Model, asked gaps.Policy, holders string) error {
	if model == nil && asked == gaps.Fill {
		return fmt.Errorf("--gaps fill needs %s that were fitted with --gaps fill", holders)
	}
	return nil
}

// Suggest adds to the error of a fit whose bands have pixels, but not the same ones.
func Suggest(sc *scene.Scene, err error, asked gaps.Policy) error {
	if errors.Is(err, scene.ErrTooFewPixels) && asked != gaps.Fill &&
		sc.Stack.Census().Valid < 2 && slices.Max(append(sc.Stack.ValidByBand(), 0)) > 2 {
		return fmt.Errorf("%w\n  --gaps fill would estimate the bands that a pixel lacks, as in a cloudy time series", err)
	}
	return err
}
