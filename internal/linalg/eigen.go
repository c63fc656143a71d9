package linalg

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/lists"
)

// ErrNoConvergence is the error of a matrix with a NaN or an infinity, and of an iteration that reaches its limit.
var ErrNoConvergence = errors.New("the eigenvalues did not converge")

// Eigen returns the eigenvalues of a symmetric matrix, descending, and a unit eigenvector for each.
// It takes the memory of one more matrix meanwhile.
//
// The method is Householder's reduction and the QR algorithm. Divide and conquer would
// take fewer operations, but lose the small eigenvalues of bands that differ widely in scale.
func Eigen(ctx context.Context, matrix [][]float64, threads int) (values []float64, vectors [][]float64, err error) {
	run := onThreadsFor(len(matrix), threads)
	r, err := reduce(ctx, matrix, run)
	if err == nil {
		err = multiplyOut(ctx, r.work, r.taus, run)
	}
	if err != nil {
		return nil, nil, err
	}
	rotated := newPanels(r.work, r.largeEndsFirst(), run)
	if err = diagonalise(ctx, r.tridiagonal, rotated, run); err != nil {
		return nil, nil, err
	}
	ranking, values, vectors := descending(r.diagonal), make([]float64, len(matrix)), r.work.AllRows()
	run.slabs(len(values), func(lo, hi int) {
		for k := lo; k < min(hi, len(values)); k++ {
			values[k] = r.diagonal[ranking[k]] / r.scale
			rotated.scatterRow(vectors[k], r.order, ranking[k])
		}
	})
	return values, vectors, nil
}

// Eigenvalues is [Eigen] without the vectors, in about half the time.
func Eigenvalues(ctx context.Context, matrix [][]float64, threads int) ([]float64, error) {
	r, err := reduce(ctx, matrix, onThreadsFor(len(matrix), threads))
	if err != nil {
		return nil, err
	}
	r.largeEndsFirst()
	q := iteration{tridiagonal: r.tridiagonal, last: len(r.beside)}
	for len(q.next(1)) > 0 {
	}
	if q.last > 0 {
		return nil, ErrNoConvergence
	}
	slices.Sort(r.diagonal)
	slices.Reverse(r.diagonal)
	floats.Scale(1/r.scale, r.diagonal)
	return r.diagonal, nil
}

// onThreadsFor takes no more threads than so many rows keep busy.
func onThreadsFor(rows, threads int) each { return onThreads(min(threads, 1+rows/rowsWorthSharing)) }

// reduced is the tridiagonal form of a matrix times scale, with its rows and columns in that order.
type reduced struct {
	tridiagonal
	scale float64
	order []int
	work  Matrix // holds the reflections
	taus  []float64
}

func reduce(ctx context.Context, matrix [][]float64, run each) (r reduced, err error) {
	n, largest := len(matrix), 0.0
	diagonal := make([]float64, n)
	for i, row := range matrix {
		diagonal[i] = row[i]
		for _, v := range row[i:] {
			if size := math.Abs(v); !(size <= math.MaxFloat64) {
				return r, ErrNoConvergence
			} else if size > largest {
				largest = size
			}
		}
	}
	// A power of two changes no digit. This one leaves room for squares, and most of it below.
	_, exponent := math.Frexp(largest)
	r.scale = math.Ldexp(1, min(400-exponent, 1000))
	// The reduction keeps small eigenvalues accurate only if it starts with the largest entries.
	r.order, r.work = descending(diagonal), newPadded(n, n)
	run.slabs(n, func(lo, hi int) {
		for i := lo; i < min(hi, n); i++ {
			from, to := matrix[r.order[i]], r.work.Row(i)
			diagonal[i] = from[r.order[i]] * r.scale
			for j := i + 1; j < n; j++ {
				to[j] = from[r.order[j]] * r.scale
			}
		}
	})
	r.tridiagonal, r.taus, err = tridiagonalise(ctx, diagonal, r.work, run)
	return r, err
}

// descending returns the indices of the values, the largest first.
func descending(values []float64) []int {
	return lists.Order(len(values), func(i, j int) int { return cmp.Compare(values[j], values[i]) })
}
