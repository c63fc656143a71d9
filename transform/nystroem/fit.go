package nystroem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/raster/pixel"
	"pcraster/stats"
)

const (
	// candidateChunks of the sample offer their pixels as landmarks.
	candidateChunks = 8
	// Landmarks are added until they miss only so much of a candidate's likeness to itself, which is 1, on average.
	// The first figure holds from leastLandmarks on, and the second where there is little else than rounding left.
	missedEnough, missedNothing = 1e-4, 1e-6
	leastLandmarks              = 64
)

// Memory is what [Fit] takes besides its sample, in bytes.
func Memory(bands int) int64 {
	planes := int64(MostLandmarks + bands)
	return 8*planes*(candidateChunks+4)*pixel.GatherCapacity + 48*planes*planes
}

// Sample is the pixels to fit.
type Sample struct {
	// Chunks hold stored values in random order, all valid. A value is stored·Scale + Offset.
	Chunks        []*pixel.Chunk
	Scale, Offset []float64
	Divisors      []float64 // of the kernel
}

// Components are the principal components of a sample in feature space, largest first.
type Components struct {
	Variances []float64
	// Weights have a row for each component, which applies to the likenesses less their mean.
	Weights [][]float64
	// Covariances have a row for each too: those of its score with each band.
	Covariances [][]float64
	// Total is the variance of the sample in feature space, with what the landmarks miss.
	Total float64
}

// Fit chooses landmarks, and finds at most so many components. A gamma of 0 means 1 over the median squared distance.
func Fit(ctx context.Context, s Sample, gamma float64, most int, seed uint64, threads int) (*Kernel, Components, error) {
	candidates := s.Chunks[:min(len(s.Chunks), candidateChunks)]
	points := s.divided(candidates)
	if gamma == 0 {
		gamma = 1 / points.medianSquare()
	}
	if !(gamma > 0) || math.IsInf(gamma, 0) {
		return nil, Components{}, errors.New("the sampled pixels are all alike, so they have no kernel components")
	}
	chosen, factor := points.choose(gamma, rand.New(rand.NewPCG(seed, 0)))
	k := &Kernel{Gamma: gamma, Divisors: s.Divisors}
	for _, i := range chosen {
		landmark := slices.Clone(s.Offset)
		for b, scale := range s.Scale {
			landmark[b] += scale * candidates[i/pixel.GatherCapacity].Plane(b)[i%pixel.GatherCapacity]
		}
		k.Landmarks = append(k.Landmarks, landmark)
	}
	c, err := k.decompose(ctx, s, factor, most, threads)
	return k, c, err
}

// points are pixels as planes, each band divided by its divisor. The padding repeats the first pixel.
type points struct {
	values               []float64
	count, bands, padded int
}

func (p points) stride() int { return p.padded + kernel.Line }

func (s Sample) divided(chunks []*pixel.Chunk) points {
	p := points{bands: len(s.Scale), count: (len(chunks)-1)*pixel.GatherCapacity + chunks[len(chunks)-1].Len}
	p.padded = kernel.Words(p.count) * kernel.Word
	p.values = kernel.Aligned[float64](p.bands * p.stride())
	for b := range p.bands {
		plane := p.values[b*p.stride():][:p.count]
		for i, c := range chunks {
			copy(plane[i*pixel.GatherCapacity:], c.Plane(b)[:c.Len])
		}
		floats.AddConst(-plane[0], plane)
		floats.Scale(s.Scale[b]/s.Divisors[b], plane)
	}
	return p
}

// squaresFrom sets dst to each point's squared distance from the i-th.
func (p points) squaresFrom(dst []float64, i int) {
	centre := make([]float64, p.bands)
	for b := range centre {
		centre[b] = p.values[b*p.stride()+i]
	}
	for first := 0; first < p.padded; first += len(noBound) {
		kernel.Nearer(dst[first:min(p.padded, first+len(noBound))], noBound, p.values[first:], p.stride(), centre)
	}
}

// medianSquare returns the median squared distance between points that differ, or 0 if none do.
func (p points) medianSquare() float64 {
	var squares []float64
	for b := range p.bands {
		plane := p.values[b*p.stride():][:p.count]
		for pair := range 4 * p.count {
			if b == 0 {
				squares = append(squares, 0)
			}
			d := plane[pair%p.count] - plane[(pair+1+pair/p.count)%p.count]
			squares[pair] += d * d
		}
	}
	if squares = slices.DeleteFunc(squares, func(square float64) bool { return square == 0 }); len(squares) == 0 {
		return 0
	}
	slices.Sort(squares)
	return squares[len(squares)/2]
}

// choose draws each landmark with a chance in proportion to what the earlier ones miss of a point: randomly
// pivoted Cholesky (Chen and others 2022). It returns them with the lower factor of their likenesses to each other.
func (p points) choose(gamma float64, rng *rand.Rand) (chosen []int, factor *mat.TriDense) {
	stride, missed := p.stride(), slices.Repeat([]float64{1}, p.count)
	columns, explained := kernel.Aligned[float64](MostLandmarks*stride), kernel.Aligned[float64](p.padded)
	sums, rows := make([]float64, p.count), [][]float64{}
	for j := range MostLandmarks {
		total := floats.CumSum(sums, missed)[p.count-1]
		if mean := total / float64(p.count); mean < missedNothing || mean < missedEnough && j >= leastLandmarks {
			break
		}
		i, _ := slices.BinarySearch(sums, total*(1-rng.Float64()))
		column, row := columns[j*stride:][:p.padded], make([]float64, j)
		p.squaresFrom(column, i)
		floats.Scale(-gamma*math.Log2E, column)
		kernel.PowerOfTwo(column)
		if j > 0 {
			for earlier := range row {
				row[earlier] = columns[earlier*stride+i]
			}
			kernel.Affine(explained, columns, stride, p.padded, row, zeros[:j], zeros[:1])
			floats.Sub(column, explained)
		}
		floats.Scale(1/math.Sqrt(column[i]), column)
		for at, v := range column[:p.count] {
			if missed[at] -= v * v; missed[at] < missedNothing/10 { // such a landmark would magnify rounding
				missed[at] = 0
			}
		}
		chosen, rows = append(chosen, i), append(rows, append(row, column[i]))
	}
	factor = mat.NewTriDense(len(rows), mat.Lower, nil)
	for i, row := range rows {
		copy(factor.RawTriangular().Data[i*len(rows):], row)
	}
	return chosen, factor
}

// withBands is the operation that gives a pixel's likenesses, and then its own values.
type withBands struct{ *likeness }

func (w withBands) Outputs() int { return len(w.biases) + len(w.centre) }

func (w withBands) Apply(dst, src *pixel.Chunk) {
	w.eachBlock(src, func(first int, b *block) { copyPlanes(dst, first, b.likenesses, len(w.biases)) })
	copy(dst.Values[len(w.biases)*dst.Stride:], src.Values)
}

// decompose sets the kernel's mean, and returns the components. A pixel's features are its likenesses divided by the factor.
func (k *Kernel) decompose(ctx context.Context, s Sample, factor *mat.TriDense, most, threads int) (c Components, err error) {
	op, count := withBands{k.onStored(s.Scale, s.Offset)}, len(k.Landmarks)
	fold := stats.NewFold(slices.Repeat([]pixel.Type{pixel.Float64}, op.Outputs()))
	pixel.Feed(pixel.Through(op, fold), s.Chunks)
	moments := fold.Moments()
	k.Mean = moments.Mean[:count]
	if err = factor.InverseTri(factor); err != nil {
		return c, fmt.Errorf("the kernel's landmarks are too alike: %w", err)
	}
	covariance, toFeatures := linalg.FromRows(moments.Covariance()[:count]), linalg.Over(factor.RawTriangular().Data, count)
	withFeatures := linalg.Chain(ctx, threads, toFeatures, covariance)
	withLikenesses := withFeatures
	withLikenesses.Columns = count
	ofFeatures := linalg.Chain(ctx, threads, toFeatures, withLikenesses.Transposed())
	variances, vectors, err := linalg.Eigen(ctx, ofFeatures.AllRows(), threads)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return c, err
	}
	for i, vector := range vectors[:min(most, count)] {
		if !(variances[i] > missedNothing/10) {
			break
		}
		covariances := combined(vector, withFeatures)[count:]
		floats.Mul(covariances, s.Scale)
		c.Variances, c.Weights = append(c.Variances, variances[i]), append(c.Weights, combined(vector, toFeatures))
		c.Covariances = append(c.Covariances, covariances)
	}
	if c.Variances == nil {
		return c, fmt.Errorf("with a gamma of %g the pixels are all alike; give a larger --gamma, or none", k.Gamma)
	}
	meanSquare := 0.0
	for _, row := range toFeatures.AllRows() {
		meanSquare += math.Pow(floats.Dot(row, k.Mean), 2)
	}
	c.Total = max(1-meanSquare, floats.Sum(c.Variances))
	return c, nil
}

// combined returns the sum of a matrix's rows, each times its weight.
func combined(weights []float64, m linalg.Matrix) []float64 {
	sum := make([]float64, m.Columns)
	for i, weight := range weights {
		floats.AddScaled(sum, weight, m.Row(i))
	}
	return sum
}
