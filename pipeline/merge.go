package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"pcraster/bands"
	"pcraster/raster/output"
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
	// chosen by Seed, as are ICA's. Their signatures go beside Stats, to the name that [SignaturesBeside] gives.
	Clustering Clustering
	Seed       uint64
	// SkipMisfits leaves out, with a warning, a part that repeats another or has other bands than most.
	SkipMisfits bool
	Settings
}

// Merge returns the rotation of all the parts' pixels together, without reading any.
func Merge(ctx context.Context, job MergeJob) (*Result, error) {
	if len(job.Parts) == 0 {
		return nil, errors.New("no statistics file was given")
	}
	if old, err := job.readStats(ctx, job.Stats); err == nil && len(old.Parts) == 1 && job.Overwrite && output.LiesBeside(job.Stats, job.Parts) {
		return nil, fmt.Errorf("%s lies beside the parts and is one scene's statistics, so it looks like one more part; "+
			"add the name of the output at the end, or delete that file yourself", job.Stats)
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
		if job.Parts, err = commonestFirst(ctx, job.Settings, job.Parts); err != nil {
			return nil, err
		}
	}
	pool := transform.NewPool()
	var usedByAll []int
	var mismatch error
	for i, name := range job.Parts {
		part, err := job.readStats(ctx, name)
		if err != nil {
			return nil, err
		}
		used := bands.NumbersOf(part.Used())
		if i == 0 {
			usedByAll = used
		}
		usedByAll = slices.DeleteFunc(usedByAll, func(n int) bool { return !slices.Contains(used, n) })
		// After a mismatch the rest are still read, so that the hint holds for all.
		switch err = pool.Add(name, part); {
		case mismatch != nil:
		case err == nil:
			if err = samples.add(name, part, pool.Source); err != nil {
				return nil, err
			}
		case job.SkipMisfits:
			pool.Warnings = append(pool.Warnings, transform.Note{Kind: "misfit", Text: "left out of the basis: " + err.Error(), Warning: true})
		case errors.Is(err, transform.ErrOtherBands):
			mismatch = err
		default:
			return nil, err
		}
	}
	if mismatch != nil && len(usedByAll) > 0 {
		return nil, fmt.Errorf("%w; fit every part again with --bands %s", mismatch, bands.FormatNumbers(usedByAll))
	} else if mismatch != nil {
		return nil, mismatch
	}
	rotation, err := inheritRotation(job.Rotation, pool)
	if err != nil {
		return nil, err
	}
	found := measured{moments: pool.Moments, differences: pool.Differences, sample: samples.chunks(), seed: job.Seed, threads: job.workers()}
	model, err := solve(ctx, pool.Source.Used(), found, pool.Source, rotation)
	if err == nil {
		model.Gaps, err = pool.Gaps(ctx, model, found.threads)
	}
	if err != nil {
		return nil, err
	}
	model.Count, model.Pixels, model.Parts, model.ZeroIsFill = pool.Count, pool.Pixels, pool.Parts, pool.ZeroIsFill
	model.Notes = slices.Concat(pool.Warnings, pool.InputNotes(noteAlphaMask, noteNoDataFlag), droppedNotes(model.Dropped), censusNotes(model.Pixels), modelNotes(model))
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
	if asked.Matrix == "" {
		asked.Matrix = first.Matrix
	}
	if asked.Method == "" {
		asked.Method = first.Method
	}
	asked.Whiten, asked.Uncentered = asked.Whiten || first.Whiten, asked.Uncentered || first.Uncentered
	err := asked.check()
	if err == nil && asked.Orient.IsZero() && first.Orient > 0 {
		asked.Orient, err = bands.Parse(strconv.Itoa(pool.Source.Bands[first.Orient-1].Number))
	}
	return asked, err
}
