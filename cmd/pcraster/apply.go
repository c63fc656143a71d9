package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func applyCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "apply",
		Usage:     "Rotate with saved statistics; estimate nothing.",
		UsageText: "pcraster apply --stats STATS.json [flags] IN... OUT",
		Flags: slices.Concat(flags.Stats("statistics `FILE` to read; it also decides the bands"),
			flags.Scene(), flags.Keep(), flags.Orient(), flags.Gaps(), flags.Raster("float32"),
			flags.Report("the colour composite"), flags.Job()),
		Description: `  pcraster apply --stats june.json --components 3 july.tif july-pc.tif
  pcraster apply --stats june.json --pick 4 --orient 5 july.tif pc4.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			if o.String("stats") == "" {
				return flags.Usagef("apply needs --stats, the statistics file of a fit")
			}
			return perform(o, pipeline.Apply, c.ShowResult, pipeline.ApplyJob{
				Stats: o.String("stats"), Input: o.Input(inputs), Keep: o.Keep(), Orient: o.Orient(),
				Gaps: o.Gaps(), Output: o.Output(output), Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}
