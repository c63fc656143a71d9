package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func stretchCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "stretch",
		Usage:     "Decorrelation stretch; three bands give an RGB picture.",
		UsageText: "pcraster stretch [flags] IN... OUT",
		Flags: slices.Concat(flags.Input(), flags.Stats("statistics `FILE` to read, so that scenes get the same colours"), flags.Matrix(),
			[]cli.Flag{flags.Text("clip", "saturate this `PERCENT` of a picture's pixels at each end of each band (default: 2)")},
			flags.Robust(), flags.Gaps(), flags.Sampling(), flags.Raster("uint8 for three bands, else float32"),
			flags.Report("the first three bands"), flags.Job()),
		Description: `  pcraster stretch --bands 6,4,2 in.tif picture.tif
  pcraster stretch --bands 3,2,1 --clip 0.5 in.tif picture.png
  pcraster stretch --stats mosaic.json tile.tif tile-picture.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			rotation := o.Rotation()
			return perform(o, pipeline.Stretch, c.ShowRaster, pipeline.StretchJob{
				Input: o.Input(inputs), Stats: o.String("stats"), Matrix: rotation.Matrix, Gaps: rotation.Gaps, Sampling: o.Sampling(),
				Robust: rotation.Robust, Clip: flags.Parsed(o, "clip", parseClip),
				Output: o.Output(output), Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}

func parseClip(text string) (bands.Optional, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil {
		err = fmt.Errorf("%q is not a percentage", text)
	}
	return bands.Some(percent), err
}
