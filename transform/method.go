package transform

import (
	"context"
	"fmt"
	"slices"

	"pcraster/internal/choice"
	"pcraster/internal/lists"
	"pcraster/note"
)

// Method is the way in which components are found.
type Method string

// The methods. The zero value means PCA.
const (
	PCA Method = "pca" // principal components, by variance
	MNF Method = "mnf" // minimum noise fraction, by signal over noise
	ICA Method = "ica" // independent components, as far from normal as can be
)

// methodTraits is all that tells one method from another. Only fit is required of the functions.
type methodTraits struct {
	method        Method
	prefix, title string // of its components
	measuresNoise bool
	samplePixels  int // that it needs besides the moments
	// memory is what it takes beyond a PCA, in bytes, given a sample of so many pixels.
	memory func(bands, pixels int) int64
	// fit finds all components, and refine changes them once those to keep are chosen.
	fit    func(context.Context, Evidence, Request) (*Model, error)
	refine func(context.Context, *Model, Evidence, Request) error
	// remarks says what it found that may surprise.
	remarks func(*Model) note.List
}

// methods is the table of rotations. The first is the default.
var methods []methodTraits

// Methods are the values of a Method.
var Methods choice.List[Method]

// The table is filled here since its functions refer to it.
func init() {
	methods = []methodTraits{
		{method: PCA, prefix: "PC", title: "Principal components", fit: fitPCA, remarks: remarkOnPart},
		{
			method: MNF, prefix: "MNF", title: "Minimum noise fraction components", measuresNoise: true,
			memory: regressionMemory, fit: fitMNFOrPart, remarks: remarkOnNoise,
		},
		{
			method: ICA, prefix: "IC", title: "Independent components", samplePixels: unmixingPixels,
			memory: unmixingMemory, fit: fitPCA, refine: unmixKept, remarks: remarkOnUnmixing,
		},
	}
	Methods = choice.Of(methods, func(t methodTraits) Method { return t.method })
}

func (m Method) traits() methodTraits { return methods[max(0, slices.Index(Methods, m))] }

// Title returns a heading for the method's components.
func (m Method) Title() string { return m.traits().title }

// Prefix returns what the names of the method's components start with.
func (m Method) Prefix() string { return m.traits().prefix }

// Name returns the name of a component of the method, such as "PC2", "MNF2" or "IC2".
func (m Method) Name(number int) string { return fmt.Sprint(m.Prefix(), number) }

// MeasuresNoise reports whether the method measures each band by its noise.
func (m Method) MeasuresNoise() bool { return m.traits().measuresNoise }

// SamplePixels returns how many pixels the method wants in [Evidence], or 0 if moments are enough.
func (m Method) SamplePixels() int { return m.traits().samplePixels }

// Memory returns the bytes that the method takes beyond a PCA, given a sample of so many pixels.
func (m Method) Memory(bands, pixels int) int64 {
	if memory := m.traits().memory; memory != nil {
		return memory(bands, pixels)
	}
	return 0
}

// Measure says what the method's shares are shares of.
func (m Method) Measure() string {
	if m.MeasuresNoise() {
		return "signal"
	}
	return "variance"
}

// Explained returns how much of the [Method.Measure] each component holds: its
// eigenvalue, or for MNF what of that lies above the noise's 1.
func (m Method) Explained(eigenvalues []float64) []float64 {
	if !m.MeasuresNoise() {
		return eigenvalues
	}
	return lists.Map(eigenvalues, func(v float64) float64 { return max(0, v-1) })
}

// Shares returns each component's fraction of the [Method.Measure].
func (m *Model) Shares() []float64 { return Shares(m.Method.Explained(m.Eigenvalues)) }

// Choose returns the numbers of the components to keep.
func (m *Model) Choose(keep Keep) ([]int, error) {
	return keep.Numbers(m.Method.Explained(m.Eigenvalues))
}

// Name returns the name of a component. Those that ICA did not unmix are principal components still.
func (m *Model) Name(number int) string {
	if m.Unmixing != nil && number > m.Unmixing.Components {
		return PCA.Name(number)
	}
	return m.Method.Name(number)
}
