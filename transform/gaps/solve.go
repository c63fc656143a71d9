package gaps

import (
	"math"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// triangle is the size of a packed lower triangle of so many rows, and so where that row starts.
func triangle(rows int) int { return rows * (rows + 1) / 2 }

// weights are a model laid out for [kernel.Affine]. With L its loadings in the bands
// that a pixel has, and N their noise, z solves (I + L·N⁻¹·Lᵀ)·z = L·N⁻¹·(x − mean).
type weights struct {
	mean     []float64
	products []float64 // a row for each entry of the system's lower triangle: what each band adds to it
	identity []float64 // that triangle of I
	project  []float64 // L·N⁻¹
	restore  []float64 // Lᵀ
}

func newWeights(m *Model) *weights {
	n := len(m.Mean)
	w := &weights{
		mean: m.Mean, products: make([]float64, 0, triangle(m.Rank)*n), identity: make([]float64, triangle(m.Rank)),
		project: make([]float64, m.Rank*n), restore: make([]float64, n*m.Rank),
	}
	for i, row := range m.Loadings {
		w.identity[triangle(i)+i] = 1
		for b, loading := range row {
			w.project[i*n+b], w.restore[b*m.Rank+i] = loading/m.Noise[b], loading
		}
		for _, other := range m.Loadings[:i+1] {
			for b, loading := range other {
				w.products = append(w.products, w.project[i*n+b]*loading)
			}
		}
	}
	return w
}

// solver finds z for a block of pixels at once. Each number of a pixel's system is a plane.
type solver struct {
	rank             int
	capacity, stride int
	n                int          // the padded length of the block in hand
	has              []pixel.Mask // by band: the valid pixels without a gap in it

	centred, present       []float64 // by band: x − mean and 1, or 0 in a gap
	system                 []float64 // its packed lower triangle
	factor                 []float64 // Cholesky's, below the diagonal of a square
	pivots                 []float64 // the reciprocals of that diagonal
	z                      []float64
	zeros, ones, minusOnes []float64
}

// blockPixels keeps a block's planes in the cache.
func blockPixels(rank int) int {
	if rank > 8 {
		return 2 * kernel.Word
	}
	return pixel.GatherCapacity
}

// Memory is the most that a worker takes to fit or fill so many bands, in bytes.
func Memory(bands int) int64 {
	rank := min(maxRank, bands)
	return int64(8 * (2*bands*triangle(rank) + (2*bands+3*rank*rank)*blockPixels(rank)))
}

func newSolver(bands, rank int) *solver {
	s := &solver{rank: rank, capacity: blockPixels(rank)}
	s.stride = s.capacity + kernel.Line // as in a chunk
	for range bands {
		s.has = append(s.has, pixel.NewMask(s.capacity))
	}
	s.centred, s.present, s.system = s.planes(bands), s.planes(bands), s.planes(triangle(rank))
	s.factor, s.pivots, s.z = s.planes(rank*rank), s.planes(rank), s.planes(rank)
	s.zeros = make([]float64, max(bands, s.stride))
	s.ones, s.minusOnes = slices.Repeat([]float64{1}, s.capacity), slices.Repeat([]float64{-1}, s.capacity)
	return s
}

func (s *solver) planes(count int) []float64 { return kernel.Aligned[float64](count * s.stride) }

func (s *solver) plane(planes []float64, i int) []float64 { return planes[i*s.stride:][:s.n] }

// find moves to the block of c from start on, and reports whether it has no gap.
func (s *solver) find(c *pixel.Chunk, start int) (complete bool) {
	s.n = min(s.capacity, c.Padded()-start)
	valid := c.Valid[start/kernel.Word:][:s.n/kernel.Word]
	complete = true
	for b := range s.has {
		s.has[b] = s.has[b][:len(valid)]
		kernel.Within(s.has[b], c.Plane(b)[start:][:s.n], -math.MaxFloat64, math.MaxFloat64)
		s.has[b].Keep(valid)
		complete = complete && slices.Equal(s.has[b], valid)
	}
	return complete
}

// solve sets z from the values that the block has.
func (s *solver) solve(w *weights, c *pixel.Chunk, start int) {
	r, stride, noCentre := s.rank, s.stride, s.zeros[:len(w.mean)]
	for b, mean := range w.mean {
		centred, present := s.plane(s.centred, b), s.plane(s.present, b)
		kernel.Centre(centred, c.Plane(b)[start:][:s.n], mean)
		kernel.Blank(centred, s.has[b], 0)
		copy(present, s.ones)
		kernel.Blank(present, s.has[b], 0)
	}
	kernel.Affine(s.system, s.present, stride, s.n, w.products, noCentre, w.identity)
	kernel.Affine(s.z, s.centred, stride, s.n, w.project, noCentre, s.zeros[:r])
	for i := range r {
		row, pivot, z := s.factor[i*r*stride:], s.plane(s.pivots, i), s.plane(s.z, i)
		for j := range i {
			kernel.Eliminate(s.plane(row, j), s.plane(s.system, triangle(i)+j), s.plane(s.pivots, j), row, s.factor[j*r*stride:], stride, stride, j)
		}
		kernel.Eliminate(pivot, s.plane(s.system, triangle(i)+i), s.ones, row, row, stride, stride, i)
		for p, square := range pivot {
			pivot[p] = 1 / math.Sqrt(max(1, square)) // only rounding takes it below 1
		}
		kernel.Eliminate(z, z, pivot, row, s.z, stride, stride, i)
	}
	for i := r - 1; i >= 0; i-- {
		z, next := s.plane(s.z, i), min(i+1, r-1)
		kernel.Eliminate(z, z, s.plane(s.pivots, i), s.factor[(next*r+i)*stride:], s.z[next*stride:], r*stride, stride, r-1-i)
	}
}

// estimate replaces centred by the expected value of every band.
func (s *solver) estimate(w *weights) {
	kernel.Affine(s.centred, s.z, s.stride, s.n, w.restore, s.zeros[:s.rank], w.mean)
}

// expectProducts replaces the system by the expected value of z·zᵀ: its own inverse plus the product of the solutions.
// upper has room for rank rows of rank+1 planes: the transposed inverse of the factor, and z.
func (s *solver) expectProducts(upper []float64) {
	r, stride := s.rank, s.stride
	from := func(row, column int) []float64 { return upper[(row*(r+1)+column)*stride:] }
	for j := range r {
		copy(from(j, j), s.plane(s.pivots, j))
		copy(from(j, r), s.plane(s.z, j))
		for i := j + 1; i < r; i++ {
			kernel.Eliminate(from(j, i)[:s.n], s.zeros, s.plane(s.pivots, i), s.factor[(i*r+j)*stride:], from(j, j), stride, stride, i-j)
		}
	}
	for i := range r {
		for j := range i + 1 {
			kernel.Eliminate(s.plane(s.system, triangle(i)+j), s.zeros, s.minusOnes, from(i, i), from(j, i), stride, stride, r+1-i)
		}
	}
}
