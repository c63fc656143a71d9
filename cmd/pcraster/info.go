package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func infoCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "info",
		Usage:     "Show the bands, grid and rules that a run would use.",
		UsageText: "pcraster info [flags] IN...",
		Flags:     slices.Concat(flags.Input(), flags.Messages()),
		Description: `  pcraster info in.tif
  pcraster info --bands 400-1300nm --json cube.bil`,
		Action: func(ctx *cli.Context) error {
			if ctx.NArg() == 0 {
				return flags.Usagef("an input is needed: %s", ctx.Command.UsageText)
			}
			o := flags.NewReader(c, ctx)
			return perform(o, pipeline.Info, c.ShowInfo, pipeline.InfoJob{Input: o.Input(ctx.Args().Slice()), Settings: o.Settings()})
		},
	}
}
