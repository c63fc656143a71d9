package linalg

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/parallel"
)

// tridiagonal is a symmetric matrix whose entry (i, i+1) is beside[i].
type tridiagonal struct{ diagonal, beside []float64 }

// panelSteps is how many steps of the reduction pass before the rest of the matrix is brought up to date.
const panelSteps = 32

// rowsWorthSharing is the size from which a step of the reduction is split into lanes.
const rowsWorthSharing = 384

// reduction is Householder's, in the blocked form of Dongarra, Hammarling and Sorensen. Each step takes
// v·wᵀ + w·vᵀ from the matrix, but only when its panel ends; until then, what is read is corrected.
type reduction struct {
	tridiagonal
	rowOps
	upper   Matrix // the matrix above its diagonal, with zeros to the left as far as the kernel reads
	pending Matrix // v and w of each step of the panel, in turn
	weights [2 * panelSteps]float64
	sums    Matrix // a row for each lane
	left    Matrix
	right   Factor
	run     each
}

// tridiagonalise reduces the symmetric matrix with that diagonal and, in a matrix from newPadded that is zero
// elsewhere, those entries above it. It leaves reflection k to the right of entry (k, k), and returns their τ.
func tridiagonalise(ctx context.Context, diagonal []float64, upper Matrix, run each) (t tridiagonal, taus []float64, err error) {
	n := len(diagonal)
	most := 2 * min(n, panelSteps)
	r := &reduction{
		tridiagonal: tridiagonal{diagonal, make([]float64, n-1)}, rowOps: newRowOps(max(most, upper.Stride)), upper: upper,
		pending: newPadded(most, n), sums: newPadded(parallel.Lanes, n), left: New(n, most), run: run,
	}
	taus = make([]float64, n-1)
	for k := range taus {
		if ctx.Err() != nil {
			return t, nil, context.Cause(ctx)
		}
		if k > 0 && k%panelSteps == 0 {
			r.update(k)
		}
		taus[k] = r.step(k)
	}
	if n > 1 {
		r.updateDiagonal(n-1, 1+(n-2)%panelSteps)
	}
	return r.tridiagonal, taus, nil
}

// step clears row k beyond its first entry beside the diagonal.
func (r *reduction) step(k int) (tau float64) {
	count := 2 * (k % panelSteps)
	weights, row, next := r.weights[:count], r.upper.padded(k), k+1
	for i := range weights {
		weights[i] = -r.pending.Row(i ^ 1)[k]
	}
	r.add(row, r.pending, weights, next)
	r.updateDiagonal(k, count/2)
	r.beside[k], tau = householder(r.upper.Row(k)[next:])

	v, w := r.pending.padded(count), r.pending.padded(count+1)
	clear(v[:next])
	copy(v[next:], row[next:])
	clear(w)
	if tau == 0 {
		return 0
	}
	r.multiply(w, v, next)
	r.dots(weights, r.pending, v, next)
	for i := 0; i < count; i += 2 {
		weights[i], weights[i+1] = -weights[i+1], -weights[i]
	}
	r.add(w, r.pending, weights, next)
	clear(w[:next])
	v, w = v[next:len(r.diagonal)], w[next:len(r.diagonal)]
	floats.Scale(tau, w)
	floats.AddScaled(w, -tau/2*floats.Dot(w, v), v)
	return tau
}

// updateDiagonal takes so many pending steps from entry i of the diagonal.
func (r *reduction) updateDiagonal(i, steps int) {
	sum := 0.0
	for s := range steps {
		sum += r.pending.Row(2 * s)[i] * r.pending.Row(2*s + 1)[i]
	}
	r.diagonal[i] -= 2 * sum
}

// multiply adds to y the matrix, from row and column first on, times x. Reading the matrix is most of the reduction's time.
func (r *reduction) multiply(y, x []float64, first int) {
	n, lanes := len(r.diagonal), 1
	if n-first >= rowsWorthSharing {
		lanes = parallel.Lanes
	}
	groups := ints.CeilDiv(n-first, 4)
	r.run(lanes, func(lane int) {
		sum := r.sums.padded(lane)
		clear(sum)
		for g := lane; g < groups; g += lanes {
			i := first + 4*g
			if first%2 == 0 { // every other step goes backwards, and starts with what is still in the cache
				i = first + 4*(groups-1-g)
			}
			var dots, weights [4]float64
			count, start := copy(weights[:], x[i:n]), i&^(kernel.Line-1)
			kernel.DotAndAdd(&dots, &weights, sum[start:], x[start:], r.upper.Values[i*r.upper.Stride+start:], r.upper.Stride)
			for j := range count {
				sum[i+j] += dots[j] + r.diagonal[i+j]*weights[j]
			}
		}
	})
	for lane := range lanes {
		floats.Add(y[first:], r.sums.padded(lane)[first:])
	}
}

// update takes a whole panel's steps from the matrix, from row and column first on.
func (r *reduction) update(first int) {
	rest := r.upper.from(first, first)
	r.right.Set(r.pending.from(0, first))
	r.run.slabs(rest.Rows, func(lo, hi int) {
		slab := rest.rowRange(lo, hi)
		left := r.left.rowRange(lo, lo+slab.Rows)
		r.pending.columnRange(first+lo, first+hi).transposeTo(left.Values, left.Stride)
		for i := range left.Rows {
			row := left.Row(i)
			for j := 0; j < len(row); j += 2 {
				row[j], row[j+1] = -row[j+1], -row[j]
			}
		}
		r.right.addColumns(slab, left, lo)
		for i := first + lo; i < first+lo+slab.Rows; i++ {
			row := r.upper.Row(i)
			r.diagonal[i] += row[i]
			clear(row[max(0, i-2*kernel.Line) : i+1])
		}
	})
}
