// Package pool saves the sample of a part, and reads the statistics and samples of many parts into one.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"pcraster/bands"
	"pcraster/internal/parallel"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Options say how parts are pooled.
type Options struct {
	Method transform.Method // that the merge asks for, if any
	Robust bool             // likewise
	// WantSample asks for the parts' samples whatever the method.
	WantSample bool
	// SkipMisfits leaves out, with a warning, a part that repeats another or has other bands than most.
	SkipMisfits bool
	Threads     int
}

// Read pools the statistics in those files, and returns their pooled sample if one is wanted.
func Read(ctx context.Context, parts []string, o Options) (pool *transform.Pool, sample []*pixel.Chunk, err error) {
	if o.SkipMisfits {
		if parts, err = commonestFirst(ctx, parts, o.Threads); err != nil {
			return nil, nil, err
		}
	}
	pool, samples := transform.NewPool(), &pooledSample{Options: o}
	var usedByAll []bands.Band
	var mismatch error // the first part with other bands; the rest are still read, so that the advice holds for all
	read := readAhead(ctx, parts, o.Threads)
	for i, name := range parts {
		part, err := read(i)
		if err != nil {
			return nil, nil, err
		}
		used := bands.NumbersOf(part.Used())
		if i == 0 {
			usedByAll = part.Used()
		}
		usedByAll = slices.DeleteFunc(usedByAll, func(b bands.Band) bool { return !slices.Contains(used, b.Number) })
		if mismatch != nil && !o.SkipMisfits {
			continue
		}
		if err = pool.Add(name, part); errors.Is(err, transform.ErrOtherBands) {
			mismatch = cmp.Or(mismatch, err)
		}
		switch {
		case err == nil:
			if err = samples.add(ctx, name, part, pool.Source); err != nil {
				return nil, nil, err
			}
		case o.SkipMisfits:
			pool.Warnings = append(pool.Warnings, note.Warning("misfit", "left out of the basis: %v", err))
		case mismatch == nil:
			return nil, nil, err
		}
	}
	if mismatch != nil && len(usedByAll) > 0 {
		advice := "fit every part again with --bands " + bands.Format(usedByAll)
		mismatch = fmt.Errorf("%w; %s", mismatch, advice)
		pool.Warnings = append(pool.Warnings, note.New("misfit",
			"if the parts that were left out only lack some bands, %s to have them all in the basis", advice))
	}
	if mismatch != nil && !o.SkipMisfits {
		return nil, nil, mismatch
	}
	if samples.WantSample {
		sample = samples.sample.Chunks()
	}
	return pool, sample, nil
}

// commonestFirst moves a part with the commonest bands to the front, where it decides those of the pool.
func commonestFirst(ctx context.Context, parts []string, threads int) ([]string, error) {
	type kind struct {
		source       transform.Source
		first, count int
	}
	const mostKinds = 64 // keeps the time linear where every part differs
	var kinds []kind
	read := readAhead(ctx, parts, threads)
	for i := range parts {
		part, err := read(i)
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

// readAhead returns a reader of the parts, to be asked for each in order. Parsing is most of a
// merge's time, so it reads a few at once, unless they are so large that memory matters more.
func readAhead(ctx context.Context, parts []string, threads int) func(i int) (*transform.Model, error) {
	const mostParts, mostBytes = 4, 16 << 20
	var models [mostParts]*transform.Model
	var failures [mostParts]error
	var first, end int // of those that were read
	return func(i int) (*transform.Model, error) {
		if i == end {
			first, end = i, i+1
			if info, err := os.Stat(parts[i]); err == nil && info.Mode().IsRegular() && info.Size() <= mostBytes {
				end = min(len(parts), i+min(max(1, threads), mostParts))
			}
			clear(models[:])
			parallel.Each(end-first, end-first, func(k int) { models[k], failures[k] = saved.ReadStats(ctx, parts[first+k]) })
		}
		return models[i-first], failures[i-first]
	}
}
