package cluster

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
	"pcraster/stats"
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
func (p *points) separateGroups(ctx context.Context, least, most, minSize int, rng *rand.Rand) []Class {
	if most < 2 || most > mostGroups || p.bands > mostGroupBands {
		return nil
	}
	least = max(least, 2)
	// Where groups are distinct but one has withered, the pieces were unlucky. A continuum ends at the first attempt.
	for range groupAttempts {
		groups := p.distinctGroups(ctx, least, most, rng)
		if groups == nil || len(groups) == 2 && float64(min(groups[0].Count, groups[1].Count)) > rareShare*float64(p.n) {
			return nil
		}
		if len(groups) >= least && !slices.ContainsFunc(groups, func(c Class) bool { return c.Count < int64(minSize) }) {
			return groups
		}
	}
	return nil
}

// distinctGroups returns groups that are compact and hardly overlap, or nil. Some may have lost their points.
func (p *points) distinctGroups(ctx context.Context, least, most int, rng *rand.Rand) []Class {
	some := p.leading(groupPoints)
	starts := some.leading(groupPoints/2).seed(piecesPerGroup*(most+1), triesPerPiece, rng)
	groups := agglomerate(some.measure(some.relax(ctx, starts, goal{iterations: 20, convergence: 0.98}).labels), least, most)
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

func scatterOf(classes []Class) (sum float64) {
	for _, c := range classes {
		for b, row := range c.Covariance {
			sum += row[b] * float64(c.Count-1)
		}
	}
	return sum
}

// agglomerate merges the two pieces that lose least likelihood by it, down to
// most, and on to least for as long as the loss is below BIC's price for a class.
// It returns nil if there are too few pieces.
func agglomerate(classes []Class, least, most int) []Class {
	if len(classes) < least {
		return nil
	}
	sp := (&Signatures{Classes: classes}).space()
	n := float64(len(sp.informative))
	price := (n + 1) * (n + 2) / 2 * math.Log(float64(pool(classes...).Count))
	// Thousands of pairs are weighed, all in this room.
	var shape gaussian
	var both stats.Moments
	// cost is −2·log likelihood of a Gaussian class's pixels, with its share, up to a constant.
	cost := func(m *stats.Moments) float64 {
		sp.spread(&shape, m.Count, m.CovarianceAt)
		return float64(m.Count) * (shape.logDet - 2*math.Log(float64(m.Count)))
	}
	// loss[j][i], for i < j, is what merging those pieces adds to their own costs.
	pieces, own, loss := make([]*stats.Moments, len(classes)), make([]float64, len(classes)), make([][]float64, len(classes))
	weigh := func(i, j int) {
		both.Set(pieces[i])
		both.Merge(pieces[j])
		loss[j][i] = cost(&both) - own[i] - own[j]
	}
	for j, c := range classes {
		pieces[j] = c.moments()
		own[j], loss[j] = cost(pieces[j]), make([]float64, j)
		for i := range j {
			weigh(i, j)
		}
	}
	for len(pieces) > least {
		i, j := closestPair(len(pieces), func(i, j int) float64 { return loss[j][i] })
		if len(pieces) <= most && loss[j][i] > price {
			break
		}
		pieces[i].Merge(pieces[j])
		own[i] = cost(pieces[i])
		for later := j + 1; later < len(loss); later++ {
			loss[later] = slices.Delete(loss[later], j, j+1)
		}
		pieces, own, loss = slices.Delete(pieces, j, j+1), slices.Delete(own, j, j+1), slices.Delete(loss, j, j+1)
		for other := range pieces {
			if other != i {
				weigh(min(i, other), max(i, other))
			}
		}
	}
	return classesOf(pieces)
}

// reassign gives each point to its most probable class, and returns the new classes and the mean of that probability.
func (p *points) reassign(classes []Class) (next []Class, certainty float64) {
	s := &Signatures{Classes: classes}
	c := s.Classifier(Likelihood, s.SamplePriors(), false)
	costs, posteriors, label := pixel.NewChunk(len(classes), perChunk), pixel.NewChunk(len(classes), perChunk), pixel.NewChunk(1, perChunk)
	labelOp, posteriorOp := c.Label(0), c.Probability()
	labels := make([]int16, len(p.chunks)*perChunk)
	for index, chunk := range p.chunks {
		costs.From(c.Costs, chunk)
		label.From(labelOp, costs)
		posteriors.From(posteriorOp, costs)
		kernel.Narrow(labels[index*perChunk:], label.Plane(0))
		for i, id := range label.Plane(0)[:chunk.Len] {
			certainty += posteriors.Plane(slices.Index(c.ids, id))[i] / float64(p.n)
		}
	}
	return p.measure(labels), certainty
}
