package iso

import (
	"context"
	"math/rand/v2"
	"slices"

	"pcraster/cluster"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// The least sum of squares would rather halve a large class than give a small,
// distinct one a class of its own. So a second search looks for separate groups:
// it cuts the sample into many pieces and merges those by Gaussian likelihood.
// Its result stands only if the groups hardly overlap and are nearly as compact.
// Most real scenes are a continuum, and keep their k-means classes.
const (
	groupPoints, piecesPerGroup = 10_000, 5
	// Pieces need only be small, so their starts are chosen with little care.
	triesPerPiece = 2
	groupAttempts = 3
	// Nearly any scene falls into two groups, such as water and the rest. They count only if one is this rare.
	rareShare = 0.05
	// Beyond these, the pieces are too many, or too small for a covariance.
	mostGroups, mostGroupBands = 24, 32

	leastCertainty = 0.985 // the mean posterior of the chosen class
	mostScatter    = 1.35  // relative to k-means with as many classes
)

// separateGroups returns the groups that the points fall into, or nil unless there are from least to most.
func (p *points) separateGroups(ctx context.Context, least, most, minSize int, rng *rand.Rand) []cluster.Class {
	if most < 2 || most > mostGroups || p.bands > mostGroupBands {
		return nil
	}
	least = max(least, 2)
	// Where groups are distinct but one is too small, other pieces may do better. A continuum ends at the first attempt.
	for range groupAttempts {
		groups := p.distinctGroups(ctx, least, most, rng)
		if groups == nil || len(groups) == 2 && float64(min(groups[0].Count, groups[1].Count)) > rareShare*float64(p.n) {
			return nil
		}
		if len(groups) >= least && !slices.ContainsFunc(groups, func(c cluster.Class) bool { return c.Count < int64(minSize) }) {
			return groups
		}
	}
	return nil
}

// distinctGroups returns groups that are compact and hardly overlap, or nil. Some may have lost their points.
func (p *points) distinctGroups(ctx context.Context, least, most int, rng *rand.Rand) []cluster.Class {
	some := p.leading(groupPoints)
	starts := some.leading(groupPoints/2).seed(piecesPerGroup*(most+1), triesPerPiece, rng)
	pieces := some.relax(ctx, starts, goal{iterations: 20, convergence: 0.98})
	groups := cluster.Agglomerate(some.measure(pieces.labels), least, most)
	if groups == nil {
		return nil
	}
	starts = some.seed(len(groups), usualTries(len(groups)), rng)
	if scatterOf(groups) > mostScatter*some.relax(ctx, starts, goal{iterations: 30, convergence: 0.99}).scatter {
		return nil
	}
	const rounds = 10
	for range rounds {
		groups, _ = some.reassign(groups)
	}
	groups, certainty := p.reassign(groups)
	if certainty < leastCertainty {
		return nil
	}
	return groups
}

func scatterOf(classes []cluster.Class) (sum float64) {
	for _, c := range classes {
		for b, row := range c.Covariance {
			sum += row[b] * float64(c.Count-1)
		}
	}
	return sum
}

// reassign gives each point to the most probable of some classes, which are numbered from 1.
// It returns the new classes and the mean of that probability.
func (p *points) reassign(classes []cluster.Class) (next []cluster.Class, certainty float64) {
	s := &cluster.Signatures{Classes: classes}
	c := s.Classifier(cluster.Likelihood, s.SamplePriors(), false)
	costs, posteriors := pixel.NewChunk(len(classes), perChunk), pixel.NewChunk(len(classes), perChunk)
	label := pixel.NewChunk(1, perChunk)
	labelOp, posteriorOp := c.Label(0), c.Probability()
	labels := make([]int16, len(p.chunks)*perChunk)
	for index, chunk := range p.chunks {
		costs.From(c.Costs, chunk)
		label.From(labelOp, costs)
		posteriors.From(posteriorOp, costs)
		kernel.Narrow(labels[index*perChunk:], label.Plane(0))
		for i, id := range label.Plane(0)[:chunk.Len] {
			certainty += posteriors.Plane(int(id) - 1)[i] / float64(p.n)
		}
	}
	return p.measure(labels), certainty
}
