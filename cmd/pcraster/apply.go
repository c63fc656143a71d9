package main

import (
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func applyCommand() action {
	return action{manual.Command{
		Name: "apply", Title: "Apply saved components",
		Summary: "Compute a scene's components from saved statistics.",
		Details: "Nothing is estimated from the scene, so its components can be compared with those of the scene " +
			"that was fitted.",
		Examples: examples(
			"Give July the same three components as June",
			"pcraster apply --stats june.json --components 3 july.tif july-pc.tif",
			"Write only the fourth, with high values where band 5 is high",
			"pcraster apply --stats june.json --pick 4 --orient 5 july.tif pc4.tif",
		),
		Arguments: sceneTo("The raster of components to write.", manual.Raster),
		Flags: slices.Concat(flags.Group(flags.RotationGroup,
			flags.Stats("Use the fit in this statistics file, which also decides the bands.").AsRequired()),
			flags.Keep(), flags.Orient(), flags.Scene(), flags.Gaps(),
			flags.Report("the first components in colour"), flags.Raster("float32"), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Apply, o.Console.ShowApplied, pipeline.ApplyJob{
			Stats: o.String("stats"), Input: o.Input(o.Inputs()), Keep: o.Keep(), Orient: o.Orient(),
			Gaps: o.Gaps(), Output: o.Output(o.Last()), Reporting: o.Reporting(), Settings: o.Settings(),
		})
	}}
}
