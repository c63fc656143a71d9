package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

// rotateCommand is the main job, which has no name of its own.
func rotateCommand(c *show.Console) *cli.Command {
	rotate := withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
		o.NeedClasses(slices.Concat(flags.Clustering(), flags.Labelling()))
		return perform(o, pipeline.Rotate, c.ShowResult, o.RotateJob(inputs, output))
	})
	return &cli.Command{
		Usage:     "Principal components of multiband rasters. Several IN are more bands of one scene.",
		UsageText: "pcraster [flags] IN... OUT",
		Flags: slices.Concat(flags.Input(), flags.Rotation(),
			flags.Stats("statistics `FILE` to write (default: OUT's stem + .stats.json)"),
			flags.Sampling(), flags.Clustering(), flags.Labelling(), flags.Raster("float32"),
			flags.Report("the colour composite"), flags.Job(), []cli.Flag{flags.Toggle("version", "print the versions in use")}),
		Description: `  pcraster --bands 1-6 --components 3 in.tif out.tif
  pcraster --components 3 --classes 12 --report out.html in.tif out.tif
  pcraster --method mnf --components 10 cube.bil out.tif
  pcraster --robust --components 3 cloudy.tif out.tif
  pcraster --method eof --components 4 --report out.html series.nc out.tif
  pcraster --method kernel --components 12 cube.bil out.tif
  pcraster --gaps fill --components 5 cloudy-series.tif out.tif
  pcraster --components 99% --matrix correlation B2.tif B3.tif B4.tif B5.tif out.tif
  pcraster --exclude-bands 1340-1460nm --components 10 --format COG cube.bil out.tif`,
		Action: func(ctx *cli.Context) error {
			if ctx.Bool("version") {
				return printVersion(c)
			}
			return rotate(ctx)
		},
	}
}
