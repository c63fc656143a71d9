package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func stretchCommand() action {
	return action{manual.Command{
		Name: "stretch", Title: "Decorrelation stretch",
		Summary: "Bring out faint differences of colour by a decorrelation stretch.",
		Details: "Three bands give a picture, as red, green and blue. Any other number gives that many stretched " +
			"bands.",
		Examples: examples(
			"Make a picture of bands 6, 4 and 2",
			"pcraster stretch --bands 6,4,2 in.tif picture.tif",
			"Give a tile the same colours as the rest of its mosaic",
			"pcraster stretch --stats mosaic.json tile.tif tile-picture.tif",
		),
		Arguments: sceneTo("The stretched raster to write.", manual.Raster),
		Flags: slices.Concat(flags.Input(), flags.Gaps(),
			flags.Group(flags.StatisticsGroup, flags.Stats("Use this statistics file, so that several scenes get the same colours.")),
			flags.Matrix(), flags.Robust(), flags.Sampling(),
			flags.Group(flags.OutputGroup, flags.Number("clip", "PERCENT",
				"Let this percentage of a picture's pixels saturate at each end of each band.").WithDefault("2").AsCommon()),
			flags.Report("the first three bands"), flags.Raster("uint8 for three bands, else float32"), flags.Job()),
	}, func(o *flags.Reader) error {
		rotation := o.Rotation()
		return perform(o, pipeline.Stretch, o.Console.ShowRaster, pipeline.StretchJob{
			Input: o.Input(o.Inputs()), Stats: o.String("stats"), Matrix: rotation.Matrix, Gaps: rotation.Gaps,
			Sampling: o.Sampling(), Robust: rotation.Robust, Clip: flags.Parsed(o, "clip", parseClip),
			Output: o.Output(o.Last()), Reporting: o.Reporting(), Settings: o.Settings(),
		})
	}}
}

func stretchBatchCommand() action {
	return batchOf(stretchCommand(), examples(
		"Make a picture of each scene",
		"pcraster batch stretch --out-dir out --bands 6,4,2 scenes/*.tif",
		"Give all tiles the same colours",
		"pcraster batch stretch --out-dir out --basis shared --bands 6,4,2 tiles/*.tif",
	), func(o *flags.Reader, job *batch.Job) {
		job.Stretch = &batch.Stretch{Clip: flags.Parsed(o, "clip", parseClip)}
	})
}

func parseClip(text string) (bands.Optional, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil {
		err = fmt.Errorf("%q is not a percentage", text)
	}
	return bands.Some(percent), err
}
