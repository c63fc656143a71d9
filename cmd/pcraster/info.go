package main

import (
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func infoCommand() action {
	return action{manual.Command{
		Name: "info", Title: "Describe a scene",
		Summary: "Show the bands, grid and masks that a run would use.",
		Examples: examples(
			"See what a download holds",
			"pcraster info LC09_scene.tar",
			"Check a choice of bands before a long run",
			"pcraster info --bands 400-1300nm cube.bil",
		),
		Arguments: []manual.Argument{sceneArgument()},
		Flags:     slices.Concat(flags.Input(), flags.Messages()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Info, o.Console.ShowInfo, pipeline.InfoJob{Input: o.Input(o.Files), Settings: o.Settings()})
	}}
}
