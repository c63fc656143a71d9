package change

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// The classes of a change map.
const (
	Unchanged = 1
	Changed   = 2
)

// squaredLength sets dst to the chi-square statistic: the sum of the squared variates, whose bias is 0.
func squaredLength(dst []float64, variates transform.Affine, src *pixel.Chunk) {
	kernel.Quadratic(dst, src.Values, src.Stride, variates.W, variates.Centre, 0, false)
}

// Magnitude is the [pixel.Op] that gives the length of the variates.
type Magnitude struct{ Variates transform.Affine }

// Outputs implements [pixel.Op].
func (Magnitude) Outputs() int { return 1 }

// Apply implements [pixel.Op].
func (m Magnitude) Apply(dst, src *pixel.Chunk) {
	lengths := dst.Plane(0)
	squaredLength(lengths, m.Variates, src)
	for i, square := range lengths {
		lengths[i] = math.Sqrt(square)
	}
}

// Label is the [pixel.Op] that gives [Changed] where the variates are longer than the threshold, and else [Unchanged].
type Label struct {
	Variates  transform.Affine
	Threshold float64
}

// Outputs implements [pixel.Op].
func (Label) Outputs() int { return 1 }

// Apply implements [pixel.Op].
func (l Label) Apply(dst, src *pixel.Chunk) {
	labels, unchanged := dst.Plane(0), pixel.NewMask(src.Padded())
	squaredLength(labels, l.Variates, src)
	kernel.Within(unchanged, labels, 0, l.Threshold*l.Threshold)
	kernel.Blank(labels, unchanged, Changed)
	kernel.Blank(labels, unchanged.Invert(), Unchanged)
}

// survival is a table of the chi-square distribution's upper tail, which is slow to compute for each pixel.
type survival struct {
	tails []float64
	step  float64
}

func newSurvival(freedom int) survival {
	const entries, negligible = 2048, 1e-12
	chi := distuv.ChiSquared{K: float64(freedom)}
	s := survival{step: chi.Quantile(1-negligible) / entries}
	for i := range entries + 1 {
		s.tails = append(s.tails, chi.Survival(float64(i)*s.step))
	}
	return s
}

func (s survival) at(statistic float64) float64 {
	place := statistic / s.step
	if !(place < float64(len(s.tails)-1)) {
		return 0
	}
	i := int(place)
	return s.tails[i] + (place-float64(i))*(s.tails[i+1]-s.tails[i])
}

// noChange is the [pixel.Op] that gives each pixel its probability of no change.
type noChange struct {
	variates transform.Affine
	survival survival
}

func (noChange) Outputs() int { return 1 }

func (n noChange) Apply(dst, src *pixel.Chunk) {
	weights := dst.Plane(0)
	squaredLength(weights, n.variates, src)
	for i, statistic := range weights {
		weights[i] = n.survival.at(statistic)
	}
}

// threshold returns the length that a thousandth of the unchanged pixels pass. Reweighting shrinks the variances,
// and real noise has long tails, so their statistic is taken as chi-square with a scale and degrees of freedom of
// its own. Those come from the lower half of the sample, which clouds and changes do not reach. Otsu's threshold
// would split a pair without change in the middle, and follow any cloud.
func threshold(variates transform.Affine, sample []*pixel.Chunk) float64 {
	const low, middle, passed = 0.1, 0.5, 0.001
	var squares []float64
	plane := kernel.Aligned[float64](sample[0].Capacity())
	for _, c := range sample {
		squaredLength(plane[:c.Padded()], variates, c)
		squares = append(squares, plane[:c.Len]...)
	}
	slices.Sort(squares)
	atLow, atMiddle := squares[int(low*float64(len(squares)))], squares[int(middle*float64(len(squares)))]

	// The fewer the degrees of freedom, the further apart the two quantiles lie.
	const steps = 1000
	bands := float64(variates.Outputs())
	withFreedom := func(step int) distuv.ChiSquared { return distuv.ChiSquared{K: 1 + (bands-1)*float64(step)/steps} }
	chi := withFreedom(sort.Search(steps, func(step int) bool {
		return withFreedom(step).Quantile(middle)*atLow <= withFreedom(step).Quantile(low)*atMiddle
	}))
	fitted := atMiddle * chi.Quantile(1-passed) / chi.Quantile(middle)
	return math.Sqrt(max(fitted, withFreedom(steps).Quantile(1-passed)))
}
