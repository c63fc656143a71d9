// Package stats folds the pixels of a scan into summaries that can be merged.
package stats

import "slices"

// Moments are the count, extremes, means and centred cross products of a set of pixels.
type Moments struct {
	Count          int64
	Mean, Min, Max []float64
	// scatter[i*stride+j], j <= i, is the sum of (x[i]-Mean[i])·(x[j]-Mean[j]).
	scatter []float64
	stride  int
}

func newMoments(bands int) *Moments {
	return &Moments{
		Mean: make([]float64, bands), Min: make([]float64, bands), Max: make([]float64, bands),
		scatter: make([]float64, bands*bands), stride: bands,
	}
}

// FromCovariance rebuilds moments from a covariance matrix that was divided by count-1.
func FromCovariance(count int64, mean, minimum, maximum []float64, covariance [][]float64) *Moments {
	n := len(mean)
	m := &Moments{count, slices.Clone(mean), slices.Clone(minimum), slices.Clone(maximum), make([]float64, n*n), n}
	for i := range mean {
		for j := range m.row(i) {
			m.row(i)[j] = covariance[i][j] * float64(count-1)
		}
	}
	return m
}

// row returns row i of the scatter matrix, up to the diagonal.
func (m *Moments) row(i int) []float64 { return m.scatter[i*m.stride:][:i+1] }

// CovarianceAt returns one entry of [Moments.Covariance], for j <= i.
func (m *Moments) CovarianceAt(i, j int) float64 { return m.row(i)[j] / float64(max(1, m.Count-1)) }

// Covariance returns the full covariance matrix, divided by Count-1. It is zero for one pixel.
func (m *Moments) Covariance() [][]float64 {
	c := make([][]float64, len(m.Mean))
	for i := range c {
		c[i] = make([]float64, len(c))
		for j := range i + 1 {
			c[i][j] = m.CovarianceAt(i, j)
			c[j][i] = c[i][j]
		}
	}
	return c
}

// Set makes m a copy of other, in the room that it has.
func (m *Moments) Set(other *Moments) {
	*m = Moments{
		other.Count, append(m.Mean[:0], other.Mean...), append(m.Min[:0], other.Min...), append(m.Max[:0], other.Max...),
		append(m.scatter[:0], other.scatter...), other.stride,
	}
}

// Merge adds the pixels that other summarises, by the pairwise update of Chan, Golub and LeVeque.
func (m *Moments) Merge(other *Moments) {
	if other.Count == 0 {
		return
	}
	widen(m.Min, m.Max, other.Min, other.Max, m.Count == 0)
	share := float64(other.Count) / float64(m.Count+other.Count)
	weight := float64(m.Count) * share
	delta := make([]float64, len(m.Mean))
	for i := range delta {
		delta[i] = other.Mean[i] - m.Mean[i]
		m.Mean[i] += delta[i] * share
		row, weighted := m.row(i), weight*delta[i]
		for j, sum := range other.row(i) {
			row[j] += sum + weighted*delta[j]
		}
	}
	m.Count += other.Count
}

// widen extends the ranges lo..hi to include others, or replaces them if they are unset.
func widen(lo, hi, otherLo, otherHi []float64, unset bool) {
	for i := range lo {
		if unset || otherLo[i] < lo[i] {
			lo[i] = otherLo[i]
		}
		if unset || otherHi[i] > hi[i] {
			hi[i] = otherHi[i]
		}
	}
}

// Rescale turns m into the moments of x·scale + offset, band by band.
func (m *Moments) Rescale(scale, offset []float64) {
	for i := range m.Mean {
		m.Mean[i] = m.Mean[i]*scale[i] + offset[i]
		a, b := m.Min[i]*scale[i]+offset[i], m.Max[i]*scale[i]+offset[i]
		m.Min[i], m.Max[i] = min(a, b), max(a, b)
		for j := range m.row(i) {
			m.row(i)[j] *= scale[i] * scale[j]
		}
	}
}

// Variance returns one band's variance, divided by Count-1.
func (m *Moments) Variance(band int) float64 { return m.row(band)[band] / float64(m.Count-1) }
