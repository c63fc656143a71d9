package pipeline

import (
	"context"
	"slices"

	"pcraster/bands"
	"pcraster/note"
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
	r, err := start(job.Settings, job.Input, "")
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err = r.selectBands(false); err != nil {
		return nil, err
	}
	if err = r.engine.Probe(ctx, r.stack); err != nil {
		return nil, err
	}
	s := r.stack
	r.noteStack()
	unused := where(r.inputs.Bands, func(b bands.Band) bool { return b.Extra && !slices.Contains(bands.NumbersOf(s.Bands()), b.Number) })
	return &Description{
		Grid: s.Grid(), Bands: s.Bands(), Dropped: s.Dropped(), AlphaMasks: s.AlphaMasks(), HasMask: s.HasMask(), ZeroIsFill: s.ZeroIsFill(),
		Masks: s.Masks(), Unused: unused, Notes: r.notes,
	}, nil
}
