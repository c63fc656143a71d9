package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/batch"
	"pcraster/pipeline"
)

func mergeCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "merge",
		Usage:     "Pool the statistics of several scenes, or of a folder that batch --fit-only wrote.",
		UsageText: "pcraster merge [flags] STATS.json|DIR... OUT.json",
		Flags:     slices.Concat(basisFlags(), mergeFlags(), overwriteFlag(), messageFlags()),
		Description: `  pcraster merge north.json south.json both.json
  pcraster merge --matrix correlation tiles/*.json mosaic.json
  pcraster merge --components 3 --classes 12 parts basis.json`,
		Action: c.withFiles(func(o *options, parts []string, output string) error {
			o.needClasses(clusteringFlags())
			return perform(o, batch.Merge, c.showResult, pipeline.MergeJob{
				Parts: parts, Rotation: o.rotation(), Stats: output, Settings: o.settings(),
				Clustering: o.clustering(), Seed: o.sampling().Seed, SkipMisfits: o.Bool("skip-misfits"),
			})
		}),
	}
}

func mergeFlags() []cli.Flag {
	return append(clusteringFlags(), text("seed", "`N` chooses other starts for the classes (default: 0)"),
		toggle("skip-misfits", "leave out a part that repeats another or has other bands than most"))
}
