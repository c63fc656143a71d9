package transform

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/linalg"
	"pcraster/note"
)

// Anomalies summarise a series once each pixel has lost its own mean over time.
type Anomalies struct {
	// Area is that of the pixels in square metres, or their count on a grid that has no unit.
	Area float64 `json:"area"`
	// Products are the means, weighted by area, of one date's anomaly times another's.
	Products [][]float64 `json:"products"`
}

// NewAnomalies returns H·(C + m·mᵀ)·H, where H centres a series, and the mean m and the covariance C
// are weighted by area. C is divided by the sum of the weights, and becomes the products.
func NewAnomalies(area float64, mean []float64, covariance [][]float64) *Anomalies {
	centred := func(series []float64) []float64 {
		floats.AddConst(-floats.Sum(series)/float64(len(series)), series)
		return series
	}
	rowMeans, departures := make([]float64, len(mean)), centred(slices.Clone(mean))
	for i, row := range covariance {
		rowMeans[i] = floats.Sum(row) / float64(len(row))
	}
	centred(rowMeans)
	for i, row := range covariance {
		floats.Sub(centred(row), rowMeans)
		floats.AddScaled(row, departures[i], departures)
		row[i] = max(0, row[i])
		for j := range i {
			covariance[j][i] = row[j]
		}
	}
	return &Anomalies{area, covariance}
}

// pooled returns the anomalies of both, for the bands of a, which are those of other in that order. a may be nil.
func (a *Anomalies) pooled(other *Anomalies, order []int) *Anomalies {
	products := reorderedMatrix(other.Products, order)
	if a == nil {
		return &Anomalies{other.Area, products}
	}
	area := a.Area + other.Area
	for i, row := range scaled(other.Area/area, products) {
		floats.AddScaled(row, a.Area/area, a.Products[i])
	}
	return &Anomalies{area, products}
}

const leastDates = 3

// anomaliesMemory is that of the weighted sums, the products and their lowered copy.
func anomaliesMemory(bands, _ int) int64 { return 3 * 8 * int64(bands) * int64(bands) }

// fitEOF finds the eigenvectors of the anomalies' products. The last is constant, and gives each pixel's mean.
func fitEOF(ctx context.Context, e Evidence, r Request) (*Model, error) {
	n := len(e.Bands)
	if n < leastDates {
		return nil, fmt.Errorf("EOFs need a series of %d or more dates, a band for each, and this has %d; "+
			"to compare two dates, use 'pcraster change'", leastDates, n)
	}
	if e.Anomalies == nil {
		return nil, errors.New("EOFs weigh each pixel by its area, so every part must be fitted with --method eof")
	}
	m, err := describe(e.Bands, e.Moments, r.Options)
	if err != nil {
		return nil, err
	}
	m.Method, m.Anomalies = EOF, e.Anomalies
	total := floats.Sum(m.Explainable())
	rounding := 1e-13*floats.Sum(m.Variances()) + 1e-28*floats.Dot(m.Mean, m.Mean)
	if !(total > rounding) && !r.IsPart {
		return nil, errors.New("no pixel changes from date to date, so there are no EOFs")
	}
	// The constant series has the eigenvalue 0. Lowering that keeps it apart from any other that has.
	lowered := linalg.FromRows(m.Anomalies.Products)
	floats.AddConst(-max(total, rounding, 1e-300)/float64(n), lowered.Values)
	if m.Eigenvalues, m.Eigenvectors, err = eigen(ctx, lowered.AllRows(), r.Threads); err != nil {
		return nil, err
	}
	m.Rank = countAbove(m.Eigenvalues, max(rankTolerance*m.Eigenvalues[0], rounding))
	return m, nil
}

// IsMeanMap reports whether the component of that number, of so many, is no pattern but each pixel's mean over time.
func (m Method) IsMeanMap(number, components int) bool { return m == EOF && number == components }

func checkEOF(m *Model) error {
	switch a := m.Anomalies; {
	case !isMatrix(a.Products, len(m.Bands), len(m.Bands)) || !(a.Area > 0):
		return fmt.Errorf("its anomalies are not for %d bands, or have no area", len(m.Bands))
	case m.Matrix != Covariance || m.Uncentered || m.Loadings != nil:
		return errors.New("its matrix, centring or loadings are not those of EOFs")
	}
	return m.checkDecomposition()
}

func remarkOnSeries(m *Model) (notes note.List) {
	used := m.Used()
	isOther := func(b bands.Band) bool { return b.Wavelength != used[0].Wavelength || b.Unit != used[0].Unit }
	if slices.ContainsFunc(used, isOther) || datesOf(used) > 0 && datesOf(used) < len(used) {
		notes.Warn("series", "EOFs take each band as one date of the same quantity, but these differ in "+
			"wavelength or unit, or share dates; choose one quantity with --bands")
	}
	return notes
}

// datesOf counts the different dates of bands, or is 0 unless all have one.
func datesOf(list []bands.Band) int {
	years := map[float64]bool{}
	for _, b := range list {
		year, isDated := b.Year()
		if !isDated {
			return 0
		}
		years[year] = true
	}
	return len(years)
}

// remarkOnMeanMap points to EOFs if the first principal component of a series is little else than its mean map.
func remarkOnMeanMap(m *Model) (notes note.List) {
	n := len(m.Bands)
	if n < leastDates || datesOf(m.Used()) < n || m.Rank == 0 {
		return nil
	}
	first, sum := m.Component(1), 0.0
	for _, row := range m.Covariance {
		sum += floats.Sum(row)
	}
	// A band's covariance with a score is its loading times the score's variance.
	if correlation := math.Abs(floats.Sum(first.Loadings)) * math.Sqrt(first.Variance/sum); correlation >= 0.98 {
		notes.Add("mean-map", "PC1 is just the map of each pixel's mean over the dates (correlation %.3f); "+
			"--method eof takes that out, and finds the patterns of change", min(1, correlation))
	}
	return notes
}
