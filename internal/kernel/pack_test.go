package kernel

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"
)

func TestInterleave(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for _, size := range []int{1, 2, 4, 8} {
			for bands := 1; bands <= 18; bands++ {
				n, stride := 1+rng.IntN(100), 104*size
				planes, dst := anyBits[byte](rng, 24*stride), guarded[byte](t, n*bands*size+16)
				Interleave(dst, planes, stride, size, bands, n)
				for i := range n * bands {
					got, want := dst[i*size:][:size], planes[i%bands*stride+i/bands*size:][:size]
					if !bytes.Equal(got, want) {
						t.Fatalf("%d bands of %d bytes: value %d of %d is %x, want %x", bands, size, i, n*bands, got, want)
					}
				}
			}
		}
	})
}

func TestSubtract(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for _, size := range []int{1, 2, 4, 8} {
			for length := size; length < 200; length += size {
				a, b, dst := anyBits[byte](rng, length+8), anyBits[byte](rng, length+8), guarded[byte](t, length)
				Subtract(dst, a, b, size)
				for i := 0; i < length; i += size {
					order := binary.LittleEndian
					want := order.AppendUint64(nil, order.Uint64(a[i:])-order.Uint64(b[i:]))[:size]
					if !bytes.Equal(dst[i:i+size], want) {
						t.Fatalf("size %d, at %d of %d: got %x, want %x", size, i, length, dst[i:i+size], want)
					}
				}
			}
		}
	})
}

func TestHalve(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		const n = 3 * Word
		rows, dst := integers(rng, 4*n, 65535), guarded[float64](t, n)
		for i := range rows {
			if rng.IntN(2) == 0 {
				rows[i] = math.NaN()
			}
		}
		Halve(dst, rows, rows[2*n:])
		for i, got := range dst {
			sum, count := 0.0, 0.0
			for _, v := range []float64{rows[2*i], rows[2*i+1], rows[2*n+2*i], rows[2*n+2*i+1]} {
				if !math.IsNaN(v) {
					sum, count = sum+v, count+1
				}
			}
			if !same(got, sum/count) {
				t.Fatalf("mean %d is %v, want %v", i, got, sum/count)
			}
		}
		rows[0], rows[1] = math.MaxFloat64, math.MaxFloat64
		Halve(dst, rows, rows)
		if dst[0] != math.MaxFloat64 {
			t.Errorf("the mean of the largest values is %v", dst[0])
		}
	})
}
