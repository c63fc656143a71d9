package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/cmd/pcraster/internal/show"
	"pcraster/internal/saved"
	"pcraster/pipeline"
	"pcraster/report"
)

func reportCommand(c *show.Console) *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "Show saved statistics or signatures: tables on stdout, or in OUT as .html, .txt, .csv, .svg or .png.",
		UsageText: "pcraster report [flags] STATS.json [OUT...]",
		Flags: slices.Concat(flags.Keep(), flags.Signatures("also show the classes in this signature `FILE`"),
			flags.Overwrite(), flags.Messages()),
		Description: `  pcraster report out.stats.json
  pcraster report --components 99% out.stats.json report.html tables.csv
  pcraster report classes.signatures.json classes.html`,
		Action: func(ctx *cli.Context) error {
			o, files := flags.NewReader(c, ctx), ctx.Args().Slice()
			if len(files) == 0 || files[0] == "" {
				return flags.Usagef("a statistics or signature file is needed: %s", ctx.Command.UsageText)
			}
			job := pipeline.ReportJob{Stats: files[0], Signatures: o.String("signatures"), Keep: o.Keep(),
				Reporting: o.ReportingTo(files[1:]), Settings: o.Settings()}
			if job.Signatures == "" && holdsSignatures(files[0]) {
				job.Stats, job.Signatures = "", files[0]
				if !job.Keep.IsZero() {
					return flags.Usagef("--components and --pick need a statistics file, and %s holds signatures", files[0])
				}
			}
			return perform(o, pipeline.Report, func(r *report.Report) error { return c.ShowReport(r, files[1:]) }, job)
		},
	}
}

// holdsSignatures goes by the name too, so that a damaged file gets the right error.
func holdsSignatures(name string) bool {
	if lower := strings.ToLower(name); strings.HasSuffix(lower, ".gsg") || strings.HasSuffix(lower, ".signatures.json") {
		return true
	}
	return saved.HoldsSignatures(name)
}
