package iso

import (
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// classSums are the count of each class's points and their sums, from which its mean moves.
type classSums struct {
	counts []int
	sums   [][]float64 // by band, then class
	steps  []float64   // the last stride of each mean in each band

	changed pixel.Mask // scratch for one chunk
	moves   []move
}

// move takes a chunk's point from one class to another.
type move struct{ index, from, to int16 }

func newClassSums(classes, bands int) *classSums {
	sums := slices.Collect(slices.Chunk(make([]float64, bands*classes), classes))
	return &classSums{
		counts: make([]int, classes), sums: sums, steps: make([]float64, classes*bands),
		changed: pixel.NewMask(perChunk), moves: make([]move, perChunk),
	}
}

// label gives a chunk's points their first labels, those that were found.
func (s *classSums) label(labels []int16, found []float64, c *pixel.Chunk) {
	kernel.Narrow(labels, found)
	labels, counts := labels[:c.Len], s.counts
	for _, class := range labels {
		counts[class]++
	}
	for b, sums := range s.sums {
		for i, v := range c.Plane(b)[:len(labels)] {
			sums[labels[i]] += v
		}
	}
}

// relabel is label for later times, and returns how many points moved. Few do, so only they touch the sums.
func (s *classSums) relabel(labels []int16, found []float64, c *pixel.Chunk) int {
	changed, moves := s.changed[:len(c.Valid)], s.moves[:0]
	kernel.Differ(changed, found, labels)
	changed.Keep(c.Valid)
	for i := range changed.All() {
		m := move{int16(i), labels[i], int16(found[i])}
		moves, labels[i] = append(moves, m), m.to
		s.counts[m.from]--
		s.counts[m.to]++
	}
	for b := 0; b < c.Bands && len(moves) > 0; b++ {
		plane, sums := c.Plane(b), s.sums[b]
		for _, m := range moves {
			sums[m.from] -= plane[m.index]
			sums[m.to] += plane[m.index]
		}
	}
	return len(moves)
}

// explained is how much less the points' squared distances from their class means are than their squared lengths.
func (s *classSums) explained() (total float64) {
	for _, sums := range s.sums {
		for class, sum := range sums {
			if s.counts[class] > 0 {
				total += sum * sum / float64(s.counts[class])
			}
		}
	}
	return total
}

// advance moves each mean to that of its class, as Lloyd does, or by a long step beyond. One without points stays.
func (s *classSums) advance(means [][]float64, isLong bool) {
	for j, mean := range means {
		if s.counts[j] == 0 {
			continue
		}
		steps := s.steps[j*len(mean):]
		for b, sums := range s.sums {
			target := sums[j] / float64(s.counts[j])
			if isLong {
				steps[b] = overshoot*(target-mean[b]) + momentum*steps[b]
				mean[b] += steps[b]
			} else {
				mean[b], steps[b] = target, 0
			}
		}
	}
}
