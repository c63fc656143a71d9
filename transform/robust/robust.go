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
	// subspaceSlack widens the limit in a subspace. Its last axes are thin, so that ordinary covers lie far out
	// along them, and the distance from it finds what that lets pass.
	subspaceSlack = 2
	// Pixels that are so many times beyond a limit do not count in setting it, or else it would grow with the clouds.
	beyondDoubt = 3
	// ridge is added to variances, in squared spreads, so that pixels which lie in a plane have a distance.
	ridge = 1e-8
)

// Fit returns the rule for a sample in random order, whose chunks have only valid pixels.
func Fit(ctx context.Context, sample []*pixel.Chunk, threads int) (*Rule, error) {
	sample = sample[:min(len(sample), stepChunks)]
	few := sample[:min(len(sample), startChunks)]
	r := &Rule{}
	r.centre, r.spreads = middles(few)
	near, dark := nearerHalf(ball{r.centre, r.spreads}, few), nearerHalf(r.bandBrightness(), few)
	if err := r.findAxes(ctx, nearOrDark{near, dark}, few, threads); err != nil {
		return nil, err
	}
	coordinates := pixel.Map(r.axes, sample)
	var start ball
	start.centre, start.spreads = middles(pixel.Map(r.axes, chosenBy(near, few)))
	core, err := concentrate(ctx, start, coordinates)
	if err != nil {
		return nil, err
	}
	slack := 1.0
	r.residualLimit = math.Inf(1)
	if len(r.centre) > mostAxes {
		slack, r.residualLimit = subspaceSlack, limitOf(valuesOf(residual{r}, sample))
	}
	r.core, err = withDarkCovers(ctx, core, slack, r.axisBrightness(), coordinates)
	return r, err
}

// findAxes takes the leading principal axes of the chosen pixels.
// Outliers that are among those show along the axes, and the others in the distance from them.
func (r *Rule) findAxes(ctx context.Context, choice pixel.Op, sample []*pixel.Chunk, threads int) error {
	mean, covariance := momentsOf(choice, r.centre, sample)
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

// bandBrightness gives the sum of the bands, each in its spread.
func (r *Rule) bandBrightness() projection {
	p := projection{centre: r.centre}
	for _, spread := range r.spreads {
		p.rows = append(p.rows, 1/spread)
	}
	return p
}

// axisBrightness gives that from coordinates along the axes.
func (r *Rule) axisBrightness() projection {
	p := projection{centre: noBias[:r.axes.Outputs()]}
	for axis := range slices.Chunk(r.axes.rows, len(r.spreads)) {
		p.rows = append(p.rows, floats.Dot(axis, r.spreads))
	}
	return p
}

// concentrate starts from the half of the pixels that is nearest to the medians, and takes the half that is nearest
// by the covariance of the last until the determinant rests. Random starts would find more minima, some of
// them round a tight cluster of outliers, and would let the seed choose between them.
func concentrate(ctx context.Context, start ball, sample []*pixel.Chunk) (c core, err error) {
	var distance pixel.Op = start
	last := math.Inf(1)
	for range mostSteps {
		if c, err = fitCore(ctx, nearerHalf(distance, sample), start.centre, sample); err != nil {
			return c, err
		}
		if c.logDeterminant > last-1e-5 {
			break
		}
		distance, last = c, c.logDeterminant
	}
	return c, context.Cause(ctx)
}

// core is the squared Mahalanobis distance from some pixels. freedom is their rank.
type core struct {
	ellipsoid
	freedom        int
	logDeterminant float64
}

// fitCore describes the chosen pixels. centre is any point near them.
func fitCore(ctx context.Context, choice pixel.Op, centre []float64, sample []*pixel.Chunk) (c core, err error) {
	mean, covariance := momentsOf(choice, centre, sample)
	variances, vectors, err := linalg.Eigen(ctx, covariance, 1)
	if err != nil {
		return c, err
	}
	c.centre, c.freedom = mean, floats.Count(func(v float64) bool { return v > ridge }, variances)
	for k, vector := range vectors {
		variance := max(0, variances[k]) + ridge
		floats.Scale(1/math.Sqrt(variance), vector)
		c.rows = append(c.rows, vector...)
		c.logDeterminant += math.Log(variance)
	}
	return c, nil
}

// bounded gives the core slack times the limit that would keep the coverage of a normal sample with the same median.
func (c core) bounded(slack float64, sample []*pixel.Chunk) within {
	normal := distuv.ChiSquared{K: float64(max(1, c.freedom))}
	distances, ratio := valuesOf(c, sample), slack*normal.Quantile(coverage)/normal.Quantile(0.5)
	beyond := beyondDoubt * ratio * max(median(distances), ridge)
	distances = slices.DeleteFunc(distances, func(d float64) bool { return d > beyond })
	return within{c, ratio * max(median(distances), ridge)}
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

func (w within) Apply(dst, src *pixel.Chunk) { flag(dst.Plane(0), w.mask(dst, src)) }

// mask returns the pixels of src that are within the limit. It overwrites spare.
func (w within) mask(spare, src *pixel.Chunk) pixel.Mask {
	w.Op.Apply(spare, src)
	near := pixel.NewMask(spare.Padded())
	kernel.Within(near, spare.Plane(0), math.Inf(-1), w.limit)
	return near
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

// median reorders the values, by Hoare's selection. Sorting them took most of the time of a fit.
func median(values []float64) float64 {
	middle := len(values) / 2
	for low, high := 0, len(values)-1; low < high; {
		i, j, pivot := low, high, values[middle]
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < middle {
			low = i
		}
		if middle < i {
			high = j
		}
	}
	return values[middle]
}

func valuesOf(op pixel.Op, sample []*pixel.Chunk) []float64 { return planeOf(pixel.Map(op, sample), 0) }

func planeOf(sample []*pixel.Chunk, band int) []float64 {
	values := make([]float64, 0, len(sample)*sample[0].Len)
	for _, c := range sample {
		values = append(values, c.Plane(band)[:c.Len]...)
	}
	return values
}
