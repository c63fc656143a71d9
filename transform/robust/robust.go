// Package robust tells the bulk of a sample from its outliers, by the minimum covariance determinant (Rousseeuw and
// Van Driessen 1999). Of many bands it takes a subspace, and the distance from that too (Hubert and others 2005).
package robust

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

const (
	// mostAxes bounds the subspace. In more dimensions a tight cluster, as saturated cloud is, captures the determinant.
	mostAxes = 8
	// The start needs only so many chunks of the sample, and the steps so many.
	startChunks, stepChunks = 8, 32
	mostSteps               = 100
	// coverage is the share of a normal distribution that each limit keeps.
	coverage = 0.999
	// ridge is added to variances, in squared spreads, so that pixels which lie in a plane have a distance.
	ridge = 1e-8
)

// Fit returns the rule for a sample in random order, whose chunks have only valid pixels.
func Fit(ctx context.Context, sample []*pixel.Chunk, threads int) (*Rule, error) {
	sample = sample[:min(len(sample), stepChunks)]
	few := sample[:min(len(sample), startChunks)]
	r := &Rule{}
	r.centre, r.spreads = middles(few)
	near := nearerHalf(ball{r.centre, r.spreads}, few)
	if err := r.findAxes(ctx, near, few, threads); err != nil {
		return nil, err
	}
	coordinates := pixel.Map(r.axes, sample)
	var start ball
	start.centre, start.spreads = middles(pixel.Map(r.axes, chosenBy(near, few)))
	core, freedom, err := concentrate(ctx, start, coordinates)
	if err != nil {
		return nil, err
	}
	normal := distuv.ChiSquared{K: float64(max(1, freedom))}
	r.core = core
	r.coreLimit = max(median(valuesOf(core, coordinates)), ridge) * normal.Quantile(coverage) / normal.Quantile(0.5)
	r.residualLimit = math.Inf(1)
	if len(r.centre) > mostAxes {
		r.residualLimit = limitOf(valuesOf(residual{r}, sample))
	}
	return r, nil
}

// findAxes takes the leading principal axes of the half of the pixels that is nearest to the medians.
// Outliers that are in that half show along its axes, and the others in the distance from them.
func (r *Rule) findAxes(ctx context.Context, near pixel.Op, sample []*pixel.Chunk, threads int) error {
	mean, covariance := momentsOf(near, r.centre, sample)
	for i, row := range covariance {
		floats.Div(row, r.spreads)
		floats.Scale(1/r.spreads[i], row)
	}
	_, vectors, err := linalg.Eigen(ctx, covariance, threads)
	if err != nil {
		return err
	}
	r.centre, r.axes.centre = mean, mean
	for _, vector := range vectors[:min(len(vectors), mostAxes)] {
		floats.Div(vector, r.spreads)
		r.axes.rows = append(r.axes.rows, vector...)
	}
	return nil
}

// concentrate starts from the half of the pixels that is nearest to the medians, and takes the half that is nearest
// by the covariance of the last until the determinant rests. Random starts would find more minima, some of
// them round a tight cluster of outliers, and would let the seed choose between them. freedom is the rank of the last half.
func concentrate(ctx context.Context, start ball, sample []*pixel.Chunk) (core ellipsoid, freedom int, err error) {
	var distance pixel.Op = start
	last := math.Inf(1)
	for range mostSteps {
		mean, covariance := momentsOf(nearerHalf(distance, sample), start.centre, sample)
		variances, vectors, err := linalg.Eigen(ctx, covariance, 1)
		if err != nil {
			return core, 0, err
		}
		core, freedom = ellipsoid{centre: mean}, floats.Count(func(v float64) bool { return v > ridge }, variances)
		logDeterminant := 0.0
		for k, vector := range vectors {
			variance := max(0, variances[k]) + ridge
			floats.Scale(1/math.Sqrt(variance), vector)
			core.rows = append(core.rows, vector...)
			logDeterminant += math.Log(variance)
		}
		if logDeterminant > last-1e-5 {
			break
		}
		distance, last = core, logDeterminant
	}
	return core, freedom, context.Cause(ctx)
}

// nearerHalf chooses the pixels whose distance is at most the sample's median.
func nearerHalf(distance pixel.Op, sample []*pixel.Chunk) within {
	return within{distance, median(valuesOf(distance, sample))}
}

// momentsOf returns those of the chosen pixels. centre is any point near them.
func momentsOf(choice pixel.Op, centre []float64, sample []*pixel.Chunk) (mean []float64, covariance [][]float64) {
	half := stats.NewWeighted(centre, choice)
	pixel.Feed(half, sample)
	return half.Moments()
}

// within weighs a pixel by 1 if its distance is at most the limit, and else by 0.
type within struct {
	pixel.Op
	limit float64
}

func (w within) Apply(dst, src *pixel.Chunk) {
	w.Op.Apply(dst, src)
	near := pixel.NewMask(dst.Padded())
	kernel.Within(near, dst.Plane(0), math.Inf(-1), w.limit)
	flag(dst.Plane(0), near)
}

// limitOf returns the limit of squared distances, whose cube roots are nearly normal (Wilson and Hilferty).
func limitOf(squares []float64) float64 {
	for i, square := range squares {
		squares[i] = math.Cbrt(max(0, square))
	}
	middle, spread := middleOf(squares)
	return math.Pow(middle+distuv.UnitNormal.Quantile(coverage)*spread, 3) + ridge
}

// middles returns each band's median, and a spread about it that is never 0.
func middles(sample []*pixel.Chunk) (medians, spreads []float64) {
	for b := range sample[0].Bands {
		middle, spread := middleOf(planeOf(sample, b))
		if spread == 0 {
			spread = 1
		}
		medians, spreads = append(medians, middle), append(spreads, spread)
	}
	return medians, spreads
}

// middleOf returns the median, and the standard deviation that the median deviation from it stands for.
// Where most values are the same, that is the deviation of the others. It overwrites the values.
func middleOf(values []float64) (middle, spread float64) {
	middle = median(values)
	for i, v := range values {
		values[i] = math.Abs(v - middle)
	}
	if spread = median(values); spread == 0 && slices.Max(values) > 0 {
		spread = median(slices.DeleteFunc(values, func(v float64) bool { return v == 0 }))
	}
	return middle, spread / distuv.UnitNormal.Quantile(0.75)
}

// median sorts the values.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func valuesOf(op pixel.Op, sample []*pixel.Chunk) []float64 { return planeOf(pixel.Map(op, sample), 0) }

func planeOf(sample []*pixel.Chunk, band int) []float64 {
	values := make([]float64, 0, len(sample)*sample[0].Len)
	for _, c := range sample {
		values = append(values, c.Plane(band)[:c.Len]...)
	}
	return values
}
