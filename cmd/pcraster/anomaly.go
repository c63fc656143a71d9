package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func anomalyCommand(c *show.Console) *cli.Command {
	target := flags.Repeating("target", "score by the matched filter of the spectrum in this CSV `FILE`, a band for each")
	target.TakesFile = true
	return &cli.Command{
		Name:      "anomaly",
		Usage:     "Score how unusual each pixel is, or how like a target.",
		UsageText: "pcraster anomaly [flags] IN... OUT",
		Flags: slices.Concat(flags.Input(),
			flags.Stats("statistics `FILE` to read the background from (default: the input's own)"),
			[]cli.Flag{
				flags.OneOf("score", "`KIND` of score: rx (default) or residual", pipeline.Scores.Names()...),
				target,
				flags.Toggle("uncentered", "with --target, leave the mean in: constrained energy minimisation"),
			},
			flags.Keep(), flags.Method(), flags.Matrix(), flags.Robust(), flags.NoiseMask(), flags.Gaps(), flags.Sampling(),
			flags.Raster("float32"), flags.Report("the scores"), flags.Job()),
		Description: `  pcraster anomaly cube.bil rx.tif
  pcraster anomaly --score residual --components 10 cube.bil residual.tif
  pcraster anomaly --target alunite.csv cube.bil alunite.tif
  pcraster anomaly --target tree.csv --target soil.csv --components 5 cube.bil cover.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			first, others := targetsOf(o)
			return perform(o, pipeline.Anomaly, c.ShowRaster, pipeline.AnomalyJob{
				Input: o.Input(inputs), Stats: o.String("stats"), Score: flags.Parsed(o, "score", pipeline.Scores.Parse),
				Target: first, OtherTargets: others,
				Rotation: o.Rotation(), Sampling: o.Sampling(), Output: o.Output(output), Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}

func targetsOf(o *flags.Reader) (first string, others []string) {
	for i, file := range o.StringSlice("target") {
		if i == 0 {
			first = file
		} else {
			others = append(others, file)
		}
	}
	return first, others
}
