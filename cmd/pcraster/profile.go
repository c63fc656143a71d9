package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/bands"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
	"pcraster/transform/morphology"
)

func profileCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "profile",
		Usage:     "Add spatial context for a classifier: each band's morphological profile.",
		UsageText: "pcraster profile [flags] IN... OUT",
		Flags: slices.Concat([]cli.Flag{flags.Text("radii", "`LIST` of the discs' radii, in pixels (default: 2,4,6,8)")},
			flags.Bands(), flags.Scene(), flags.Format(), flags.Job()),
		Description: `  pcraster profile components.tif profiles.tif
  pcraster profile --bands 1-3 --radii 1,3,5 components.tif profiles.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			return perform(o, pipeline.Profile, c.ShowProfile, pipeline.ProfileJob{
				Input: o.Input(inputs), Radii: flags.Parsed(o, "radii", parseRadii), Output: o.Output(output),
				Settings: o.Settings(),
			})
		}),
	}
}

func parseRadii(text string) ([]int, error) {
	list, err := bands.ParseNumbers(text)
	if err != nil {
		return nil, err
	}
	return list.Expand(morphology.MaxRadius, "radius")
}
