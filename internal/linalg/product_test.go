package linalg

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var reused Factor
	for _, shape := range [][3]int{{1, 1, 1}, {6, 256, 32}, {7, 257, 33}, {5, 3, 31}, {100, 300, 200}, {200, 2, 9}, {13, 530, 1}} {
		a, b := random(rng, shape[0], shape[1]), random(rng, shape[1], shape[2])
		var want mat.Dense
		want.Mul(dense(a), dense(b))
		got, err := Product(t.Context(), a, b, 2)
		if err != nil || !mat.EqualApprox(dense(got), &want, 1e-12) {
			t.Fatalf("the product of shape %v is wrong; error %v", shape, err)
		}
		reused.SetTransposed(b.Transposed())
		reused.AddProduct(got, a)
		if want.Scale(2, &want); !mat.EqualApprox(dense(got), &want, 1e-12) {
			t.Fatalf("adding the product of shape %v is wrong", shape)
		}
	}
}
