package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/pipeline"
)

func fitCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "fit",
		Usage:     "Find the statistics and the rotation only.",
		UsageText: "pcraster fit [flags] IN... STATS.json",
		Flags:     slices.Concat(inputFlags(), rotationFlags(), samplingFlags(), reportFlags("the colour composite"), jobFlags()),
		Description: `  pcraster fit in.tif in.json
  pcraster fit --bands 1-5,7 --matrix correlation in.tif in.json`,
		Action: c.withFiles(func(o *options, inputs []string, output string) error {
			return perform(o, pipeline.Fit, c.showResult, pipeline.FitJob{
				Input: o.input(inputs), Rotation: o.rotation(), Sampling: o.sampling(), Stats: output, Settings: o.settings(),
				Reporting: o.reporting(),
			})
		}),
	}
}
