package transform

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/note"
	"pcraster/stats"
)

// DominantPixels is the kind of the warning that a few pixels hold most of a leading component's variance.
const DominantPixels = "dominant-pixels"

// Leading returns the numbers of the components that make the colour composite, as far as they vary.
func (m *Model) Leading() []int {
	return slices.DeleteFunc([]int{1, 2, 3}, func(k int) bool { return k > m.Rank || m.Eigenvalues[k-1] <= 0 })
}

// suspect is the part with the most scatter among those that a few pixels dominate.
type suspect struct {
	name, warning string
	moments       *stats.Moments // in the pool's order
	scatter       float64
}

func (s *suspect) consider(name string, part *Model, order []int) {
	i := slices.IndexFunc(part.Notes, func(n note.Note) bool { return n.Kind == DominantPixels })
	if scatter := float64(part.Population) * floats.Sum(part.Variances()); i >= 0 && scatter > s.scatter {
		*s = suspect{name, part.Notes[i].Text, part.moments(order), scatter}
	}
}

// Dominance repeats a part's warning of dominant pixels, if that part holds most of a leading component of m,
// the pooled fit. A few pixels that rule one small part of many are no concern of the whole.
func (p *Pool) Dominance(m *Model) []note.Note {
	s := p.suspect
	if s.moments == nil {
		return nil
	}
	covariance := s.moments.Covariance()
	for _, c := range m.Pick(m.Leading()) {
		var variance float64
		for i, row := range covariance {
			variance += c.Weights[i] * floats.Dot(row, c.Weights)
		}
		if variance*float64(s.moments.Count-1) > c.Variance*float64(p.Moments.Count-1)/2 {
			text := s.name + " holds most of the variance of " + m.Name(c.Number) + ", and in its own fit " + s.warning
			return []note.Note{{Kind: DominantPixels, Text: text, Warning: true}}
		}
	}
	return nil
}
