package iso

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/cluster"
	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/internal/parallel"
)

// What ISO adds to k-means: it dissolves, splits and merges classes, and refines the means after each change.
const (
	// mostSteps bounds the rounds of splitting, which dissolving may undo, and the exchanges.
	mostSteps = 12
	// Halves of a class this far apart are two classes, and two classes closer than
	// mergeBelow are one. See [points.separation].
	splitAbove, mergeBelow = 1.5, 1.4
	// splitPoints is enough of a class to tell how it would split.
	splitPoints = 2000
)

func (s *search) reshape(means [][]float64) {
	s.best, s.reshaped = s.refine(means), true
}

// dissolveSmall gives the pixels of classes that are too small to their neighbours.
func (s *search) dissolveSmall() {
	for len(s.best.means) > 1 && slices.Min(s.best.counts) < s.MinClassSize && s.ctx.Err() == nil {
		// At most a quarter go at a time, since the rest may grow by it.
		counts := s.best.counts
		bound := min(s.MinClassSize-1, slices.Sorted(slices.Values(counts))[(len(counts)-1)/4])
		s.setAsideStrays()
		var kept [][]float64
		for j, mean := range s.best.means {
			if counts[j] > bound || j == len(counts)-1 && kept == nil {
				kept = append(kept, mean)
			}
		}
		s.outcome.Merges += len(counts) - len(kept)
		s.reshape(kept)
	}
}

// split is how a class would be cut in two.
type split struct {
	class      int
	halves     [][]float64
	gain       float64 // in the sum of squares
	smaller    float64 // the points of the smaller half
	separation func() float64
}

// splits returns up to so many ways to cut each class into halves that are both large enough, by falling gain.
// It judges by so many of a class's points.
func (s *search) splits(tries, points int) []split {
	found := make([][]split, len(s.best.means))
	all, indexes := s.points, s.members(s.best, points)
	s.attempts++
	parallel.Each(len(found), s.threads, func(class int) {
		if s.best.counts[class] < 2*s.MinClassSize {
			return
		}
		members, rng := all.pick(indexes[class]), rand.New(rand.NewPCG(s.Seed+s.attempts, uint64(class)))
		weight := float64(s.best.counts[class]) / float64(members.n)
		whole := floats.Sum(members.squares) - float64(members.n)*floats.Dot(members.mean, members.mean)
		for range tries {
			starts := members.seed(2, usualTries(2), rng)
			r := members.relax(s.ctx, starts, goal{iterations: s.Iterations, convergence: DefaultConvergence})
			if smaller := float64(slices.Min(r.counts)) * weight; len(r.means) == 2 && smaller >= float64(s.MinClassSize) {
				halves := [][]float64{linalg.Plus(r.means[0], members.centre), linalg.Plus(r.means[1], members.centre)}
				// The separation is seldom needed, so it copies the members again rather than hold their memory.
				separation := func() float64 { return all.pick(indexes[class]).separation(r, 0, 1) }
				found[class] = append(found[class], split{class, halves, weight * (whole - r.scatter), smaller, separation})
			}
		}
	})
	cuts := slices.Concat(found...)
	slices.SortStableFunc(cuts, func(a, b split) int { return cmp.Compare(b.gain, a.gain) })
	return cuts
}

func (cut split) applyTo(means [][]float64) [][]float64 {
	means = append(slices.Clone(means), cut.halves[1])
	means[cut.class] = cut.halves[0]
	return means
}

// merged returns means in which the partition's classes a < b are one.
func (r *partition) merged(means [][]float64, a, b int) [][]float64 {
	share := float64(r.counts[b]) / float64(max(1, r.counts[a]+r.counts[b]))
	means = slices.Clone(means)
	means[a] = floats.AddScaledTo(make([]float64, len(means[a])), means[a], share, linalg.Minus(means[b], means[a]))
	return slices.Delete(means, b, b+1)
}

// mergeCost is what merging two classes adds to the sum of squares.
func (r *partition) mergeCost(a, b int) float64 {
	gap, na, nb := floats.Distance(r.means[a], r.means[b], 2), float64(r.counts[a]), float64(r.counts[b])
	return gap * gap * na * nb / (na + nb)
}

// fitRange splits and merges until the class count is from least to most and, within that, each class is one group.
func (s *search) fitRange(least, most int) {
	const rounds = 3 // a merge can make room for another split
	// Any split helps to reach the least count. Beyond that, the halves must be distinct.
	isWanted := func(cut split, count int) bool { return count < least || cut.separation() >= splitAbove }
	for range rounds {
		for budget := mostSteps; budget > 0 && s.splitSome(3, most, isWanted); budget-- {
			s.dissolveSmall()
		}
		merges := 0
		for s.mergeOne(least, most) {
			merges++
		}
		if merges == 0 {
			return
		}
	}
}

// splitSome makes the cuts that are wanted at the count so far, those that gain most first, and reports whether any was.
func (s *search) splitSome(tries, most int, isWanted func(cut split, count int) bool) bool {
	means := s.best.means
	if len(means) >= most || s.ctx.Err() != nil {
		return false
	}
	done := map[int]bool{}
	for _, cut := range s.splits(tries, splitPoints) {
		if !done[cut.class] && len(means) < most && isWanted(cut, len(means)) {
			means, done[cut.class] = cut.applyTo(means), true
		}
	}
	if len(done) > 0 {
		s.outcome.Splits += len(done)
		s.reshape(means)
	}
	return len(done) > 0
}

func (s *search) mergeOne(least, most int) bool {
	r := s.best
	if len(r.means) <= least || s.ctx.Err() != nil {
		return false
	}
	a, b, separation := s.leastSeparated(r)
	if separation >= mergeBelow && len(r.means) <= most {
		return false
	}
	s.outcome.Merges++
	s.reshape(r.merged(r.means, a, b))
	return true
}

// leastSeparated returns the classes a < b that overlap most. A lone class has an infinite separation.
func (p *points) leastSeparated(r *partition) (a, b int, least float64) {
	a, b, least = 0, 1, math.Inf(1)
	if len(r.means) < 2 {
		return a, b, least
	}
	// Only a class's nearest or cheapest partner can overlap it much. The cheapest may be a tiny class far away.
	distance := func(i, j int) float64 { return floats.Distance(r.means[i], r.means[j], 2) }
	weighed := map[[2]int]bool{}
	for i := range r.means {
		for _, j := range []int{r.partner(i, r.mergeCost), r.partner(i, distance)} {
			pair := [2]int{min(i, j), max(i, j)}
			if weighed[pair] {
				continue
			}
			weighed[pair] = true
			if separation := p.separation(r, i, j); separation < least {
				a, b, least = pair[0], pair[1], separation
			}
		}
	}
	return a, b, least
}

// partner returns the other class with the least cost.
func (r *partition) partner(class int, cost func(a, b int) float64) int {
	costs := lists.Map(lists.Indexes(0, len(r.means)), func(other int) float64 { return cost(class, other) })
	costs[class] = math.Inf(1)
	return floats.MinIdx(costs)
}

// exchange leaves local minima: it merges the two classes that lose least by
// it and splits the one that gains most, for as long as the result is better.
func (s *search) exchange() {
	for range mostSteps {
		r, until := s.best, s.goal()
		if len(r.means) < 3 || s.ctx.Err() != nil {
			return
		}
		a, b := cluster.ClosestPair(len(r.means), r.mergeCost)
		cuts := slices.DeleteFunc(s.splits(1, splitPoints/2), func(cut split) bool { return cut.class == a || cut.class == b })
		if len(cuts) == 0 {
			return
		}
		until.beat = r.scatter * (1 - 1e-4)
		next := s.relax(s.ctx, r.merged(cuts[0].applyTo(r.means), a, b), until)
		if next.scatter > until.beat || slices.Min(next.counts) < s.MinClassSize {
			return
		}
		s.best = next
		s.outcome.Splits++
		s.outcome.Merges++
	}
}
