package transform

import (
	"cmp"
	"fmt"

	"pcraster/internal/choice"
)

// Method is the way in which components are found.
type Method string

// The methods. The zero value means PCA.
const (
	PCA Method = "pca" // principal components, by variance
	MNF Method = "mnf" // minimum noise fraction, by signal over noise
	ICA Method = "ica" // independent components, as far from normal as can be
)

// Methods are the values of a Method.
var Methods = choice.List[Method]{PCA, MNF, ICA}

// Title returns a heading for the method's components.
func (m Method) Title() string {
	return map[Method]string{PCA: "Principal components", MNF: "Minimum noise fraction components", ICA: "Independent components"}[m]
}

// MeasuresNoise reports whether the method measures each band by its noise.
func (m Method) MeasuresNoise() bool { return m == MNF }

// Name returns the name of a component of the method, such as "PC2", "MNF2" or "IC2".
func (m Method) Name(number int) string {
	return fmt.Sprint(cmp.Or(map[Method]string{MNF: "MNF", ICA: "IC"}[m], "PC"), number)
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
	if m != MNF {
		return eigenvalues
	}
	signal := make([]float64, len(eigenvalues))
	for i, v := range eigenvalues {
		signal[i] = max(0, v-1)
	}
	return signal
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
