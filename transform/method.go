package transform

import (
	"context"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/linalg"
)

// Method is the way in which components are found.
type Method string

// The methods. The zero value means PCA.
const (
	PCA Method = "pca" // principal components, by variance
	MNF Method = "mnf" // minimum noise fraction, by signal over noise
	ICA Method = "ica" // independent components, as far from normal as can be
)

// ParseMethod reads a method's name in any letter case.
func ParseMethod(text string) (Method, error) {
	if m := Method(strings.ToLower(text)); m == PCA || m == MNF || m == ICA {
		return m, nil
	}
	return "", fmt.Errorf("%q is not pca, mnf or ica", text)
}

// Name returns the name of a component of the method, such as "PC2", "MNF2" or "IC2".
func (m Method) Name(number int) string {
	switch m {
	case MNF:
		return fmt.Sprint("MNF", number)
	case ICA:
		return fmt.Sprint("IC", number)
	}
	return fmt.Sprint("PC", number)
}

// Measure says what the method's shares are shares of.
func (m Method) Measure() string {
	if m == MNF {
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

// sphere is a map to uncorrelated scores and its inverse, a row for each
// component. The first rank scores have unit variance, and the rest none to speak of.
type sphere struct {
	weights, loadings [][]float64
	rank              int
}

// sphere returns the whitened components of a PCA model.
func (m *Model) sphere() (s sphere) {
	whitened := *m
	whitened.Whiten = true
	for k, eigenvalue := range m.Eigenvalues {
		c := whitened.Component(k + 1)
		if s.weights, s.loadings = append(s.weights, c.Weights), append(s.loadings, c.Loadings); k < m.Rank && eigenvalue > 0 {
			s.rank++
		}
	}
	return s
}

// principal returns the PCA of the model's covariance by that matrix, whatever the model's own method.
func (m *Model) principal(ctx context.Context, matrix Matrix, threads int) (*Model, error) {
	if m.Method == PCA && m.Matrix == matrix {
		return m, nil
	}
	p := &Model{Options: Options{Method: PCA, Matrix: matrix}, Source: m.Source, Covariance: m.Covariance}
	return p, p.decompose(ctx, threads)
}

// Spectrum returns the PCA that the model starts from, without its eigenvectors and rank.
func (m *Model) Spectrum() (*Model, error) {
	p := &Model{Options: Options{Method: PCA, Matrix: m.Matrix}, Source: m.Source, Covariance: m.Covariance}
	values, err := linalg.Eigenvalues(context.Background(), p.decomposed(), 1)
	p.Eigenvalues = clamped(values)
	return p, err
}

// turn replaces the leading components by combinations of them: the rows of an orthogonal matrix.
func (s sphere) turn(ctx context.Context, rotation [][]float64, threads int) error {
	left := linalg.FromRows(rotation)
	for _, rows := range [][][]float64{s.weights, s.loadings} {
		turned, err := product(ctx, threads, left, linalg.FromRows(rows[:left.Rows]))
		if err != nil {
			return err
		}
		for k, row := range turned.AllRows() {
			copy(rows[k], row)
		}
	}
	return nil
}

// stretch multiplies a component's scores by a factor.
func (s sphere) stretch(k int, factor float64) {
	floats.Scale(factor, s.weights[k])
	floats.Scale(1/factor, s.loadings[k])
}
