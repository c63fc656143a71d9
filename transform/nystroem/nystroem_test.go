package nystroem

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/raster/pixel"
)

// The expected values are exact kernel PCA: gonum's eigenvectors of the centred matrix of all pairs.
func TestScoresAreThoseOfExactKernelPCA(t *testing.T) {
	const n, bands, count, gamma = 300, 3, 6, 0.4
	rng, stored := rand.New(rand.NewPCG(1, 0)), mat.NewDense(n, bands, nil)
	stored.Apply(func(i, b int, _ float64) float64 { return 1e6 + rng.NormFloat64() + float64(i%3*b) }, stored)
	s := Sample{pixel.Gather(bands, n, stored.At), []float64{1, -2, 0.5}, []float64{0, 5, -9}, []float64{1, 3, 0.7}}

	pairs, means := mat.NewSymDense(n, nil), make([]float64, n)
	for i := range n {
		for j := range n {
			square := 0.0
			for b := range bands {
				square += math.Pow((stored.At(i, b)-stored.At(j, b))*s.Scale[b]/s.Divisors[b], 2)
			}
			pairs.SetSym(i, j, math.Exp(-gamma*square))
			means[i] += pairs.At(i, j) / n
		}
	}
	for i := range n {
		for j := range i + 1 {
			pairs.SetSym(i, j, pairs.At(i, j)-means[i]-means[j]+stat.Mean(means, nil))
		}
	}
	var exact mat.EigenSym
	if !exact.Factorize(pairs, true) {
		t.Fatal("the reference failed")
	}

	k, found, err := Fit(t.Context(), s, gamma, count, 0, 1)
	if err != nil {
		t.Fatal(err)
	}
	if total := mat.Trace(pairs) / n; len(k.Landmarks) > n*2/3 || math.Abs(found.Total-total) > 1e-3 {
		t.Errorf("%d landmarks, and a variance of %v for %v", len(k.Landmarks), found.Total, total)
	}
	scores := pixel.Map(k.Scores(found.Weights, s.Scale, s.Offset), s.Chunks)[0]
	for c := range count {
		got, want := scores.Plane(c)[:n], mat.Col(nil, n-1-c, exact.RawQ())
		floats.Scale(math.Copysign(math.Sqrt(exact.RawValues()[n-1-c]), floats.Dot(got, want)), want)
		if off := floats.Distance(got, want, math.Inf(1)); off > 1e-3 || math.Abs(stat.Variance(got, nil)-found.Variances[c]) > 1e-9 {
			t.Errorf("component %d is off by %g, and has a variance of %v", c+1, off, found.Variances[c])
		}
		if want := s.Scale[1] * stat.Covariance(got, mat.Col(nil, 1, stored), nil); math.Abs(found.Covariances[c][1]-want) > 1e-7 {
			t.Errorf("component %d has a covariance of %v with band 2, want %v", c+1, found.Covariances[c][1], want)
		}
	}
}

func TestFewDifferentPixelsGiveFewComponents(t *testing.T) {
	for kinds := 1; kinds <= 3; kinds++ {
		chunks := pixel.Gather(1, 90, func(i, _ int) float64 { return float64(i % kinds) })
		_, found, err := Fit(t.Context(), Sample{chunks, []float64{1}, []float64{0}, []float64{1}}, 0, 10, 0, 1)
		if len(found.Variances) != kinds-1 || (err != nil) != (kinds == 1) {
			t.Errorf("%d kinds of pixel give the variances %v and the error %v", kinds, found.Variances, err)
		}
	}
}
