package transform

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"pcraster/internal/textfile"
	"pcraster/transform/gaps"
)

// The metadata items of a component raster. They are in GDAL's default domain,
// the only one that survives a copy to another format.
const (
	BasisKey = "PCRASTER_BASIS"     // on the file: a [Basis]
	MarkKey  = "PCRASTER_COMPONENT" // on each band: a [Mark]
)

// Basis is what a component raster carries about its rotation as a whole. With
// each band's [Component] it is enough to invert. It grows with the band count,
// where the statistics file grows with its square.
type Basis struct {
	FormatVersion int    `json:"format_version"`
	ID            string `json:"id"`
	Method        Method `json:"method"`
	Count         int64  `json:"count"`
	Source
	Variances   []float64 `json:"variances"` // of the used bands
	Eigenvalues []float64 `json:"eigenvalues"`
	// Gaps is how the fit filled them, which classes in these components need to label the original bands.
	Gaps   *gaps.Model `json:"gaps,omitempty"`
	Kernel *Gaussian   `json:"kernel,omitempty"`
}

// Basis returns the part of the model that goes into a component raster.
func (m *Model) Basis() *Basis {
	return &Basis{
		FormatVersion: m.leastVersion(), ID: m.ID(), Method: m.Method, Count: m.Count, Source: m.scored(),
		Variances: m.Explainable(), Eigenvalues: m.Eigenvalues, Gaps: m.Gaps, Kernel: m.Kernel,
	}
}

// Mark is what one band of a component raster carries.
type Mark struct {
	Basis string `json:"basis"` // the ID of its rotation
	Component
}

// ParseBasis reads and checks a basis from its JSON.
func ParseBasis(text string) (*Basis, error) {
	var b Basis
	if err := textfile.ReadJSON([]byte(text), &b, FormatVersion); err != nil {
		return nil, err
	}
	return &b, b.Check()
}

// Check finds what would make a basis from outside give a wrong result or a panic.
func (b *Basis) Check() error {
	if len(b.Variances) != len(b.Bands) || b.Kernel == nil && len(b.Eigenvalues) != len(b.Bands) || b.Count < 2 {
		return errors.New("its variances and eigenvalues do not fit its bands")
	}
	if (b.Method == Kernel) != (b.Kernel != nil) {
		return fmt.Errorf("its kernel, or its lack, does not go with its method, %s", b.Method)
	}
	if b.Kernel != nil {
		if err := b.Kernel.Check(len(b.Bands)); err != nil {
			return err
		}
	}
	return cmp.Or(b.check(), b.Gaps.Check(len(b.Bands)))
}

// Accept returns an error unless the mark is of a component of this basis.
func (b *Basis) Accept(mark Mark) error {
	weights := len(b.Bands)
	if b.Kernel != nil {
		weights = len(b.Kernel.Landmarks)
	}
	switch {
	case mark.Basis != b.ID:
		return fmt.Errorf("it is a component of another basis (%s, not %s)", mark.Basis, b.ID)
	case mark.Number < 1 || mark.Number > len(b.Eigenvalues) || len(mark.Loadings) != len(b.Bands) || len(mark.Weights) != weights:
		return errors.New("its mark is damaged")
	}
	return nil
}

// RMSError returns, for each used band and for all together, the root mean
// square difference between the fitted pixels and their reconstruction from
// these components, after scale and offset and before rounding to a type.
func (b *Basis) RMSError(components []Component) (byBand []float64, overall float64) {
	byBand = make([]float64, len(b.Bands))
	if len(components) == len(b.Bands) {
		return byBand, 0
	}
	for i, unexplained := range b.Variances {
		for _, c := range components {
			unexplained -= c.Loadings[i] * c.Loadings[i] * c.Variance
		}
		meanSquare := max(unexplained, 0)
		if b.Method != EOF { // whose products are means already
			meanSquare *= float64(b.Count-1) / float64(b.Count)
		}
		byBand[i] = math.Sqrt(meanSquare)
		overall += meanSquare / float64(len(byBand))
	}
	return byBand, math.Sqrt(overall)
}
