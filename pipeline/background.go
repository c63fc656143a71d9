package pipeline

import (
	"context"
	"slices"

	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// background is where a job that writes no statistics gets its model: a saved file, or a fit to its input.
type background struct {
	stats    string
	input    Input
	rotation Rotation
	sampling Sampling
	saved    *transform.Model
}

// check refuses the options that saved statistics decide.
func (b *background) check() error {
	choosesNoise := b.rotation.Noise != "" || b.rotation.NoiseMask.File != ""
	choosesFit := choosesNoise || b.rotation.Method != "" || b.rotation.Matrix != "" || b.sampling != (Sampling{})
	if b.stats != "" && (b.input.checkSaved() != nil || choosesFit) {
		return OptionError("with --stats, the file decides --bands, --exclude-bands, --raw, --fit-mask, " +
			"--noise, --noise-mask, --method, --matrix, --sample and --seed")
	}
	return nil
}

// selectBackground makes the stack, and claims the reports.
func (r *run) selectBackground(ctx context.Context, b *background, reporting Reporting) (err error) {
	if b.stats == "" {
		if _, err = r.selectRotated(b.rotation); err != nil {
			return err
		}
		return r.reporter.claim(r.outputs, reporting)
	}
	if b.saved, err = saved.ReadStats(ctx, b.stats); err != nil {
		return err
	}
	if err = r.selectSaved(b.saved, b.stats, b.rotation.Gaps); err != nil {
		return err
	}
	return r.claimSavedReports(reporting)
}

// backgroundModel returns the saved model, or fits one. Only a fit gives a sample, of the pixels wanted.
func (r *run) backgroundModel(ctx context.Context, b *background, wanted int) (*transform.Model, []*pixel.Chunk, error) {
	if b.saved != nil {
		return b.saved, nil, nil
	}
	r.needs.Rescans = true
	return r.fit(ctx, b.rotation, b.sampling, wanted)
}

// withoutNotes takes back the notes of a kind that does not concern the job.
func (r *run) withoutNotes(kind string) {
	r.notes = slices.DeleteFunc(slices.Clone(r.notes), func(n note.Note) bool { return n.Kind == kind })
}

// finishBackground writes the outputs.
func (r *run) finishBackground(ctx context.Context, b *background, result *Result) (*Result, error) {
	shown := result.Model
	if result.Components != nil {
		shown = keeping(shown, result.Components)
	} else if len(shown.Components) == 0 { // a statistics file need not say
		shown = keeping(shown, []int{1})
	}
	if r.reporter.hasFigures {
		r.addScorePictures(shown)
	}
	if b.saved != nil {
		r.watchFit(b.saved)
	}
	if err := r.scanOutputs(ctx); err != nil {
		return nil, err
	}
	if b.saved != nil {
		r.noteStack()
		r.notePixels()
	}
	if err := r.writeReports(shown, nil); err != nil {
		return nil, err
	}
	return r.commit(ctx, result)
}
