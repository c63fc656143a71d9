package iso

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"

	"gonum.org/v1/gonum/floats"

	"pcraster/cluster"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// partition gives each point to the nearest of some means, which are in turn their points' means.
type partition struct {
	means   [][]float64
	counts  []int
	labels  []int16 // an index into means for each point, and then padding
	scatter float64 // the within-class sum of squares

	iterations int
	unchanged  float64 // the share of points that kept their class in the last one
}

func byScatter(a, b *partition) int { return cmp.Compare(a.scatter, b.scatter) }

// goal says how [points.relax] goes on, and until when.
type goal struct {
	iterations  int
	convergence float64
	// beat, unless 0, is a scatter below which the result must fall to be of use.
	beat float64
	// isPlain keeps to Lloyd's own steps.
	isPlain bool
}

const (
	// Means creep the same way for many iterations. So a long step goes overshoot times
	// as far as Lloyd's, plus this share of the step before: Polyak's heavy ball.
	overshoot, momentum = 1.8, 0.45
	// A long step moves about so many times the points of a plain one.
	longStepMoves = 3
	// Only plain steps are sure to come to rest, so after so many that gain nothing, all are plain.
	mostSetbacks = 4
	// A run gives up if so many more gains like its last would not do.
	patience = 20
)

// relax runs Lloyd's iterations from those means. A mean that attracts no point stays where it is, with a count of 0.
func (p *points) relax(ctx context.Context, means [][]float64, until goal) *partition {
	r := &partition{means: lists.Map(means, slices.Clone), labels: make([]int16, len(p.chunks)*perChunk)}
	plane := kernel.Aligned[float64](perChunk)
	sums, nearest := newClassSums(len(means), p.bands), newNearestMean(len(means), p.bands)
	for setbacks, wasLong := 0, false; ; {
		nearest.set(r.means)
		moved := 0
		for index, c := range p.chunks {
			found, labels := plane[:c.Padded()], r.labels[index*perChunk:]
			nearest.find(found, c)
			if r.iterations == 0 {
				sums.label(labels, found, c)
				moved += c.Len
			} else {
				moved += sums.relabel(labels, found, c)
			}
		}
		before := r.scatter
		r.iterations++
		r.unchanged = 1 - float64(moved)/float64(p.n)
		r.scatter = floats.Sum(p.squares) - sums.explained()
		gain := before - r.scatter
		isHopeless := until.beat > 0 && r.iterations > 2 && gain > 0 && r.scatter-patience*gain > until.beat
		// If no point moves after a long step, some may still move for the true means.
		hasConverged := r.unchanged >= until.convergence && (moved > 0 || !wasLong)
		isDone := isHopeless || r.iterations >= until.iterations || hasConverged || ctx.Err() != nil
		if gain <= 0 {
			setbacks++
		}
		// Steps are plain at first, after one that did harm, and near the end.
		isNearEnd := 1-r.unchanged < longStepMoves*(1-min(until.convergence, DefaultConvergence))
		wasLong = !isDone && !until.isPlain && gain > 0 && setbacks <= mostSetbacks && !isNearEnd
		sums.advance(r.means, wasLong)
		if isDone {
			r.counts = sums.counts
			return r
		}
	}
}

// members returns the indexes of each class's points, or of the first most of them.
func (p *points) members(r *partition, most int) [][]int32 {
	indexes := make([][]int32, len(r.means))
	for class, count := range r.counts {
		indexes[class] = make([]int32, 0, min(count, most))
	}
	for i, class := range r.labels[:p.n] {
		if len(indexes[class]) < most {
			indexes[class] = append(indexes[class], int32(i))
		}
	}
	return indexes
}

// separation says how far apart two classes are along the line through their
// means: the gap over the sum of their standard deviations there. The halves of
// one Gaussian have 1.32, and those of an even spread 1.73. Few points in many
// bands always leave some gap, which is discounted.
func (p *points) separation(r *partition, a, b int) float64 {
	along := linalg.Minus(r.means[a], r.means[b])
	squares := make([]float64, len(r.means))
	for i, label := range r.labels[:p.n] {
		if class := int(label); class == a || class == b {
			d := 0.0
			for band, w := range along {
				d += w * (valueAt(p.chunks, i, band) - r.means[class][band])
			}
			squares[class] += d * d / float64(r.counts[class])
		}
	}
	byChance := 1 + math.Sqrt(float64(p.bands)/float64(r.counts[a]+r.counts[b]))
	return floats.Dot(along, along) / (math.Sqrt(squares[a]) + math.Sqrt(squares[b])) / byChance
}

// nearestMean labels each point x with the index of the mean m of least |m|² − 2·m·x.
type nearestMean struct {
	costs   transform.Affine
	indexes []float64
	table   []float64    // the same for the fused kernel
	planes  *pixel.Chunk // of the costs, where the bands are too many for that
}

func newNearestMean(means, bands int) *nearestMean {
	n := &nearestMean{indexes: lists.Map(lists.Indexes(0, means), func(j int) float64 { return float64(j) })}
	if bands > kernel.MostFusedBands {
		n.planes = pixel.NewChunk(means, perChunk)
	}
	return n
}

func (n *nearestMean) set(means [][]float64) {
	bands := len(means[0])
	n.costs = cluster.LinearCosts(means, make([]float64, bands), nil)
	n.table = n.table[:0]
	for j, bias := range n.costs.Bias {
		n.table = append(n.table, n.indexes[j], bias)
		n.table = append(n.table, n.costs.W[j*bands:][:bands]...)
	}
}

// find fills found, which is as long as the chunk's planes.
func (n *nearestMean) find(found []float64, c *pixel.Chunk) {
	if n.planes == nil {
		kernel.LeastLinear(found, c.Values, c.Stride, n.costs.Centre, n.table)
	} else {
		n.costs.Apply(n.planes, c)
		kernel.ArgMin(found, n.planes.Values, n.planes.Values, n.planes.Stride, n.indexes)
	}
}

// usualTries is the customary number of candidates for each of k means.
func usualTries(k int) int { return 2 + int(math.Log(float64(k))) }

// seed chooses up to k starting means by greedy k-means++: each is the best of so
// many tries, points drawn in proportion to their squared distance from those chosen.
// It returns fewer if the points have fewer distinct values.
func (p *points) seed(k, tries int, rng *rand.Rand) (means [][]float64) {
	// nearest is that squared distance, and 0 for padding. weights is its sum over each chunk.
	nearest, weights := kernel.Aligned[float64](len(p.chunks)*perChunk), make([]float64, len(p.chunks))
	for i := range p.n {
		nearest[i] = math.Inf(1)
	}
	own := func(index int) []float64 { return nearest[index*perChunk:][:p.chunks[index].Padded()] }
	add := func(mean []float64) {
		for index, c := range p.chunks {
			weights[index] = kernel.Nearer(own(index), own(index), c.Values, c.Stride, mean)
		}
		means = append(means, mean)
	}
	candidates, unwanted := make([][]float64, tries), kernel.Aligned[float64](perChunk)
	for add(p.at(rng.IntN(p.n))); len(means) < k && floats.Sum(weights) > 0; {
		for i := range candidates {
			index := draw(weights, floats.Sum(weights), rng)
			candidates[i] = p.at(index*perChunk + draw(own(index), weights[index], rng))
		}
		totals := make([]float64, len(candidates))
		for index, c := range p.chunks {
			for i, candidate := range candidates {
				totals[i] += kernel.Nearer(unwanted[:c.Padded()], own(index), c.Values, c.Stride, candidate)
			}
		}
		add(candidates[floats.MinIdx(totals)])
	}
	return means
}

// draw returns an index, in proportion to weights that add up to total.
func draw(weights []float64, total float64, rng *rand.Rand) (index int) {
	left := rng.Float64() * total
	for i, weight := range weights {
		if weight > 0 { // so that rounding cannot end on one without
			if index, left = i, left-weight; left < 0 {
				break
			}
		}
	}
	return index
}
