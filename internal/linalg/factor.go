package linalg

import (
	"context"
	"slices"
)

// Triangle returns a square lower triangular L with L·Lᵀ = a·aᵀ, by reflections. a has no more columns than rows.
func Triangle(ctx context.Context, a Matrix, threads int) (Matrix, error) {
	l, r := New(a.Rows, a.Rows), newReflections(a.Rows, a.Columns)
	work, x := l.columnRange(0, a.Columns), make([]float64, r.v.Stride)
	work.copyFrom(a)
	for start := 0; start < a.Columns && ctx.Err() == nil; start += blockReflections {
		end := min(a.Columns, start+blockReflections)
		for k := start; k < end; k++ {
			row, weights := work.Row(k), r.weights[:r.count]
			copy(x, row)
			r.dots(weights, r.y, x, start)
			r.add(x, r.v, weights, start)
			length, tau := householder(x[k:len(row)])
			r.prepend(x[k:len(row)], tau)
			clear(row[copy(row, x[:k]):])
			row[k] = length
		}
		r.apply(work.from(end, start), r.y, r.v, onThreads(threads))
	}
	return l, context.Cause(ctx)
}

// Pivots returns what Cholesky's method leaves on the diagonal of a symmetric matrix: for a covariance,
// the variance that earlier rows do not explain. A row whose pivot is not above least explains nothing.
func Pivots(matrix [][]float64, least float64) []float64 {
	const block = 64
	n := len(matrix)
	rest, pivots := newPadded(n, n), make([]float64, n)
	for i, row := range matrix {
		copy(rest.Row(i), row)
	}
	ops, shares := newRowOps(rest.Stride), New(n, block) // the multiples of a block's rows that are added to each later row
	var right Factor
	for start := 0; start < n; start += block {
		end := min(n, start+block)
		rows := rest.rowRange(start, end)
		for i := start; i < end; i++ {
			row := slices.Clone(rest.padded(i))
			ops.add(row, rows, shares.Row(i)[:i-start], i)
			copy(rest.Row(i), row)
			for j := i + 1; j < n; j++ {
				shares.Row(j)[i-start] = 0
				if row[i] > least {
					shares.Row(j)[i-start] = -row[j] / row[i]
				}
			}
			pivots[i] = row[i]
		}
		right.Set(rows)
		for lo := end; lo < n; lo += slabRows {
			right.addColumns(rest.rowRange(lo, lo+slabRows), shares.rowRange(lo, lo+slabRows), lo)
		}
	}
	return pivots
}
