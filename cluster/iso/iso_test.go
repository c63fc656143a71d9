package iso

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pcraster/cluster"
	"pcraster/cluster/internal/clustertest"
	"pcraster/raster/pixel"
)

// adjustedRand is Hubert and Arabie's index, from the contingency table.
func adjustedRand(a, b []int) float64 {
	pairsIn := func(key func(i int) [2]int) (pairs float64) {
		sizes := map[[2]int]float64{}
		for i := range a {
			pairs += sizes[key(i)]
			sizes[key(i)]++
		}
		return pairs
	}
	both := pairsIn(func(i int) [2]int { return [2]int{a[i], b[i]} })
	inA, inB := pairsIn(func(i int) [2]int { return [2]int{a[i]} }), pairsIn(func(i int) [2]int { return [2]int{b[i]} })
	chance := inA * inB / pairsIn(func(int) [2]int { return [2]int{} })
	return (both - chance) / ((inA+inB)/2 - chance)
}

func clustered(t *testing.T, s *cluster.Signatures, points [][]float64, options Options, threads int) (*cluster.Signatures, cluster.Outcome) {
	t.Helper()
	outcome, err := Find(t.Context(), s, clustertest.ChunksOf(points), options, threads)
	if err != nil {
		t.Fatal(err)
	}
	return s, outcome
}

// The reference is the generating labels. At a gap of 3.5 the Bayes rule itself is barely above 0.98.
func TestKnownMixturesAreRecovered(t *testing.T) {
	tried := 0
	for _, gap := range []float64{3.5, 5} {
		for seed := range uint64(6) {
			m := clustertest.NewMixture(seed, 12000, gap)
			if adjustedRand(m.Bayes(), m.Labels) < 0.98 {
				continue
			}
			tried++
			s, _ := clustered(t, &cluster.Signatures{}, m.Points, Options{Classes: 5, Seed: seed}, 2)
			if got := adjustedRand(labelsOf(s, m.Points), m.Labels); !(got >= 0.95) {
				t.Errorf("gap %v, seed %d: the adjusted Rand index is %.3f", gap, seed, got)
			}
			// Left to choose, it may take the 1% class for the tail of a neighbour that it touches.
			s, _ = clustered(t, &cluster.Signatures{}, m.Points, Options{Classes: 2, MaxClasses: 9, Seed: seed}, 2)
			if n := len(s.Classes); n != 5 && (n != 4 || gap > 3.5) {
				t.Errorf("gap %v, seed %d: a range gave %d classes", gap, seed, n)
			}
		}
	}
	if tried < 8 {
		t.Errorf("only %d mixtures qualified", tried)
	}
}

// With these seeds, the first pieces miss the 1% class and leave a group that withers. The Bayes rule reaches 0.99.
func TestARareClassIsFoundAfterUnluckyPieces(t *testing.T) {
	for _, seed := range []uint64{264, 321, 781} {
		m := clustertest.NewMixture(seed+100, 15000, 3.5)
		s, _ := clustered(t, &cluster.Signatures{}, m.Points, Options{Classes: 5, Seed: seed}, 2)
		if got := adjustedRand(labelsOf(s, m.Points), m.Labels); !(got >= 0.95) {
			t.Errorf("seed %d: the adjusted Rand index is %.3f", seed, got)
		}
	}
}

// uniform returns points spread evenly over a unit square.
func uniform(n int) (points [][]float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range n {
		points = append(points, []float64{rng.Float64(), rng.Float64()})
	}
	return points
}

// By hand: nine squares of side 1/3 leave 2/(9·12) a point, which is all but optimal.
func TestAContinuumGetsTheLeastSumOfSquaresOnAnyThreadCount(t *testing.T) {
	points := uniform(9000)
	s, outcome := clustered(t, &cluster.Signatures{}, points, Options{Classes: 9}, 1)
	if got := scatterOf(s.Classes) / 9000; !(got <= 1.01*2/(9*12)) || outcome.Separate || !outcome.Converged {
		t.Errorf("the scatter is %v a point; %v", got, outcome)
	}
	if !slices.IsSortedFunc(s.Classes, func(a, b cluster.Class) int { return cmp.Compare(a.Mean[0], b.Mean[0]) }) {
		t.Error("the classes are not numbered by their first mean")
	}
	if again, _ := clustered(t, &cluster.Signatures{}, points, Options{Classes: 9}, 5); !reflect.DeepEqual(again, s) {
		t.Error("five threads gave other classes")
	}
	if _, outcome = clustered(t, &cluster.Signatures{}, points, Options{Classes: 9, Iterations: 2}, 1); !strings.Contains(outcome.String(), "limit of 2 iterations") {
		t.Error(outcome)
	}
}

// blobs returns round clusters of n points each, 20 apart, in so many bands.
func blobs(count, n, bands int) (points [][]float64) {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range count * n {
		x := make([]float64, bands)
		for b := range x {
			x[b] = rng.NormFloat64()
		}
		x[i%count] += 20
		points = append(points, x)
	}
	return points
}

// With this many bands there is no search for separate groups: splitting and merging must find the count.
func TestSplittingAndMergingFindTheCountWithinARange(t *testing.T) {
	points := blobs(6, 600, mostGroupBands+1)
	for _, c := range [][3]int{{2, 12, 6}, {2, 4, 4}, {8, 12, 8}} {
		if s, outcome := clustered(t, &cluster.Signatures{}, points, Options{Classes: c[0], MaxClasses: c[1]}, 2); len(s.Classes) != c[2] {
			t.Errorf("%d to %d gave %d classes; %v", c[0], c[1], len(s.Classes), outcome)
		}
	}
	tooMany, _ := clustered(t, &cluster.Signatures{}, points, Options{Classes: 9}, 2)
	if s, outcome := clustered(t, tooMany, points, Options{Classes: 2, MaxClasses: 12}, 2); len(s.Classes) != 6 || outcome.Merges < 3 {
		t.Errorf("a start from 9 gave %d classes; %v", len(s.Classes), outcome)
	}
}

func TestFewerClassesComeWithTheReason(t *testing.T) {
	var threeValues [][]float64
	for i := range 900 {
		threeValues = append(threeValues, []float64{0.1 * float64(i%3), 7})
	}
	s, outcome := clustered(t, &cluster.Signatures{}, threeValues, Options{Classes: 10}, 2)
	if !slices.Equal(labelsOf(s, threeValues[:3]), []int{1, 2, 3}) || s.Check() != nil || !strings.Contains(outcome.Shortfall, "in the sample is 3") {
		t.Errorf("got %+v; %+v", s.Classes, outcome)
	}
	s, outcome = clustered(t, &cluster.Signatures{}, uniform(1000), Options{Classes: 10, MinClassSize: 300}, 2)
	if len(s.Classes) > 3 || slices.ContainsFunc(s.Classes, func(c cluster.Class) bool { return c.Count < 300 }) || !strings.Contains(outcome.Shortfall, "--min-class-size") {
		t.Errorf("got %+v; %+v", s.Classes, outcome)
	}
}

func TestAFewWildPixelsChangeNoClass(t *testing.T) {
	want, _ := clustered(t, &cluster.Signatures{}, uniform(9000), Options{Classes: 4}, 2)
	for _, wild := range [][][]float64{{{65535, 65535}}, {{-9999, 0}, {-9999, 0}, {0, 999}, {500, 500}, {70, -70}, {0, -300}}, {{-3.4e38, -3.4e38}}} {
		s, outcome := clustered(t, &cluster.Signatures{}, append(wild, uniform(9000)...), Options{Classes: 4}, 2)
		if len(s.Classes) != 4 || outcome.Outliers != len(wild) || !(math.Abs(scatterOf(s.Classes)/scatterOf(want.Classes)-1) <= 0.01 && math.Abs(s.Classes[3].Mean[0]-0.75) <= 0.02) {
			t.Errorf("with %v: %+v gave %+v", wild, outcome, s.Classes)
		}
	}
}

func TestAWildPixelLateInTheSampleIsFoundToo(t *testing.T) {
	s, outcome := clustered(t, &cluster.Signatures{}, append(uniform(2*startPoints), []float64{50, 0}), Options{Classes: 4}, 2)
	if outcome.Outliers != 1 || len(s.Classes) != 4 {
		t.Errorf("%+v gave %+v", outcome, s.Classes)
	}
}

// The far pixels would double the sum of squares in any other class.
func TestAFarClassOfTheLeastSizeIsFound(t *testing.T) {
	for seed := range uint64(5) {
		points, rng := uniform(cluster.DefaultSample), rand.New(rand.NewPCG(seed, 9))
		for _, i := range rng.Perm(len(points))[:DefaultMinClassSize+2] {
			points[i] = []float64{6 + rng.Float64()/9, 6}
		}
		s, _ := clustered(t, &cluster.Signatures{}, points, Options{Classes: 8, Seed: seed}, 2)
		if last := s.Classes[len(s.Classes)-1]; last.Count != DefaultMinClassSize+2 {
			t.Errorf("seed %d: the last class is %+v", seed, last)
		}
	}
}

func TestUndeclaredFillIsAClassOrAnError(t *testing.T) {
	withFill := func(v float64) [][]float64 { return append(uniform(9000), slices.Repeat([][]float64{{v, v}}, 500)...) }
	s, _ := clustered(t, &cluster.Signatures{}, withFill(-9e5), Options{Classes: 5}, 2)
	if got := labelsOf(s, [][]float64{{-9e5, -9e5}, {0.2, 0.2}, {0.2, 0.8}, {0.8, 0.2}, {0.8, 0.8}}); !slices.Equal(slices.Sorted(slices.Values(got)), []int{1, 2, 3, 4, 5}) || len(s.Singular()) != 1 {
		t.Errorf("labelled %v; singular are %v", got, s.Singular())
	}
	_, err := Find(t.Context(), &cluster.Signatures{}, clustertest.ChunksOf(withFill(-3.4e38)), Options{Classes: 5}, 2)
	if err == nil || !strings.Contains(err.Error(), "--nodata") {
		t.Errorf("got the error %v", err)
	}
}

func TestARareClassBesideOneOther(t *testing.T) {
	m := clustertest.NewMixture(1, 20000, 6)
	for i := range m.Points {
		if m.Labels[i] < 4 {
			m.Points[i], m.Labels[i] = m.Sources[0].Rand(nil), 0
		}
	}
	for _, most := range []int{2, 5} {
		s, _ := clustered(t, &cluster.Signatures{}, m.Points, Options{Classes: 2, MaxClasses: most}, 2)
		if got := adjustedRand(labelsOf(s, m.Points), m.Labels); !(got >= 0.95) {
			t.Errorf("up to %d: %d classes with an adjusted Rand index of %.3f", most, len(s.Classes), got)
		}
	}
}

// By hand: two classes halve the square, so the eastern mean is at 0.75.
func TestAStartKeepsItsIdentities(t *testing.T) {
	start := &cluster.Signatures{Classes: []cluster.Class{{ID: 4, Name: "East", Mean: []float64{0.9, 0.5}}, {ID: 7, Name: "West", Mean: []float64{0.4, 0.5}}}}
	s, _ := clustered(t, start, uniform(20000), Options{}, 1)
	if east := s.Classes[0]; east.ID != 4 || east.Name != "East" || !(math.Abs(east.Mean[0]-0.75) <= 0.02) {
		t.Errorf("got %+v", s.Classes)
	}
}

func labelsOf(s *cluster.Signatures, points [][]float64) (labels []int) {
	c := s.Classifier(cluster.Likelihood, nil, false)
	for _, chunk := range pixel.Map(c.Label(0), pixel.Map(c.Costs, clustertest.ChunksOf(points))) {
		for _, id := range chunk.Plane(0)[:chunk.Len] {
			labels = append(labels, int(id))
		}
	}
	return labels
}
