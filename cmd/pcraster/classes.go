package main

import (
	"slices"

	"pcraster/classmap"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
	"pcraster/raster"
)

func classCommands() []action {
	return gather(manual.Command{
		Name: "classes", Title: "Class maps",
		Summary: "Name, clean, measure and assess a class map.",
		Details: "The map can be any raster of whole numbers, from this program or another.",
	}, editClassesCommand(), showClassesCommand(), sampleClassesCommand(), assessClassesCommand())
}

func mapArgument() manual.Argument { return reads("MAP", "The class map to read.", manual.Classes) }

func fieldFlag() manual.Flag {
	help := "Read each point's or polygon's class, a number or a name, from this attribute."
	return flags.Text("field", "NAME", help).AsCommon()
}

func editClassesCommand() action {
	return action{manual.Command{
		Name: "classes edit", Title: "Edit and clean a class map",
		Summary: "Merge, name and colour the classes of a map, clean it, or turn it into polygons.",
		Details: "Every flag refers to a class by the id that it has in MAP. Cleaning comes after the other " +
			"changes.",
		Examples: examples(
			"Name and merge clusters by a legend, and remove specks",
			"pcraster classes edit --legend legend.csv --majority 3 --min-area 0.5ha clusters.tif cover.tif",
			"Name clusters after the known fields that they cover",
			"pcraster classes edit --label-from fields.gpkg --field crop clusters.tif crops.tif",
			"Merge class 4 into 1, and name it",
			"pcraster classes edit --merge 1,4 --name 1=Water clusters.tif cover.tif",
			"Turn a map into polygons",
			"pcraster classes edit cover.tif cover.gpkg",
		),
		Arguments: []manual.Argument{
			mapArgument(),
			writes("OUT", "The class map to write. A vector file, such as .gpkg, gets polygons.", manual.Classes, manual.Vector),
		},
		Flags: slices.Concat(flags.Group(editGroup,
			flags.Reads("legend", "Follow this CSV table, with the column id and any of new_id, name and colour. "+
				"Classes with one new_id, or else one name, merge.", manual.Table).AsCommon(),
			flags.Reads("label-from", "Give each class the commonest label that these points, polygons or this map have in it.",
				manual.Vector, manual.Classes).AsCommon(),
			fieldFlag(),
		), editFlags(), flags.Group("Cleaning",
			flags.Integer("majority", "Give each pixel the commonest class of the N x N pixels around it. N is odd.").AsCommon(),
			flags.Text("min-area", "SIZE", "Join smaller patches to their largest neighbour: a size such as 0.5ha, 2000m2 or 6px.").
				AsCommon(),
		), flags.Map(), flags.Report("the new map"), flags.Format(), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.EditClasses, o.Console.ShowMap, pipeline.EditClassesJob{
			Input: o.Input(o.Files[:1]), Legend: o.String("legend"), Edit: readEdit(o), Remap: o.String("remap"),
			LabelFrom: raster.Overlay{File: o.String("label-from"), Attribute: o.String("field")},
			Majority:  o.Within("majority", 3, classmap.MaxMajority),
			MinArea:   flags.Parsed(o, "min-area", classmap.ParseSize),
			Output:    o.Output(o.Last()), Reporting: o.Reporting(), Settings: o.Settings(),
		})
	}}
}

func showClassesCommand() action {
	return action{manual.Command{
		Name: "classes show", Title: "Class areas",
		Summary: "Print each class's area, or what became of it in a later map.",
		Examples: examples(
			"Measure the classes within a district",
			"pcraster classes show --mask district.gpkg cover.tif",
			"Save the areas for a spreadsheet",
			"pcraster classes show --report areas.csv cover.tif",
			"See how much of each class turned into each other",
			"pcraster classes show 2020.tif 2025.tif",
		),
		Arguments: []manual.Argument{
			mapArgument(),
			reads("LATER", "A later map with the same classes, to compare with.", manual.Classes).AsOptional(),
		},
		Flags: slices.Concat(flags.Map(), flags.Report("the map"), flags.Job()),
	}, func(o *flags.Reader) error {
		job := pipeline.ShowClassesJob{Input: o.Input(o.Files[:1]), Reporting: o.Reporting(), Settings: o.Settings()}
		if len(o.Files) > 1 {
			job.Later = o.Last()
		}
		return perform(o, pipeline.ShowClasses, o.Console.ShowMap, job)
	}}
}

func sampleClassesCommand() action {
	return action{manual.Command{
		Name: "classes sample", Title: "Draw survey points",
		Summary: "Draw random points in each class, to check a map against.",
		Details: "Fill in each point's true class, and then give the file to 'classes assess'.",
		Examples: examples(
			"Draw 50 points in each class",
			"pcraster classes sample --points 50 cover.tif survey.gpkg",
			"Draw other points, for Google Earth",
			"pcraster classes sample --points 50 --seed 2 cover.tif survey.kml",
		),
		Arguments: []manual.Argument{
			mapArgument(),
			writes("OUT", "The vector file of points to write.", manual.Vector),
		},
		Flags: slices.Concat(flags.Group("Points",
			flags.Integer("points", "Draw this many points in each class.").AsRequired(),
			flags.Seed("set of points"),
		), flags.Map(), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.SampleClasses, o.Console.ShowMap, pipeline.SampleClassesJob{
			Input: o.Input(o.Files[:1]), Points: o.Within("points", 1, pipeline.MaxSurveyPoints), Seed: o.Sampling().Seed,
			File: o.Last(), Settings: o.Settings(),
		})
	}}
}

func assessClassesCommand() action {
	return action{manual.Command{
		Name: "classes assess", Title: "Assess accuracy",
		Summary: "Measure a map's accuracy against the truth, and correct its areas.",
		Details: "It prints the confusion matrix, each class's accuracy, and each area with its 95% interval.",
		Examples: examples(
			"Check a map against surveyed points",
			"pcraster classes assess --reference survey.gpkg --field reference cover.tif",
			"Check it against a better map, and write a page",
			"pcraster classes assess --reference truth.tif --report accuracy.html cover.tif",
		),
		Arguments: []manual.Argument{mapArgument()},
		Flags: slices.Concat(flags.Group("Reference",
			flags.Reads("reference", "Take the true classes from these points or polygons, in any CRS, or from this class map.",
				manual.Vector, manual.Classes).AsRequired(),
			fieldFlag(),
		), flags.Map(), flags.Report("the map"), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.AssessClasses, o.Console.ShowAssessment, pipeline.AssessClassesJob{
			Input: o.Input(o.Files), Reference: raster.Overlay{File: o.String("reference"), Attribute: o.String("field")},
			Reporting: o.Reporting(), Settings: o.Settings(),
		})
	}}
}
