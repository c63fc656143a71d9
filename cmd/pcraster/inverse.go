package main

import (
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func inverseCommand() action {
	return action{manual.Command{
		Name: "inverse", Title: "Restore bands from components",
		Summary: "Turn components back into the original bands.",
		Details: "All the components give back the input. The first few give it back without its noise.",
		Examples: examples(
			"Restore the bands",
			"pcraster inverse out.tif back.tif",
			"Remove noise by using only the first ten components",
			"pcraster inverse --components 10 out.tif denoised.tif",
			"Restore components that another program has edited",
			"pcraster inverse --stats out.stats.json edited.tif back.tif",
		),
		Arguments: []manual.Argument{
			reads("PC", "A raster of components. Several are more components of one scene.", manual.Raster).Repeated(),
			writes("OUT", "The raster of bands to write.", manual.Raster),
		},
		Flags: slices.Concat(flags.Keep(), flags.Group(flags.RotationGroup,
			flags.Stats("Use this statistics file, for components that have lost their metadata."),
			flags.Text("orient", "BAND", "With --stats: name the band that 'apply' was given as --orient."),
		), flags.Scene(), flags.Raster("that of the original bands"), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Inverse, o.Console.ShowInverse, pipeline.InverseJob{
			Input: o.Input(o.Inputs()), Stats: o.String("stats"), Orient: o.Orient(), Keep: o.Keep(),
			Output: o.Output(o.Last()), Settings: o.Settings(),
		})
	}}
}
