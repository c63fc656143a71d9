package iso

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
)

// A few wild pixels, too few for a class, would drag away the mean of whichever
// class took them. They leave the sample, and are labelled later like any other.

// setAside removes the points that out accepts.
func (s *search) setAside(out func(i int) bool) {
	kept := make([]int32, 0, s.n)
	for i := range s.n {
		if !out(i) {
			kept = append(kept, int32(i))
		}
	}
	s.outcome.Outliers += s.n - len(kept)
	s.points = s.pick(kept)
	s.offset = linalg.Plus(s.offset, s.centre)
}

// setAsideExtremes deals with values so large that the others would lose all their digits beside them.
func (s *search) setAsideExtremes() error {
	const ratio = 1e7
	lengths, origin := kernel.Aligned[float64](len(s.chunks)*perChunk), make([]float64, s.bands)
	unbounded := slices.Repeat([]float64{math.Inf(1)}, perChunk)
	for index, c := range s.chunks {
		kernel.Nearer(lengths[index*perChunk:][:c.Padded()], unbounded, c.Values, c.Stride, origin)
	}
	usual := slices.DeleteFunc(slices.Clone(lengths[:min(s.n, perChunk)]), func(v float64) bool { return v == 0 })
	slices.Sort(usual)
	limit := 1e100 // so that sums of squares stay finite
	if len(usual) > 0 {
		limit = min(limit, ratio*ratio*usual[len(usual)/2])
	}
	isExtreme := func(length float64) bool { return !(length <= limit) }
	if count := floats.Count(isExtreme, lengths[:s.n]); count >= max(2, s.MinClassSize) {
		return fmt.Errorf("%d of %d sampled pixels lie up to %.3g from the rest, too far to cluster with them; "+
			"if that is a fill value, give it with --nodata",
			count, s.n, math.Sqrt(slices.Max(lengths[:s.n])))
	}
	// Nor can a point be in a class if it is three times as far out as any with enough others beyond it.
	farthest := make([]float64, max(2, min(s.MinClassSize, s.n/100))) // ascending
	for _, length := range lengths[:s.n] {
		if length > farthest[0] {
			at, _ := slices.BinarySearch(farthest, length)
			farthest[copy(farthest, farthest[1:at])] = length
		}
	}
	if s.MinClassSize > 1 && farthest[0] > 0 {
		limit = min(limit, 9*farthest[0])
	}
	if isExtreme(farthest[len(farthest)-1]) {
		s.setAside(func(i int) bool { return isExtreme(lengths[i]) })
	}
	return nil
}

// setAsideStrays removes the points of classes that are too small and lie ten
// spreads from all that are not. If there were any, the partition must be found anew.
func (s *search) setAsideStrays() bool {
	r := s.best
	stray, reach := make([]bool, len(r.means)), 10*math.Sqrt(max(0, r.scatter)/float64(s.n))
	for j, mean := range r.means {
		nearest := math.Inf(1)
		for other, count := range r.counts {
			if count >= s.MinClassSize {
				nearest = min(nearest, floats.Distance(mean, r.means[other], 2))
			}
		}
		stray[j] = r.counts[j] > 0 && r.counts[j] < min(s.MinClassSize, max(2, s.n/100)) && nearest > reach && !math.IsInf(nearest, 0)
	}
	if !slices.Contains(stray, true) {
		return false
	}
	s.setAside(func(i int) bool { return stray[r.labels[i]] })
	for _, mean := range r.means {
		floats.Sub(mean, s.centre)
	}
	return true
}
