package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pcraster/internal/linalg"
	"pcraster/internal/lists"
	"pcraster/stats"
)

// singular is the share of the whole's variance, in some direction, below which a class has none.
const singular = 1e-10

// space is what the classes have in common: which dimensions tell them apart, and their pooled covariance there.
type space struct {
	dimensions int
	// informative leaves out what is constant over all classes, or follows from earlier dimensions.
	informative []int
	// residual is the whole's variance in each informative dimension, given the earlier ones.
	residual     []float64
	pooled       *mat.SymDense
	pooledFactor linalg.Cholesky
	centre       []float64
}

func (s *Signatures) space() *space {
	all := pool(s.Classes...)
	total, within := s.spreads(all)
	sp := &space{dimensions: len(total), centre: all.Mean}
	var factor [][]float64 // Cholesky's, of the informative dimensions so far
	for d := range total {
		row := make([]float64, len(factor), len(factor)+1)
		for j, earlier := range sp.informative {
			row[j] = (total[d][earlier] - floats.Dot(row[:j], factor[j][:j])) / factor[j][j]
		}
		residual := total[d][d] - floats.Dot(row, row)
		if residual > singular*total[d][d] && !s.isRoundingError(d) {
			factor = append(factor, append(row, math.Sqrt(residual)))
			sp.informative, sp.residual = append(sp.informative, d), append(sp.residual, residual)
		}
	}
	if sp.informative == nil { // all pixels are alike
		sp.informative, sp.residual = []int{0}, []float64{1}
	}
	sp.pooled = mat.NewSymDense(len(sp.informative), nil)
	sp.restrict(sp.pooled, func(i, j int) float64 { return within[i][j] })
	for ridge := 1e-6; !sp.factorise(&sp.pooledFactor, sp.pooled); ridge *= 10 {
		for i, d := range sp.informative {
			sp.pooled.SetSym(i, i, sp.pooled.At(i, i)+ridge*max(total[d][d], sp.residual[i]))
		}
	}
	return sp
}

// spreads returns the classes' pooled covariance, and that plus the covariance
// between their means. The latter is tempered, so that one far-off class, such as
// undeclared fill, does not make all the others look like points on a line.
func (s *Signatures) spreads(all *stats.Moments) (total, within [][]float64) {
	n, freedom := s.Dimensions(), max(1, float64(all.Count)-float64(len(s.Classes)))
	withinTrace, betweenTrace := 0.0, 0.0
	for i := range n {
		total, within = append(total, make([]float64, n)), append(within, make([]float64, n))
		for _, c := range s.Classes {
			floats.AddScaled(within[i], float64(c.Count-1)/freedom, c.Covariance[i])
			floats.AddScaled(total[i], float64(c.Count)/float64(all.Count)*(c.Mean[i]-all.Mean[i]), linalg.Minus(c.Mean, all.Mean))
		}
		withinTrace, betweenTrace = withinTrace+within[i][i], betweenTrace+total[i][i]
	}
	temper := 1.0
	if withinTrace > 1e-20*betweenTrace {
		temper = min(1, 1e3*withinTrace/betweenTrace)
	}
	for i := range n {
		floats.AddScaledTo(total[i], within[i], temper, total[i])
	}
	return total, within
}

// isRoundingError is true for a component beyond the rank of its bands.
func (s *Signatures) isRoundingError(dimension int) bool {
	r := s.Rotation
	return r != nil && r.Eigenvalues[r.Components[dimension].Number-1] < 1e-13*r.Eigenvalues[0]
}

// restrict sets dst to the informative part of a covariance, of which it asks only for j <= i.
func (sp *space) restrict(dst *mat.SymDense, covariance func(i, j int) float64) {
	for i, row := range sp.informative {
		for j, column := range sp.informative[:i+1] {
			dst.SetSym(i, j, covariance(row, column))
		}
	}
}

// factorise also reports whether the covariance has variance in every direction.
func (sp *space) factorise(factor *linalg.Cholesky, covariance *mat.SymDense) (isRegular bool) {
	isRegular = factor.Factorise(covariance)
	for i, whole := range sp.residual {
		pivot := factor.At(i, i)
		isRegular = isRegular && pivot*pivot > singular*whole
	}
	return isRegular
}

// PixelsPerBand is how many pixels a class needs, for each band, before its covariance is trusted as it stands.
const PixelsPerBand = 5

// gaussian is a class in the informative dimensions.
type gaussian struct {
	mean        []float64
	covariance  *mat.SymDense
	factor      linalg.Cholesky
	logDet      float64
	regularised bool
}

func (sp *space) gaussianOf(c Class) (g gaussian) {
	g.mean = lists.Map(sp.informative, func(d int) float64 { return c.Mean[d] })
	sp.spread(&g, c.Count, func(i, j int) float64 { return c.Covariance[i][j] })
	return g
}

// spread sets all of g but its mean, reusing its memory. It adds a share of the pooled
// covariance to a class's own if that is singular, as for saturated cloud, or rests on few pixels.
func (sp *space) spread(g *gaussian, pixels int64, covariance func(i, j int) float64) {
	if g.covariance == nil {
		g.covariance = mat.NewSymDense(len(sp.informative), nil)
	}
	sp.restrict(g.covariance, covariance)
	n, count := float64(len(sp.informative)), float64(pixels)
	lack := max(0, 1-count/(PixelsPerBand*n))
	g.regularised = lack > 0 || !sp.factorise(&g.factor, g.covariance)
	for share, isRegular := max(1e-3, lack*lack, n/(n+count)), !g.regularised; !isRegular; share *= 2 {
		floats.AddScaled(g.covariance.RawSymmetric().Data, share, sp.pooled.RawSymmetric().Data)
		isRegular = sp.factorise(&g.factor, g.covariance)
	}
	g.logDet = g.factor.LogDet()
}

// whitener returns the lower triangular W, over all dimensions, for which
// |W·d|² is the squared Mahalanobis length of d under the covariance with that factor.
func (sp *space) whitener(factor linalg.Cholesky) []float64 {
	w, inverse := make([]float64, sp.dimensions*sp.dimensions), factor.Inverse()
	for i, row := range sp.informative {
		for j, column := range sp.informative[:i+1] {
			w[row*sp.dimensions+column] = inverse.At(j, i)
		}
	}
	return w
}

// times returns the square matrix w times v, and transposed its transpose times v.
func times(w, v []float64, transposed bool) []float64 {
	var m mat.Matrix = mat.NewDense(len(v), len(v), w)
	if transposed {
		m = m.T()
	}
	var product mat.VecDense
	product.MulVec(m, mat.NewVecDense(len(v), v))
	return product.RawVector().Data
}

// Singular returns the classes whose covariance cannot be inverted as it stands, and is regularised wherever it is used.
func (s *Signatures) Singular() []Class {
	sp := s.space()
	return lists.Filter(s.Classes, func(c Class) bool { return sp.gaussianOf(c).regularised })
}

// Ignored names the dimensions that the probabilistic rules leave out: those that
// are constant over all classes, or follow from earlier ones.
func (s *Signatures) Ignored() (names []string) {
	informative := s.space().informative
	for d, name := range s.LayerNames() {
		if !slices.Contains(informative, d) {
			names = append(names, name)
		}
	}
	return names
}
