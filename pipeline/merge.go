package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/fileset"
	"pcraster/internal/lists"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline/internal/fit"
	"pcraster/pipeline/internal/label"
	"pcraster/pipeline/internal/pool"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// MergeJob pools the statistics of several scenes, or of the parts of one.
type MergeJob struct {
	// Parts are the statistics files to read.
	Parts []string
	// Rotation overrides the options that the parts were fitted with, which must otherwise agree.
	// Its Gaps and NoiseMask concern pixels, and take effect only in the parts' fits.
	Rotation Rotation
	// Stats is the statistics file to write; "" only returns the model.
	Stats string
	// Clustering, if it asks for classes, finds them in the parts' saved samples, with starts
	// chosen by Seed, as are ICA's. Their signatures go beside Stats, to its stem + ".signatures.json".
	Clustering Clustering
	Seed       uint64
	// SkipMisfits leaves out, with a warning, a part that repeats another or has other bands than most.
	SkipMisfits bool
	Settings
}

// Normalise is as [RotateJob.Normalise].
func (job *MergeJob) Normalise() error {
	// The rotation's contradictions show only once the parts have completed it.
	return cmp.Or(job.Rotation.normaliseNames(), job.Clustering.check(job.Clustering.most() > 0))
}

// Merge returns the rotation of all the parts' pixels together, without reading any.
func Merge(ctx context.Context, job MergeJob) (_ *Result, err error) {
	if err = job.Normalise(); err != nil {
		return nil, err
	}
	if len(job.Parts) == 0 {
		return nil, errors.New("no statistics file was given")
	}
	if err = job.refuseForgottenOutput(ctx); err != nil {
		return nil, err
	}
	outputs := job.newOutputs(job.Parts...)
	defer outputs.Close()
	writeStats, err := saved.ClaimStats(outputs, job.Stats, job.workers())
	if err != nil {
		return nil, err
	}
	result, findsClasses := &Result{Stats: job.Stats}, job.Clustering.most() > 0
	var signatureFile string
	writeSignatures := func(*cluster.Signatures) ([]note.Note, error) { return nil, nil }
	if findsClasses && job.Stats != "" {
		signatureFile = saved.SignaturesBeside(job.Stats)
		if writeSignatures, err = saved.ClaimSignatures(outputs, signatureFile); err != nil {
			return nil, err
		}
	}

	model, sample, err := job.solve(ctx)
	if err != nil {
		return nil, err
	}
	if findsClasses {
		s, features := label.InComponents(model), model.Scores(model.Components)
		outcome, notes, err := label.Cluster(ctx, s, features, sample, job.Clustering.options(job.Seed), job.workers())
		if err != nil {
			return nil, err
		}
		model.Notes = append(model.Notes, notes...)
		s.Notes, result.Classes = model.Notes, &ClassMap{Signatures: s, Outcome: &outcome, SignatureFile: signatureFile}
		if _, err = writeSignatures(s); err != nil {
			return nil, err
		}
	}
	if err = writeStats(ctx, model); err != nil {
		return nil, err
	}
	if err = outputs.Commit(ctx); err != nil {
		return nil, err
	}
	result.Model, result.Components, result.Pixels, result.Notes = model, model.Components, model.Pixels, model.Notes
	return result, nil
}

// solve returns the model of the pooled parts, and their sample if one is needed.
func (job MergeJob) solve(ctx context.Context) (*transform.Model, []*pixel.Chunk, error) {
	parts, sample, err := pool.Read(ctx, job.Parts, pool.Options{
		Method: job.Rotation.Method, Robust: job.Rotation.Robust, WantSample: job.Clustering.most() > 0,
		SkipMisfits: job.SkipMisfits, Threads: job.workers(),
	})
	if err != nil {
		return nil, nil, err
	}
	rotation, err := inheritRotation(job.Rotation, parts)
	if err != nil {
		return nil, nil, err
	}
	evidence := transform.Evidence{
		Bands: parts.Source.Used(), Moments: parts.Moments, Differences: parts.Differences, Pixels: parts.Count,
		Anomalies: parts.Anomalies,
		Sample:    sample, Raw: parts.Source.Raw, StackSize: parts.Source.StackSize, Dropped: parts.Source.Dropped,
	}
	count := parts.Count
	isPlain := func(p transform.PartFit) bool { return !p.IsRobust }
	switch {
	case rotation.Robust && sample == nil && !slices.ContainsFunc(parts.Fits, isPlain):
		evidence.Robust = &parts.Robust // each part has set aside its own outliers
	case rotation.Robust:
		if err = evidence.SetOutliersAside(ctx, job.workers()); err != nil {
			return nil, nil, err
		}
		count = evidence.Pixels
	}
	model, err := transform.Solve(ctx, evidence, fit.Rotation(rotation).Request(job.Seed, job.workers()))
	if err != nil {
		return nil, nil, err
	}
	if model.Gaps, err = parts.Gaps(ctx, model, job.workers()); err != nil {
		return nil, nil, err
	}
	model.Count, model.Population = count, parts.Moments.Count
	model.Pixels, model.Parts, model.ZeroIsFill = parts.Pixels, parts.Parts, parts.ZeroIsFill
	model.Notes = slices.Concat(parts.Warnings, parts.InputNotes(scene.NoteAlphaMask, scene.NoteNoDataFlag),
		scene.DroppedNotes(model.Dropped), scene.CensusNotes(model.Pixels), model.Remarks())
	model.Notes = append(model.Notes, parts.Dominance(model)...)
	return model, sample, nil
}

// inheritRotation fills in from the parts what the job does not say.
func inheritRotation(r Rotation, parts *transform.Pool) (Rotation, error) {
	type part = transform.PartFit
	err := cmp.Or(
		inherit("--method", &r.Method, parts.Fits, func(p part) transform.Method { return p.Method }),
		inherit("--matrix", &r.Matrix, parts.Fits, func(p part) transform.Matrix { return p.Matrix }),
		inherit("--whiten", &r.Whiten, parts.Fits, func(p part) bool { return p.Whiten }),
		inherit("--uncentered", &r.Uncentered, parts.Fits, func(p part) bool { return p.Uncentered }),
		inherit("--robust", &r.Robust, parts.Fits, func(p part) bool { return p.IsRobust }))
	var orient int
	if r.Orient.IsZero() {
		err = cmp.Or(err, inherit("--orient", &orient, parts.Fits, func(p part) int { return p.Orient }))
	}
	if orient > 0 {
		r.Orient = bands.Only(parts.Source.Bands[orient-1].Band)
	}
	// Only the parts of the same method have a say in that method's own options.
	alike := slices.DeleteFunc(slices.Clone(parts.Fits), func(p part) bool { return p.Method != r.Method })
	if r.NoiseMask.File == "" {
		err = cmp.Or(err, inherit("--noise", &r.Noise, alike, func(p part) transform.NoiseEstimate { return p.Noise }))
	}
	err = cmp.Or(err, inherit("--gamma", &r.Gamma, alike, func(p part) float64 { return p.Gamma }), r.normalise())
	return r, err
}

// inherit gives an option that is not set the value that all parts have.
func inherit[T comparable](flag string, option *T, parts []transform.PartFit, of func(transform.PartFit) T) error {
	var unset T
	values := slices.Compact(lists.Map(parts, of))
	if *option != unset || len(values) == 0 {
		return nil
	}
	if len(values) > 1 {
		return fmt.Errorf("the parts differ in %s; give that flag to merge, or fit them alike", flag)
	}
	*option = values[0]
	return nil
}

// refuseForgottenOutput spares one scene's statistics, which were meant as the last part.
func (job MergeJob) refuseForgottenOutput(ctx context.Context) error {
	isBatch := job.Staging != "" // it makes up the name itself
	if !job.Overwrite || isBatch && !fileset.LiesBeside(job.Stats, job.Parts) {
		return nil
	}
	old, err := saved.ReadStats(ctx, job.Stats)
	if err != nil || len(old.Parts) != 1 {
		return nil //nolint:nilerr // what cannot be read is no part
	}
	// An earlier merge of the first part alone holds nothing of its own.
	if first, err := saved.ReadStats(ctx, job.Parts[0]); err == nil && slices.Equal(first.Parts, old.Parts) {
		return nil
	}
	return fmt.Errorf("%s is one scene's statistics, so it looks like one more part; "+
		"add the name of the output at the end, or delete that file yourself", job.Stats)
}
