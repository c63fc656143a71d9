package stats

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/raster/pixel"
)

// firstBand weighs each pixel by its first value.
type firstBand struct{}

func (firstBand) Outputs() int                { return 1 }
func (firstBand) Apply(dst, src *pixel.Chunk) { copy(dst.Plane(0), src.Plane(0)) }

// The expected values are gonum's, whose covariance is divided by the sum of the weights less 1.
func TestWeightedMomentsEqualGonums(t *testing.T) {
	const n, bands = 1300, 5
	rng, x := rand.New(rand.NewPCG(1, 0)), mat.NewDense(n, bands, nil)
	x.Apply(func(_, b int, _ float64) float64 { return 1e6*float64(b) + rng.Float64() }, x)
	weights := mat.Col(nil, 0, x)
	sink := NewWeighted(mat.Row(nil, 0, x), firstBand{})
	pixel.Feed(sink, pixel.Gather(bands, n, x.At))
	mean, covariance := sink.Moments()
	var want mat.SymDense
	stat.CovarianceMatrix(&want, x, weights)
	want.ScaleSym(1-1/floats.Sum(weights), &want)
	for b := range bands {
		wantMean := stat.Mean(mat.Col(nil, b, x), weights)
		if !floats.EqualApprox(covariance[b], mat.Row(nil, b, &want), 1e-9) || !floats.EqualApprox(mean[b:b+1], []float64{wantMean}, 1e-13) {
			t.Errorf("band %d has mean %v and covariances %v", b, mean[b], covariance[b])
		}
	}
}
