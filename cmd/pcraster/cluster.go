package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/pipeline"
)

func clusterCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "cluster",
		Usage:     "Find classes by ISO clustering; also writes OUT's stem + .signatures.json.",
		UsageText: "pcraster cluster --classes N [flags] IN... OUT",
		Flags: slices.Concat(clusteringFlags(), signaturesFlag("signature `FILE` to start from"), samplingFlags(), labellingFlags(),
			inputFlags(), gapsFlag(), formatFlags(), reportFlags("the class map"), jobFlags()),
		Description: `  pcraster cluster --classes 12 components.tif classes.tif
  pcraster cluster --classes 5-12 --bands 2-7 --confidence sure.tif in.tif classes.tif
  pcraster cluster --signatures june.signatures.json july.tif july-classes.tif`,
		Action: c.withFiles(func(o *options, inputs []string, output string) error {
			if !o.IsSet("classes") && o.String("signatures") == "" {
				return usagef("cluster needs --classes, or --signatures to start from")
			}
			return perform(o, pipeline.Cluster, c.showClasses, pipeline.ClusterJob{
				Input: o.input(inputs), Sampling: o.sampling(), Clustering: o.clustering(), Start: o.String("signatures"), Gaps: o.gaps(),
				Labelling: o.labelling(), Output: o.output(output), Settings: o.settings(), Reporting: o.reporting(),
			})
		}),
	}
}
