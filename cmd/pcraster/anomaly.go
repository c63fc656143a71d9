package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/pipeline"
)

func anomalyCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "anomaly",
		Usage:     "Score how unusual each pixel is, or how like a target.",
		UsageText: "pcraster anomaly [flags] IN... OUT",
		Flags: slices.Concat(inputFlags(), statsFlag("statistics `FILE` to read the background from (default: the input's own)"), []cli.Flag{
			text("score", "`KIND` of score: rx (default) or residual"),
			text("target", "score by the matched filter of the spectrum in this CSV `FILE`"),
			toggle("uncentered", "with --target, leave the mean in: constrained energy minimisation"),
		}, keepFlags(), methodFlags(), matrixFlag(), noiseMaskFlag(), gapsFlag(), samplingFlags(), rasterFlags("float32"), reportFlags("the scores"), jobFlags()),
		Description: `  pcraster anomaly cube.bil rx.tif
  pcraster anomaly --score residual --components 10 cube.bil residual.tif
  pcraster anomaly --target alunite.csv cube.bil alunite.tif`,
		Action: c.withFiles(func(o *options, inputs []string, output string) error {
			return perform(o, pipeline.Anomaly, c.showRaster, pipeline.AnomalyJob{
				Input: o.input(inputs), Stats: o.String("stats"), Score: parsed(o, "score", pipeline.Scores.Parse), Target: o.String("target"),
				Rotation: o.rotation(), Sampling: o.sampling(), Output: o.output(output), Reporting: o.reporting(), Settings: o.settings(),
			})
		}),
	}
}
