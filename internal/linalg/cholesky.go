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
func NewCholesky(a *mat.SymDense) (Cholesky, bool) {
	raw := a.RawSymmetric()
	upper := make([]float64, raw.N*raw.N)
	for i := range raw.N {
		copy(upper[i*raw.N+i:], raw.Data[i*raw.Stride:][i:raw.N])
	}
	return Cholesky{mat.NewTriDense(raw.N, mat.Upper, upper)}, lapack.Dpotrf(blas.Upper, raw.N, upper, raw.N)
}

// LogDet returns the logarithm of A's determinant.
func (c Cholesky) LogDet() (sum float64) {
	for i := range c.RawTriangular().N {
		sum += 2 * math.Log(c.At(i, i))
	}
	return sum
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
