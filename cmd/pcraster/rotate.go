package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/pipeline"
)

// rotateCommand is the main job, which has no name of its own.
func rotateCommand(c *console) *cli.Command {
	rotate := c.withFiles(func(o *options, inputs []string, output string) error {
		o.needClasses(slices.Concat(clusteringFlags(), labellingFlags()))
		return perform(o, pipeline.Rotate, c.showResult, o.rotateJob(inputs, output))
	})
	return &cli.Command{
		Usage:     "Principal components of multiband rasters. Several IN are more bands of one scene.",
		UsageText: "pcraster [flags] IN... OUT",
		Flags: slices.Concat(inputFlags(), rotationFlags(), statsFlag("statistics `FILE` to write (default: OUT's stem + .stats.json)"),
			samplingFlags(), clusteringFlags(), labellingFlags(), rasterFlags("float32"), reportFlags("the colour composite"), jobFlags(), []cli.Flag{toggle("version", "print the versions in use")}),
		Description: `  pcraster --bands 1-6 --components 3 in.tif out.tif
  pcraster --components 3 --classes 12 --report out.html in.tif out.tif
  pcraster --method mnf --components 10 cube.bil out.tif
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

// rotateJob reads the main job's flags, for it and for a batch.
func (o *options) rotateJob(inputs []string, output string) pipeline.RotateJob {
	return pipeline.RotateJob{
		Input: o.input(inputs), Rotation: o.rotation(), Output: o.output(output), Stats: o.String("stats"), Settings: o.settings(),
		Sampling: o.sampling(), Clustering: o.clustering(), Labelling: o.labelling(), Reporting: o.reporting(),
	}
}
