package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func clusterCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "cluster",
		Usage:     "Find classes by ISO clustering; also writes OUT's stem + .signatures.json.",
		UsageText: "pcraster cluster --classes N [flags] IN... OUT",
		Flags: slices.Concat(flags.Clustering(), flags.Signatures("signature `FILE` to start from"), flags.Sampling(), flags.Labelling(),
			flags.Input(), flags.Gaps(), flags.Format(), flags.Report("the class map"), flags.Job()),
		Description: `  pcraster cluster --classes 12 components.tif classes.tif
  pcraster cluster --classes 5-12 --bands 2-7 --confidence sure.tif in.tif classes.tif
  pcraster cluster --signatures june.signatures.json july.tif july-classes.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			if !o.IsSet("classes") && o.String("signatures") == "" {
				return flags.Usagef("cluster needs --classes, or --signatures to start from")
			}
			return perform(o, pipeline.Cluster, c.ShowClasses, pipeline.ClusterJob{
				Input: o.Input(inputs), Sampling: o.Sampling(), Clustering: o.Clustering(), Start: o.String("signatures"), Gaps: o.Gaps(),
				Labelling: o.Labelling(), Output: o.Output(output), Settings: o.Settings(), Reporting: o.Reporting(),
			})
		}),
	}
}
