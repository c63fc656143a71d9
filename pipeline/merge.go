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
	switch {
	case rotation.Robust && sample == nil && parts.RobustParts == len(parts.Options):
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
func inheritRotation(asked Rotation, parts *transform.Pool) (Rotation, error) {
	first := parts.Options[0]
	for _, other := range parts.Options {
		var flag string
		switch {
		case asked.Method == "" && other.Method != first.Method:
			flag = "--method"
		case asked.Matrix == "" && other.Matrix != first.Matrix:
			flag = "--matrix"
		case !asked.Whiten && other.Whiten != first.Whiten:
			flag = "--whiten"
		case !asked.Uncentered && other.Uncentered != first.Uncentered:
			flag = "--uncentered"
		case !asked.Robust && parts.RobustParts%len(parts.Options) != 0:
			flag = "--robust"
		case asked.Orient.IsZero() && other.Orient != first.Orient:
			flag = "--orient"
		default:
			continue
		}
		return asked, fmt.Errorf("the parts differ in %s; give that flag to merge, or fit them alike", flag)
	}
	asked.Matrix, asked.Method = cmp.Or(asked.Matrix, first.Matrix), cmp.Or(asked.Method, first.Method)
	asked.Whiten, asked.Uncentered = asked.Whiten || first.Whiten, asked.Uncentered || first.Uncentered
	asked.Robust = asked.Robust || parts.RobustParts > 0
	if asked.Method.MeasuresNoise() && asked.Noise == "" && asked.NoiseMask.File == "" && len(parts.NoiseRequests) > 0 {
		if len(parts.NoiseRequests) > 1 {
			return asked, errors.New("the parts differ in --noise; give that flag to merge, or fit them alike")
		}
		asked.Noise = parts.NoiseRequests[0]
	}
	if asked.Method == transform.Kernel && asked.Gamma == 0 && len(parts.Gammas) > 0 {
		if len(parts.Gammas) > 1 {
			return asked, errors.New("the parts differ in --gamma; give that flag to merge, or fit them alike")
		}
		asked.Gamma = parts.Gammas[0]
	}
	if asked.Orient.IsZero() && first.Orient > 0 {
		asked.Orient = bands.Only(parts.Source.Bands[first.Orient-1].Band)
	}
	err := asked.normalise()
	return asked, err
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
