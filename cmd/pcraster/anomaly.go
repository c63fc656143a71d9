package main

import (
	"slices"

	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func anomalyCommand() action {
	return action{manual.Command{
		Name: "anomaly", Title: "Anomalies and targets",
		Summary: "Score how unusual each pixel is, or how like a target spectrum.",
		Examples: examples(
			"Find pixels that are unlike the rest of the scene",
			"pcraster anomaly cube.bil rx.tif",
			"Find pixels that ten components do not explain",
			"pcraster anomaly --score residual --components 10 cube.bil residual.tif",
			"Look for two materials, with a band for each",
			"pcraster anomaly --target alunite.csv --target kaolinite.csv cube.bil minerals.tif",
		),
		Arguments: sceneTo("The raster of scores to write.", manual.Raster),
		Flags: slices.Concat(flags.Group("What to look for",
			flags.OneOf("score", "KIND", "Score the distance from the scene's mean (rx), or what the kept components leave "+
				"unexplained (residual).", pipeline.Scores.Names()...).WithDefault("rx").AsCommon(),
			flags.Reads("target", "Score the likeness to the spectrum in this CSV file: 1 at the target, 0 at the scene's mean.",
				manual.Table).Repeated().AsCommon(),
			flags.Toggle("uncentered", "With --target: measure from 0 and not from the mean (constrained energy minimisation)."),
		), flags.Keep(), flags.Group(flags.RotationGroup,
			flags.OneOf("method", "METHOD", "Find the kept components by variance (pca), by signal over noise (mnf), "+
				"or as independent sources (ica).", "pca", "mnf", "ica").WithDefault("pca"),
		), flags.Noise(), flags.NoiseMask(),
			flags.Group(flags.StatisticsGroup, flags.Stats("Take what is usual from this statistics file, not from the input.")),
			flags.Matrix(), flags.Robust(), flags.Sampling(), flags.Input(), flags.Gaps(),
			flags.Report("the scores"), flags.Raster("float32"), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Anomaly, o.Console.ShowRaster, pipeline.AnomalyJob{
			Input: o.Input(o.Inputs()), Stats: o.String("stats"), Score: flags.Parsed(o, "score", pipeline.Scores.Parse),
			OtherTargets: o.StringSlice("target"), Rotation: o.Rotation(), Sampling: o.Sampling(),
			Output: o.Output(o.Last()), Reporting: o.Reporting(), Settings: o.Settings(),
		})
	}}
}

func anomalyBatchCommand() action {
	return batchOf(anomalyCommand(), examples(
		"Find what is unusual in each scene",
		"pcraster batch anomaly --out-dir out scenes/*.bil",
		"Look for a material in all scenes, with scores that compare",
		"pcraster batch anomaly --out-dir out --basis shared --target alunite.csv --from scenes.txt",
	), func(o *flags.Reader, job *batch.Job) {
		job.Anomaly = &batch.Anomaly{Score: flags.Parsed(o, "score", pipeline.Scores.Parse)}
		job.Anomaly.OtherTargets = o.StringSlice("target")
	})
}
