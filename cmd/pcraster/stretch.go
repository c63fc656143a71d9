package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/pipeline"
)

func stretchCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "stretch",
		Usage:     "Decorrelation stretch; three bands give an RGB picture.",
		UsageText: "pcraster stretch [flags] IN... OUT",
		Flags: slices.Concat(inputFlags(), statsFlag("statistics `FILE` to read, so that scenes get the same colours"), matrixFlag(),
			[]cli.Flag{text("clip", "saturate this `PERCENT` of a picture's pixels at each end of each band (default: 2)")},
			gapsFlag(), samplingFlags(), rasterFlags("uint8 for three bands, else float32"), reportFlags("the first three bands"), jobFlags()),
		Description: `  pcraster stretch --bands 6,4,2 in.tif picture.tif
  pcraster stretch --bands 3,2,1 --clip 0.5 in.tif picture.png
  pcraster stretch --stats mosaic.json tile.tif tile-picture.tif`,
		Action: c.withFiles(func(o *options, inputs []string, output string) error {
			rotation := o.rotation()
			return perform(o, pipeline.Stretch, c.showRaster, pipeline.StretchJob{
				Input: o.input(inputs), Stats: o.String("stats"), Matrix: rotation.Matrix, Gaps: rotation.Gaps, Sampling: o.sampling(),
				Clip: parsed(o, "clip", parseClip), Output: o.output(output), Reporting: o.reporting(), Settings: o.settings(),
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
