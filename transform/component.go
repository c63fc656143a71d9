package transform

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// Component is one axis of a rotation. Its score is Weights·(x − mean) + Centre,
// and it adds Loadings·(score − Centre) to the mean in a reconstruction.
// With a kernel, x is the pixel's likeness to each landmark.
type Component struct {
	Number   int       `json:"number"` // from 1
	Centre   float64   `json:"centre"`
	Variance float64   `json:"variance"` // of the score, over the fitted pixels
	Loadings []float64 `json:"loadings"`
	Weights  []float64 `json:"weights"`
}

// Component returns the component of that number, from 1.
func (m *Model) Component(number int) Component {
	vector, eigenvalue := m.Eigenvectors[number-1], m.Eigenvalues[number-1]
	c := Component{Number: number, Variance: eigenvalue, Weights: slices.Clone(vector), Loadings: slices.Clone(vector)}
	if !m.Method.traits().isOrthogonal {
		c.Loadings = slices.Clone(m.Loadings[number-1])
	}
	divisor, varies := 1.0, number <= m.Rank && eigenvalue > 0
	switch {
	case m.Method.IsMeanMap(number, len(m.Bands)):
		divisor = math.Sqrt(float64(len(m.Bands)))
	case varies && m.Method == ICA:
		c.Variance = 1
	case varies && m.Whiten:
		divisor, c.Variance = math.Sqrt(eigenvalue), 1
	}
	factors := slices.Repeat([]float64{divisor}, max(len(c.Weights), len(c.Loadings)))
	if m.Method.traits().isOrthogonal { // other methods' weights have the bands' divisors in them
		floats.Mul(factors, m.divisors())
	}
	floats.Div(c.Weights, factors[:len(c.Weights)])
	floats.Mul(c.Loadings, factors[:len(c.Loadings)])
	if m.Uncentered {
		c.Centre = floats.Dot(c.Weights, m.Mean)
	}
	return c
}

// divisors returns what each band is divided by before the decomposition.
func (m *Model) divisors() []float64 { return m.divisorsFor(m.Matrix) }

func (m *Model) divisorsFor(matrix Matrix) []float64 {
	divisors := m.Variances()
	for b, variance := range divisors {
		divisors[b] = 1
		if matrix == Correlation && variance > 0 {
			divisors[b] = math.Sqrt(variance)
		}
	}
	return divisors
}

// Pick returns the components of those numbers.
func (m *Model) Pick(numbers []int) []Component {
	return lists.Map(numbers, m.Component)
}

// Forward returns the map from the used bands, after scale and offset, to the components' scores.
func (s Source) Forward(components []Component) Affine {
	a := Affine{W: make([]float64, 0, len(components)*len(s.Mean)), Centre: s.Mean}
	for _, c := range components {
		a.W, a.Bias = append(a.W, c.Weights...), append(a.Bias, c.Centre)
	}
	return a
}

// Inverse returns the map from the components' scores to the best estimate of
// the used bands, after scale and offset. Absent components stay at their mean.
func (s Source) Inverse(components []Component) Affine {
	a := Affine{W: make([]float64, 0, len(components)*len(s.Mean)), Bias: s.Mean}
	a.Centre = lists.Map(components, func(c Component) float64 { return c.Centre })
	for b := range s.Mean {
		for _, c := range components {
			a.W = append(a.W, c.Loadings[b])
		}
	}
	return a
}

// Forward is [Source.Forward] for the model's components.
func (m *Model) Forward(components []Component) Affine { return m.scored().Forward(components) }

// Inverse is [Source.Inverse] for the model's components.
func (m *Model) Inverse(components []Component) Affine { return m.scored().Inverse(components) }

// Shares returns each eigenvalue's fraction of their sum, or zeros if that is zero.
func Shares(eigenvalues []float64) []float64 {
	shares := make([]float64, len(eigenvalues))
	if total := floats.Sum(eigenvalues); total > 0 {
		for i, v := range eigenvalues {
			shares[i] = v / total
		}
	}
	return shares
}

// ID identifies the rotation. It ignores signs, which each component's mark records for itself.
func (m *Model) ID() string {
	h := sha256.New()
	_, _ = fmt.Fprintln(h, m.Method, m.Matrix, m.Whiten, m.Uncentered)
	for _, row := range append([][]float64{m.Mean, m.Eigenvalues}, m.Eigenvectors...) {
		_ = binary.Write(h, binary.LittleEndian, lists.Map(row, math.Abs)) // a hash cannot fail
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}

// Scores returns the map from the stored values of the model's bands to those components.
func (m *Model) Scores(numbers []int) pixel.Op {
	scale, offset := bands.Scaling(m.Used(), m.Raw)
	return (&Basis{Source: m.scored(), Kernel: m.Kernel}).Scores(m.Pick(numbers), scale, offset)
}

// Keeping returns a shallow copy of the model that keeps those components.
func (m *Model) Keeping(numbers []int) *Model {
	kept := *m
	kept.Components = numbers
	return &kept
}
