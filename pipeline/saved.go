package pipeline

import (
	"cmp"
	"context"
	"io"

	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/raster/output"
	"pcraster/transform"
)

// ReadStats reads and checks a statistics file.
func ReadStats(name string) (*transform.Model, error) {
	return saved.ReadStats(context.Background(), name)
}

// ReadSignatures reads and checks a signature file, JSON or .gsg.
func ReadSignatures(name string) (*cluster.Signatures, error) { return saved.ReadSignatures(name) }

func (s Settings) writeStats(ctx context.Context, document output.Document, model *transform.Model) error {
	err := document.Write(func(w io.Writer) error { return model.Write(ctx, w, s.workers()) })
	return cmp.Or(context.Cause(ctx), err)
}

// claimStats returns the last step of a job that writes no raster: it saves the statistics, if named, and commits.
func (s Settings) claimStats(outputs *output.Set, name string) (save func(context.Context, *transform.Model) (*Result, error), err error) {
	var document output.Document
	if name != "" {
		document, err = outputs.ClaimText(name)
	}
	return func(ctx context.Context, model *transform.Model) (*Result, error) {
		if name != "" {
			if err := s.writeStats(ctx, document, model); err != nil {
				return nil, err
			}
		}
		if err := outputs.Commit(ctx); err != nil {
			return nil, err
		}
		return &Result{Model: model, Components: model.Components, Pixels: model.Pixels, Notes: model.Notes, Stats: name}, nil
	}, err
}
