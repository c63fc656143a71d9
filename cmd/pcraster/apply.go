package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/pipeline"
)

func applyCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "apply",
		Usage:     "Rotate with saved statistics; estimate nothing.",
		UsageText: "pcraster apply --stats STATS.json [flags] IN... OUT",
		Flags: slices.Concat(statsFlag("statistics `FILE` to read; it also decides the bands"),
			sceneFlags(), keepFlags(), orientFlag(), gapsFlag(), rasterFlags("float32"), reportFlags("the colour composite"), jobFlags()),
		Description: `  pcraster apply --stats june.json --components 3 july.tif july-pc.tif
  pcraster apply --stats june.json --pick 4 --orient 5 july.tif pc4.tif`,
		Action: c.withFiles(func(o *options, inputs []string, output string) error {
			if o.String("stats") == "" {
				return usagef("apply needs --stats, the statistics file of a fit")
			}
			return perform(o, pipeline.Apply, c.showResult, pipeline.ApplyJob{
				Stats: o.String("stats"), Input: o.input(inputs), Keep: o.keep(), Orient: o.orient(),
				Gaps: o.gaps(), Output: o.output(output), Reporting: o.reporting(), Settings: o.settings(),
			})
		}),
	}
}
