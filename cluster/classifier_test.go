package cluster

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"pcraster/cluster/internal/clustertest"
	"pcraster/raster/pixel"
)

// Expected values in this file come from gonum's multivariate normal and Mahalanobis distance.

func trueSignatures(m *clustertest.Mixture) *Signatures {
	s := &Signatures{}
	for k, source := range m.Sources {
		var covariance mat.SymDense
		source.CovarianceMatrix(&covariance)
		c := Class{ID: 10 * (k + 1), Count: int64(math.Round(1e4*m.Shares[k])) + 1, Mean: source.Mean(nil)}
		for b := range c.Mean {
			c.Covariance = append(c.Covariance, mat.Row(nil, b, &covariance))
		}
		s.Classes = append(s.Classes, c)
	}
	return s
}

func TestEachRuleFollowsItsDefinition(t *testing.T) {
	m := clustertest.NewMixture(1, 1500, 1.5) // much overlap, so that the rules differ
	s, pooled := trueSignatures(m), mat.NewSymDense(6, nil)
	for k, source := range m.Sources {
		var own mat.SymDense
		source.CovarianceMatrix(&own)
		own.ScaleSym(m.Shares[k], &own)
		pooled.AddSym(pooled, &own)
	}
	sharing := func(k int, x []float64) float64 {
		normal, _ := distmv.NewNormal(s.Classes[k].Mean, pooled, nil)
		return math.Log(m.Shares[k]) + normal.LogProb(x)
	}
	for _, c := range []struct {
		rule      Rule
		priors    Priors
		distances bool
		score     func(k int, x []float64) float64
	}{
		{Likelihood, nil, false, func(k int, x []float64) float64 { return m.Sources[k].LogProb(x) }},
		{Likelihood, m.Shares, true, func(k int, x []float64) float64 { return math.Log(m.Shares[k]) + m.Sources[k].LogProb(x) }},
		{Mahalanobis, m.Shares, false, sharing},
		{Mahalanobis, m.Shares, true, sharing},
		{Distance, nil, false, func(k int, x []float64) float64 { return -floats.Distance(x, s.Classes[k].Mean, 2) }},
		{Angle, nil, false, func(k int, x []float64) float64 {
			return floats.Dot(x, s.Classes[k].Mean) / floats.Norm(s.Classes[k].Mean, 2)
		}},
	} {
		classifier := s.Classifier(c.rule, c.priors, c.distances)
		labels, posteriors := decide(classifier, classifier.Label(0), 0, m.Points), decide(classifier, classifier.Probability(), 2, m.Points)
		if direct := classifier.Direct(); direct != nil {
			for i, chunk := range pixel.Map(direct, clustertest.ChunksOf(m.Points)) {
				if !slices.Equal(chunk.Plane(0)[:chunk.Len], labels[i*pixel.GatherCapacity:][:chunk.Len]) {
					t.Fatalf("%s labels otherwise in one step", c.rule)
				}
			}
		} else if c.rule == Likelihood {
			t.Error("six bands have no direct labels")
		}
		for i, x := range m.Points {
			scores := make([]float64, len(s.Classes))
			for k := range scores {
				scores[k] = c.score(k, x)
			}
			if want := s.Classes[floats.MaxIdx(scores)].ID; int(labels[i]) != want {
				t.Fatalf("%s gave %v class %v, want %d", c.rule, x, labels[i], want)
			}
			if want := math.Exp(scores[2] - floats.LogSumExp(scores)); c.rule.IsProbabilistic() && !(math.Abs(posteriors[i]-want) <= 1e-9) {
				t.Fatalf("%s gave %v a posterior of %v, want %v", c.rule, x, posteriors[i], want)
			}
		}
	}
}

func TestConfidenceAndRejectFollowChiSquare(t *testing.T) {
	m := clustertest.NewMixture(2, 3000, 3)
	s := trueSignatures(m)
	c := s.Classifier(Likelihood, m.Shares, true)
	levels, kept := decide(c, c.Confidence(), 0, m.Points), decide(c, c.Label(0.05), 0, m.Points)
	for i, k := range m.Bayes() {
		var covariance mat.SymDense
		var factor mat.Cholesky
		m.Sources[k].CovarianceMatrix(&covariance)
		factor.Factorize(&covariance)
		d := stat.Mahalanobis(mat.NewVecDense(6, m.Points[i]), mat.NewVecDense(6, s.Classes[k].Mean), &factor)
		tail := distuv.ChiSquared{K: 6}.Survival(d * d)
		if want := 1 + floats.Count(func(edge float64) bool { return tail < edge }, ConfidenceTails[:]); int(levels[i]) != want || math.IsNaN(kept[i]) != (tail < 0.05) {
			t.Fatalf("a tail of %v gave level %v and class %v", tail, levels[i], kept[i])
		}
	}
	if slices.Min(levels) != 1 || slices.Max(levels) != 14 {
		t.Errorf("the levels run from %v to %v", slices.Min(levels), slices.Max(levels))
	}
}

func TestSingularClassesAreKeptAndRedundantBandsIgnored(t *testing.T) {
	// The third band repeats the first. Cloud is saturated, and the pond has two pixels.
	s := &Signatures{Classes: []Class{
		{ID: 1, Count: 500, Mean: []float64{100, 100, 100}, Covariance: [][]float64{{900, 0, 900}, {0, 900, 0}, {900, 0, 900}}},
		{ID: 2, Count: 500, Mean: []float64{255, 255, 255}, Covariance: [][]float64{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}},
		{ID: 3, Count: 2, Mean: []float64{10, 11, 10}, Covariance: [][]float64{{2, 2, 2}, {2, 2, 2}, {2, 2, 2}}},
	}}
	got := labelsOf(s, [][]float64{{255, 255, 255}, {254, 255, 254}, {200, 190, 200}, {14, 6, 14}})
	if singular := s.Singular(); !slices.Equal(got, []int{2, 2, 1, 3}) || len(singular) != 2 || singular[0].ID != 2 {
		t.Errorf("labelled %v; singular are %v", got, singular)
	}
}

// By hand, in one band: B = gap²/(8·v) + ln(v/(σ₁σ₂))/2, where v is the mean variance.
func TestSeparabilityAndDendrogram(t *testing.T) {
	class := func(id int, mean, variance float64) Class {
		return Class{ID: id, Count: 100, Mean: []float64{mean}, Covariance: [][]float64{{variance}}}
	}
	s := &Signatures{Classes: []Class{class(1, 0, 1), class(2, 10, 1), class(5, 2, 9)}}
	b15, b25 := 4.0/40+math.Log(5.0/3)/2, 64.0/40+math.Log(5.0/3)/2
	if got := s.Separability()[2]; !floats.EqualApprox(got, []float64{2 - 2*math.Exp(-b15), 2 - 2*math.Exp(-b25), 0}, 1e-12) {
		t.Errorf("got %v", got)
	}
	if got := s.Dendrogram(false); got[0].From != 5 || got[1].From != 2 || !(math.Abs(got[1].Distance-(12.5+b25)/2) <= 1e-12) {
		t.Errorf("got %v", got)
	}
	if got := s.Dendrogram(true); !slices.Equal(got, []Join{{1, 5, 2}, {1, 2, 9}}) {
		t.Errorf("got %v", got)
	}
}

func TestDefaultColoursAreDistinct(t *testing.T) {
	seen := map[Colour]int{}
	for id := 1; id <= MaxClasses; id++ {
		if earlier := seen[defaultColour(id)]; earlier > 0 {
			t.Fatalf("classes %d and %d are both %v", earlier, id, defaultColour(id))
		}
		seen[defaultColour(id)] = id
	}
}

// decide returns an output of the classifier for each point; NaN where it is invalid.
func decide(c *Classifier, op pixel.Op, band int, points [][]float64) (values []float64) {
	for _, chunk := range pixel.Map(op, pixel.Map(c.Costs, clustertest.ChunksOf(points))) {
		values = append(values, chunk.Blank(band, math.NaN())[:chunk.Len]...)
	}
	return values
}

func labelsOf(s *Signatures, points [][]float64) (labels []int) {
	c := s.Classifier(Likelihood, nil, false)
	for _, id := range decide(c, c.Label(0), 0, points) {
		labels = append(labels, int(id))
	}
	return labels
}
