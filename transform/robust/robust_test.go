package robust

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pcraster/raster/pixel"
)

// shareKept returns the share of the pixels that the rule keeps, among those that isOdd names and among the others.
func shareKept(t *testing.T, sample []*pixel.Chunk, isOdd func(i int) bool) (odd, usual float64) {
	t.Helper()
	rule, err := Fit(t.Context(), sample, 1)
	if err != nil {
		t.Fatal(err)
	}
	kept, all, total := map[bool]float64{}, map[bool]float64{}, 0
	for i, flag := range valuesOf(rule, sample) {
		kept[isOdd(i)] += flag
		all[isOdd(i)]++
	}
	for _, c := range rule.Kept(sample) {
		total += c.Count
	}
	if float64(total) != kept[true]+kept[false] {
		t.Errorf("Kept has %d pixels, and the flags count %v", total, kept)
	}
	return kept[true] / all[true], kept[false] / all[false]
}

// The usual pixels are normal, so the limits must keep about 99.9% of them, and none of those that were planted.
func TestPlantedOutliersAreSetAside(t *testing.T) {
	const pixels = 3000
	for name, c := range map[string]struct {
		every int
		value func(usual float64, i, band, bands int) float64
	}{
		"a distant cluster":      {5, func(v float64, _, _, _ int) float64 { return v/2 + 60 }},
		"one saturated value":    {3, func(float64, int, int, int) float64 { return 60 }},
		"huge values":            {50, func(float64, int, int, int) float64 { return 3e38 }},
		"across the correlation": {5, func(v float64, _, b, _ int) float64 { return v + 8*math.Pow(-1, float64(b)) }},
		"hot in any one band": {20, func(v float64, i, b, bands int) float64 {
			if i/20%bands == b {
				return v + 100
			}
			return v
		}},
	} {
		for _, bands := range []int{2, 6, 40} {
			rng, brightness := rand.New(rand.NewPCG(1, 0)), make([]float64, pixels)
			for i := range brightness {
				brightness[i] = 6 * rng.NormFloat64()
			}
			isOdd := func(i int) bool { return i%c.every == 0 }
			sample := pixel.Gather(bands, pixels, func(i, b int) float64 {
				v := brightness[i] + rng.NormFloat64()
				if isOdd(i) {
					v = c.value(v, i, b, bands)
				}
				return 1e4 + v*math.Pow(10, float64(b%3))
			})
			if odd, usual := shareKept(t, sample, isOdd); odd > 0 || usual < 0.99 {
				t.Errorf("%s in %d bands: kept %.3f of the outliers and %.3f of the rest", name, bands, odd, usual)
			}
		}
	}
}

func TestRepeatedAndConstantBandsMakeNoOutliers(t *testing.T) {
	for _, bands := range []int{4, 12} {
		rng, values := rand.New(rand.NewPCG(1, 0)), make([]float64, 1000)
		for i := range values {
			values[i] = rng.NormFloat64()
		}
		sample := pixel.Gather(bands, len(values), func(i, b int) float64 { return 7 + values[i]*float64(b) })
		if _, usual := shareKept(t, sample, func(int) bool { return false }); usual < 0.99 {
			t.Errorf("of %d bands, %.3f of the pixels are kept", bands, usual)
		}
	}
}

func TestTheMedianIsTheMiddleOfTheSortedValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for length := 1; length < 200; length++ {
		values, kinds := make([]float64, length), 1+rng.IntN(length)
		for i := range values {
			values[i] = float64(rng.IntN(kinds))
		}
		if want := slices.Sorted(slices.Values(values))[length/2]; median(values) != want {
			t.Fatalf("the median of %v is not %v", values, want)
		}
	}
}
