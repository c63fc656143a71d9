package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func inverseCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "inverse",
		Usage:     "Rotate components back to the original bands.",
		UsageText: "pcraster inverse [flags] PC... OUT",
		Flags: slices.Concat(flags.Stats("statistics `FILE` to read, for components that have lost their metadata"),
			[]cli.Flag{flags.Text("orient", "with --stats: the `BAND` that apply was given as --orient")},
			flags.Scene(), flags.Keep(), flags.Raster("the source's"), flags.Job()),
		Description: `  pcraster inverse out.tif back.tif
  pcraster inverse --pick 1-10 out.tif denoised.tif
  pcraster inverse --stats out.stats.json edited.tif back.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			return perform(o, pipeline.Inverse, c.ShowInverse, pipeline.InverseJob{
				Input: o.Input(inputs), Stats: o.String("stats"), Orient: o.Orient(), Keep: o.Keep(),
				Output: o.Output(output), Settings: o.Settings(),
			})
		}),
	}
}
