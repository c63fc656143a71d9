package linalg

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
)

var lapack gonum.Implementation

// householder replaces x by the v of the reflection I − τ·v·vᵀ that takes x to (length, 0, ..., 0).
func householder(x []float64) (length, tau float64) {
	length, tau = lapack.Dlarfg(len(x), x[0], x[1:], 1)
	x[0] = 1
	return length, tau
}

// blockReflections is how many reflections are applied at a time.
const blockReflections = 64

// reflections are a product of reflections as I + Vᵀ·Y, so that applying them is two matrix products.
type reflections struct {
	rowOps
	v, y    Matrix
	count   int
	weights [blockReflections]float64
	in, out Factor
	along   Matrix // the rows in hand times in
}

func newReflections(rows, n int) *reflections {
	most := min(n, blockReflections)
	r := &reflections{v: newPadded(most, n), y: newPadded(most, n), along: New(rows, most)}
	r.rowOps = newRowOps(r.v.Stride)
	return r
}

// prepend multiplies the product from the left by a reflection of the last len(v) columns.
func (r *reflections) prepend(v []float64, tau float64) {
	first, own, y, weights := r.v.Columns-len(v), r.v.padded(r.count), r.y.padded(r.count), r.weights[:r.count]
	clear(own[:first])
	copy(own[first:], v)
	r.dots(weights, r.v, own, first)
	copy(y, own)
	r.add(y, r.y, weights, 0)
	floats.Scale(-tau, y)
	r.count++
}

// apply multiplies rows, which have the last columns only, by I + inᵀ·out, and empties the product, which must
// not reach the other columns. With V and Y that is the product itself, and with Y and V its transpose.
func (r *reflections) apply(rows, in, out Matrix, run each) {
	first := r.v.Columns - rows.Columns
	r.in.SetTransposed(in.rowRange(0, r.count).from(0, first))
	r.out.Set(out.rowRange(0, r.count).from(0, first))
	clear(r.along.Values)
	run.slabs(rows.Rows, func(lo, hi int) {
		slab := rows.rowRange(lo, hi)
		along := r.along.rowRange(lo, lo+slab.Rows).columnRange(0, r.count)
		r.in.AddProduct(along, slab)
		r.out.AddProduct(slab, along)
	})
	r.count = 0
}

// multiplyOut replaces the reflections that tridiagonalise left in a by their product, the last one leftmost.
func multiplyOut(ctx context.Context, a Matrix, taus []float64, run each) error {
	n, r := a.Rows, newReflections(a.Rows, a.Rows)
	toIdentity := func(i int) {
		clear(a.Row(i))
		a.Row(i)[i] = 1
	}
	// Going backwards, the product so far is the identity outside its last rows and columns.
	for end := n - 1; end > 0 && ctx.Err() == nil; end -= blockReflections {
		start := max(0, end-blockReflections)
		for k := start; k < end; k++ {
			r.prepend(a.Row(k)[k+1:], taus[k])
		}
		for i := start + 1; i <= end; i++ {
			toIdentity(i)
		}
		r.apply(a.from(start+1, start+1), r.v, r.y, run)
	}
	toIdentity(0)
	return context.Cause(ctx)
}
