// Package transform turns moments into a rotation, chooses components, gives
// the forward and inverse maps, and reads and writes the statistics file.
package transform

import (
	"encoding/json"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/transform/gaps"
)

// FormatVersion is the newest version of the statistics file, and of the marks
// in a component raster. Only the methods that came with version 2 write it.
const FormatVersion = 2

// Model is a fitted rotation with all that went into it: the statistics file.
// With n used bands, vectors have n values in the order of Bands.
type Model struct {
	FormatVersion int `json:"format_version"`
	Options
	// Count is the number of pixels fitted, and Population of those that are valid.
	Count      int64        `json:"count"`
	Population int64        `json:"population"`
	Pixels     pixel.Census `json:"pixels"`
	// ZeroIsFill says that pixels that are 0 in all bands were taken as fill.
	ZeroIsFill bool `json:"zero_is_fill"`
	// Parts identifies the scenes that were pooled, so that none is pooled twice.
	Parts []string    `json:"parts"`
	Notes []note.Note `json:"notes"`

	Source
	Covariance [][]float64 `json:"covariance"` // divided by Count-1
	// Eigenvalues descend and are never negative. For MNF they are signal and noise
	// over noise, and for ICA the variance that each component accounts for.
	Eigenvalues []float64 `json:"eigenvalues"`
	// Eigenvectors has a row for each component: a unit vector for PCA, and else its weights.
	Eigenvectors [][]float64 `json:"eigenvectors"`
	// Loadings are the rows that undo those weights. PCA and EOFs have none: their eigenvectors undo themselves.
	Loadings  [][]float64 `json:"loadings,omitempty"`
	Noise     *Noise      `json:"noise,omitempty"`     // for MNF
	Unmixing  *Unmixing   `json:"unmixing,omitempty"`  // for ICA
	Anomalies *Anomalies  `json:"anomalies,omitempty"` // for EOFs
	Kernel    *Gaussian   `json:"kernel,omitempty"`    // for kernel PCA, whose weights are those of its landmarks
	// Differences are kept where they are not the noise, since a merge may yet need them.
	Differences *Differences `json:"differences,omitempty"`
	Robust      *Robust      `json:"robust,omitempty"`
	// Gaps fills the bands that a pixel lacks. With it, all statistics are of the filled pixels.
	Gaps *gaps.Model `json:"gaps,omitempty"`
	// Rank counts the correlation matrix's eigenvalues above 1e-10 of the largest.
	Rank int `json:"rank"`
	// Components are the numbers, from 1, that the fitting run kept.
	Components []int `json:"components"`
}

// droppedBands is a list whose JSON is never null.
type droppedBands []bands.Dropped

func (d droppedBands) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]bands.Dropped{}, d...))
}

// Source describes the bands that were rotated: all that is needed to write them again.
type Source struct {
	// Raw says that declared scales and offsets were ignored.
	Raw bool `json:"raw"`
	// StackSize counts the bands of the input, used or not.
	StackSize int          `json:"stack_size"`
	Bands     []Band       `json:"bands"`
	Dropped   droppedBands `json:"dropped_bands"`
	Mean      []float64    `json:"mean"`
}

// Band is a used band with the range of its valid values, after scale and offset.
type Band struct {
	bands.Band
	Minimum float64 `json:"minimum"`
	Maximum float64 `json:"maximum"`
}

// Used returns the identities of the used bands.
func (s Source) Used() []bands.Band {
	return lists.Map(s.Bands, func(b Band) bands.Band { return b.Band })
}

// Variances returns the variance of each used band.
func (m *Model) Variances() []float64 { return diagonal(m.Covariance) }

// Explainable returns what the components of each used band add up to: its variance or, for EOFs, its mean squared anomaly.
func (m *Model) Explainable() []float64 {
	if m.Anomalies != nil {
		return diagonal(m.Anomalies.Products)
	}
	return m.Variances()
}

func diagonal(matrix [][]float64) []float64 {
	values := make([]float64, len(matrix))
	for i, row := range matrix {
		values[i] = row[i]
	}
	return values
}

// scored returns the source with the mean that scores are measured from. The weights
// of an EOF sum to zero, and so take out each pixel's own mean in place of each band's.
func (m *Model) scored() Source {
	source := m.Source
	if m.Anomalies != nil {
		source.Mean = make([]float64, len(m.Mean))
	}
	return source
}
