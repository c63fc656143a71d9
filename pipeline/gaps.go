package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/parallel"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Gaps says what becomes of pixels that lack some bands.
type Gaps = gaps.Policy

// The choices. The zero value drops them in a fit, and does as the fit did where statistics are saved.
const (
	DropGaps = gaps.Drop
	FillGaps = gaps.Fill
)

// gapSampleSize is half the usual bound, because the sample is gone through a hundred times.
func gapSampleSize(bands int) int { return stats.SampleSize(1<<15, 2*bands) }

// holdForGaps sets memory aside for fitting and filling.
func (r *run) holdForGaps() {
	n := len(r.stack.Candidates())
	r.needs.Held += stats.SampleMemory(gapSampleSize(n), n) + gaps.Memory(n)*int64(max(parallel.Lanes, r.engine.Workers()))
}

// learnGaps scans for a sample, fits a model to it, and has later scans fill by that.
func (r *run) learnGaps(ctx context.Context, matrix transform.Matrix, seed uint64) (*gaps.Model, error) {
	var sample *stats.Sample
	var byBand stats.ByBand
	r.needs.Rescans = true
	r.stack.SetGaps(raster.Gaps{Least: 1})
	err := r.scanToFit(ctx, "Sampling", func() pixel.Sink {
		n := len(r.stack.Bands())
		sample, byBand = stats.NewSample(n, gapSampleSize(n), seed), stats.NewByBand(n)
		return pixel.Tee{sample, byBand}
	})
	if err != nil {
		return nil, err
	}
	moments := byBand.Moments()
	if err = r.requireSeen(moments); err != nil {
		return nil, err
	}
	scale, offset := r.scaling()
	model, err := gaps.Fit(ctx, gaps.Sample{Chunks: sample.Chunks(), Places: sample.Places(), Bands: moments, Scale: scale, Offset: offset},
		gaps.Options{Standardise: matrix == transform.Correlation, Seed: seed, Threads: r.engine.Workers(), Progress: r.progress("Learning gaps")})
	if err == nil {
		r.fillBy(model)
	}
	return model, err
}

// requireSeen refuses bands with no value to learn from. The rules drop those that are empty, unless signatures fix the bands.
func (r *run) requireSeen(byBand []*stats.Moments) error {
	var unseen []bands.Band
	for i, b := range r.stack.Bands() {
		if byBand[i].Count == 0 {
			unseen = append(unseen, b)
		}
	}
	list, masks := bands.Format(unseen), r.fitMasks()
	switch {
	case unseen == nil:
		return nil
	case masks == "":
		return fmt.Errorf("band %s has no valid pixel, so its gaps cannot be filled, and the signatures need it", list)
	}
	return fmt.Errorf("band %s has no value within --fit-mask %s, so its gaps cannot be filled; widen the mask, or give --exclude-bands %s",
		list, masks, list)
}

// learnGapsOfClasses is learnGaps for a job that fits no rotation. It returns nil unless gaps are to be filled.
func (r *run) learnGapsOfClasses(ctx context.Context, asked Gaps, seed uint64) (*gaps.Model, error) {
	if asked != FillGaps {
		return nil, nil
	}
	r.holdForGaps()
	return r.learnGaps(ctx, transform.Covariance, seed)
}

// recordFilling has signatures keep a model that was learnt for them, if any. Those of components keep their rotation's.
func (r *run) recordFilling(s *cluster.Signatures, learnt *gaps.Model) {
	r.notes = append(r.notes, gapNotes(learnt, transform.Covariance)...)
	if learnt != nil && s.Rotation == nil {
		s.Gaps = learnt
	}
}

func (r *run) fillBy(model *gaps.Model) {
	r.stack.SetGaps(raster.Gaps{Least: model.LeastBands(), Fill: model.Filler(r.scaling())})
}

// fillAsSaved has the stack, whose bands are those of saved, fill gaps by it, if there is one and asked allows it.
// holders names the kind of file that it comes from.
func (r *run) fillAsSaved(saved *gaps.Model, asked Gaps, holders string) (fills bool, err error) {
	if saved == nil || asked == DropGaps {
		return false, checkFilling(saved, asked, holders)
	}
	r.needs.Held += gaps.Memory(len(saved.Mean)) * int64(r.engine.Workers())
	r.fillBy(saved)
	return true, nil
}

func checkFilling(saved *gaps.Model, asked Gaps, holders string) error {
	if saved == nil && asked == FillGaps {
		return fmt.Errorf("--gaps fill needs %s that were fitted with --gaps fill", holders)
	}
	return nil
}

// fillAsFitted is fillAsSaved for statistics.
func (r *run) fillAsFitted(model *transform.Model, asked Gaps) error {
	fills, err := r.fillAsSaved(model.Gaps, asked, "statistics")
	if !fills {
		model.Gaps = nil
	}
	r.notes = append(r.notes, gapNotes(model.Gaps, model.Matrix)...)
	return err
}

// fillAsSignatures is fillAsSaved for signatures.
func (r *run) fillAsSignatures(saved *gaps.Model, asked Gaps) error {
	fills, err := r.fillAsSaved(saved, asked, "signatures")
	if fills {
		r.note("gaps", "gaps are filled as they were for the signatures: at rank %d, in pixels that have %d or more bands", saved.Rank, saved.LeastBands())
	}
	return err
}

// suggestFilling adds to the error of a fit whose bands have pixels, but not the same ones.
func (r *run) suggestFilling(err error, asked Gaps) error {
	if errors.Is(err, ErrTooFewPixels) && asked != FillGaps && r.stack.Census().Valid < 2 && slices.Max(append(r.stack.ValidByBand(), 0)) > 2 {
		return fmt.Errorf("%w\n  --gaps fill would estimate the bands that a pixel lacks, as in a cloudy time series", err)
	}
	return err
}

// uselessFill is the share of the band means' error from which filling is said to be no better.
const uselessFill = 0.95

func gapNotes(g *gaps.Model, matrix transform.Matrix) []note.Note {
	if g == nil {
		return nil
	}
	n := note.New("gaps", "gaps are filled at rank %d, in pixels that have %d or more bands; on held-out patches the RMS error was %.4g, and that of band means %.4g",
		g.Rank, g.LeastBands(), g.Error, g.MeanError)
	if matrix == transform.Correlation {
		n.Text += ", in standard deviations"
	}
	if n.Warning = g.Error > uselessFill*g.MeanError; n.Warning {
		n.Text += "; so the bands say little about each other"
	}
	return []note.Note{n}
}
