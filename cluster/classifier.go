package cluster

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"pcraster/cluster/echo"
	"pcraster/cluster/forest"
	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// Classifier labels pixels in two steps. Costs maps a pixel to a cost for each
// class, −2·ln(prior·density) under a probabilistic rule. Label, Confidence and
// Probability each map those costs to an output.
type Classifier struct {
	// Classes are those that can be chosen: all but those with a prior of 0.
	Classes []Class
	Costs   pixel.Op

	centre  []float64 // of all classes
	ids     []float64
	floors  []float64 // each class's cost at its own mean
	freedom int       // of a squared Mahalanobis distance
	shares  pixel.Op  // maps a forest's costs to probabilities; nil for any other classifier
}

// Classifier returns a classifier for pixels in the signatures' dimensions. The rule is one of [Rules], or "".
// needDistances must be true if pixels are to be rejected or given a confidence.
// Signatures with a model take no options: they give labels and, if that is a forest, probabilities.
func (s *Signatures) Classifier(rule Rule, priors Priors, needDistances bool) *Classifier {
	if s.Model != nil {
		return s.Model.classifier(s)
	}
	sp := s.space()
	c := &Classifier{centre: sp.centre, freedom: len(sp.informative)}
	for i, class := range s.Classes {
		floor := 0.0
		if priors != nil {
			floor = -2 * math.Log(priors[i])
		}
		if !math.IsInf(floor, 0) {
			c.Classes = append(c.Classes, class)
			c.ids = append(c.ids, float64(class.ID))
			c.floors = append(c.floors, floor)
		}
	}
	t := training{space: sp, signatures: s, classes: c.Classes, floors: c.floors, needDistances: needDistances}
	t.means = lists.Map(c.Classes, func(class Class) []float64 { return class.Mean })
	c.Costs = rule.traits().costs(t)
	return c
}

// Echo describes the costs of the rule [Echo].
func (c *Classifier) Echo() echo.Classes {
	return echo.Classes{IDs: c.ids, Floors: c.floors, Freedom: c.freedom}
}

// Centred returns a point among the classes, and the costs of the rule [Echo] for pixels that are measured from it.
func (c *Classifier) Centred() (centre []float64, costs pixel.Op) {
	own, _ := c.Costs.(quadraticCosts)
	moved := quadraticCosts{whiteners: own.whiteners, floors: own.floors}
	for _, mean := range own.means {
		moved.means = append(moved.means, linalg.Minus(mean, c.centre))
	}
	return c.centre, moved
}

// Direct returns an operation that does Costs and then Label(0) in one faster step, or nil if there is none.
func (c *Classifier) Direct() pixel.Op {
	if c.shares != nil {
		return forest.Winner(c.Costs, c.ids)
	}
	q, isQuadratic := c.Costs.(quadraticCosts)
	if q.shortlist != nil {
		return shortlistLabels{q, c.ids, new(sync.Pool)}
	}
	n := len(c.centre)
	if !isQuadratic || n > kernel.MostFusedBands {
		return nil
	}
	direct := directLabels{centre: c.centre}
	for k, w := range q.whiteners {
		direct.table = append(direct.table, c.ids[k], q.floors[k])
		for r, bias := range times(w, linalg.Minus(c.centre, q.means[k]), false) {
			direct.table = append(append(direct.table, bias), w[r*n:][:r+1]...)
		}
	}
	return direct
}

type directLabels struct{ centre, table []float64 }

func (directLabels) Outputs() int { return 1 }

func (d directLabels) Apply(dst, src *pixel.Chunk) {
	kernel.LeastQuadratic(dst.Plane(0), src.Values, src.Stride, d.centre, d.table)
}

// workspace is scratch for a decision on one chunk.
type workspace struct {
	least, distance [pixel.MaxCapacity]float64
	within          [pixel.MaxCapacity / kernel.Word]uint64
}

// workspaces serve the threads of a scan, since an operation has no state of its own for each.
var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// decision is an operation on the classifier's costs.
type decision struct {
	outputs int
	apply   func(dst, costs *pixel.Chunk, work *workspace)
}

func (d decision) Outputs() int { return d.outputs }

func (d decision) Apply(dst, costs *pixel.Chunk) {
	work := workspaces.Get().(*workspace)
	d.apply(dst, costs, work)
	workspaces.Put(work)
}

// distances returns each pixel's squared Mahalanobis distance from the class that it goes to.
func (c *Classifier) distances(costs *pixel.Chunk, work *workspace) []float64 {
	distance := work.distance[:costs.Padded()]
	kernel.ArgMin(distance, work.least[:], costs.Values, costs.Stride, c.floors)
	return floats.SubTo(distance, work.least[:len(distance)], distance)
}

// reach returns the squared distance beyond which lies that fraction of a class.
func (c *Classifier) reach(fraction float64) float64 {
	return distuv.ChiSquared{K: float64(c.freedom)}.Quantile(1 - fraction)
}

// Label returns the operation that gives each pixel its class's ID. It makes
// invalid those that lie in the outermost reject fraction of their class.
func (c *Classifier) Label(reject float64) pixel.Op {
	reach := math.Inf(1)
	if reject > 0 {
		reach = c.reach(reject)
	}
	return decision{1, func(dst, costs *pixel.Chunk, work *workspace) {
		kernel.ArgMin(dst.Plane(0), work.least[:], costs.Values, costs.Stride, c.ids)
		if reject > 0 {
			kernel.Within(work.within[:], c.distances(costs, work), math.Inf(-1), reach)
			dst.Valid.Keep(work.within[:])
			dst.Count = dst.Valid.Count()
		}
	}}
}

// ConfidenceTails are the chi-square tail probabilities between ArcGIS's 14 levels of confidence.
var ConfidenceTails = [...]float64{0.995, 0.99, 0.975, 0.95, 0.9, 0.75, 0.5, 0.25, 0.1, 0.05, 0.025, 0.01, 0.005}

// Confidence returns the operation that gives each pixel its level, from 1, nearest its class's mean, to 14.
func (c *Classifier) Confidence() pixel.Op {
	// Nothing is within the first, so every pixel starts at level 1.
	reaches := append([]float64{math.NaN()}, lists.Map(ConfidenceTails[:], c.reach)...)
	return decision{1, func(dst, costs *pixel.Chunk, work *workspace) {
		distances := c.distances(costs, work)
		for level, reach := range reaches {
			kernel.Within(work.within[:], distances, math.Inf(-1), reach)
			kernel.Blank(dst.Plane(0), work.within[:], float64(level+1))
		}
	}}
}

// Probability returns the operation that gives each pixel the posterior of each class, or its share of the trees.
func (c *Classifier) Probability() pixel.Op {
	if c.shares != nil {
		return c.shares
	}
	return decision{len(c.Classes), func(dst, costs *pixel.Chunk, work *workspace) {
		least := work.least[:costs.Padded()]
		kernel.ArgMin(work.distance[:len(least)], least, costs.Values, costs.Stride, c.ids)
		kernel.SoftMin(dst.Values, costs.Values, least, costs.Stride, len(c.Classes))
	}}
}
