package cluster

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"pcraster/internal/parallel"
)

// So many starts compete, each on at least so many points and until this share of those keeps its class.
const restarts, startPoints, startConvergence = 6, 12_800, 0.995

// goal is the user's. Given classes move by plain steps, which their users can follow.
func (s *iso) goal() goal {
	return goal{iterations: s.Iterations, convergence: s.Convergence, isPlain: s.start != nil}
}

func (s *iso) refine(means [][]float64) *partition { return s.relax(s.ctx, means, s.goal()) }

func (s *iso) givenMeans() (means [][]float64) {
	for _, c := range s.start {
		means = append(means, minus(c.Mean, s.offset))
	}
	return means
}

// searchAfresh lets several starts compete on part of the sample, and searches from the best.
// Side by side with that, it looks for separate groups.
func (s *iso) searchAfresh(mayStartAgain bool) (classes, groups []Class) {
	all, some, threads := s.points, s.leading(max(startPoints, 400*s.Classes)), s.threads
	tries, rough := make([]*partition, restarts), s.goal()
	rough.convergence = min(rough.convergence, startConvergence)
	var finished atomic.Int32
	s.threads = max(1, threads-1) // the groups have the other
	parallel.Each(restarts+1, threads, func(i int) {
		rng := rand.New(rand.NewPCG(s.Seed, uint64(1+i)))
		if i == restarts {
			groups = all.separateGroups(s.ctx, s.Classes, s.MaxClasses, s.MinClassSize, rng)
			return
		}
		// The last to finish goes on, so that no thread sleeps in between.
		if tries[i] = some.relax(s.ctx, some.seed(s.Classes, usualTries(s.Classes), rng), rough); finished.Add(1) == restarts {
			classes = s.search(slices.MinFunc(tries, byScatter).means, mayStartAgain)
		}
	})
	s.threads = threads
	return classes, groups
}

// search refines and reshapes the classes from those means. If it may
// start again, it returns nil when it has set aside points that misled it.
func (s *iso) search(means [][]float64, mayStartAgain bool) []Class {
	if s.best = s.refine(means); mayStartAgain && s.setAsideStrays() {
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
	if s.dissolveSmall(); s.ctx.Err() != nil {
		return nil
	}
	return s.measure(s.best.labels)
}
