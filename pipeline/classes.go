package pipeline

import (
	"context"
	"fmt"

	"pcraster/classmap"
	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/pipeline/internal/thematic"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/report"
)

// MapResult is what a job on a finished class raster found or wrote.
type MapResult struct {
	// Classes are those of the map or, after [EditClasses], of the new one.
	Classes classmap.Legend
	// Comparison sets them against a reference or a later map, or is nil.
	Comparison *classmap.Comparison
	// Points counts those that [SampleClasses] drew in each class.
	Points []int
	Pixels pixel.Census
	Notes  []note.Note
	// Output is the raster or vector file written, or "", and Reports are the reports and the preview.
	Output  string
	Reports []string
}

// EditClassesJob recodes, names and cleans a class raster. Every id that it looks up is one of the input's.
type EditClassesJob struct {
	// Input is one band of whole numbers.
	Input Input
	// Legend is a CSV file with the columns id, and any of new_id, name and colour; or "".
	Legend string
	// LabelFrom, if it has a file, gives each class the label that most of its reference pixels have.
	LabelFrom raster.Overlay
	// Edit and Remap are as for [EditSignatures], and overrule those two.
	Edit  cluster.Edit
	Remap string
	// Majority is the odd side of the square whose commonest class each pixel then takes, or 0.
	Majority int
	// MinArea is the size below which a patch then joins its largest neighbour, or zero.
	MinArea classmap.Size
	// Output is a class raster or, by its name, a file of polygons. Its Type is ignored.
	Output    Output
	Reporting Reporting
	Settings
}

func (job EditClassesJob) check() error {
	format := job.Output.Format
	switch {
	case job.Majority != 0 && (job.Majority < 3 || job.Majority > classmap.MaxMajority || job.Majority%2 == 0):
		return OptionError(fmt.Sprintf("--majority must be an odd number from 3 to %d", classmap.MaxMajority))
	case !(job.MinArea.Value >= 0):
		return OptionError("--min-area cannot be negative")
	case job.Legend != "" && job.LabelFrom.File != "":
		return OptionError("give --legend or --label-from, not both")
	case job.LabelFrom.File == "" && job.LabelFrom.Attribute != "":
		return OptionError("--field needs --label-from")
	case output.IsVector(job.Output.File) && (format.Driver != "" || format.Options != nil || format.Overviews):
		return OptionError("--format, --co and --overviews are for a raster, and " + job.Output.File + " gets polygons")
	}
	return job.Reporting.Check()
}

// EditClasses writes a class raster anew, with its legend and a recounted table.
func EditClasses(ctx context.Context, job EditClassesJob) (_ *MapResult, err error) {
	if err = job.check(); err != nil {
		return nil, err
	}
	var legend *classmap.LegendFile
	if job.Legend != "" {
		legend, err = saved.Read(ctx, "legend", job.Legend, classmap.ReadLegendFile)
	}
	if err == nil && job.Remap != "" {
		job.Edit, err = saved.Read(ctx, "remap", job.Remap, job.Edit.WithRemap)
	}
	if err != nil {
		return nil, err
	}
	setup := job.setup(job.Input, job.Output.File, job.Legend, job.Remap)
	return scene.Do(setup, func(sc *scene.Scene) (*MapResult, error) { return job.on(ctx, sc, legend) })
}

func (job EditClassesJob) on(ctx context.Context, sc *scene.Scene, file *classmap.LegendFile) (*MapResult, error) {
	m, err := thematic.Select(sc, job.LabelFrom, true)
	if err != nil {
		return nil, err
	}
	filters := thematic.Filters{Majority: job.Majority, MinArea: job.MinArea}
	edited, err := m.ClaimCopy(ctx, scene.Output(job.Output), filters)
	if err != nil {
		return nil, err
	}
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	if err = m.Count(ctx); err != nil {
		return nil, err
	}
	from, first, err := job.firstEdit(m, file)
	if err != nil {
		return nil, err
	}
	sc.Notes = append(sc.Notes, label.HeadingNotes(job.Remap, job.Edit.Headings())...)
	classes, err := edited.Write(ctx, from, job.Edit.Over(first, from.Identities()), reporter.NewMapSink())
	if err != nil {
		return nil, err
	}
	return finishMap(ctx, sc, reporter, &MapResult{Classes: classes, Output: job.Output.File}, nil)
}

// firstEdit returns what the legend file or the reference asks for, and the classes that it applies to.
func (job EditClassesJob) firstEdit(m *thematic.Map, file *classmap.LegendFile) (classmap.Legend, cluster.Edit, error) {
	if file != nil {
		from, edit, notes, err := file.EditOf(m.Legend)
		if m.Notes = append(m.Notes, notes...); err != nil {
			err = fmt.Errorf("cannot use the legend in %s: %w", job.Legend, err)
		}
		return from, edit, err
	}
	if job.LabelFrom.File == "" {
		return m.Legend, cluster.Edit{}, nil
	}
	labels, pairs, err := m.Labels()
	if err != nil {
		return nil, cluster.Edit{}, err
	}
	edit, notes := m.Legend.LabelBy(labels.Legend, pairs)
	m.Notes = append(m.Notes, notes...)
	return m.Legend, edit, nil
}

// finishMap completes the result, writes the reports, and commits. The comparison may be nil.
func finishMap(
	ctx context.Context, sc *scene.Scene, reporter *pictures.Reporter, result *MapResult, c *report.Comparison,
) (_ *MapResult, err error) {
	result.Pixels, result.Notes = sc.Stack.Census(), sc.Notes
	content := report.Report{Classes: report.OfLegend(result.Classes), Comparison: c}
	if result.Reports, err = commit(ctx, sc, reporter, content); err != nil {
		return nil, err
	}
	return result, nil
}
