package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/pipeline"
)

func classifyCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "classify",
		Usage:     "Label pixels with saved signatures.",
		UsageText: "pcraster classify --signatures FILE [flags] IN... OUT",
		Flags: slices.Concat(signaturesFlag("signature `FILE`, JSON or .gsg; JSON also decides the bands"), labellingFlags(),
			bandFlags(), sceneFlags(), gapsFlag(), formatFlags(), reportFlags("the class map"), jobFlags()),
		Description: `  pcraster classify --signatures june.signatures.json july.tif july-classes.tif
  pcraster classify --signatures crops.gsg --priors sample --reject 0.01 --probability p.tif in.tif crops.tif`,
		Action: c.withFiles(func(o *options, inputs []string, output string) error {
			if o.String("signatures") == "" {
				return usagef("classify needs --signatures")
			}
			return perform(o, pipeline.Classify, c.showClasses, pipeline.ClassifyJob{
				Signatures: o.String("signatures"), Input: o.input(inputs), Gaps: o.gaps(), Labelling: o.labelling(),
				Output: o.output(output), Reporting: o.reporting(), Settings: o.settings(),
			})
		}),
	}
}
