package forest

import (
	"math/bits"
	"slices"
)

// split parts a node at a cut of a band. Its score is the sum, over both sides, of the squared weights of the classes
// divided by the side's weight, which rises as Gini impurity falls. A score of 0 is no split.
type split struct {
	band, cut int
	score     float64
}

// bestSplit draws bands until enough of them vary within the node.
func (g *grower) bestSplit(members []member) (best split) {
	var weight, squares int64
	for _, w := range g.total {
		weight, squares = weight+w, squares+w*w
	}
	if slices.Max(g.total) == weight {
		return split{}
	}
	for drawn, tried := 0, 0; drawn < len(g.bands) && tried < g.tries(); drawn++ {
		pick := drawn + g.rng.IntN(len(g.bands)-drawn)
		g.bands[drawn], g.bands[pick] = g.bands[pick], g.bands[drawn]
		candidate := g.bestInBand(members, g.bands[drawn], weight, squares)
		if candidate.score > 0 {
			tried++
		}
		if candidate.score > best.score {
			best = candidate
		}
	}
	return best
}

// bestInBand moves the members from right to left, bin by bin. It sorts nothing, and visits no empty bin.
func (g *grower) bestInBand(members []member, band int, weight, squares int64) split {
	bins, occupied := g.bins[band], g.occupied[:len(g.cuts[band])/64+1]
	for i, m := range members {
		bin := bins[m.pixel]
		g.nextInBin[i], g.firstInBin[bin] = g.firstInBin[bin], int32(i+1)
		occupied[bin/64] |= 1 << (bin % 64)
	}
	clear(g.left)
	best, previous := split{band: band}, 0
	var leftWeight, leftSquares int64
	for w, word := range occupied {
		for ; word != 0; word &= word - 1 {
			bin := 64*w + bits.TrailingZeros64(word)
			if leftWeight > 0 {
				score := float64(leftSquares)/float64(leftWeight) + float64(squares)/float64(weight-leftWeight)
				if score > best.score {
					best.score, best.cut = score, g.midway(band, previous, bin)
				}
			}
			for i := g.firstInBin[bin]; i > 0; i = g.nextInBin[i-1] {
				m := members[i-1]
				moved, left := int64(m.weight), g.left[m.class]
				leftSquares += moved * (2*left + moved)
				squares -= moved * (2*(g.total[m.class]-left) - moved)
				g.left[m.class], leftWeight = left+moved, leftWeight+moved
			}
			g.firstInBin[bin], previous = 0, bin
		}
	}
	clear(occupied)
	return best
}

// midway returns the cut between two bins that is nearest to the middle of their gap.
func (s *sample) midway(band, low, high int) int {
	if high == low+1 {
		return low
	}
	between := s.cuts[band][low:high]
	middle := (between[0] + between[len(between)-1]) / 2
	i, _ := slices.BinarySearch(between, middle)
	if i > 0 && middle-between[i-1] < between[i]-middle {
		i--
	}
	return low + i
}
