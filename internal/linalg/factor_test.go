package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestTriangle(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{1, 1}, {5, 1}, {7, 7}, {64, 64}, {65, 65}, {170, 140}} {
		a := random(rng, shape[0], shape[1])
		if a.Rows > 2 {
			copy(a.Row(2), a.Row(1))
		}
		l, err := Triangle(t.Context(), a, 2)
		if err != nil || !floats.EqualApprox(slices.Concat(gram(l)...), slices.Concat(gram(a)...), 1e-12) {
			t.Fatalf("%v: L·Lᵀ is not a·aᵀ; error %v", shape, err)
		}
		for i, row := range l.AllRows() {
			if floats.Norm(row[i+1:], 1) != 0 {
				t.Fatalf("%v: row %d is not zero after the diagonal", shape, i)
			}
		}
	}
}

func TestPivots(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 5, 64, 170} {
		x := random(rng, n, 2*n)
		var factor mat.Cholesky
		if !factor.Factorize(mat.NewSymDense(n, slices.Concat(gram(x)...))) {
			t.Fatal("gonum cannot factorise")
		}
		// Every tenth row is followed by a repeat of an earlier one, whose pivot is zero.
		var rows [][]float64
		var want []float64
		for i, row := range x.AllRows() {
			if rows, want = append(rows, row), append(want, math.Pow(factor.RawU().At(i, i), 2)); i%10 == 0 {
				rows, want = append(rows, x.Row(i/2)), append(want, 0)
			}
		}
		if got := Pivots(gram(FromRows(rows)), 1e-8); !floats.EqualApprox(got, want, 1e-11) {
			t.Errorf("%d rows: got %v, want %v", n, got, want)
		}
	}
}
