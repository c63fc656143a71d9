package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform/gaps"
)

// Pool gathers the statistics of several parts, one at a time. Bands are in the first part's order.
type Pool struct {
	Source Source
	// Moments weight each part by its valid pixels, also where it was sampled.
	Moments *stats.Moments
	// Differences are those between neighbouring pixels, or nil unless every part has them.
	Differences *stats.Moments
	// Anomalies are nil unless every part has them.
	Anomalies  *Anomalies
	Count      int64 // pixels fitted
	Pixels     pixel.Census
	ZeroIsFill bool // in the first part
	Parts      []string
	Fits       []PartFit
	// Robust sums the samples of the parts that set outliers aside.
	Robust Robust
	// Warnings say where the parts may not belong together, once for each kind.
	Warnings []note.Note

	gaps      pooledGaps
	suspect   suspect
	firstName string
	notes     []note.Note
	fileOf    map[string]string // by part ID
}

// PartFit is what a part was asked for. Its Orient counts in the pool's bands.
type PartFit struct {
	Options
	IsRobust bool
	Noise    NoiseEstimate
	Gamma    float64
}

// ErrOtherBands says that parts of one kind of scene used different bands of it.
var ErrOtherBands = errors.New("the parts use different bands")

// NewPool returns an empty pool.
func NewPool() *Pool { return &Pool{fileOf: map[string]string{}} }

// Add pools a part; name is for messages. A part that is refused does not keep out later ones.
func (p *Pool) Add(name string, part *Model) error {
	if p.Moments == nil {
		p.firstName, p.Source, p.notes, p.ZeroIsFill = name, part.Source, part.Notes, part.ZeroIsFill
		p.Source.Bands = slices.Clone(part.Bands)
	}
	for _, id := range part.Parts {
		if earlier, seen := p.fileOf[id]; seen {
			return fmt.Errorf("%s and %s hold the same part, which would count twice", earlier, name)
		}
	}
	if p.Moments != nil && p.Moments.Count+part.Population > maxCount {
		return fmt.Errorf("with %s the parts have more than the limit of 2^50 pixels", name)
	}
	order, err := p.match(name, part)
	if err != nil {
		return err
	}
	for _, id := range part.Parts {
		p.fileOf[id] = name
	}
	switch differences := part.differences(order); {
	case differences == nil || p.Moments == nil:
		p.Differences = differences
	case p.Differences != nil:
		p.Differences.Merge(differences)
	}
	if part.Anomalies == nil {
		p.Anomalies = nil
	} else if p.Moments == nil || p.Anomalies != nil {
		p.Anomalies = p.Anomalies.pooled(part.Anomalies, order)
	}
	p.suspect.consider(name, part, order)
	p.gaps.add(part)
	if own := part.Robust; own != nil {
		p.Robust.Sample, p.Robust.SetAside = p.Robust.Sample+own.Sample, p.Robust.SetAside+own.SetAside
	}
	moments := part.moments(order)
	if p.Moments == nil {
		p.Moments = moments
	} else {
		p.Moments.Merge(moments)
	}
	for i, own := range order {
		p.Source.Bands[i].Type = p.Source.Bands[i].Type.Union(part.Bands[own].Type)
		p.Source.Bands[i].GivenNoData = cmp.Or(p.Source.Bands[i].GivenNoData, part.Bands[own].GivenNoData)
	}
	if part.ZeroIsFill != p.ZeroIsFill && part.Pixels.Fill+p.Pixels.Fill > 0 {
		p.warn("fill", "pixels that are 0 in all bands are fill in some parts and data in others; fit them all with --nodata 0 or with --nodata none")
	}
	asked := PartFit{part.Options, part.Robust != nil, part.NoiseRequest(), part.Kernel.givenGamma()}
	if asked.Noise != "" {
		asked.Method = MNF
	}
	asked.Orient = 1 + slices.Index(order, part.Orient-1)
	p.Count, p.Parts, p.Fits = p.Count+part.Count, append(p.Parts, part.Parts...), append(p.Fits, asked)
	p.Pixels.Add(part.Pixels)
	return nil
}

func (p *Pool) warn(kind, text string) {
	if text != "" && !slices.ContainsFunc(p.Warnings, func(n note.Note) bool { return n.Kind == kind }) {
		p.Warnings = append(p.Warnings, note.Warning(kind, "%s", text))
	}
}

// match returns the part's index of each of the pool's bands.
func (p *Pool) match(name string, part *Model) (order []int, err error) {
	want, have := p.Source.Used(), part.Used()
	pairs, err := bands.Match(want, p.Source.StackSize, have, part.StackSize)
	if err == nil && len(have) != len(want) {
		err = fmt.Errorf("it has %d bands, not %d", len(have), len(want))
	}
	wantNumbers, haveNumbers := bands.NumbersOf(want), bands.NumbersOf(have)
	switch {
	case err != nil && part.StackSize == p.Source.StackSize && !slices.Equal(wantNumbers, haveNumbers):
		return nil, fmt.Errorf("%w: %s has %s, and %s has %s", ErrOtherBands,
			p.firstName, bands.Format(want), name, bands.Format(have))
	case err == nil && part.Raw != p.Source.Raw:
		err = errors.New("only one of them was fitted with --raw")
	case err == nil:
		matched := make([]bands.Band, len(pairs))
		for i, pair := range pairs {
			order, matched[i] = append(order, pair.Index), have[pair.Index]
		}
		if err = cmp.Or(bands.CheckFormulas(want, matched), p.checkConstants(part)); err == nil && !part.Raw {
			err = bands.CheckScaling(want, matched)
		}
		if err == nil {
			p.warn("matched", bands.Doubt(want, matched, pairs))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not fit %s: %w", name, p.firstName, err)
	}
	return order, nil
}

// checkConstants finds a band that each part dropped as constant, but that varies in the whole.
func (p *Pool) checkConstants(part *Model) error {
	for _, d := range part.Dropped {
		for _, first := range p.Source.Dropped {
			if first.Number == d.Number && first.Value.Set && d.Value.Set && first.Value != d.Value {
				return fmt.Errorf("%v is constant in each but not in both; fit the parts without --matrix, and give it to merge", d.Band)
			}
		}
	}
	return nil
}

// InputNotes returns the first part's notes of those kinds.
func (p *Pool) InputNotes(kinds ...string) []note.Note {
	return lists.Filter(p.notes, func(n note.Note) bool { return slices.Contains(kinds, n.Kind) })
}

// moments returns the moments of the model's whole population, for its bands in that order.
func (m *Model) moments(order []int) *stats.Moments {
	var lo, hi []float64
	for _, b := range order {
		lo, hi = append(lo, m.Bands[b].Minimum), append(hi, m.Bands[b].Maximum)
	}
	return stats.FromCovariance(m.Population, reordered(m.Mean, order), lo, hi, reorderedMatrix(m.Covariance, order))
}

func reordered[T any](list []T, order []int) []T {
	return lists.Map(order, func(from int) T { return list[from] })
}

func reorderedMatrix(matrix [][]float64, order []int) [][]float64 {
	return lists.Map(order, func(i int) []float64 { return reordered(matrix[i], order) })
}

// pooledGaps sums up the parts that filled gaps: their highest rank, and their squared errors by pixel.
type pooledGaps struct {
	rank                         int
	pixels, squares, meanSquares float64
}

func (g *pooledGaps) add(part *Model) {
	if own, weight := part.Gaps, float64(part.Population); own != nil {
		g.rank, g.pixels = max(g.rank, own.Rank), g.pixels+weight
		g.squares, g.meanSquares = g.squares+weight*own.Error*own.Error, g.meanSquares+weight*own.MeanError*own.MeanError
	}
}

// Gaps returns a model for filling gaps from the covariance of m, the pooled fit, or nil if no part has one.
// Its rank is the parts' highest, and its errors are theirs, pooled.
func (p *Pool) Gaps(ctx context.Context, m *Model, threads int) (*gaps.Model, error) {
	if p.gaps.rank == 0 {
		return nil, nil
	}
	pca, err := m.principal(ctx, m.Matrix, threads)
	if err != nil {
		return nil, err
	}
	g := gaps.FromComponents(m.Mean, m.divisors(), pca.Eigenvalues, pca.Eigenvectors, min(p.gaps.rank, len(m.Mean)))
	g.Error, g.MeanError = math.Sqrt(p.gaps.squares/p.gaps.pixels), math.Sqrt(p.gaps.meanSquares/p.gaps.pixels)
	return g, nil
}

// Accepts reports whether a part could be pooled with statistics of these bands.
func (s Source) Accepts(part *Model) bool {
	_, err := (&Pool{Source: s}).match("", part)
	return err == nil
}

// DominantPixels is the kind of the warning that a few pixels hold most of a leading component's variance.
const DominantPixels = "dominant-pixels"

// CanBeDominated reports whether to look for a few pixels that rule a component. A robust fit has left them
// out, a kernel bounds each pixel's part, and the pixels of EOFs count unequally.
func (m *Model) CanBeDominated() bool {
	return m.Robust == nil && m.Kernel == nil && m.Anomalies == nil
}

// Leading returns the numbers of the components that make the colour composite, as far as they vary.
func (m *Model) Leading() []int {
	return slices.DeleteFunc([]int{1, 2, 3}, func(k int) bool { return k > m.Rank || m.Eigenvalues[k-1] <= 0 })
}

// suspect is the part with the most scatter among those that a few pixels dominate.
type suspect struct {
	name, warning string
	moments       *stats.Moments // in the pool's order
	scatter       float64
}

func (s *suspect) consider(name string, part *Model, order []int) {
	i := slices.IndexFunc(part.Notes, func(n note.Note) bool { return n.Kind == DominantPixels })
	if scatter := float64(part.Population) * floats.Sum(part.Variances()); i >= 0 && scatter > s.scatter {
		*s = suspect{name, part.Notes[i].Text, part.moments(order), scatter}
	}
}

// Dominance repeats a part's warning of dominant pixels, if that part holds most of a leading component of m,
// the pooled fit. A few pixels that rule one small part of many are no concern of the whole.
func (p *Pool) Dominance(m *Model) []note.Note {
	s := p.suspect
	if s.moments == nil || !m.CanBeDominated() {
		return nil
	}
	covariance := s.moments.Covariance()
	for _, c := range m.Pick(m.Leading()) {
		var variance float64
		for i, row := range covariance {
			variance += c.Weights[i] * floats.Dot(row, c.Weights)
		}
		if variance*float64(s.moments.Count-1) > c.Variance*float64(p.Moments.Count-1)/2 {
			text := s.name + " holds most of the variance of " + m.Name(c.Number) + ", and in its own fit " + s.warning
			return []note.Note{{Kind: DominantPixels, Text: text, Warning: true}}
		}
	}
	return nil
}
