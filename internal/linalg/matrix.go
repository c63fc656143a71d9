// Package linalg is the dense linear algebra that must be quick at thousands of bands: products, the
// symmetric eigen-decomposition and a triangular factor, on the kernels of package kernel. [Cholesky] is
// for the small matrices that are factorised by the thousand.
//
// gonum's LAPACK takes its BLAS from a variable of the whole process, which a library must not set, and
// its own has no AVX. So the blocked drivers are here, and gonum makes the single reflections.
//
// No result depends on the number of threads.
package linalg

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
)

// Matrix is a view of values in row order.
type Matrix struct {
	Rows, Columns int
	Stride        int // from one row to the next in Values
	Values        []float64
}

// New returns a matrix of zeros without gaps between its rows.
func New(rows, columns int) Matrix { return Over(make([]float64, rows*columns), columns) }

// Over returns the view of values as rows of that length.
func Over(values []float64, columns int) Matrix {
	return Matrix{len(values) / columns, columns, columns, values}
}

// FromRows returns a copy of one or more rows of equal length.
func FromRows(rows [][]float64) Matrix { return Over(slices.Concat(rows...), len(rows[0])) }

// newPadded returns zeros whose rows start on a cache line and can be read to the end of one, and four at a time.
func newPadded(rows, columns int) Matrix {
	stride := (ints.CeilDiv(columns, kernel.Line) | 1) * kernel.Line // an odd number of lines spreads a column over the cache's sets
	return Matrix{rows, columns, stride, kernel.Aligned[float64]((rows + 3) * stride)}
}

// Row returns a view of row i.
func (m Matrix) Row(i int) []float64 { return m.Values[i*m.Stride:][:m.Columns:m.Columns] }

// AllRows returns a view of each row.
func (m Matrix) AllRows() [][]float64 { return lists.Map(lists.Indexes(0, m.Rows), m.Row) }

// Transposed returns a copy with the rows as columns.
func (m Matrix) Transposed() Matrix {
	t := New(m.Columns, m.Rows)
	for top := 0; top < m.Rows; top += kernel.Line {
		m.rowRange(top, top+kernel.Line).transposeTo(t.Values[top:], t.Stride)
	}
	return t
}

func (m Matrix) transposeTo(dst []float64, stride int) {
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			dst[j*stride+i] = v
		}
	}
}

// rowRange returns a view of the rows from lo to before hi, or to the last.
func (m Matrix) rowRange(lo, hi int) Matrix {
	return Matrix{min(hi, m.Rows) - lo, m.Columns, m.Stride, m.Values[lo*m.Stride:]}
}

// columnRange is rowRange for columns.
func (m Matrix) columnRange(lo, hi int) Matrix {
	return Matrix{m.Rows, min(hi, m.Columns) - lo, m.Stride, m.Values[lo:]}
}

// from returns the view that starts at a row and a column.
func (m Matrix) from(row, column int) Matrix {
	return Matrix{m.Rows - row, m.Columns - column, m.Stride, m.Values[min(len(m.Values), row*m.Stride+column):]}
}

func (m Matrix) copyFrom(src Matrix) {
	for i := range src.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// padded returns a row of a matrix from newPadded, with its padding.
func (m Matrix) padded(i int) []float64 { return m.Values[i*m.Stride:][:m.Stride] }

// dotAndAdd sets dots[i] to row i times x, and adds each row times weights[i] to y, for i below count and
// the columns from the cache line of first on. m is from newPadded, and x and y are as long as its padded rows.
func (m Matrix) dotAndAdd(dots, weights, y, x []float64, count, first int) {
	first &^= kernel.Line - 1
	for i := 0; i < count; i += 4 {
		var found, used [4]float64
		copy(used[:], weights[i:count])
		kernel.DotAndAdd(&found, &used, y[first:], x[first:], m.Values[i*m.Stride+first:], m.Stride)
		copy(dots[i:count], found[:])
	}
}

// rowOps are the two halves of dotAndAdd on their own.
type rowOps struct{ zeros, unused []float64 }

// newRowOps serves matrices whose rows and stride are at most size.
func newRowOps(size int) rowOps {
	return rowOps{kernel.Aligned[float64](size), kernel.Aligned[float64](size)}
}

func (o rowOps) dots(dst []float64, m Matrix, x []float64, first int) {
	m.dotAndAdd(dst, o.zeros, o.unused, x, len(dst), first)
}

func (o rowOps) add(y []float64, m Matrix, weights []float64, first int) {
	m.dotAndAdd(o.unused, weights, y, o.zeros[:len(y)], len(weights), first)
}

// Plus returns a + b as a new vector.
func Plus(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) }

// Minus returns a − b as a new vector.
func Minus(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }
