package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestAffine(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for rows := 1; rows < 14; rows++ {
			for _, bands := range []int{1, 2, 7, 33, 200} {
				n := Word * (1 + rows%3)
				src, dst := integers(rng, bands*n, 65535), guarded[float64](t, rows*n)
				w, centre, bias := integers(rng, rows*bands, 999), integers(rng, bands, 999), integers(rng, rows, 999)
				// Products with 1e15 would round: only subtracting first gives exact results.
				for b := range centre {
					centre[b] += 1e15
					for i := range n {
						src[b*n+i] += 1e15
					}
				}
				Affine(dst, src, n, n, w, centre, bias)
				for i, got := range dst {
					want := bias[i/n]
					for b := range bands {
						want += w[i/n*bands+b] * (src[b*n+i%n] - centre[b])
					}
					if got != want {
						t.Fatalf("%d x %d: value %d is %v, want %v", rows, bands, i, got, want)
					}
				}
			}
		}
	})
}

func TestQuadraticAndNearer(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for bands := 1; bands < 11; bands++ {
			for _, rows := range []int{bands, 3} {
				n, triangular := Word*(1+bands%3), rows == bands
				src, dst := integers(rng, bands*n, 999), guarded[float64](t, n)
				w, centre := integers(rng, rows*bands, 99), integers(rng, bands, 999)
				for i := range w {
					if triangular && i%bands > i/bands {
						w[i] = 0
					}
				}
				distances, bound := guarded[float64](t, n), integers(rng, n, 2_000_000)
				Quadratic(dst, src, n, w, centre, 7, triangular)
				sum := Nearer(distances, bound, src, n, centre)
				for i, got := range dst {
					want, distance := 7.0, 0.0
					for b := range bands {
						distance += (src[b*n+i] - centre[b]) * (src[b*n+i] - centre[b])
					}
					for r := range rows {
						y := 0.0
						for b := range bands {
							y += w[r*bands+b] * (src[b*n+i] - centre[b])
						}
						want += y * y
					}
					if got != want || distances[i] != min(distance, bound[i]) {
						t.Fatalf("%d x %d: value %d is %v at %v, want %v at %v", rows, bands, i, got, distances[i], want, min(distance, bound[i]))
					}
					sum -= distances[i]
				}
				if sum != 0 {
					t.Fatalf("the sum in %d bands is off by %v", bands, sum)
				}
			}
		}
	})
}
