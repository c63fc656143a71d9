package svm

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/parallel"
)

// cost is the C of the objective ½|w|² + C·Σ max(0, 1 − y·(w·x + b)).
const cost = 1.0

// The descent stops when no pixel's margin is further than tolerance from what the optimum asks of it, or once it has
// done the work of mostSweeps over all the pair's pixels.
const tolerance, mostSweeps = 0.01, 1000

// Train fits a machine to the band values of each class's pixels, which it standardises in place.
// Threads do not change the result.
func Train(ctx context.Context, byClass [][][]float64, threads int) (*Machine, error) {
	centre, scale := standardise(slices.Concat(byClass...))
	var pairs [][2]int
	for first := range byClass {
		for second := first + 1; second < len(byClass); second++ {
			pairs = append(pairs, [2]int{first, second})
		}
	}
	m := &Machine{Centre: centre, Weights: make([][]float64, len(pairs)), Biases: make([]float64, len(pairs))}
	parallel.Each(len(pairs), threads, func(i int) {
		m.Weights[i], m.Biases[i] = separate(ctx, byClass[pairs[i][0]], byClass[pairs[i][1]])
		floats.Mul(m.Weights[i], scale)
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return m, nil
}

// standardise gives every band a mean of 0 and a variance of 1, as (x − centre)·scale. A constant band gets a scale of 0.
func standardise(pixels [][]float64) (centre, scale []float64) {
	centre, scale = meanOf(pixels), make([]float64, len(pixels[0]))
	for _, p := range pixels {
		for b := range p {
			p[b] -= centre[b]
			scale[b] += p[b] * p[b]
		}
	}
	for b, squares := range scale {
		if squares > 0 {
			scale[b] = math.Sqrt(float64(len(pixels)) / squares)
		}
	}
	for _, p := range pixels {
		floats.Mul(p, scale)
	}
	return centre, scale
}

// meanOf sums differences from the first pixel, so that a constant band's mean is exact.
func meanOf(pixels [][]float64) []float64 {
	sums := make([]float64, len(pixels[0]))
	for _, p := range pixels {
		for b, v := range p {
			sums[b] += v - pixels[0][b]
		}
	}
	return floats.AddScaledTo(sums, pixels[0], 1/float64(len(pixels)), sums)
}

// example is a pixel of a pair, with its multiplier in the dual problem.
type example struct {
	x           []float64
	sign, alpha float64
	alongOrigin float64 // x·origin
	curvature   float64 // |x − origin|² + 1
}

// plane is a pair's solution so far. Its bias is the weight of a constant band, and so is penalised too. That does
// little harm, because pixels are measured from an origin halfway between the two classes.
type plane struct {
	origin []float64
	// The weights are sum − bias·origin, which spares each step a pass over the origin.
	sum                   []float64
	bias                  float64
	sumAlong, originAlong float64 // sum·origin and origin·origin
}

func (p *plane) at(e *example) float64 {
	return floats.Dot(p.sum, e.x) - p.sumAlong + p.bias*(1+p.originAlong-e.alongOrigin)
}

func (p *plane) add(e *example, step float64) {
	floats.AddScaled(p.sum, step, e.x)
	p.bias, p.sumAlong = p.bias+step, p.sumAlong+step*e.alongOrigin
}

// separate finds the plane between two classes by dual coordinate descent with shrinking (Hsieh and others 2008).
func separate(ctx context.Context, first, second [][]float64) (weights []float64, bias float64) {
	origin := meanOf([][]float64{meanOf(first), meanOf(second)})
	p := &plane{origin: origin, sum: make([]float64, len(origin)), originAlong: floats.Dot(origin, origin)}
	all := make([]example, 0, len(first)+len(second))
	for side, pixels := range [][][]float64{first, second} {
		for _, x := range pixels {
			distance := floats.Distance(x, origin, 2)
			all = append(all, example{x, float64(1 - 2*side), 0, floats.Dot(x, origin), distance*distance + 1})
		}
	}
	rng := rand.New(rand.NewPCG(0, 0))
	active, slack := all, math.Inf(1)
	for work := 0; work < mostSweeps*len(all) && ctx.Err() == nil; {
		work += len(active)
		rng.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		wasWhole := len(active) == len(all)
		if active, slack = p.sweep(active, slack); slack > tolerance {
			continue
		}
		if wasWhole {
			break
		}
		active, slack = all, math.Inf(1)
	}
	weights = floats.AddScaledTo(p.sum, p.sum, -p.bias, origin)
	return weights, p.bias - floats.Dot(weights, origin)
}

// sweep optimises each multiplier in turn, and returns the worst violation that it met. Examples that are held at a
// bound by more than slack are moved behind those that it returns.
func (p *plane) sweep(active []example, slack float64) (stillActive []example, worst float64) {
	for i := 0; i < len(active); i++ {
		e := &active[i]
		gradient := e.sign*p.at(e) - 1
		if held := e.alpha == 0 && gradient > 0 || e.alpha == cost && gradient < 0; !held {
			alpha := min(max(e.alpha-gradient/e.curvature, 0), cost)
			p.add(e, (alpha-e.alpha)*e.sign)
			e.alpha, worst = alpha, max(worst, math.Abs(gradient))
		} else if last := len(active) - 1; math.Abs(gradient) > slack {
			active[i], active[last] = active[last], active[i]
			active = active[:last]
			i--
		}
	}
	return active, worst
}
