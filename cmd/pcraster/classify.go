package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func classifyCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "classify",
		Usage:     "Label pixels with saved signatures.",
		UsageText: "pcraster classify --signatures FILE [flags] IN... OUT",
		Flags: slices.Concat(flags.Signatures("signature `FILE`, JSON or .gsg; JSON also decides the bands"), flags.Labelling(),
			flags.Bands(), flags.Scene(), flags.Gaps(), flags.Format(), flags.Report("the class map"), flags.Job()),
		Description: `  pcraster classify --signatures june.signatures.json july.tif july-classes.tif
  pcraster classify --signatures crops.gsg --priors sample --reject 0.01 --probability p.tif in.tif crops.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			if o.String("signatures") == "" {
				return flags.Usagef("classify needs --signatures")
			}
			return perform(o, pipeline.Classify, c.ShowClasses, pipeline.ClassifyJob{
				Signatures: o.String("signatures"), Input: o.Input(inputs), Gaps: o.Gaps(), Labelling: o.Labelling(),
				Output: o.Output(output), Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}
