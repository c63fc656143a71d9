package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"pcraster/batch"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/pipeline"
)

func changeCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "change",
		Usage:     "Map what changed between two dates: 1 is unchanged, 2 changed.",
		UsageText: "pcraster change [flags] BEFORE AFTER OUT",
		Flags: slices.Concat([]cli.Flag{
			flags.Text("threshold", "count a pixel as changed above this `MAGNITUDE` (default: from the data)"),
			flags.File("magnitude", "also write how much each pixel changed to this `FILE`"),
			flags.File("variates", "also write the MAD variates, which tell kinds of change apart, to this `FILE`"),
			flags.File("matched", "also write AFTER on the radiometry of BEFORE to this `FILE`"),
		}, flags.Input(), flags.Sampling(), flags.Format(), flags.Report("the change map"), flags.Job()),
		Description: `  pcraster change --report change.html 2020.tif 2024.tif change.tif
  pcraster change --magnitude how-much.tif LC08_2020.tar LC09_2024.tar change.tif
  pcraster change --matched 2024-as-2020.tif 2020.tif 2024.tif change.tif`,
		Action: withFiles(c, func(o *flags.Reader, inputs []string, output string) error {
			return perform(o, pipeline.Change, c.ShowChange, pipeline.ChangeJob{
				Input: o.Input(inputs), Sampling: o.Sampling(), Threshold: flags.Parsed(o, "threshold", parseThreshold),
				Magnitude: o.String("magnitude"), Variates: o.String("variates"), Matched: o.String("matched"),
				Output: o.Output(output), Reporting: o.Reporting(), Settings: o.Settings(),
			})
		}),
	}
}

func changeBatchCommand(c *show.Console) *cli.Command {
	command := derivedBatchCommand(c, changeCommand(c), func(o *flags.Reader, job *batch.Job) {
		job.Change = &batch.Change{
			Before: o.String("before"), Threshold: flags.Parsed(o, "threshold", parseThreshold),
			Magnitude: o.String("magnitude"), Variates: o.String("variates"), Matched: o.String("matched"),
		}
	}, "  pcraster batch change --out-dir out --before 2015.tif --matched matched.tif later/*.tif")
	command.Flags = slices.DeleteFunc(command.Flags, func(f cli.Flag) bool { return f.Names()[0] == "basis" || f.Names()[0] == "stats" })
	command.Flags = slices.Insert(command.Flags, 0, flags.File("before", "compare each scene with this earlier `DATE`: a raster or a product"))
	return command
}

func parseThreshold(text string) (float64, error) {
	threshold, err := strconv.ParseFloat(text, 64)
	if err != nil || !(threshold > 0) {
		return 0, fmt.Errorf("%q is not a positive number", text)
	}
	return threshold, nil
}
