package main

import (
	"slices"

	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func mergeCommand() action {
	return action{manual.Command{
		Name: "merge", Title: "Merge statistics",
		Summary: "Pool the statistics of several scenes into one fit.",
		Details: "The parts keep the options that they were fitted with, unless a flag gives another.",
		Examples: examples(
			"Make one fit for two scenes",
			"pcraster merge north.json south.json both.json",
			"Find components and classes for all that 'batch --fit-only' wrote to a folder",
			"pcraster merge --components 3 --classes 12 parts basis.json",
		),
		Arguments: []manual.Argument{
			reads("PART", "A statistics file, or a folder that 'batch --fit-only' wrote.", manual.Statistics, manual.Files).
				Repeated(),
			writes("OUT.json", "The statistics file to write.", manual.Statistics),
		},
		Flags: slices.Concat(flags.Basis(),
			flags.Group(flags.StatisticsGroup,
				flags.Toggle("skip-misfits", "Leave out a part that repeats another, or has other bands than most.")),
			flags.Clustering(), flags.Group(flags.ClusterGroup, flags.Seed("set of random starts")),
			flags.Overwrite(), flags.Messages()),
	}, func(o *flags.Reader) error {
		o.NeedClasses(flags.Clustering())
		return perform(o, batch.Merge, o.Console.ShowResult, pipeline.MergeJob{
			Parts: o.Inputs(), Rotation: o.Rotation(), Stats: o.Last(), Settings: o.Settings(),
			Clustering: o.Clustering(), Seed: o.Sampling().Seed, SkipMisfits: o.Bool("skip-misfits"),
		})
	}}
}
