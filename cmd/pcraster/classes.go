package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"pcraster/classmap"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
	"pcraster/raster"
)

func classesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "classes",
		Usage:     "Name, clean, measure and assess any class raster.",
		UsageText: "pcraster classes edit|show|sample|assess ...",
		Subcommands: []*cli.Command{
			editClassesCommand(c), showClassesCommand(c), sampleClassesCommand(c), assessClassesCommand(c),
		},
		Description: `  pcraster classes edit --legend legend.csv --majority 3 --min-area 0.5ha clusters.tif cover.tif
  pcraster classes show cover.tif
  pcraster classes sample --points 50 cover.tif survey.gpkg
  pcraster classes assess --reference survey.gpkg --field reference --report accuracy.html cover.tif`,
		Action: func(*cli.Context) error { return flags.Usagef("classes needs one of edit, show, sample and assess") },
	}
}

func fieldFlag() cli.Flag {
	return flags.Text("field", "the attribute `NAME` of points or polygons that holds the class's id or name")
}

// withNames is the action of a command that takes from least to most files.
func withNames(c *show.Console, least, most int, action func(o *flags.Reader, files []string) error) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		files := ctx.Args().Slice()
		if len(files) < least || len(files) > most || slices.Contains(files, "") {
			return flags.Usagef("the files are not those of: %s", ctx.Command.UsageText)
		}
		return action(flags.NewReader(c, ctx), files)
	}
}

func editClassesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "edit",
		Usage:     "Recode, name and clean a class raster; a vector OUT gets polygons. All ids are those of MAP.",
		UsageText: "pcraster classes edit [flags] MAP OUT",
		Flags: slices.Concat([]cli.Flag{
			flags.File("legend", "CSV `FILE` of id, and any of new_id, name and colour; one new_id or name merges"),
			flags.File("label-from", "give each class the commonest label of the points, polygons or raster in `FILE`"),
			fieldFlag(),
		}, editFlags(), []cli.Flag{
			flags.Text("majority", "then take the commonest class in `N` x N pixels; a tie keeps the pixel's own"),
			flags.Text("min-area", "then join patches below this `SIZE` to their largest neighbour: 0.5ha, 2000m2, 6px"),
		}, flags.Map(), flags.Format(), flags.Report("the new map"), flags.Job()),
		Description: `  pcraster classes edit --legend legend.csv clusters.tif cover.tif
  pcraster classes edit --label-from fields.gpkg --field crop --majority 5 clusters.tif crops.tif
  pcraster classes edit --merge 1,4 --name 1=Water --format COG clusters.tif cover.tif
  pcraster classes edit --min-area 0.5ha cover.tif cover.gpkg`,
		Action: withNames(c, 2, 2, func(o *flags.Reader, files []string) error {
			return perform(o, pipeline.EditClasses, c.ShowMap, pipeline.EditClassesJob{
				Input: o.Input(files[:1]), Legend: o.String("legend"), Edit: readEdit(o), Remap: o.String("remap"),
				LabelFrom: raster.Overlay{File: o.String("label-from"), Attribute: o.String("field")},
				Majority:  o.Within("majority", 3, classmap.MaxMajority),
				MinArea:   flags.Parsed(o, "min-area", classmap.ParseSize),
				Output:    o.Output(files[1]), Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}

func showClassesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "Print the area of each class; with a later map, the from-to table.",
		UsageText: "pcraster classes show [flags] MAP [LATER]",
		Flags:     slices.Concat(flags.Map(), flags.Report("the map"), flags.Job()),
		Description: `  pcraster classes show --report areas.csv cover.tif
  pcraster classes show --mask district.gpkg cover.tif
  pcraster classes show --report change.html 2020.tif 2025.tif`,
		Action: withNames(c, 1, 2, func(o *flags.Reader, files []string) error {
			return perform(o, pipeline.ShowClasses, c.ShowMap, pipeline.ShowClassesJob{
				Input: o.Input(files[:1]), Later: o.Args().Get(1), Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}

func sampleClassesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "sample",
		Usage:     "Draw random points in each class, for a reference survey.",
		UsageText: "pcraster classes sample --points N [flags] MAP OUT",
		Flags: slices.Concat([]cli.Flag{
			flags.Text("points", "draw `N` points in each class"),
			flags.Text("seed", "`N` chooses other points (default: 0)"),
		}, flags.Map(), flags.Job()),
		Description: `  pcraster classes sample --points 50 cover.tif survey.gpkg
  pcraster classes sample --points 100 --seed 2 cover.tif survey.kml`,
		Action: withNames(c, 2, 2, func(o *flags.Reader, files []string) error {
			return perform(o, pipeline.SampleClasses, c.ShowMap, pipeline.SampleClassesJob{
				Input: o.Input(files[:1]), Points: o.Within("points", 1, pipeline.MaxSurveyPoints), Seed: o.Sampling().Seed,
				File: files[1], Settings: o.Settings(),
			})
		}),
	}
}

func assessClassesCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "assess",
		Usage:     "Print the confusion matrix, accuracies, and corrected areas with their intervals.",
		UsageText: "pcraster classes assess --reference FILE [flags] MAP",
		Flags: slices.Concat([]cli.Flag{
			flags.File("reference", "`FILE` of points or polygons in any CRS, or a class raster on any grid"), fieldFlag(),
		}, flags.Map(), flags.Report("the map"), flags.Job()),
		Description: `  pcraster classes assess --reference survey.gpkg --field reference --report accuracy.html cover.tif
  pcraster classes assess --reference truth.tif --json cover.tif`,
		Action: withNames(c, 1, 1, func(o *flags.Reader, files []string) error {
			return perform(o, pipeline.AssessClasses, c.ShowAssessment, pipeline.AssessClassesJob{
				Input: o.Input(files), Reference: raster.Overlay{File: o.String("reference"), Attribute: o.String("field")},
				Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}
