package pipeline

import (
	"cmp"
	"context"

	"pcraster/internal/saved"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/fit"
	"pcraster/pipeline/internal/match"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// background is where a job that writes no statistics gets its model: a saved file, or a fit to its input.
type background struct {
	stats    string
	input    Input
	rotation Rotation
	sampling Sampling
}

// check refuses the options that saved statistics decide.
func (b background) check() error {
	r := b.rotation
	choosesFit := r.Noise != "" || r.NoiseMask.File != "" || r.Method != "" || r.Matrix != "" || r.Robust ||
		b.sampling != Sampling{}
	if b.stats != "" && (b.input.checkSaved() != nil || choosesFit) {
		return OptionError("with --stats, the file decides --bands, --exclude-bands, --raw, --fit-mask, " +
			"--noise, --noise-mask, --method, --matrix, --robust, --sample and --seed")
	}
	return nil
}

// precheck returns the saved statistics, if any, and the most bands that can be used.
func (b background) precheck(ctx context.Context) (model *transform.Model, most int, err error) {
	if b.stats == "" {
		most, _, err = precheckFit(b.input, b.rotation)
		return nil, most, err
	}
	if model, err = saved.ReadStats(ctx, b.stats); err != nil {
		return nil, 0, err
	}
	return model, len(model.Bands), cmp.Or(fill.Check(model.Gaps, b.rotation.Gaps, "statistics"), b.input.Precheck())
}

// selectStack makes the stack, and returns the saved model if there is one.
func (b background) selectStack(ctx context.Context, sc *scene.Scene) (*transform.Model, error) {
	if b.stats == "" {
		_, err := fit.Select(sc, fit.Rotation(b.rotation), 0)
		return nil, err
	}
	model, err := saved.ReadStats(ctx, b.stats)
	if err != nil {
		return nil, err
	}
	return match.Statistics(sc, *model, b.stats, b.rotation.Gaps, 0)
}

// fit returns the saved model if there is one, and else a new model with a sample of the pixels wanted.
func (b background) fit(
	ctx context.Context, sc *scene.Scene, saved *transform.Model, wanted int,
) (*transform.Model, []*pixel.Chunk, error) {
	if saved != nil {
		return saved, nil, sc.Refusal // before any work on its matrices
	}
	return fit.Model(ctx, sc, fit.Plan{Rotation: fit.Rotation(b.rotation), Sampling: fit.Sampling(b.sampling), Wanted: wanted})
}

// write makes the writing scan, and finishes the job.
func (b background) write(ctx context.Context, sc *scene.Scene, reporter *pictures.Reporter, result *Result) (*Result, error) {
	shown := result.Model
	if result.Components != nil {
		shown = shown.Keeping(result.Components)
	} else if len(shown.Components) == 0 { // a statistics file need not say
		shown = shown.Keeping([]int{1})
	}
	reporter.AddScores(shown)
	if b.stats != "" {
		match.WatchFit(sc, result.Model)
	}
	if err := sc.Write(ctx); err != nil {
		return nil, err
	}
	if b.stats != "" {
		sc.NoteStack()
		sc.NotePixels()
	}
	return finish(ctx, sc, reporter, shown, result)
}
