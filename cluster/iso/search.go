package iso

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"pcraster/cluster"
	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/internal/parallel"
)

// So many starts compete, each on at least so many points and until this share of those keeps its class.
const restarts, startPoints, startConvergence = 6, 12_800, 0.995

// Means of more values than this cost seconds a start, and are so many that their luck evens out: two starts will do.
const manyMeanValues = 5000

// goal is the user's. Given classes move by plain steps, which their users can follow.
func (s *search) goal() goal {
	return goal{iterations: s.Iterations, convergence: s.Convergence, isPlain: s.start != nil}
}

func (s *search) refine(means [][]float64) *partition { return s.relax(s.ctx, means, s.goal()) }

func (s *search) givenMeans() [][]float64 {
	return lists.Map(s.start, func(c cluster.Class) []float64 { return linalg.Minus(c.Mean, s.offset) })
}

// afresh lets several starts compete on part of the sample, and searches from the best.
// Side by side with that, it looks for separate groups.
func (s *search) afresh(mayStartAgain bool) (classes, groups []cluster.Class) {
	all, some, threads := s.points, s.leading(max(startPoints, 400*s.Classes)), s.threads
	starts := restarts
	if s.Classes*s.bands > manyMeanValues {
		starts = 2
	}
	tries, rough := make([]*partition, starts), s.goal()
	rough.convergence = min(rough.convergence, startConvergence)
	var finished atomic.Int32
	s.threads = max(1, threads-1) // one thread looks for groups
	parallel.Each(starts+1, threads, func(i int) {
		rng := rand.New(rand.NewPCG(s.Seed, uint64(1+i)))
		if i == starts {
			groups = all.separateGroups(s.ctx, s.Classes, s.MaxClasses, s.MinClassSize, rng)
			return
		}
		// The last start to finish does the search, while the groups may still be sought.
		tries[i] = some.relax(s.ctx, some.seed(s.Classes, usualTries(s.Classes), rng), rough)
		if finished.Add(1) == int32(starts) {
			classes = s.from(slices.MinFunc(tries, byScatter).means, mayStartAgain)
		}
	})
	s.threads = threads
	return classes, groups
}

// from refines and reshapes the classes from those means. If it may
// start again, it returns nil when it has set aside points that misled it.
func (s *search) from(means [][]float64, mayStartAgain bool) []cluster.Class {
	s.best = s.refine(means)
	if mayStartAgain && s.setAsideStrays() {
		return nil
	}
	s.dissolveSmall()
	count := min(max(len(s.best.means), s.Classes), s.MaxClasses)
	s.fitRange(count, count)
	if s.MaxClasses > s.Classes {
		s.chooseCount()
	}
	if s.start == nil {
		s.exchange()
	}
	s.dissolveSmall()
	if s.ctx.Err() != nil {
		return nil
	}
	return s.measure(s.best.labels)
}
