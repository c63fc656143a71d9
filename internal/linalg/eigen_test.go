package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"pcraster/internal/lists"
)

// Expected values in this package are gonum's, unless a test says otherwise.

func random(rng *rand.Rand, rows, columns int) Matrix {
	m := New(rows, columns)
	for i := range m.Values {
		m.Values[i] = rng.NormFloat64()
	}
	return m
}

func dense(m Matrix) *mat.Dense {
	return mat.NewDense(m.Rows, m.Columns, slices.Concat(m.AllRows()...))
}

func symmetric(n int, entry func(i, j int) float64) [][]float64 {
	rows := New(n, n).AllRows()
	for i := range n {
		for j := range i + 1 {
			rows[i][j] = entry(i, j)
			rows[j][i] = rows[i][j]
		}
	}
	return rows
}

// gram returns x·xᵀ.
func gram(x Matrix) [][]float64 {
	return symmetric(x.Rows, func(i, j int) float64 { return floats.Dot(x.Row(i), x.Row(j)) })
}

// withSpectrum returns a matrix with those eigenvalues, none negative, and random eigenvectors.
func withSpectrum(rng *rand.Rand, n int, value func(k int) float64) [][]float64 {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(dense(random(rng, n, n)))
	qr.QTo(&q)
	q.Apply(func(_, k int, v float64) float64 { return v * math.Sqrt(value(k)) }, &q)
	return gram(Over(q.RawMatrix().Data, n))
}

// graded returns the covariance of mildly correlated bands, in no order, whose deviations span so many powers of ten.
func graded(rng *rand.Rand, n int, orders float64) [][]float64 {
	x := random(rng, n, 3*n)
	for i, place := range rng.Perm(n) {
		floats.Scale(math.Pow(10, -orders*float64(place)/float64(n)), x.Row(i))
	}
	return gram(x)
}

func banded(n int, diagonal func(i int) float64, beside func(i int) float64) [][]float64 {
	return symmetric(n, func(i, j int) float64 {
		switch i - j {
		case 0:
			return diagonal(i)
		case 1:
			return beside(i)
		}
		return 0
	})
}

func kinds(rng *rand.Rand, n int) map[string][][]float64 {
	constant := func(v float64) func(int) float64 { return func(int) float64 { return v } }
	few := gram(random(rng, 7, 9))
	return map[string][][]float64{
		"indefinite":     symmetric(n, func(int, int) float64 { return rng.NormFloat64() }),
		"huge":           symmetric(n, func(int, int) float64 { return 1e300 * rng.NormFloat64() }),
		"tiny":           symmetric(n, func(int, int) float64 { return 1e-290 * rng.NormFloat64() }),
		"zero":           symmetric(n, func(int, int) float64 { return 0 }),
		"ones":           symmetric(n, func(int, int) float64 { return 1 }),
		"repeated bands": symmetric(n, func(i, j int) float64 { return few[i%7][j%7] }),
		"blocks":         symmetric(n, func(i, j int) float64 { return float64(max(0, 1-(i-j)%3)) * rng.NormFloat64() }),
		"low rank":       gram(random(rng, n, 1+n/4)),
		"graded":         graded(rng, n, 40),
		"repeated":       withSpectrum(rng, n, func(k int) float64 { return float64(k % 3) }),
		"clustered":      withSpectrum(rng, n, func(k int) float64 { return float64(1+k%2) + 1e-14*float64(k) }),
		"diagonal":       banded(n, func(i int) float64 { return float64(i % 5) }, constant(0)),
		"zero diagonal":  banded(n, constant(0), constant(1)),
		"growing":        banded(n, constant(0), func(i int) float64 { return math.Pow(1.5, float64(i)) }),
		"glued Wilkinson": banded(n, func(i int) float64 { return math.Abs(float64(i%21 - 10)) },
			func(i int) float64 { return max(1e-9, float64(min(1, i%21))) }),
	}
}

// reference sorts the diagonal as gonum's reduction needs it to keep small eigenvalues.
func reference(t *testing.T, matrix [][]float64) []float64 {
	order := lists.Indexes(0, len(matrix))
	slices.SortFunc(order, func(i, j int) int { return int(math.Copysign(1, matrix[i][i]-matrix[j][j])) })
	sorted := symmetric(len(matrix), func(i, j int) float64 { return matrix[order[i]][order[j]] })
	var e mat.EigenSym
	if !e.Factorize(mat.NewSymDense(len(matrix), slices.Concat(sorted...)), true) { // without vectors, it panics on huge entries
		t.Fatal("gonum did not converge")
	}
	values := e.Values(nil)
	slices.Reverse(values)
	return values
}

func checkPairs(t *testing.T, name string, matrix [][]float64, want, values []float64, vectors [][]float64) {
	t.Helper()
	n := len(matrix)
	allowed, norm := 8*epsilon*float64(n+4), floats.Norm(want, math.Inf(1))
	expect := func(what string, miss, unit float64) {
		if !(math.Abs(miss) <= allowed*unit) {
			t.Fatalf("%s, %d rows: %s is off by %g of %g", name, n, what, miss, unit)
		}
	}
	for k := 0; k < n; k += 1 + n/50 {
		expect("an eigenvalue", values[k]-want[k], norm)
		expect("a length", floats.Dot(vectors[k], vectors[k])-1, 1)
		for i, row := range matrix {
			expect("A·v − λ·v", floats.Dot(row, vectors[k])-values[k]*vectors[k][i], norm)
			if i != k {
				expect("a right angle", floats.Dot(vectors[i], vectors[k]), 1)
			}
		}
	}
}

func TestEigenOnHardMatrices(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 3, 4, 5, 7, 8, 9, 17, 32, 33, 34, 64, 65, 66, 131} {
		for name, matrix := range kinds(rng, n) {
			values, vectors, err := Eigen(t.Context(), matrix, 2)
			alone, errAlone := Eigenvalues(t.Context(), matrix, 2)
			if err != nil || errAlone != nil {
				t.Fatalf("%s, %d rows: %v, %v", name, n, err, errAlone)
			}
			want := reference(t, matrix)
			checkPairs(t, name, matrix, want, values, vectors)
			checkPairs(t, name+", values alone", matrix, want, alone, vectors)
		}
	}
}

// The matrix min(i, j), from 1, has the eigenvalues 1 / (4·sin²((2k−1)·π / (4n+2))). It is large enough for every use of threads.
func TestEigenIsRightAndTheSameOnAnyThreads(t *testing.T) {
	const n = rowsWorthSharing + 45
	matrix, want := symmetric(n, func(_, j int) float64 { return float64(j + 1) }), make([]float64, n)
	for k := range want {
		want[k] = 0.25 / math.Pow(math.Sin(float64(2*k+1)*math.Pi/(4*n+2)), 2)
	}
	values, vectors, _ := Eigen(t.Context(), matrix, 1)
	checkPairs(t, "min(i, j)", matrix, want, values, vectors)
	if again, againVectors, _ := Eigen(t.Context(), matrix, 3); !slices.Equal(values, again) || !reflect.DeepEqual(vectors, againVectors) {
		t.Error("3 threads give another result than 1")
	}
}

// Whitening divides by each eigenvalue, so each must be right relative to itself.
func TestEigenKeepsTheSmallEigenvaluesOfGradedMatrices(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{2, 3, 6, 13, 40, 100} {
		for _, orders := range []float64{4, 8, 12} {
			matrix := graded(rng, n, orders)
			values, vectors, err := Eigen(t.Context(), matrix, 1)
			if err != nil {
				t.Fatal(err)
			}
			for k, want := range reference(t, matrix) {
				v := mat.NewVecDense(n, vectors[k])
				if variance := mat.Inner(v, dense(FromRows(matrix)), v); !(math.Abs(values[k]/want-1) < 1e-10 && math.Abs(variance/want-1) < 1e-10) {
					t.Fatalf("%d rows over %v orders: eigenvalue %d is %v and its score's variance %v, want %v", n, orders, k, values[k], variance, want)
				}
			}
		}
	}
}

// Where each band dwarfs the next, the eigenvalues are Cholesky's pivots, to within the ratio of their variances.
// A few such matrices in a thousand cost the reduction up to ten digits; a swap of rows in a sweep would cost all.
func TestEigenKeepsTheSmallEigenvaluesAcrossWideGaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 400 {
		n, gap := 3+rng.IntN(6), math.Pow(10, -6-9*rng.Float64())
		x := random(rng, n, 3*n)
		for i := range n {
			floats.Scale(math.Pow(gap, float64(i)), x.Row(i))
		}
		var factor mat.Cholesky
		factor.Factorize(mat.NewSymDense(n, slices.Concat(gram(x)...)))
		values, _, err := Eigen(t.Context(), gram(x), 1)
		if err != nil {
			t.Fatal(err)
		}
		for k, value := range values {
			if want := math.Pow(factor.RawU().At(k, k), 2); !(math.Abs(value/want-1) < 1e-5) {
				t.Fatalf("%d bands, each %.1g of the last: eigenvalue %d is %v, want %v", n, gap, k, value, want)
			}
		}
	}
}

func TestEigenFails(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		if _, _, err := Eigen(t.Context(), [][]float64{{1, bad}, {bad, 1}}, 1); !errors.Is(err, ErrNoConvergence) {
			t.Errorf("%v gives the error %v", bad, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Eigen(ctx, [][]float64{{2, 1}, {1, 2}}, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives the error %v", err)
	}
}

func BenchmarkEigen(b *testing.B) {
	for _, n := range []int{12, 200, 425, 2000} {
		matrix := gram(random(rand.New(rand.NewPCG(1, 2)), n, n+9))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := Eigen(b.Context(), matrix, 2); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
