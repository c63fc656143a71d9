package main

import (
	"slices"

	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/pipeline"
)

const changeGroup = "Change"

func changeCommand() action {
	return action{manual.Command{
		Name: "change", Title: "Map change",
		Summary: "Map what changed between two dates.",
		Details: "Differences of light, haze and sensor are fitted and discounted, so the dates need no " +
			"calibration to each other.",
		Examples: examples(
			"Map the change, and explain it in a page",
			"pcraster change --report change.html 2020.tif 2024.tif change.tif",
			"From two downloads, also write how much each pixel changed",
			"pcraster change --magnitude how-much.tif LC08_2020.tar LC09_2024.tar change.tif",
			"Also adjust the later date's values to match the earlier's",
			"pcraster change --matched 2024-as-2020.tif 2020.tif 2024.tif change.tif",
		),
		Arguments: []manual.Argument{
			reads("BEFORE", "The earlier date: a raster or a product.", manual.Scene),
			reads("AFTER", "The later date, with the same bands.", manual.Scene),
			writes("OUT", "The change map to write, in which 1 is unchanged and 2 is changed.", manual.Classes),
		},
		Flags: slices.Concat(flags.Group(changeGroup,
			flags.Number("threshold", "VALUE", "Count a pixel as changed if its magnitude is above this.").
				WithDefault("found from the data").AsCommon(),
			flags.Writes("magnitude", "Also write a raster of how much each pixel changed.", manual.Raster).AsCommon(),
			flags.Writes("variates", "Also write a raster whose bands tell kinds of change apart (the MAD variates).", manual.Raster),
			flags.Writes("matched", "Also write the later date with its values adjusted to match the earlier.", manual.Raster),
		), flags.Without(flags.Input(), "mosaic"), flags.Sampling(),
			flags.Report("the change map"), flags.Format(), flags.Job()),
	}, func(o *flags.Reader) error {
		return perform(o, pipeline.Change, o.Console.ShowChange, pipeline.ChangeJob{
			Input: o.Input(o.Inputs()), Sampling: o.Sampling(), Threshold: flags.Parsed(o, "threshold", flags.ParsePositive),
			Magnitude: o.String("magnitude"), Variates: o.String("variates"), Matched: o.String("matched"),
			Output: o.Output(o.Last()), Reporting: o.Reporting(), Settings: o.Settings(),
		})
	}}
}

func changeBatchCommand() action {
	c := batchOf(changeCommand(), examples(
		"Compare each later scene with 2015",
		"pcraster batch change --out-dir out --before 2015.tif later/*.tif",
	), func(o *flags.Reader, job *batch.Job) {
		job.Change = &batch.Change{
			Before: o.String("before"), Threshold: flags.Parsed(o, "threshold", flags.ParsePositive),
			Magnitude: o.String("magnitude"), Variates: o.String("variates"), Matched: o.String("matched"),
		}
	})
	before := flags.Reads("before", "Compare each scene with this earlier raster or product.", manual.Scene).AsRequired()
	c.Flags = append(flags.Group(changeGroup, before), flags.Without(c.Flags, "basis", "stats")...)
	return c
}
