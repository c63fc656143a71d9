package main

import (
	"slices"

	"pcraster/cluster"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

func signatureCommands() []action {
	return gather(manual.Command{
		Name: "signatures", Title: "Signatures",
		Summary: "Train classes from examples, and edit or show saved ones.",
		Details: "A signature file describes what each class looks like, so that 'classify' can map it in any scene.",
	}, createSignaturesCommand(), editSignaturesCommand(), showSignaturesCommand())
}

func createSignaturesCommand() action {
	return action{manual.Command{
		Name: "signatures create", Title: "Train signatures",
		Summary: "Learn classes from training polygons, points or a class map.",
		Examples: examples(
			"Learn the crops of some known fields",
			"pcraster signatures create --training fields.gpkg --field crop in.tif crops.json",
			"Train a random forest, and test it on 30% of the fields",
			"pcraster signatures create --training fields.gpkg --field crop --model forest --holdout 30% in.tif f.json",
			"Learn from last year's map, for ArcGIS",
			"pcraster signatures create --training last-year.tif components.tif classes.gsg",
		),
		Arguments: sceneTo("The signature file to write: .json, or .gsg for ArcGIS.", manual.Signatures),
		Flags: slices.Concat(flags.Group("Training",
			flags.Reads("training", "Learn from these polygons or points, in any CRS, or from this class map.",
				manual.Vector, manual.Classes).AsRequired(),
			fieldFlag(),
			flags.OneOf("model", "KIND", "Classify by maximum likelihood (gaussian), a support vector machine (svm) "+
				"or a random forest (forest).", cluster.ModelKinds.Names()...).WithDefault("gaussian").AsCommon(),
			flags.Text("holdout", "SHARE", "Keep this share of the polygons, points or patches out of training, such as 30%, "+
				"and print the accuracy on them.").AsCommon(),
			flags.Integer("sample", "Train an svm or a forest on at most this many pixels.").WithDefault("50000"),
			flags.Seed("holdout, sample and forest"),
		), flags.Input(), flags.Gaps(), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.CreateSignatures, o.Console.ShowSignatures, pipeline.CreateSignaturesJob{
			Input: o.Input(o.Inputs()), Training: o.String("training"), Field: o.String("field"), Gaps: o.Gaps(), File: o.Last(),
			Model: flags.Parsed(o, "model", cluster.ModelKinds.Parse), Holdout: flags.Parsed(o, "holdout", flags.ParseFraction),
			Sampling: o.Sampling(), Settings: o.Settings(),
		})
	}}
}

func editSignaturesCommand() action {
	return action{manual.Command{
		Name: "signatures edit", Title: "Edit signatures",
		Summary: "Merge, delete, renumber, name and colour the classes of a signature file.",
		Details: "Every flag refers to a class by the id that it has in IN.",
		Examples: examples(
			"Merge class 4 into 3, and name it",
			"pcraster signatures edit --merge 3,4 --name 3=Forest in.json out.json",
			"Delete four classes, and number the rest from 1",
			"pcraster signatures edit --delete 9-12 --renumber in.json out.json",
			"Convert a file for ArcGIS",
			"pcraster signatures edit in.json for-arcgis.gsg",
		),
		Arguments: []manual.Argument{
			reads("IN", "The signature file to read.", manual.Signatures),
			writes("OUT", "The signature file to write: .json, or .gsg for ArcGIS.", manual.Signatures),
		},
		Flags: slices.Concat(editFlags(), flags.Overwrite(), flags.Messages()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.EditSignatures, o.Console.ShowSignatures, pipeline.EditSignaturesJob{
			From: o.Files[0], To: o.Last(), Edit: readEdit(o), Remap: o.String("remap"), Settings: o.Settings(),
		})
	}}
}

func showSignaturesCommand() action {
	return action{manual.Command{
		Name: "signatures show", Title: "Show signatures",
		Summary: "Print the classes' means, and how well they can be told apart.",
		Examples: examples(
			"See which classes are too alike",
			"pcraster signatures show out.signatures.json",
		),
		Arguments: []manual.Argument{reads("FILE", "The signature file to read.", manual.Signatures)},
		Flags: slices.Concat(flags.Group("Dendrogram",
			flags.Toggle("means-only", "Join classes by the distance between their means, ignoring their spread.")), flags.Messages()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.InspectSignatures, func(r *pipeline.SignatureResult) error {
			return o.Console.ShowSignaturesInFull(r, o.Bool("means-only"))
		}, o.Files[0])
	}}
}
