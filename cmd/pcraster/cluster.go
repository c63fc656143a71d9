package main

import (
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func clusterCommand() action {
	return action{manual.Command{
		Name: "cluster", Title: "Find classes",
		Summary: "Find classes in a scene without training (ISO clustering), and map them.",
		Details: "Give --classes, or --signatures to start from. The classes' signatures are saved beside OUT, " +
			"for 'classify'.",
		Examples: examples(
			"Map 12 classes",
			"pcraster cluster --classes 12 components.tif classes.tif",
			"Let the data choose the number, and write a legend to fill in",
			"pcraster cluster --classes 5-12 --legend legend.csv in.tif classes.tif",
			"Refine June's classes on July",
			"pcraster cluster --signatures june.signatures.json july.tif july-classes.tif",
		),
		Arguments: sceneTo("The class map to write.", manual.Classes),
		Flags: slices.Concat(flags.Clustering(),
			flags.Group(flags.ClusterGroup, flags.Signatures("Start from the classes in this signature file, and use their bands.")),
			flags.Group(flags.ClusterGroup, flags.Integer("sample", "Find the classes in this many pixels.").WithDefault("50000"),
				flags.Seed("sample and other random starts")),
			flags.Labelling(), flags.Input(), flags.Gaps(), flags.Report("the class map"), flags.Format(), flags.Job()),
	}, func(o *flags.Reader) error {
		if !o.IsSet("classes") && o.String("signatures") == "" {
			o.Refuse("cluster needs --classes, or --signatures to start from")
		}
		return perform(o, pipeline.Cluster, o.Console.ShowClasses, pipeline.ClusterJob{
			Input: o.Input(o.Inputs()), Sampling: o.Sampling(), Clustering: o.Clustering(),
			Start: o.String("signatures"), Gaps: o.Gaps(), Labelling: o.Labelling(),
			Output: o.Output(o.Last()), Settings: o.Settings(), Reporting: o.Reporting(),
		})
	}}
}
