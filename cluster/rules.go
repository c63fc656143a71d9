package cluster

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/choice"
	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Rule is how a pixel is given its class.
type Rule string

// The rules. The zero value means Likelihood.
const (
	Likelihood  Rule = "likelihood"  // each class a Gaussian of its own
	Mahalanobis Rule = "mahalanobis" // Gaussians of one pooled covariance: Fisher's linear discriminant
	Distance    Rule = "distance"    // the nearest mean
	Angle       Rule = "angle"       // the smallest spectral angle, in the original bands
	Echo        Rule = "echo"        // Likelihood, summed over homogeneous fields: package echo
)

// ruleTraits is all that tells one rule from another.
type ruleTraits struct {
	rule  Rule
	costs func(training) pixel.Op
	// probabilistic says that the costs are −2·ln(prior·density).
	probabilistic bool
	// ownCovariance says that each class's own covariance is inverted, and so may have to be regularised.
	ownCovariance bool
}

// rules is the table of classifiers. The first is the default.
var rules = []ruleTraits{
	{rule: Likelihood, costs: likelihoodCosts, probabilistic: true, ownCovariance: true},
	{rule: Distance, costs: distanceCosts},
	{rule: Mahalanobis, costs: mahalanobisCosts, probabilistic: true},
	{rule: Angle, costs: angleCosts},
	{rule: Echo, costs: likelihoodCosts, probabilistic: true, ownCovariance: true},
}

// Rules are the values of a Rule.
var Rules = choice.Of(rules, func(t ruleTraits) Rule { return t.rule })

func (r Rule) traits() ruleTraits { return rules[slices.Index(Rules, cmp.Or(r, Rules[0]))] }

// IsProbabilistic reports whether the rule has priors, posteriors and confidence.
func (r Rule) IsProbabilistic() bool { return r.traits().probabilistic }

// UsesOwnCovariance reports whether the rule inverts each class's own covariance.
func (r Rule) UsesOwnCovariance() bool { return r.traits().ownCovariance }

// training is what a rule makes its costs from.
type training struct {
	*space
	signatures *Signatures
	classes    []Class // that can be chosen
	means      [][]float64
	// floors are each class's cost at its own mean. They hold the priors' part, and the rule adds its own.
	floors        []float64
	needDistances bool
}

func likelihoodCosts(t training) pixel.Op {
	costs := quadraticCosts{means: t.means, floors: t.floors, shortlist: newShortlist(t)}
	for k, class := range t.classes {
		own := t.gaussianOf(class)
		costs.whiteners = append(costs.whiteners, t.whitener(own.factor))
		t.floors[k] += own.logDet
		if costs.shortlist != nil {
			costs.shortlist.add(t.space, class.Mean, own, t.floors[k])
		}
	}
	return costs
}

func mahalanobisCosts(t training) pixel.Op {
	w := t.whitener(t.pooledFactor)
	if t.needDistances {
		floats.AddConst(t.pooledFactor.LogDet(), t.floors)
		return quadraticCosts{means: t.means, floors: t.floors, whiteners: slices.Repeat([][]float64{w}, len(t.means))}
	}
	costs := LinearCosts(t.means, t.centre, w)
	floats.Add(costs.Bias, t.floors)
	return costs
}

func distanceCosts(t training) pixel.Op { return LinearCosts(t.means, t.centre, nil) }

// LinearCosts gives each mean's |W·(x − mean)|², less the term in x² that all share. A nil W is the identity.
func LinearCosts(means [][]float64, centre, w []float64) transform.Affine {
	costs := transform.Affine{Centre: centre}
	for _, mean := range means {
		offset := linalg.Minus(mean, centre)
		pull := offset
		if w != nil {
			pull = times(w, times(w, offset, false), true)
		}
		costs.Bias = append(costs.Bias, floats.Dot(pull, offset))
		costs.W = append(costs.W, floats.ScaleTo(offset, -2, pull)...)
	}
	return costs
}

// angleCosts gives minus the cosine of each spectral angle, times the pixel's length, which all share.
func angleCosts(t training) pixel.Op {
	means, toBands := t.means, t.signatures.toBands()
	costs := transform.Affine{Centre: make([]float64, toBands.Outputs()), Bias: make([]float64, len(means))}
	for _, mean := range means {
		spectrum := toBands.At(mean)
		if length := floats.Norm(spectrum, 2); length > 0 {
			floats.Scale(-1/length, spectrum)
		}
		costs.W = append(costs.W, spectrum...)
	}
	return costs.After(toBands)
}

// quadraticCosts gives floor + |W·(x − mean)|² for each class.
type quadraticCosts struct {
	means, whiteners [][]float64
	floors           []float64
	shortlist        *shortlist // nil for most
}

func (q quadraticCosts) Outputs() int { return len(q.means) }

func (q quadraticCosts) Apply(dst, src *pixel.Chunk) {
	for k, mean := range q.means {
		kernel.Quadratic(dst.Plane(k), src.Values, src.Stride, q.whiteners[k], mean, q.floors[k], true)
	}
}
