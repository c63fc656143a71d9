package main

import (
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func fitCommand() action {
	return action{manual.Command{
		Name: "fit", Title: "Fit components",
		Summary: "Find the components and save their statistics, but write no raster.",
		Details: "'apply' then computes the same components for this scene or any other.",
		Examples: examples(
			"See what the components would be, and save them",
			"pcraster fit in.tif in.json",
			"Fit on one district, with each band weighted alike",
			"pcraster fit --mask district.gpkg --matrix correlation in.tif in.json",
		),
		Arguments: []manual.Argument{
			sceneArgument(),
			writes("STATS.json", "The statistics file to write.", manual.Statistics),
		},
		Flags: slices.Concat(flags.Bands(), flags.Rotation(), flags.Sampling(), flags.Scene(), flags.FitMask(),
			flags.Report("the first components in colour"), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Fit, o.Console.ShowResult, pipeline.FitJob{
			Input: o.Input(o.Inputs()), Rotation: o.Rotation(), Sampling: o.Sampling(), Stats: o.Last(), Settings: o.Settings(),
			Reporting: o.Reporting(),
		})
	}}
}
