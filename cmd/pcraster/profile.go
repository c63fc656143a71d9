package main

import (
	"slices"

	"pcraster/bands"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
	"pcraster/transform/morphology"
)

func profileCommand() action {
	return action{manual.Command{
		Name: "profile", Title: "Morphological profiles",
		Summary: "Add bands that tell a classifier the size of the shape around each pixel.",
		Details: "For each band and radius, one new band lacks the smaller bright shapes (an opening), and one " +
			"the smaller dark shapes (a closing).",
		Examples: examples(
			"Make the profiles of a few components",
			"pcraster profile components.tif profiles.tif",
			"Look at smaller shapes, in three bands",
			"pcraster profile --bands 1-3 --radii 1,3,5 components.tif profiles.tif",
		),
		Arguments: sceneTo("The raster of profiles to write.", manual.Raster),
		Flags: slices.Concat(flags.Group("Profiles",
			flags.Text("radii", "LIST", "Measure shapes with discs of these radii, in pixels.").WithDefault("2,4,6,8").AsCommon()),
			flags.Bands(), flags.Scene(), flags.Format(), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Profile, o.Console.ShowProfile, pipeline.ProfileJob{
			Input: o.Input(o.Inputs()), Radii: flags.Parsed(o, "radii", parseRadii), Output: o.Output(o.Last()),
			Settings: o.Settings(),
		})
	}}
}

func parseRadii(text string) ([]int, error) {
	list, err := bands.ParseNumbers(text)
	if err != nil {
		return nil, err
	}
	return list.Expand(morphology.MaxRadius, "radius")
}
