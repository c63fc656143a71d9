package cluster

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// CoverageAxes is how many leading axes tell whether a pixel lies outside. The further ones are mostly
// noise, by which even the next tile of a hyperspectral scene would seem to be far off.
const CoverageAxes = 6

// A pixel is inside if it is not in the outermost classTail of some class. Training areas
// hold only pure pixels, so it is also inside if it is not in that share of all classes together.
const classTail, wholeTail = 0.001, 0.05

// ShareOutside returns the share of a sample, in the signatures' dimensions, that lies neither in a class nor between them.
func (s *Signatures) ShareOutside(ctx context.Context, sample []*pixel.Chunk) (float64, error) {
	axes, err := s.leadingAxes(ctx)
	if err != nil {
		return 0, err
	}
	each := &Signatures{Classes: lists.Map(s.Classes, func(c Class) Class { return c.Mapped(axes) })}
	whole := &Signatures{Classes: []Class{joined(each.Classes...)}}
	sample = pixel.Map(axes, sample)
	var inside []bool
	for _, c := range sample {
		inside = append(inside, make([]bool, c.Len)...)
	}
	each.markInside(inside, sample, classTail)
	whole.markInside(inside, sample, wholeTail)
	outside := len(lists.Places(inside, func(isInside bool) bool { return !isInside }))
	return float64(outside) / float64(max(1, len(inside))), nil
}

// markInside marks the pixels that some class holds without its outermost tail.
func (s *Signatures) markInside(inside []bool, sample []*pixel.Chunk, tail float64) {
	classifier := s.Classifier(Likelihood, nil, true)
	reach := classifier.reach(tail)
	for _, c := range sample {
		costs := pixel.Map(classifier.Costs, []*pixel.Chunk{c})[0]
		for k, floor := range classifier.floors {
			for i, cost := range costs.Plane(k)[:c.Len] {
				inside[i] = inside[i] || cost-floor <= reach
			}
		}
		inside = inside[c.Len:]
	}
}

// leadingAxes returns the map to the directions in which the classes together vary most.
func (s *Signatures) leadingAxes(ctx context.Context) (transform.Affine, error) {
	n := s.Dimensions()
	if s.Rotation != nil || n <= CoverageAxes { // components are in that order already
		return transform.Identity(n).Rows(lists.Indexes(0, min(n, CoverageAxes))...), nil
	}
	return s.principalAxes(ctx, CoverageAxes)
}

// principalAxes returns the map to at most so many principal components of all classes together.
func (s *Signatures) principalAxes(ctx context.Context, most int) (transform.Affine, error) {
	all := pool(s.Classes...)
	variances, directions, err := linalg.Eigen(ctx, all.Covariance(), 1)
	if err != nil {
		return transform.Affine{}, err
	}
	count := 1
	for count < min(most, len(variances)) && variances[count] > singular*variances[0] {
		count++
	}
	return transform.Affine{W: slices.Concat(directions[:count]...), Centre: all.Mean, Bias: make([]float64, count)}, nil
}

// Mapped returns the class that a map makes of this one's pixels.
func (c Class) Mapped(a transform.Affine) Class {
	rows := slices.Collect(slices.Chunk(a.W, len(c.Mean)))
	covariance := make([][]float64, len(rows))
	for i, row := range rows {
		pull := make([]float64, len(row))
		for b, weight := range row {
			floats.AddScaled(pull, weight, c.Covariance[b])
		}
		covariance[i] = lists.Map(rows, func(other []float64) float64 { return floats.Dot(pull, other) })
	}
	c.Mean, c.Covariance = a.At(c.Mean), covariance
	return c
}
