// Package clustertest makes points with known classes, for the tests of clustering and of the classifiers.
package clustertest

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"pcraster/raster/pixel"
)

// Mixture is points drawn from known Gaussians, with their labels.
type Mixture struct {
	Shares  []float64
	Sources []*distmv.Normal
	Points  [][]float64
	Labels  []int
}

// NewMixture has classes of unequal sizes, one of 1%, whose covariances are
// random in three bands, with standard deviations from about 0.5 to 2. Three
// more bands are noise. The means are at least gap apart.
func NewMixture(seed uint64, n int, gap float64) *Mixture {
	rng := rand.New(rand.NewPCG(seed, 0))
	m := &Mixture{Shares: []float64{0.4, 0.3, 0.2, 0.09, 0.01}}
	var means []*mat.VecDense
	for len(means) < len(m.Shares) {
		mean := mat.NewVecDense(6, []float64{2 * gap * rng.Float64(), 2 * gap * rng.Float64(), 2 * gap * rng.Float64(), 0, 0, 0})
		if slices.ContainsFunc(means, func(other *mat.VecDense) bool {
			var d mat.VecDense
			d.SubVec(mean, other)
			return d.Norm(2) < gap
		}) {
			continue
		}
		covariance := mat.NewSymDense(6, nil)
		for b := range 6 {
			covariance.SetSym(b, b, []float64{0.25, 1}[b/3])
		}
		for range 3 {
			covariance.SymRankOne(covariance, 0.3,
				mat.NewVecDense(6, []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), 0, 0, 0}))
		}
		source, _ := distmv.NewNormal(mean.RawVector().Data, covariance, rng)
		means, m.Sources = append(means, mean), append(m.Sources, source)
	}
	for range n {
		label, u := 0, rng.Float64()
		for ; label < len(m.Shares)-1 && u > m.Shares[label]; label++ {
			u -= m.Shares[label]
		}
		m.Points, m.Labels = append(m.Points, m.Sources[label].Rand(nil)), append(m.Labels, label)
	}
	return m
}

// Bayes labels the points by the true densities and shares.
func (m *Mixture) Bayes() (labels []int) {
	for _, x := range m.Points {
		var scores []float64
		for k, source := range m.Sources {
			scores = append(scores, math.Log(m.Shares[k])+source.LogProb(x))
		}
		labels = append(labels, slices.Index(scores, slices.Max(scores)))
	}
	return labels
}

// ChunksOf lays points out as a sample.
func ChunksOf(points [][]float64) []*pixel.Chunk {
	return pixel.Gather(len(points[0]), len(points), func(i, b int) float64 { return points[i][b] })
}
