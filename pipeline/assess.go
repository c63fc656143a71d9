package pipeline

import (
	"context"
	"fmt"

	"pcraster/classmap"
	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/pipeline/internal/thematic"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/report"
)

// ShowClassesJob measures the classes of a class raster.
type ShowClassesJob struct {
	Input Input
	// Later is a class raster on any grid, for the from-to table; or "".
	Later     string
	Reporting Reporting
	Settings
}

// ShowClasses returns the area of each class and, with a later map, what became of it.
func ShowClasses(ctx context.Context, job ShowClassesJob) (*MapResult, error) {
	return job.inspect(ctx, job.Input, raster.Overlay{File: job.Later}, job.Reporting, false)
}

// AssessClassesJob compares a class raster with reference data.
type AssessClassesJob struct {
	Input Input
	// Reference is points or polygons in any CRS, whose attribute holds a class's id or name,
	// or a class raster on any grid.
	Reference raster.Overlay
	Reporting Reporting
	Settings
}

// AssessClasses returns the comparison from which the confusion matrix, accuracies and corrected areas follow.
func AssessClasses(ctx context.Context, job AssessClassesJob) (*MapResult, error) {
	if job.Reference.File == "" {
		return nil, OptionError("assess needs --reference: points, polygons or a class raster")
	}
	job.Reference.IsSurvey = true // polygons beside the points are likely to be the training data
	return job.inspect(ctx, job.Input, job.Reference, job.Reporting, true)
}

// inspect counts a map's classes, and compares them with the labels if those have a file.
func (s Settings) inspect(
	ctx context.Context, in Input, labels raster.Overlay, reporting Reporting, isReference bool,
) (*MapResult, error) {
	if err := reporting.Check(); err != nil {
		return nil, err
	}
	return scene.Do(s.setup(in, ""), func(sc *scene.Scene) (*MapResult, error) {
		m, err := thematic.Select(sc, labels, isReference)
		if err != nil {
			return nil, err
		}
		reporter := pictures.Claim(sc, pictures.Request(reporting), false)
		if err = m.Count(ctx, reporter.NewMapSink); err != nil {
			return nil, err
		}
		if labels.File == "" {
			return finishMap(ctx, sc, reporter, &MapResult{Classes: m.Legend}, nil)
		}
		compare := m.Compare
		if isReference {
			compare = m.Assess
		}
		c, err := compare()
		if err != nil {
			return nil, err
		}
		shown := &report.Comparison{Comparison: c, With: redact.Name(labels.File), IsReference: isReference}
		return finishMap(ctx, sc, reporter, &MapResult{Classes: c.Classes, Comparison: c}, shown)
	})
}

// MaxSurveyPoints is the most points that [SampleClasses] draws in all classes together.
const MaxSurveyPoints = 1_000_000

// SampleClassesJob draws the points of a reference survey.
type SampleClassesJob struct {
	Input Input
	// Points is how many to draw in each class.
	Points int
	Seed   uint64
	// File is the vector file to write.
	File string
	Settings
}

// SampleClasses writes a stratified random sample of a class raster's pixels, as points at their centres.
func SampleClasses(ctx context.Context, job SampleClassesJob) (*MapResult, error) {
	if job.Points < 1 || job.Points > MaxSurveyPoints {
		return nil, OptionError(fmt.Sprintf("sample needs --points, from 1 to %d in each class", MaxSurveyPoints))
	}
	if !output.IsVector(job.File) {
		return nil, OptionError(fmt.Sprintf("the name of the points ends in %s, and %q does not",
			output.VectorEndings, job.File))
	}
	return scene.Do(job.setup(job.Input, job.File), func(sc *scene.Scene) (*MapResult, error) { return job.on(ctx, sc) })
}

func (job SampleClassesJob) on(ctx context.Context, sc *scene.Scene) (*MapResult, error) {
	m, err := thematic.Select(sc, raster.Overlay{}, false)
	if err != nil {
		return nil, err
	}
	file, err := m.ClaimVector(job.File)
	if err != nil {
		return nil, err
	}
	if err = m.Count(ctx); err != nil {
		return nil, err
	}
	result, total := &MapResult{Classes: m.Legend, Output: job.File}, 0
	var small []classmap.Class
	for _, c := range m.Legend {
		drawn := int(min(c.Pixels, int64(job.Points)))
		result.Points, total = append(result.Points, drawn), total+drawn
		if drawn < job.Points {
			small = append(small, c)
		}
	}
	if total > MaxSurveyPoints {
		return nil, fmt.Errorf("%d points in all are more than the limit of %d", total, MaxSurveyPoints)
	}
	if small != nil {
		sc.Notes.Add("small-classes", "every pixel is drawn of %s, for want of %d", classmap.Listed(small), job.Points)
	}
	survey := classmap.NewSurvey(len(m.Legend), job.Points, job.Seed)
	sc.Feed(pixel.Through(m.Legend.ToPlaces(lists.Indexes(1, len(m.Legend))), survey))
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}
	if err = file.WriteSurvey(thematic.Table(m.Legend), survey.Points); err != nil {
		return nil, err
	}
	return finishMap(ctx, sc, &pictures.Reporter{}, result, nil)
}
