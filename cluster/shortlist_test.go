package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/cluster/internal/clustertest"
	"pcraster/raster/pixel"
)

// The expected labels come from every class's cost, which TestEachRuleFollowsItsDefinition holds to gonum's densities.
func TestShortlistChangesNoLabel(t *testing.T) {
	const bands, classes, members = leastShortlistBands + 3, 20, 90
	rng, s := rand.New(rand.NewPCG(3, 0)), &Signatures{}
	var points [][]float64
	for k := range classes {
		// Neighbours overlap, the spreads differ, and the last band is constant.
		x, spread := mat.NewDense(members, bands, nil), 0.5+rng.Float64()
		for i := range members {
			along := float64(3*k) + 2*rng.NormFloat64()
			for b := range bands - 1 {
				x.Set(i, b, along*float64(b%5)+float64(k%3*(b%2))+spread*rng.NormFloat64())
			}
			points = append(points, mat.Row(nil, i, x))
		}
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, x, nil)
		c := Class{ID: 2*k + 1, Count: members}
		for b := range bands {
			c.Mean = append(c.Mean, stat.Mean(mat.Col(nil, b, x), nil))
			c.Covariance = append(c.Covariance, mat.Row(nil, b, &covariance))
		}
		s.Classes = append(s.Classes, c)
	}
	for _, x := range points[:len(points)/2] { // unlike the pixels that the classes were measured on
		x[rng.IntN(bands)] += 10 * rng.NormFloat64()
	}
	classifier := s.Classifier(Likelihood, nil, false)
	direct, isShortlist := classifier.Direct().(shortlistLabels)
	if !isShortlist {
		t.Fatal("so many bands and classes have no shortlist")
	}
	want := decide(classifier, classifier.Label(0), 0, points)
	for i, chunk := range pixel.Map(direct, clustertest.ChunksOf(points)) {
		if !slices.Equal(chunk.Plane(0)[:chunk.Len], want[i*pixel.GatherCapacity:][:chunk.Len]) {
			t.Fatalf("chunk %d is labelled otherwise", i)
		}
	}
}
