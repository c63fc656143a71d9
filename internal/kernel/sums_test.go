package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// integers returns n whole numbers in [-limit, limit]. Sums of their products
// are exact in any order, so the kernels can be compared bit for bit.
func integers(rng *rand.Rand, n, limit int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(rng.IntN(2*limit+1) - limit)
	}
	return x
}

func TestCentre(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for n := Word; n <= 40*Word; n += Word {
			x, dst := integers(rng, n, 65535), guarded[float64](t, n)
			got, want := Centre(dst, x, 17), Summary{Min: slices.Min(x), Max: slices.Max(x)}
			for i, v := range x {
				want.Sum += v - 17
				want.Squares += (v - 17) * (v - 17)
				if dst[i] != v-17 {
					t.Fatalf("%v less 17 is %v", v, dst[i])
				}
			}
			if got != want {
				t.Fatalf("%d values: got %+v, want %+v", n, got, want)
			}
		}
	})
}

func checkGram(t *testing.T, got, planes []float64, stride, bands, n int, tolerance float64) {
	t.Helper()
	for i := range bands {
		for j := range i + 1 {
			want := 99.0 // what guarded put there: Gram adds
			for p := range n {
				want += planes[i*stride+p] * planes[j*stride+p]
			}
			if sum := got[i*GramOrder(bands)+j]; !(math.Abs(sum-want) <= tolerance) {
				t.Fatalf("%d bands of %d: product %d,%d is %v, want %v", bands, n, i, j, sum, want)
			}
		}
	}
}

func TestGram(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		for bands := 1; bands < 14; bands++ {
			for _, unit := range []float64{1, math.Pi * 1e100} {
				n, order := Word*(1+bands%3), GramOrder(bands)
				planes, dst := integers(rng, order*(n+8), 65535), guarded[float64](t, order*order)
				for i := range planes {
					planes[i] *= unit
				}
				Gram(dst, planes, n+8, bands, n)
				checkGram(t, dst, planes, n+8, bands, n, 1e-14*(unit*unit-1)*65535*65535*float64(n))
			}
		}
	})
}

func TestGramOfSeveralBlocks(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		const n = blockBytes / 8 / 16
		for bands := 41; bands < 45; bands++ {
			order := GramOrder(bands)
			planes, dst := integers(rng, order*n, 65535), guarded[float64](t, order*order)
			Gram(dst, planes, n, bands, n)
			checkGram(t, dst, planes, n, bands, n, 0)
		}
	})
}

func TestGramInt16IsExactUpToItsRun(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		const bands, stride = 7, 1024
		tried := 0
		for limit := 1; limit <= math.MaxInt16; limit += 1 + limit/20 {
			planes := integers(rng, GramOrder(bands)*stride, limit)
			for p := range stride { // the worst cases for overflow, of both signs
				planes[p], planes[stride+p] = float64(limit), -float64(limit)
			}
			n := min(stride, GramInt16Run(float64(limit), float64(stride*limit*limit)))
			if n == 0 {
				continue
			}
			tried++
			narrow, dst := make([]int16, len(planes)), guarded[float64](t, 8*8)
			Narrow(narrow, planes)
			GramInt16(dst, narrow, stride, bands, n)
			checkGram(t, dst, planes, stride, bands, n, 0)
		}
		if tried < 100 || GramInt16Run(32768, 32768*32768) != 0 {
			t.Errorf("%d magnitudes had a run, and 32768 has %d", tried, GramInt16Run(32768, 32768*32768))
		}
	})
}

func TestGramInt16TakesFullRangeOutliers(t *testing.T) {
	onEachSet(t, func(t *testing.T, rng *rand.Rand) {
		const n = 256
		planes := integers(rng, 4*n, 100)
		planes[0], planes[n], planes[n+1] = math.MaxInt16, -math.MaxInt16, 32000
		if run := GramInt16Run(math.MaxInt16, 32767*32767+32000*32000+n*100*100); run < n {
			t.Fatalf("the run is %d", run)
		}
		narrow, dst := make([]int16, len(planes)), guarded[float64](t, 4*4)
		Narrow(narrow, planes)
		GramInt16(dst, narrow, n, 4, n)
		checkGram(t, dst, planes, n, 4, n, 0)
	})
}
