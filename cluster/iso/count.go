package iso

import (
	"math"

	"pcraster/internal/linalg"

	"gonum.org/v1/gonum/floats"
)

// The count within a range is that of the sample's groups, if it is a mixture of distinct ones. But most scenes are
// a continuum, where any test of two classes sits on its threshold and the seed would decide. There the
// count follows from the sum of squares, which falls steadily with it and hardly depends on the seed.
const (
	// Groups are at least this far apart, which is more than the halves of an even spread. See [points.separation].
	groupsApart = 1.75
	// Groups are no more lopsided than mostSkew. Water and land are apart too, but land is a continuum with
	// long tails. Fewer groups than the range allows count only if they are symmetric.
	mostSkew, symmetricSkew = 0.7, 0.1

	// A continuum gets the fewest classes that explain this share of its variance.
	explainedShare = 0.9
	// Halves this far apart are two classes, however little they explain, if each has this
	// share of the sample. Whether a smaller one is found is a matter of chance.
	clearlyApart, leastApartShare = 3, 0.005
)

// chooseCount goes from a partition whose count is in the range to the one that suits the data.
func (s *search) chooseCount() {
	before := *s
	s.fitRange(1, s.MaxClasses)
	count, skewLimit := len(s.best.means), mostSkew
	if count < s.Classes {
		skewLimit = symmetricSkew
	}
	_, _, separation := s.leastSeparated(s.best)
	isMixture := count > 1 && separation >= groupsApart && s.skew(s.best) <= skewLimit
	if isMixture && count >= s.Classes || s.ctx.Err() != nil {
		return
	}
	s.points, s.offset, s.best = before.points, before.offset, before.best
	s.reshaped, s.outcome = before.reshaped, before.outcome
	if isMixture {
		s.fitRange(s.Classes, s.Classes)
	} else {
		s.divideContinuum()
	}
}

// skew returns that of the most lopsided class, less what chance would give. For the offsets d from
// a class's mean it is |E(|d|²·d)| / E(|d|²)^1.5, which in one band is the usual skewness.
func (p *points) skew(r *partition) (worst float64) {
	squares, cubes := make([]float64, len(r.means)), linalg.New(len(r.means), p.bands).AllRows()
	offset := make([]float64, p.bands)
	for i, class := range r.labels[:p.n] {
		for b, mean := range r.means[class] {
			offset[b] = valueAt(p.chunks, i, b) - mean
		}
		square := floats.Dot(offset, offset)
		squares[class] += square
		floats.AddScaled(cubes[class], square, offset)
	}
	rounding := 1e-20 * floats.Sum(p.squares)
	for class, count := range r.counts {
		n := float64(count)
		if squares[class] > rounding {
			skew := floats.Norm(cubes[class], 2) / n / math.Pow(squares[class]/n, 1.5)
			byChance := 3 * math.Sqrt(6/n) // three standard errors
			worst = max(worst, skew-byChance)
		}
	}
	return worst
}

// divideContinuum splits the classes that gain most, until they explain enough or the range ends.
func (s *search) divideContinuum() {
	// Refining adds to the gain of a split. Reckoning with this many times as much keeps a round from going too far.
	const mostGain = 3
	goal := (1 - explainedShare) * (floats.Sum(s.squares) - float64(s.n)*floats.Dot(s.mean, s.mean))
	for count := 0; len(s.best.means) > count; {
		count = len(s.best.means)
		excess := s.best.scatter - goal
		isWanted := func(cut split, _ int) bool {
			if excess > 0 {
				excess -= mostGain * cut.gain
				return true
			}
			return cut.smaller >= leastApartShare*float64(s.n) && cut.separation() >= clearlyApart
		}
		if s.splitSome(1, s.MaxClasses, isWanted) {
			s.dissolveSmall()
		}
	}
}
