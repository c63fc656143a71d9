package linalg

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// By hand: the determinant of a diagonal matrix is the product of its entries, which here leaves the range of float64.
func TestLogDetOfExtremeMatrices(t *testing.T) {
	var c Cholesky
	for _, entry := range []float64{1e300, 1e-300, 1e30} {
		a := mat.NewSymDense(40, nil)
		for i := range 40 {
			a.SetSym(i, i, entry)
		}
		if ok := c.Factorise(a); !ok || !(math.Abs(c.LogDet()/(40*math.Log(entry))-1) < 1e-14) {
			t.Errorf("entries of %v give %v", entry, c.LogDet())
		}
	}
}

// By hand: A is Uᵀ·U for U = (2 1; 0 4), so its determinant is 64.
func TestCholesky(t *testing.T) {
	c, ok := NewCholesky(mat.NewSymDense(2, []float64{4, 2, 2, 17}))
	if !ok || !mat.Equal(c, mat.NewDense(2, 2, []float64{2, 1, 0, 4})) || !mat.Equal(c.Inverse(), mat.NewDense(2, 2, []float64{0.5, -0.125, 0, 0.25})) {
		t.Fatalf("the factor is %v and its inverse %v", mat.Formatted(c), mat.Formatted(c.Inverse()))
	}
	if x := c.Solve([]float64{8, 36}); !slices.Equal(x, []float64{1, 2}) || !(math.Abs(c.LogDet()-math.Log(64)) <= 1e-15) {
		t.Errorf("the solution is %v and the log determinant %v", x, c.LogDet())
	}
	for _, corner := range []float64{1, math.NaN()} {
		if _, ok := NewCholesky(mat.NewSymDense(2, []float64{4, 2, 2, corner})); ok {
			t.Errorf("a corner of %v was taken as positive definite", corner)
		}
	}
}
