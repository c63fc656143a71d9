package main

import (
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

// rotateCommand is the main job, which has no name of its own.
func rotateCommand() action {
	return action{manual.Command{
		Title:   "Principal components",
		Summary: "Compute the principal components of a multiband raster.",
		Details: "Components are new bands that hold what the input's bands have in common, and how they differ, " +
			"strongest first. The statistics that define them are saved beside OUT, for 'apply', 'inverse' and " +
			"'report'. Flags may stand before, between or after the files, and -- ends them.",
		Examples: examples(
			"Turn bands 1 to 6 into three components",
			"pcraster --bands 1-6 --components 3 in.tif out.tif",
			"From a Landsat download, also map 12 classes and explain it all in a page",
			"pcraster --components 3 --classes 12 --report out.html LC09_scene.tar out.tif",
			"Take a file for each band, and keep 99% of the variance",
			"pcraster --components 99% B2.tif B3.tif B4.tif B5.tif out.tif",
			"Separate signal from noise in a hyperspectral cube",
			"pcraster --method mnf --exclude-bands 1340-1460nm --components 10 cube.bil out.tif",
			"Find the main patterns of a time series with gaps",
			"pcraster --method eof --gaps fill --components 4 series.nc out.tif",
		),
		Arguments: sceneTo("The raster of components to write.", manual.Raster),
		Flags: slices.Concat(flags.Bands(), flags.Rotation(), flags.Sampling(), flags.Scene(), flags.FitMask(),
			flags.Clustering(), flags.Labelling(),
			flags.Group(flags.OutputGroup, flags.Writes("stats", "Save the statistics under this name.", manual.Statistics).
				WithDefault("out.stats.json for out.tif")),
			flags.Report("the first components in colour"), flags.Raster("float32"), flags.Job(), flags.Version()),
	}, func(o *flags.Reader) error {
		o.NeedClasses(slices.Concat(flags.Clustering(), flags.Labelling()))
		return perform(o, pipeline.Rotate, o.Console.ShowResult, o.RotateJob(o.Inputs(), o.Last()))
	}}
}
