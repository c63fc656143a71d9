package classmap

import (
	"pcraster/internal/kernel"
	"pcraster/raster/focal"
)

// MaxMajority is the longest side of a majority filter.
const MaxMajority = 99

// Majority is a [focal.Op] that gives a pixel the commonest class in the square around it. If several are
// commonest, it keeps its own. Invalid pixels do not vote, and stay invalid.
type Majority struct {
	Side    int // odd
	Classes int // how many places the legend has
}

// Margin implements [focal.Op].
func (m Majority) Margin() int { return m.Side / 2 }

// Outputs implements [focal.Op].
func (Majority) Outputs() int { return 1 }

// WorkBytes implements [focal.Op]. Each class has a row of counts.
func (m Majority) WorkBytes() int { return 1 + m.Classes/128 }

// NewWorker implements [focal.Op].
func (m Majority) NewWorker() func(dst, src *focal.Block[uint16]) {
	var rows []uint16
	return func(dst, src *focal.Block[uint16]) {
		classes, stride := m.candidates(src), src.Stride()
		padded := stride + 2*kernel.VoteStep
		rows = append(rows[:0], make([]uint16, (2+len(classes))*padded)...)
		most, leaving, counts := rows[:padded], rows[padded:][:padded], rows[2*padded:]
		// Each class keeps its count in every column of the square's rows, which slide down the block.
		for y := 1 - m.Side; y < dst.Window.Dy(); y++ {
			entering := src.Plane(0)[(y+m.Side-1)*stride:]
			if y > 0 {
				leaving = src.Plane(0)[(y-1)*stride:]
			}
			for i, class := range classes {
				kernel.SlideCounts(counts[i*padded:][:stride], entering, leaving, class)
			}
			if y < 0 {
				continue
			}
			winners, own := dst.Row(0, y), src.Row(0, y)
			copy(winners, own)
			clear(most)
			for i, class := range classes {
				kernel.Vote(winners, most, own, counts[i*padded:], m.Side, class)
			}
		}
	}
}

// candidates returns the classes that may be in a block. With few, trying all is quicker than looking.
func (m Majority) candidates(src *focal.Block[uint16]) (classes []uint16) {
	const few = 8
	isPresent := make([]bool, m.Classes+1)
	if m.Classes > few {
		for _, class := range src.Plane(0) {
			isPresent[class] = true
		}
	}
	for class := 1; class <= m.Classes; class++ {
		if isPresent[class] || m.Classes <= few {
			classes = append(classes, uint16(class))
		}
	}
	return classes
}
