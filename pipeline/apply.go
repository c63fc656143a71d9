package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/pipeline/internal/components"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/match"
	"pcraster/pipeline/internal/pictures"
	"pcraster/pipeline/internal/scene"
	"pcraster/transform"
)

// ApplyJob rotates a scene with saved statistics.
type ApplyJob struct {
	// Stats is the statistics file to read. It also decides the bands, and whether they are raw.
	Stats string
	Input Input
	Keep  transform.Keep
	// Orient names a band of the fit whose weight is to be positive in every component.
	Orient bands.Selection
	// Gaps are by default filled if the fit filled them.
	Gaps   Gaps
	Output Output
	// Signatures, if set, is a file of classes measured in components of this basis. The
	// same scan then labels the scene by Labelling, into the output's stem + ".classes.tif".
	Signatures string
	Labelling  Labelling
	// Reporting shows the saved rotation, with this scene's pictures, pixel counts and notes.
	Reporting Reporting
	Settings
}

// Normalise is as [RotateJob.Normalise].
func (job *ApplyJob) Normalise() error {
	return cmp.Or(job.Input.checkSaved(), normaliseGaps(&job.Gaps), job.Labelling.normalise(), job.Reporting.Check())
}

// Precheck is as [RotateJob.Precheck], but for the signatures: see [ClassifyJob.Precheck].
func (job ApplyJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	model, numbers, err := readBasis(ctx, job.Stats, job.Keep, job.Orient)
	if err == nil {
		err = cmp.Or(fill.Check(model.Gaps, job.Gaps, "statistics"), job.Input.Precheck())
	}
	if err != nil {
		return err
	}
	return job.Output.precheck(ctx, len(numbers))
}

// readBasis returns saved statistics, oriented by that band if one is named, and the components to keep.
func readBasis(ctx context.Context, file string, keep transform.Keep, by bands.Selection) (*transform.Model, []int, error) {
	model, err := saved.ReadStats(ctx, file)
	if err != nil {
		return nil, nil, err
	}
	numbers, err := model.Choose(keep)
	if err != nil {
		return nil, nil, err
	}
	return model, numbers, model.OrientBy(by)
}

// Apply writes a scene's components in a saved basis. It estimates nothing.
func Apply(ctx context.Context, job ApplyJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	model, numbers, err := readBasis(ctx, job.Stats, job.Keep, job.Orient)
	if err != nil {
		return nil, err
	}
	var s *cluster.Signatures
	if job.Signatures != "" {
		if s, err = saved.ReadSignatures(ctx, job.Signatures); err != nil {
			return nil, err
		}
		if !saved.InBasis(s, model) {
			return nil, fmt.Errorf("the signatures in %s were not measured in components of %s", job.Signatures, job.Stats)
		}
	}
	setup := job.setup(job.Input, job.Output.File, job.Stats, job.Signatures, job.Labelling.priorsFile())
	return scene.Do(setup, func(sc *scene.Scene) (*Result, error) { return job.on(ctx, sc, model, numbers, s) })
}

func (job ApplyJob) on(
	ctx context.Context, sc *scene.Scene, basis *transform.Model, numbers []int, s *cluster.Signatures,
) (*Result, error) {
	labelling, outputBytes := label.Options(job.Labelling), 0
	if s != nil {
		outputBytes = labelling.PixelBytesWithComponents(len(basis.Bands), len(s.Classes))
	}
	model, err := match.Statistics(sc, *basis, job.Stats, job.Gaps, outputBytes)
	if err != nil {
		return nil, err
	}
	reporter := pictures.Claim(sc, pictures.Request(job.Reporting), true)
	target := components.Claim(ctx, sc, scene.Output(job.Output), transform.First(len(numbers)), len(numbers))
	var labeller *label.Labeller
	if s != nil {
		labeller = label.Claim(ctx, sc, job.Output.classes(), labelling, label.BoundsOf(s))
	}

	shown := model.Keeping(numbers)
	scores, err := components.Add(ctx, sc, target, job.Output.Type, shown, !job.Orient.IsZero())
	if err != nil {
		return nil, err
	}
	if s != nil {
		scale, offset := bands.Scaling(sc.Stack.Bands(), s.Rotation.Raw)
		features := s.Rotation.Scores(s.Rotation.Components, scale, offset)
		isKept := func(c transform.Component, number int) bool { return c.Number == number }
		if model.Kernel != nil && slices.EqualFunc(s.Rotation.Components, numbers, isKept) { // a kernel's signs never flip
			features = scores
		}
		match.WatchClasses(sc, s, features)
		labeller.Add(s, features, reporter.NewMapSink())
	}
	match.WatchFit(sc, model)
	reporter.AddScores(shown)
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}

	sc.NoteStack()
	sc.NotePixels()
	result := &Result{Model: model, Components: numbers, Raster: job.Output.File}
	if s != nil {
		result.Classes = (*ClassMap)(labeller.Finish())
	} else {
		result.Notes = saved.StaleClasses(job.Output.File, model)
	}
	return finish(ctx, sc, reporter, shown, result)
}
