package pipeline

import (
	"context"
	"fmt"
	"os"

	"pcraster/raster"
	"pcraster/raster/output"
)

// claimRaster checks the output's name and format, and sets disk space aside for it.
func (r *run) claimRaster(ctx context.Context, out Output, sample output.Spec, mostBands int) (*output.Raster, error) {
	if _, err := os.Stat(out.File); err == nil && raster.StandsForScene(out.File) {
		return nil, fmt.Errorf("%s looks like one more input; add the name of the output at the end", out.File)
	}
	// One input of one band is as sure a sign of a glob as several inputs.
	if len(r.input.Files) > 1 || len(r.inputs.Bands) == 1 {
		if err := output.RefuseForgottenOutput(out.File, r.input.Files, r.inputKey); err != nil {
			return nil, err
		}
	}
	target, err := r.outputs.ClaimRaster(ctx, out.File, out.Format, sample)
	if err != nil {
		return nil, err
	}
	bytes := r.stack.Grid().Pixels() * int64(mostBands*sample.Type.Size()) * 9 / 8
	if target.NeedsDraft() {
		bytes *= 3 // the draft, the output, and a COG's overviews
	}
	if out.Format.Overviews {
		bytes += bytes / 3
	}
	r.engine.Reserve += bytes
	return target, nil
}
