package pipeline

import (
	"cmp"
	"context"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/pipeline/internal/fit"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// isNumbered reports whether a list has only numbers, and none so high that it may be a name, such as a year.
func isNumbered(list bands.Selection) bool { return list.Highest() > 0 && list.Highest() < 100 }

// possibleBands returns stand-ins for the most bands that the options can leave of any input.
func (in Input) possibleBands() (possible []bands.Band, err error) {
	all := make([]bands.Band, raster.MaxBands)
	for i := range all {
		all[i].Number, all[i].Name = i+1, bands.DefaultName(i+1)
	}
	if !isNumbered(in.Bands) {
		return all, nil
	}
	if !isNumbered(in.Exclude) {
		in.Exclude = bands.Selection{}
	}
	chosen, err := bands.Choose(all, in.Bands, in.Exclude)
	possible = lists.Map(chosen, func(c bands.Choice) bands.Band { return all[c.Index] })
	return possible, err
}

// precheckFit returns the most bands that can be used, and the count of components if that is given, or else 0.
func precheckFit(in Input, rotation Rotation) (most, kept int, err error) {
	possible, err := in.possibleBands()
	if err != nil {
		return 0, 0, err
	}
	if !isNumbered(rotation.Orient) {
		rotation.Orient = bands.Selection{}
	}
	if kept, err = fit.Rotation(rotation).AtMost(possible, raster.MaxBands); err != nil {
		return 0, 0, err
	}
	if !rotation.Keep.IsFixed() || rotation.Keep.IsPick() { // a pick may be open, as 2- is
		kept = 0
	}
	var planes []raster.Overlay
	if rotation.NoiseMask.File != "" {
		planes = append(planes, rotation.NoiseMask)
	}
	return len(possible), kept, in.Precheck(planes...)
}

// precheck tries the format on so many bands, or 0 if that is not known.
func (out Output) precheck(ctx context.Context, count int) error {
	return out.Format.Precheck(ctx, out.File, cmp.Or(out.Type, pixel.Float32), count)
}
