package main

import (
	"slices"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func classifyCommand() action {
	return action{manual.Command{
		Name: "classify", Title: "Classify with signatures",
		Summary: "Map the classes of a signature file in a scene.",
		Details: "The signatures come from 'cluster', from 'signatures create', or from ArcGIS.",
		Examples: examples(
			"Map June's classes in July",
			"pcraster classify --signatures june.signatures.json july.tif july-classes.tif",
			"Leave doubtful pixels out, and write each class's probability",
			"pcraster classify --signatures crops.gsg --reject 1% --probability p.tif in.tif crops.tif",
		),
		Arguments: sceneTo("The class map to write.", manual.Classes),
		Flags: slices.Concat(flags.Group(flags.LabelGroup,
			flags.Signatures("Use the classes in this file (.json or .gsg). A .json file also decides the bands.").AsRequired()),
			flags.Labelling(), flags.Bands(), flags.Scene(), flags.Gaps(),
			flags.Report("the class map"), flags.Format(), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Classify, o.Console.ShowClasses, pipeline.ClassifyJob{
			Signatures: o.String("signatures"), Input: o.Input(o.Inputs()), Gaps: o.Gaps(), Labelling: o.Labelling(),
			Output: o.Output(o.Last()), Reporting: o.Reporting(), Settings: o.Settings(),
		})
	}}
}
