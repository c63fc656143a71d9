package pipeline

import (
	"context"
	"slices"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
)

// InfoJob asks what a run on a scene would use.
type InfoJob struct {
	Input Input
	Settings
}

// Description is what [Info] found.
type Description struct {
	Grid    raster.Grid
	Bands   []bands.Band
	Dropped []bands.Dropped
	// AlphaMasks are the alpha bands that hide pixels; HasMask says that a file stores a mask of its own.
	AlphaMasks []bands.Band
	HasMask    bool
	// ZeroIsFill says that a pixel that is 0 in all used bands is invalid.
	ZeroIsFill bool
	// Masks are those of products and of the input.
	Masks []raster.MaskUse
	// Unused are the bands of products that only --bands brings in.
	Unused []bands.Band
	Notes  []note.Note
}

// Info returns the grid, bands and rules of a run. It reads a few windows at
// most, so a run may still find that a band is, or is not, empty or a mask.
func Info(ctx context.Context, job InfoJob) (*Description, error) {
	return scene.Do(job.setup(job.Input, ""), func(sc *scene.Scene) (_ *Description, err error) {
		if err = sc.SelectChosen(raster.Selection{}); err != nil {
			return nil, err
		}
		if err = sc.Probe(ctx); err != nil {
			return nil, err
		}
		sc.NoteStack()
		s, used := sc.Stack, bands.NumbersOf(sc.Stack.Bands())
		unused := bands.Where(sc.Inputs.Bands, func(b bands.Band) bool { return b.Extra && !slices.Contains(used, b.Number) })
		return &Description{
			Grid: s.Grid(), Bands: s.Bands(), Dropped: s.Dropped(), AlphaMasks: s.AlphaMasks(), HasMask: s.HasMask(),
			ZeroIsFill: s.ZeroIsFill(), Masks: s.Masks(), Unused: unused, Notes: sc.Notes,
		}, nil
	})
}
