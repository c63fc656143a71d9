package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/internal/saved"
	"pcraster/note"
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
func Merge(ctx context.Context, job MergeJob) (*Result, error) {
	if err := job.Normalise(); err != nil {
		return nil, err
	}
	if len(job.Parts) == 0 {
		return nil, errors.New("no statistics file was given")
	}
	if err := job.refuseForgottenOutput(ctx); err != nil {
		return nil, err
	}
	outputs := job.newOutputs(job.Parts)
	defer outputs.Close()
	save, err := job.claimStats(outputs, job.Stats)
	if err != nil {
		return nil, err
	}
	samples, err := claimPooledClasses(outputs, job)
	if err != nil {
		return nil, err
	}
	if job.SkipMisfits {
		if job.Parts, err = commonestFirst(ctx, job.Parts); err != nil {
			return nil, err
		}
	}
	pool, err := poolParts(ctx, job, samples)
	if err != nil {
		return nil, err
	}
	rotation, err := inheritRotation(job.Rotation, pool)
	if err != nil {
		return nil, err
	}
	found := measured{
		moments: pool.Moments, differences: pool.Differences, pixels: pool.Count,
		sample: samples.chunks(), seed: job.Seed, threads: job.workers(),
	}
	model, err := solve(ctx, pool.Source.Used(), found, pool.Source, rotation)
	if err == nil {
		model.Gaps, err = pool.Gaps(ctx, model, found.threads)
	}
	if err != nil {
		return nil, err
	}
	model.Count, model.Pixels, model.Parts, model.ZeroIsFill = pool.Count, pool.Pixels, pool.Parts, pool.ZeroIsFill
	model.Notes = slices.Concat(pool.Warnings, pool.InputNotes(noteAlphaMask, noteNoDataFlag), droppedNotes(model.Dropped), censusNotes(model.Pixels), modelNotes(model))
	model.Notes = append(model.Notes, pool.Dominance(model)...)
	classes, err := samples.cluster(ctx, model, found, job)
	if err != nil {
		return nil, err
	}
	result, err := save(ctx, model)
	if err == nil {
		result.Classes = classes
	}
	return result, err
}

// poolParts reads the parts' statistics into a pool, and their samples into samples.
func poolParts(ctx context.Context, job MergeJob, samples *pooledSamples) (*transform.Pool, error) {
	pool := transform.NewPool()
	var usedByAll []bands.Band
	var mismatch error // the first part with other bands; the rest are still read, so that the advice holds for all
	for i, name := range job.Parts {
		part, err := saved.ReadStats(ctx, name)
		if err != nil {
			return nil, err
		}
		used := bands.NumbersOf(part.Used())
		if i == 0 {
			usedByAll = part.Used()
		}
		usedByAll = slices.DeleteFunc(usedByAll, func(b bands.Band) bool { return !slices.Contains(used, b.Number) })
		if mismatch != nil && !job.SkipMisfits {
			continue
		}
		if err = pool.Add(name, part); errors.Is(err, transform.ErrOtherBands) {
			mismatch = cmp.Or(mismatch, err)
		}
		switch {
		case err == nil:
			if err = samples.add(name, part, pool.Source); err != nil {
				return nil, err
			}
		case job.SkipMisfits:
			pool.Warnings = append(pool.Warnings, note.Warning("misfit", "left out of the basis: %v", err))
		case mismatch == nil:
			return nil, err
		}
	}
	if mismatch == nil || len(usedByAll) == 0 && job.SkipMisfits {
		return pool, nil
	}
	if len(usedByAll) == 0 {
		return nil, mismatch
	}
	advice := "fit every part again with --bands " + bands.Format(usedByAll)
	if !job.SkipMisfits {
		return nil, fmt.Errorf("%w; %s", mismatch, advice)
	}
	pool.Warnings = append(pool.Warnings, note.New("misfit", "if the parts that were left out only lack some bands, %s to have them all in the basis", advice))
	return pool, nil
}

// inheritRotation fills in from the parts what the job does not say.
func inheritRotation(asked Rotation, pool *transform.Pool) (Rotation, error) {
	first := pool.Options[0]
	for _, other := range pool.Options {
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
		case asked.Orient.IsZero() && other.Orient != first.Orient:
			flag = "--orient"
		default:
			continue
		}
		return asked, fmt.Errorf("the parts differ in %s; give that flag to merge, or fit them alike", flag)
	}
	asked.Matrix, asked.Method = cmp.Or(asked.Matrix, first.Matrix), cmp.Or(asked.Method, first.Method)
	asked.Whiten, asked.Uncentered = asked.Whiten || first.Whiten, asked.Uncentered || first.Uncentered
	if asked.Method == transform.MNF && asked.noise() == "" && len(pool.NoiseRequests) > 0 {
		if len(pool.NoiseRequests) > 1 {
			return asked, errors.New("the parts differ in --noise; give that flag to merge, or fit them alike")
		}
		asked.Noise = pool.NoiseRequests[0]
	}
	if asked.Orient.IsZero() && first.Orient > 0 {
		asked.Orient = bands.Only(pool.Source.Bands[first.Orient-1].Band)
	}
	err := asked.normalise()
	return asked, err
}

// commonestFirst moves a part with the commonest bands to the front, where it decides those of the pool.
func commonestFirst(ctx context.Context, parts []string) ([]string, error) {
	type kind struct {
		source       transform.Source
		first, count int
	}
	const mostKinds = 64 // keeps the time linear where every part differs
	var kinds []kind
	for i, name := range parts {
		part, err := saved.ReadStats(ctx, name)
		if err != nil {
			return nil, err
		}
		k := slices.IndexFunc(kinds, func(k kind) bool { return k.source.Accepts(part) })
		if k >= 0 {
			kinds[k].count++
		} else if len(kinds) < mostKinds {
			kinds = append(kinds, kind{part.Source, i, 1})
		}
	}
	first := slices.MaxFunc(kinds, func(a, b kind) int { return cmp.Compare(a.count, b.count) }).first
	return slices.Concat(parts[first:first+1], parts[:first], parts[first+1:]), nil
}
