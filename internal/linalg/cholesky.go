package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"
)

// Cholesky is the upper triangular U of a small matrix A = Uᵀ·U. It is [mat.Cholesky] without the estimate of
// the condition, which takes four times as long as the factor and only objects to bands on different scales.
type Cholesky struct{ *mat.TriDense }

// NewCholesky factorises a, and reports whether it is positive definite. If it is not, the factor is of no use.
func NewCholesky(a *mat.SymDense) (c Cholesky, ok bool) {
	ok = c.Factorise(a)
	return c, ok
}

// Factorise is [NewCholesky] in the room of c, which is the zero value or of the same order.
func (c *Cholesky) Factorise(a *mat.SymDense) bool {
	raw := a.RawSymmetric()
	if c.TriDense == nil {
		c.TriDense = mat.NewTriDense(raw.N, mat.Upper, nil)
	}
	upper := c.RawTriangular().Data
	for i := range raw.N {
		copy(upper[i*raw.N+i:], raw.Data[i*raw.Stride:][i:raw.N])
	}
	return lapack.Dpotrf(blas.Upper, raw.N, upper, raw.N)
}

// LogDet returns the logarithm of A's determinant.
func (c Cholesky) LogDet() float64 {
	sum := 0.0
	raw, product := c.RawTriangular(), 1.0
	for i := range raw.N {
		// Logarithms are slow. A pivot is a square root, so no single one takes the product out of range from here.
		if product *= raw.Data[i*raw.Stride+i]; product < 1e-100 || product > 1e100 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return 2 * (sum + math.Log(product))
}

// Solve returns the x for which A·x = b.
func (c Cholesky) Solve(b []float64) []float64 {
	x, raw := slices.Clone(b), c.RawTriangular()
	lapack.Dpotrs(blas.Upper, raw.N, 1, raw.Data, raw.Stride, x, 1)
	return x
}

// Inverse returns U⁻¹, whose transpose whitens what has the covariance A.
func (c Cholesky) Inverse() *mat.TriDense {
	raw := c.RawTriangular()
	inverse := slices.Clone(raw.Data)
	lapack.Dtrtri(blas.Upper, blas.NonUnit, raw.N, inverse, raw.Stride)
	return mat.NewTriDense(raw.N, mat.Upper, inverse)
}
