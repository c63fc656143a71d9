package pipeline

import (
	"context"
	"fmt"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/match"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

// SignatureResult is signatures that a job made or read.
type SignatureResult struct {
	Signatures *cluster.Signatures
	Notes      []note.Note
	File       string // written, or ""
}

// EditSignaturesJob changes signatures, or converts them to the other format.
type EditSignaturesJob struct {
	// From is the file to read and To the one to write: ArcGIS's format if it ends in .gsg, else JSON.
	From, To string
	Edit     cluster.Edit
	// Remap is a file of further moves, "old : new" on each line, or "".
	Remap string
	Settings
}

// EditSignatures merges, deletes, renumbers, names and colours classes.
func EditSignatures(ctx context.Context, job EditSignaturesJob) (*SignatureResult, error) {
	s, err := saved.ReadSignatures(ctx, job.From)
	if err == nil && job.Remap != "" {
		job.Edit, err = saved.Read(ctx, "remap", job.Remap, job.Edit.WithRemap)
	}
	if err != nil {
		return nil, err
	}
	if s, err = job.Edit.Apply(s); err != nil {
		return nil, fmt.Errorf("cannot edit %s: %w", job.From, err)
	}
	outputs := job.newOutputs(job.From, job.Remap)
	defer outputs.Close()
	save, err := saved.ClaimSignatures(outputs, job.To)
	if err != nil {
		return nil, err
	}
	notes, err := save(s)
	if err == nil {
		err = outputs.Commit(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &SignatureResult{s, append(label.HeadingNotes(job.Remap, job.Edit.Headings()), notes...), job.To}, nil
}

// InspectSignatures reads a signature file, with notes on the classes that will be regularised.
func InspectSignatures(ctx context.Context, name string) (*SignatureResult, error) {
	s, err := saved.ReadSignatures(ctx, name)
	if err != nil {
		return nil, err
	}
	return &SignatureResult{Signatures: s, Notes: label.SingularNotes(s)}, nil
}

// CreateSignaturesJob measures classes that the user has marked.
type CreateSignaturesJob struct {
	Input Input
	// Training is polygons in any CRS, or a class raster on any grid in which 0 and nodata are unlabelled.
	Training string
	// Field is the polygons' attribute that holds the class: a number, or a name.
	// Names take the numbers that are left, in alphabetical order.
	Field string
	// Gaps are dropped by default. If they are filled, the signatures keep the model for [Classify].
	Gaps Gaps
	// File is the signature file to write: ArcGIS's format if it ends in .gsg, else JSON.
	File string
	Settings
}

// CreateSignatures finds the mean and covariance of each class's valid pixels.
func CreateSignatures(ctx context.Context, job CreateSignaturesJob) (*SignatureResult, error) {
	if err := normaliseGaps(&job.Gaps); err != nil {
		return nil, err
	}
	return scene.Do(job.setup(job.Input, job.File), func(sc *scene.Scene) (*SignatureResult, error) { return job.on(ctx, sc) })
}

func (job CreateSignaturesJob) on(ctx context.Context, sc *scene.Scene) (_ *SignatureResult, err error) {
	if err = sc.AddPlane(raster.Overlay{File: job.Training, Attribute: job.Field}); err != nil {
		return nil, err
	}
	labels := sc.Inputs.LabelsOf(0)
	switch {
	case labels.IsVector && job.Field == "":
		return nil, fmt.Errorf("say with --field which attribute of %s holds the class; it has %q",
			job.Training, labels.Attributes)
	case !labels.IsVector && job.Field != "":
		return nil, fmt.Errorf("--field does not apply: %s is a raster", job.Training)
	}
	if err = label.CheckIDs(labels.Values, job.Training); err != nil {
		return nil, err
	}
	if err = sc.SelectChosen(raster.Selection{}); err != nil {
		return nil, err
	}
	save, err := saved.ClaimSignatures(sc.Outputs, job.File)
	if err != nil {
		return nil, err
	}

	var byClass *stats.ByClass
	filling, err := scanForClasses(ctx, sc, job.Gaps, 0, "Statistics", func() pixel.Sink {
		byClass = stats.NewByClass(sc.Stack.Types(), cluster.MaxClasses)
		return byClass
	})
	if err != nil {
		return nil, fill.Suggest(sc, err, job.Gaps)
	}
	s := match.Describe(sc)
	if s.Rotation == nil { // signatures of components keep their rotation's
		s.Gaps = filling
	}
	if s.Classes, err = label.Trained(sc, byClass, labels, job.Training); err != nil {
		return nil, err
	}
	if err = s.Check(); err != nil {
		return nil, fmt.Errorf("cannot make signatures from %s: %w", job.Training, err)
	}
	s.Notes = append(sc.Notes, label.SingularNotes(s)...)
	notes, err := save(s)
	if err == nil {
		err = sc.Outputs.Commit(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &SignatureResult{s, append(s.Notes, notes...), job.File}, nil
}
