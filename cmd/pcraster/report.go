package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"pcraster/internal/saved"
	"pcraster/pipeline"
	"pcraster/report"
)

func reportFlags(preview string) []cli.Flag {
	return []cli.Flag{
		repeating("report", "also write a report to `FILE`: a page (.html), tables (.txt, .csv) or plots (.svg, .png)"),
		text("preview", "also write "+preview+" to `FILE`.png"),
	}
}

func (o *options) reporting() pipeline.Reporting { return o.reportingTo(o.StringSlice("report")) }

func (o *options) reportingTo(files []string) pipeline.Reporting {
	reporting := pipeline.Reporting{Files: files, Preview: o.String("preview"), Command: o.console.command}
	if err := reporting.Check(); err != nil {
		o.refuse("%w", err)
	}
	return reporting
}

func reportCommand(c *console) *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "Show saved statistics or signatures: tables on stdout, or in OUT as .html, .txt, .csv, .svg or .png.",
		UsageText: "pcraster report [flags] STATS.json [OUT...]",
		Flags:     slices.Concat(keepFlags(), signaturesFlag("also show the classes in this signature `FILE`"), overwriteFlag(), messageFlags()),
		Description: `  pcraster report out.stats.json
  pcraster report --components 99% out.stats.json report.html tables.csv
  pcraster report classes.signatures.json classes.html`,
		Action: func(ctx *cli.Context) error {
			o, files := c.options(ctx), ctx.Args().Slice()
			if len(files) == 0 || files[0] == "" {
				return usagef("a statistics or signature file is needed: %s", ctx.Command.UsageText)
			}
			job := pipeline.ReportJob{Stats: files[0], Signatures: o.String("signatures"), Keep: o.keep(), Reporting: o.reportingTo(files[1:]), Settings: o.settings()}
			if job.Signatures == "" && holdsSignatures(files[0]) {
				if job.Stats, job.Signatures = "", files[0]; !job.Keep.IsZero() {
					return usagef("--components and --pick need a statistics file, and %s holds signatures", files[0])
				}
			}
			return perform(o, pipeline.Report, func(r *report.Report) error { return c.showReport(r, files[1:]) }, job)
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

func (c *console) showReport(r *report.Report, written []string) error {
	document := struct {
		Reports []string       `json:"reports,omitempty"`
		Tables  []report.Table `json:"tables,omitempty"`
	}{Reports: written}
	if len(written) > 0 {
		return show(c, nil, document, func(p *page) { p.line("Wrote %s", strings.Join(written, ", ")) })
	}
	if !c.json {
		return r.Write(c.stdout, report.Text)
	}
	document.Tables = r.Tables()
	return show(c, nil, document, nil)
}
