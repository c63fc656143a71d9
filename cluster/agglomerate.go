package cluster

import (
	"math"
	"slices"

	"pcraster/stats"
)

// Agglomerate merges the two pieces that lose least likelihood by it, down to
// most, and on to least for as long as the loss is below BIC's price for a class.
// It returns nil if there are too few pieces.
func Agglomerate(classes []Class, least, most int) []Class {
	if len(classes) < least {
		return nil
	}
	sp := (&Signatures{Classes: classes}).space()
	n := float64(len(sp.informative))
	price := (n + 1) * (n + 2) / 2 * math.Log(float64(pool(classes...).Count))
	// Thousands of pairs are weighed, so these two are reused.
	var shape gaussian
	var both stats.Moments
	// cost is −2·log likelihood of a Gaussian class's pixels, with its share, up to a constant.
	cost := func(m *stats.Moments) float64 {
		sp.spread(&shape, m.Count, m.CovarianceAt)
		return float64(m.Count) * (shape.logDet - 2*math.Log(float64(m.Count)))
	}
	// loss[j][i], for i < j, is what merging those pieces adds to their own costs.
	loss := make([][]float64, len(classes))
	pieces, own := make([]*stats.Moments, len(classes)), make([]float64, len(classes))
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
		i, j := ClosestPair(len(pieces), func(i, j int) float64 { return loss[j][i] })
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
	var merged []Class
	for i, m := range pieces {
		merged = append(merged, NewClass(i+1, m))
	}
	return merged
}
