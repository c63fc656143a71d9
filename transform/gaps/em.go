package gaps

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pcraster/internal/kernel"
	"pcraster/internal/linalg"
	"pcraster/raster/pixel"
)

// evidence is what one step of expectation gathers from some pixels: for each
// band, the normal equations of its regression on u = (z, 1) where it has a value.
type evidence struct {
	*solver
	upper []float64
	// Rows of these lengths: the lower triangle of u·uᵀ, and u.
	productsLength, termsLength int

	products, terms []float64 // by band: Σ u·uᵀ, and Σ (x − mean)·u
	squares         []float64 // by band: Σ (x − mean)²
	overall         []float64 // Σ u·uᵀ over all pixels
	byPixel, spare  []float64
}

func newEvidence(bands, rank int) *evidence {
	padded := func(n int) int { return kernel.Words(n) * kernel.Word }
	e := &evidence{solver: newSolver(bands, rank), productsLength: padded(triangle(rank + 1)), termsLength: padded(rank + 1)}
	e.upper, e.byPixel, e.spare = e.planes(rank*(rank+1)), e.planes(e.productsLength), make([]float64, e.productsLength*sumRows)
	e.products, e.terms = make([]float64, bands*e.productsLength), make([]float64, bands*e.termsLength)
	e.squares, e.overall = make([]float64, bands), make([]float64, e.productsLength)
	return e
}

func (e *evidence) sums() [][]float64 { return [][]float64{e.products, e.terms, e.squares, e.overall} }

// add takes in the block that has just been solved, whose first count pixels are real.
func (e *evidence) add(count int) {
	e.expectProducts(e.upper)
	first, length := triangle(e.rank), e.productsLength
	clear(e.byPixel[count*length:])
	for p := range count {
		row := e.byPixel[p*length:][:length]
		for t := range first {
			row[t] = e.system[t*e.stride+p]
		}
		for k := range e.rank {
			row[first+k] = e.z[k*e.stride+p]
		}
		row[first+e.rank] = 1
		floats.Add(e.overall, row)
	}
	for b := range e.squares {
		centred := e.plane(e.centred, b)
		e.squares[b] += floats.Dot(centred, centred)
	}
	e.sumOverPixels(e.products, e.present, length)
	for p := range e.stride { // u is the last row of the triangle
		copy(e.byPixel[p*e.termsLength:], e.byPixel[p*length+first:][:e.rank+1])
	}
	e.sumOverPixels(e.terms, e.centred, e.termsLength)
}

// sumRows is how many bands are summed at a time.
const sumRows = 16

// sumOverPixels adds to each band's row of dst the rows of byPixel, weighted by the band's plane.
func (e *evidence) sumOverPixels(dst, planes []float64, length int) {
	for b := 0; b < len(e.squares); b += sumRows {
		rows := min(sumRows, len(e.squares)-b)
		kernel.Affine(e.spare, e.byPixel, length, length, planes[b*e.stride:], e.zeros[:e.stride], e.zeros[:rows])
		floats.Add(dst[b*length:][:rows*length], e.spare[:rows*length])
	}
}

// gather replaces the evidence by that of some chunks, less their hidden values.
func (e *evidence) gather(w *weights, chunks []heldChunk, hide bool) {
	for _, sum := range e.sums() {
		clear(sum)
	}
	for _, c := range chunks {
		for start := 0; start < c.Len; start += e.capacity {
			e.solveHeld(w, c, start, hide)
			e.add(min(e.capacity, c.Len-start))
		}
	}
}

// heldChunk is a chunk of the sample with, for each band, the values that are held out.
type heldChunk struct {
	*pixel.Chunk
	held []pixel.Mask
}

func (s *solver) solveHeld(w *weights, c heldChunk, start int, hide bool) {
	s.find(c.Chunk, start)
	for b := 0; b < len(s.has) && hide; b++ {
		s.has[b].Remove(c.held[b][start/kernel.Word:])
	}
	s.solve(w, c.Chunk, start)
}

func unpack(packed []float64, size int) *mat.SymDense {
	matrix := mat.NewSymDense(size, nil)
	for i := range size {
		for j, v := range packed[triangle(i):][:i+1] {
			matrix.SetSym(i, j, v)
		}
	}
	return matrix
}

var errOverflow = errors.New("the values are too large to fill gaps from; if one is a fill value, give it with --nodata")

// maximise updates the model from the evidence, and returns the new variance of the noise over the divisors' squares.
func (f *fitter) maximise(m *Model, e *evidence) (noise float64, err error) {
	// A band with few values is pulled towards no loadings, as by a prior that spreads a typical band's variance
	// evenly over z. The slight pull on its mean only keeps one that has no value at all where it is.
	const meanRidge = 1e-3
	r, count := m.Rank, 0.0
	ridge := m.Noise[0] / (f.divisors[0] * f.divisors[0]) * float64(r) / f.variance
	for b, divisor := range f.divisors {
		system, terms := unpack(e.products[b*e.productsLength:], r+1), e.terms[b*e.termsLength:][:r+1]
		count += system.At(r, r)
		for k := range r {
			system.SetSym(k, k, system.At(k, k)+ridge)
		}
		system.SetSym(r, r, system.At(r, r)+meanRidge)
		factor, ok := linalg.NewCholesky(system)
		if !ok {
			return 0, errOverflow
		}
		c := factor.Solve(terms)
		m.Mean[b] += c[r]
		for k, row := range m.Loadings {
			row[b] = c[k]
		}
		noise += (e.squares[b] - floats.Dot(c, terms) - ridge*floats.Dot(c[:r], c[:r]) - meanRidge*c[r]*c[r]) / (divisor * divisor)
	}
	if noise = max(noise/count, leastNoise*f.variance); math.IsNaN(noise) || math.IsInf(noise, 0) {
		return 0, errOverflow
	}
	for b, divisor := range f.divisors {
		m.Noise[b] = noise * divisor * divisor
	}
	return noise, standardise(m, unpack(e.overall, r+1))
}

// standardise moves the mean and covariance that z turned out to have into the model (parameter
// expansion, after Liu, Rubin and Wu). Without it, EM takes hundreds of steps where the noise is low.
func standardise(m *Model, sums *mat.SymDense) error {
	r, count := m.Rank, sums.At(m.Rank, m.Rank)
	covariance := mat.NewSymDense(r, nil)
	for i, row := range m.Loadings {
		floats.AddScaled(m.Mean, sums.At(i, r)/count, row)
		for j := range i + 1 {
			covariance.SetSym(i, j, (sums.At(i, j)-sums.At(i, r)*sums.At(j, r)/count)/count)
		}
	}
	upper, ok := linalg.NewCholesky(covariance)
	if !ok {
		return errOverflow
	}
	for i, row := range m.Loadings {
		floats.Scale(upper.At(i, i), row)
		for j := i + 1; j < r; j++ {
			floats.AddScaled(row, upper.At(i, j), m.Loadings[j])
		}
	}
	return nil
}
