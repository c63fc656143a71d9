package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMultiplyTile(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for _, depth := range []int{1, 2, 7, 256} {
			width := TileColumns()
			cStride, aStride := width+3, depth+1
			a, b, c := integers(rng, TileRows*aStride, 999), integers(rng, depth*width, 999), guarded[float64](t, TileRows*cStride)
			want := slices.Clone(c)
			for i := range TileRows {
				for p, right := range b {
					want[i*cStride+p%width] += a[i*aStride+p/width] * right
				}
			}
			if MultiplyTile(c, cStride, a, aStride, b); !slices.Equal(c, want) {
				t.Fatalf("depth %d: got %v, want %v", depth, c, want)
			}
		}
	})
}

func TestDotAndAdd(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := Line; n < 5*Line; n += Line {
			rows, x, y, weights := integers(rng, 4*(n+1), 999), integers(rng, n, 999), guarded[float64](t, n), [4]float64(integers(rng, 4, 999))
			dots, wantDots, wantY := [4]float64{1, 2, 3, 4}, [4]float64{}, slices.Clone(y)
			for r, weight := range weights {
				for i, v := range rows[r*(n+1):][:n] {
					wantDots[r], wantY[i] = wantDots[r]+v*x[i], wantY[i]+weight*v
				}
			}
			if DotAndAdd(&dots, &weights, y, x, rows, n+1); dots != wantDots || !slices.Equal(y, wantY) {
				t.Fatalf("got %v and %v, want %v and %v", dots, y, wantDots, wantY)
			}
		}
	})
}

func TestSweep(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := range 6 {
			rows, shears := make([]PanelRow, n+3), make([]Shear, n) // with a row to spare at each end
			for i := range rows {
				rows[i] = PanelRow(integers(rng, len(rows[i]), 999))
			}
			for i := range shears {
				shears[i] = Shear{float64(rng.IntN(19) - 9), float64(rng.IntN(19) - 9)}
			}
			want := slices.Clone(rows)
			for j := range want[1] {
				want[1][j] *= 3
				for i, s := range shears {
					x, y := want[1+i][j], want[2+i][j]
					want[1+i][j], want[2+i][j] = x+s.Up*y, y+s.Down*x
				}
			}
			if Sweep(rows[1:], 3, shears); !slices.Equal(rows, want) {
				t.Fatalf("%d shears: got %v, want %v", n, rows, want)
			}
		}
	})
}
