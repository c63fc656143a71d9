package main

import (
	"slices"
	"strings"

	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
	"pcraster/internal/saved"
	"pcraster/pipeline"
	"pcraster/report"
)

func reportCommand() action {
	return action{manual.Command{
		Name: "report", Title: "Report on saved results",
		Summary: "Make tables and plots from saved statistics or signatures.",
		Examples: examples(
			"Print the tables of an earlier run",
			"pcraster report out.stats.json",
			"Write a page, and tables for a spreadsheet",
			"pcraster report --components 99% out.stats.json report.html tables.csv",
			"Write a page about classes",
			"pcraster report classes.signatures.json classes.html",
		),
		Arguments: []manual.Argument{
			reads("FILE", "A statistics file or a signature file.", manual.Statistics, manual.Signatures),
			writes("OUT", "A report to write: .html, .txt, .csv, .svg or .png. Without one, the tables are printed.",
				manual.Report).Repeated().AsOptional(),
		},
		Flags: slices.Concat(flags.Keep(), flags.Group(flags.OutputGroup, flags.Signatures("Also show the classes in this file.")),
			flags.Overwrite(), flags.Messages()),
	}, runReport}
}

func runReport(o *flags.Reader) error {
	source, outputs := o.Files[0], o.Files[1:]
	job := pipeline.ReportJob{
		Stats: source, Signatures: o.String("signatures"), Keep: o.Keep(),
		Reporting: o.ReportingTo(outputs), Settings: o.Settings(),
	}
	if job.Signatures == "" && holdsSignatures(source) {
		job.Stats, job.Signatures = "", source
		if !job.Keep.IsZero() {
			o.Refuse("--components and --pick need a statistics file, and %s holds signatures", source)
		}
	}
	return perform(o, pipeline.Report, func(r *report.Report) error { return o.Console.ShowReport(r, outputs) }, job)
}

// holdsSignatures goes by the name too, so that a damaged file gets the right error.
func holdsSignatures(name string) bool {
	if lower := strings.ToLower(name); strings.HasSuffix(lower, ".gsg") || strings.HasSuffix(lower, ".signatures.json") {
		return true
	}
	return saved.HoldsSignatures(name)
}
