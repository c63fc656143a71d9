package pipeline

import (
	"context"
	"fmt"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline/internal/label"
)

// SignatureResult is signatures that a job made or read.
type SignatureResult struct {
	Signatures *cluster.Signatures
	Notes      []note.Note
	File       string   // written, or ""
	Holdout    *Holdout // or nil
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
	if saved.IsGSG(job.To) {
		s.Model = nil // the result describes the file
	}
	notes = append(label.HeadingNotes(job.Remap, job.Edit.Headings()), notes...)
	return &SignatureResult{Signatures: s, Notes: notes, File: job.To}, nil
}

// InspectSignatures reads a signature file, with notes on the classes that will be regularised.
func InspectSignatures(ctx context.Context, name string) (*SignatureResult, error) {
	s, err := saved.ReadSignatures(ctx, name)
	if err != nil {
		return nil, err
	}
	return &SignatureResult{Signatures: s, Notes: label.SingularNotes(s)}, nil
}
