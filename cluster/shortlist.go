package cluster

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// A class's likelihood takes the square of the band count for each pixel. But a Mahalanobis distance
// in a few dimensions is never more than that in all, so those few rule most classes out.
const (
	shortlistDimensions = 32
	// With fewer bands or classes than these, ruling out costs more than it saves.
	leastShortlistBands, leastShortlistClasses = 64, 8
	// Distances in the few dimensions are shrunk by this, so that rounding never rules out the best class.
	boundSafety = 0.999
)

// shortlist gives a lower bound of each class's cost.
type shortlist struct {
	project transform.Affine
	bounds  quadraticCosts
}

// newShortlist returns one without classes, on the directions that best tell the means apart, or nil if none would pay.
func newShortlist(t training) *shortlist {
	if len(t.informative) < leastShortlistBands || len(t.classes) < leastShortlistClasses {
		return nil
	}
	whiten := linalg.Over(t.whitener(t.pooledFactor), t.dimensions)
	var offsets [][]float64
	for _, mean := range t.means {
		offsets = append(offsets, times(whiten.Values, linalg.Minus(mean, t.centre), false))
	}
	between := linalg.FromRows(offsets)
	_, directions, err := linalg.Eigen(context.Background(), linalg.Chain(context.Background(), 1, between.Transposed(), between).AllRows(), 1)
	if err != nil {
		return nil
	}
	count := min(shortlistDimensions, len(t.classes)-1)
	weights := linalg.Chain(context.Background(), 1, linalg.FromRows(directions[:count]), whiten)
	return &shortlist{project: transform.Affine{W: slices.Concat(weights.AllRows()...), Centre: t.centre, Bias: make([]float64, count)}}
}

// add takes in the next class. If its few dimensions have no usable covariance, the class is never ruled out.
func (s *shortlist) add(sp *space, mean []float64, own gaussian, floor float64) {
	count, n := s.project.Outputs(), len(sp.informative)
	weights := linalg.New(count, n)
	for r := range count {
		for i, d := range sp.informative {
			weights.Row(r)[i] = s.project.W[r*sp.dimensions+d]
		}
	}
	spread := linalg.Chain(context.Background(), 1, weights, linalg.Over(own.factor.RawTriangular().Data, n).Transposed())
	covariance := linalg.Chain(context.Background(), 1, spread, spread.Transposed())
	whitener := make([]float64, count*count)
	if factor, ok := linalg.NewCholesky(mat.NewSymDense(count, slices.Concat(covariance.AllRows()...))); ok {
		mat.NewDense(count, count, whitener).Scale(boundSafety, factor.Inverse().T())
	}
	s.bounds.means = append(s.bounds.means, s.project.At(mean))
	s.bounds.whiteners = append(s.bounds.whiteners, whitener)
	s.bounds.floors = append(s.bounds.floors, floor)
}

// shortlistLabels gives each pixel the ID of its class of least cost, and computes only the costs that could be the least.
type shortlistLabels struct {
	costs   quadraticCosts
	ids     []float64
	scratch *sync.Pool // of *labelSearch
}

func (shortlistLabels) Outputs() int { return 1 }

// labelSearch is the scratch for one chunk.
type labelSearch struct {
	projected, bounds, gathered *pixel.Chunk
	first, best, least, spare   []float64 // by pixel: the class of least bound, and the best so far with its cost
	classes                     []float64 // 0, 1, 2...
	chosen, other               pixel.Mask
	indexes                     []int
}

func (l shortlistLabels) newSearch(capacity int) *labelSearch {
	plane := func() []float64 { return kernel.Aligned[float64](capacity) }
	return &labelSearch{
		projected: pixel.NewChunk(l.costs.shortlist.project.Outputs(), capacity),
		bounds:    pixel.NewChunk(len(l.ids), capacity),
		gathered:  pixel.NewChunk(len(l.costs.means[0]), capacity),
		first:     plane(), best: plane(), least: plane(), spare: plane(),
		classes: floats.Span(make([]float64, len(l.ids)), 0, float64(len(l.ids)-1)),
		chosen:  pixel.NewMask(capacity), other: pixel.NewMask(capacity),
	}
}

func (l shortlistLabels) Apply(dst, src *pixel.Chunk) {
	s, _ := l.scratch.Get().(*labelSearch)
	if s == nil || s.bounds.Capacity() != src.Capacity() {
		s = l.newSearch(src.Capacity())
	}
	defer l.scratch.Put(s)
	n := src.Padded()
	chosen, other, first := s.chosen[:len(src.Valid)], s.other[:len(src.Valid)], s.first[:n]
	s.projected.From(l.costs.shortlist.project, src)
	s.bounds.From(l.costs.shortlist.bounds, s.projected)
	kernel.ArgMin(first, s.least, s.bounds.Values, s.bounds.Stride, s.classes)
	copy(s.best, first)
	for i := range n {
		s.least[i] = math.Inf(1)
	}
	// The class of least bound is usually the best, and its cost then rules out most others.
	for k, class := range s.classes {
		kernel.Within(chosen, first, class, class)
		s.try(k, l.costs, src)
	}
	for k, class := range s.classes {
		kernel.Within(chosen, floats.SubTo(s.spare[:n], s.bounds.Plane(k), s.least[:n]), math.Inf(-1), 0)
		kernel.Within(other, first, class, class)
		chosen.Remove(other)
		s.try(k, l.costs, src)
	}
	labels := dst.Plane(0)
	for i := range src.Valid.All() {
		labels[i] = l.ids[int(s.best[i])]
	}
}

// try computes a class's cost at the chosen valid pixels, and gives it those where it is the best so far.
func (s *labelSearch) try(k int, costs quadraticCosts, src *pixel.Chunk) {
	chosen := s.chosen[:len(src.Valid)]
	chosen.Keep(src.Valid)
	s.indexes = slices.AppendSeq(s.indexes[:0], chosen.All())
	if len(s.indexes) == 0 {
		return
	}
	s.gathered.Pick(src, s.indexes)
	found := s.spare[:s.gathered.Padded()]
	kernel.Quadratic(found, s.gathered.Values, s.gathered.Stride, costs.whiteners[k], costs.means[k], costs.floors[k], true)
	for at, i := range s.indexes {
		if cost := found[at]; cost < s.least[i] || cost == s.least[i] && float64(k) < s.best[i] {
			s.least[i], s.best[i] = cost, float64(k)
		}
	}
}
