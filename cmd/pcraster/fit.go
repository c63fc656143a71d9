package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func fitCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "fit",
		Usage:     "Find the statistics and the rotation only.",
		UsageText: "pcraster fit [flags] IN... STATS.json",
		Flags:     slices.Concat(flags.Input(), flags.Rotation(), flags.Sampling(), flags.Report("the colour composite"), flags.Job()),
		Description: `  pcraster fit in.tif in.json
  pcraster fit --bands 1-5,7 --matrix correlation in.tif in.json`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			return perform(o, pipeline.Fit, c.ShowResult, pipeline.FitJob{
				Input: o.Input(inputs), Rotation: o.Rotation(), Sampling: o.Sampling(), Stats: output, Settings: o.Settings(),
				Reporting: o.Reporting(),
			})
		}),
	}
}
