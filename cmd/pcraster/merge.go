package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func mergeCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "merge",
		Usage:     "Pool the statistics of several scenes, or of a folder that batch --fit-only wrote.",
		UsageText: "pcraster merge [flags] STATS.json|DIR... OUT.json",
		Flags:     slices.Concat(flags.Basis(), mergeFlags(), flags.Overwrite(), flags.Messages()),
		Description: `  pcraster merge north.json south.json both.json
  pcraster merge --matrix correlation tiles/*.json mosaic.json
  pcraster merge --components 3 --classes 12 parts basis.json`,
		Action: withFiles(c, func(o *flags.Reader, parts []string, output string) error {
			o.NeedClasses(flags.Clustering())
			return perform(o, batch.Merge, c.ShowResult, pipeline.MergeJob{
				Parts: parts, Rotation: o.Rotation(), Stats: output, Settings: o.Settings(),
				Clustering: o.Clustering(), Seed: o.Sampling().Seed, SkipMisfits: o.Bool("skip-misfits"),
			})
		}),
	}
}

func mergeFlags() []cli.Flag {
	return append(flags.Clustering(), flags.Text("seed", "`N` chooses other starts for the classes (default: 0)"),
		flags.Toggle("skip-misfits", "leave out a part that repeats another or has other bands than most"))
}
