// Package iso finds classes in a sample by ISO clustering: k-means that also splits, merges and dissolves classes.
package iso

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/cluster"
	"pcraster/raster/pixel"
)

// The defaults of [Options].
const (
	DefaultIterations   = 100
	DefaultConvergence  = 0.999
	DefaultMinClassSize = 20
)

// mostRounds bounds how often the search starts again without strays.
const mostRounds = 3

// Options control ISO clustering. Zero values are the defaults.
type Options struct {
	// The data chooses a class count from Classes to MaxClasses, if that is larger.
	Classes, MaxClasses int
	Iterations          int     // at most, each time that the means are refined
	Convergence         float64 // the share of the sample that must keep its class to stop sooner
	MinClassSize        int     // in sampled pixels
	Seed                uint64
}

// WorkingMemory estimates the bytes that [Find] takes besides its sample.
func WorkingMemory(pixels, bands, threads int) int64 {
	// Each point has labels in several partitions, and a distance for each start that is being chosen.
	return int64(pixels)*int64(2*(restarts+2)+8*(1+min(threads, restarts))) + int64(threads*splitPoints*bands*8)
}

// search is the state of one call of Find.
type search struct {
	Options
	*points
	ctx      context.Context
	threads  int
	offset   []float64 // of the points, from the sample
	start    []cluster.Class
	reshaped bool // classes were added or removed after the start
	best     *partition
	outcome  cluster.Outcome
	attempts uint64 // of splits, to give each its own random numbers
}

// Find clusters a sample, whose chunks it overwrites, and puts the classes in
// signatures. It starts from those already there, if any, and they keep their
// identities unless classes are added or removed. Otherwise classes are numbered
// by ascending mean in the first band. The thread count does not change the result.
func Find(
	ctx context.Context, signatures *cluster.Signatures, sample []*pixel.Chunk, options Options, threads int,
) (cluster.Outcome, error) {
	s := &search{Options: options, points: newPoints(sample), ctx: ctx, threads: threads, start: signatures.Classes}
	s.offset = slices.Clone(s.centre)
	s.Classes = cmp.Or(s.Classes, len(s.start))
	s.MaxClasses = max(s.MaxClasses, s.Classes)
	s.Iterations, s.Convergence = cmp.Or(s.Iterations, DefaultIterations), cmp.Or(s.Convergence, DefaultConvergence)
	s.MinClassSize = cmp.Or(s.MinClassSize, max(1, min(DefaultMinClassSize, s.n/(10*s.MaxClasses))))

	if err := s.setAsideExtremes(); err != nil {
		return cluster.Outcome{}, err
	}
	var classes, groups []cluster.Class
	for round := 0; classes == nil; round++ {
		whole := *s // the search may set more points aside
		if s.start != nil {
			classes = s.from(s.givenMeans(), round < mostRounds)
		} else {
			classes, groups = s.afresh(round < mostRounds)
		}
		if ctx.Err() != nil {
			return cluster.Outcome{}, context.Cause(ctx)
		}
		if classes != nil && groups != nil {
			signatures.Classes = whole.number(groups)
			return cluster.Outcome{Sampled: whole.n, Outliers: whole.outcome.Outliers, Converged: true, Separate: true}, nil
		}
	}
	s.outcome.Sampled, s.outcome.Iterations, s.outcome.Unchanged = s.n, s.best.iterations, s.best.unchanged
	s.outcome.Converged = s.best.unchanged >= s.Convergence
	if found := len(s.best.means); found < s.Classes && s.best.scatter <= 1e-12*floats.Sum(s.squares) {
		s.outcome.Shortfall = fmt.Sprintf("the count of distinct values in the sample is %d", found)
	} else if found < s.Classes {
		s.outcome.Shortfall = fmt.Sprintf("no further class would hold the %d sampled pixels of --min-class-size", s.MinClassSize)
	}
	signatures.Classes = s.number(classes)
	return s.outcome, nil
}

// number puts the classes back where the sample was, and gives them their identities.
func (s *search) number(classes []cluster.Class) []cluster.Class {
	keepsIdentities := s.start != nil && !s.reshaped
	if !keepsIdentities {
		slices.SortFunc(classes, func(a, b cluster.Class) int { return slices.Compare(a.Mean, b.Mean) })
	}
	for i := range classes {
		c := &classes[i]
		floats.Add(c.Mean, s.offset)
		c.ID, c.Name, c.Colour = i+1, cluster.DefaultName(i+1), cluster.Colour{}
		if keepsIdentities {
			c.ID, c.Name, c.Colour = s.start[i].ID, s.start[i].Name, s.start[i].Colour
		}
	}
	return classes
}
