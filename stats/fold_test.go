package stats

import (
	"image"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pcraster/raster/pixel"
)

// feed scans pixels, a row each, in windows of so many; nil rows are invalid.
func feed(t *testing.T, sink pixel.Sink, pixels [][]float64, bands, windowPixels int) {
	part, c, top := sink.NewPart(), pixel.NewChunk(bands, 512), 0
	for window := range slices.Chunk(pixels, windowPixels) {
		c.Window, c.Offset = image.Rect(0, top, 1, top+len(window)), 0
		for run := range slices.Chunk(window, c.Capacity()) {
			c.Len = len(run)
			c.Valid.Fill(c.Len)
			for i, values := range run {
				for b := range bands {
					if c.Plane(b)[i] = math.NaN(); values != nil {
						c.Plane(b)[i] = values[b]
					}
				}
				if values == nil {
					c.Valid.Clear(i)
				}
			}
			c.Count = c.Valid.Count()
			part.Add(c)
			c.Offset += c.Len
		}
		if err := part.Commit(c.Window); err != nil {
			t.Fatal(err)
		}
		top += len(window)
	}
}

// exactCovariance is the definition, in rational arithmetic.
func exactCovariance(pixels [][]float64, i, j int) float64 {
	var n, x, y, xy big.Rat
	for _, p := range pixels {
		if p != nil {
			a, b := new(big.Rat).SetFloat64(p[i]), new(big.Rat).SetFloat64(p[j])
			n.Add(&n, big.NewRat(1, 1))
			x.Add(&x, a)
			y.Add(&y, b)
			xy.Add(&xy, a.Mul(a, b))
		}
	}
	xy.Sub(&xy, x.Quo(x.Mul(&x, &y), &n))
	covariance, _ := xy.Quo(&xy, n.Sub(&n, big.NewRat(1, 1))).Float64()
	return covariance
}

func randomPixels(n, bands int, value func(*rand.Rand) float64) [][]float64 {
	rng, pixels := rand.New(rand.NewPCG(1, uint64(bands))), make([][]float64, n)
	for i := range pixels {
		if i >= 700 && rng.IntN(9) > 0 {
			for range bands {
				pixels[i] = append(pixels[i], value(rng))
			}
		}
	}
	return pixels
}

// Spreads from narrow to full take each way of summing: one run of int16, several, and float64.
func TestSmallIntegersAreSummedExactly(t *testing.T) {
	for _, bands := range []int{3, minInt16Bands + 1} {
		for _, spread := range []int{2, 3000, 9000, 20000, 32768, 65536} {
			pixels := randomPixels(3001, bands, func(rng *rand.Rand) float64 { return float64(65535 - rng.IntN(spread)) })
			var results [][]float64
			for _, window := range []int{100, 3001} {
				fold := NewFold(slices.Repeat([]pixel.Type{pixel.Uint16}, bands))
				feed(t, fold, pixels, bands, window)
				results = append(results, fold.Moments().Covariance()[bands-1])
			}
			for j, got := range results[0] {
				if want := exactCovariance(pixels, bands-1, j); got != results[1][j] || math.Abs(got-want) > 5e-16*math.Abs(want) {
					t.Fatalf("%d bands spread over %d: got %v and %v, want %v", bands, spread, got, results[1][j], want)
				}
			}
		}
	}
}

// After a first pixel of 0, a chunk whose values are all alike fills every 32-bit lane as far as its size allows.
// Neighbouring chunks take each pair of sizes, on both sides of what lets two be multiplied together.
func TestChunksThatAreMultipliedTogetherDoNotOverflow(t *testing.T) {
	const bands, chunk = minInt16Bands, 512
	sizes := []float64{1, 1448, 2047, 4095, 4097, 5792, 5793, 8191, 8193, 32767, 40000}
	for _, first := range sizes {
		for _, second := range sizes {
			var pixels [][]float64
			for _, size := range []float64{first, second, first} {
				pixels = append(pixels, slices.Repeat([][]float64{slices.Repeat([]float64{size}, bands)}, chunk)...)
			}
			pixels[0] = make([]float64, bands)
			fold := NewFold(slices.Repeat([]pixel.Type{pixel.Uint16}, bands))
			feed(t, fold, pixels, bands, len(pixels))
			if got, want := fold.Moments().Covariance()[1][0], exactCovariance(pixels, 1, 0); math.Abs(got-want) > 5e-16*want {
				t.Errorf("chunks of %v and %v: got %v, want %v", first, second, got, want)
			}
		}
	}
}

func TestFloatsFarFromZeroKeepTheirDigits(t *testing.T) {
	pixels := randomPixels(5000, 2, func(rng *rand.Rand) float64 { return 1e12 + rng.NormFloat64() })
	fold, extremes := NewFold([]pixel.Type{pixel.Float64, pixel.Float64}), NewExtremes(2)
	feed(t, fold, pixels, 2, 333)
	feed(t, extremes, pixels, 2, 333)
	m := fold.Moments()
	for j, got := range m.Covariance()[1] {
		if want := exactCovariance(pixels, 1, j); !(math.Abs(got-want) <= 1e-13) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	valid := slices.DeleteFunc(pixels, func(p []float64) bool { return p == nil })
	lowest := slices.MinFunc(valid, slices.Compare)[0]
	if m.Count != int64(len(valid)) || m.Min[0] != lowest || extremes.Min[0] != lowest || !slices.Equal(extremes.Max, m.Max) {
		t.Errorf("got %+v and %+v", m, extremes)
	}
}

func TestExactSumsPassSixtyFourBits(t *testing.T) {
	// Windows of pixels that are half 0 and half 65535: the variance is 65535²/4 · n/(n-1), the most there can be.
	for _, c := range []struct{ windows, pixels int64 }{{1 << 13, 1 << 21}, {1, fewPixels}, {1, 100_000}} {
		sums, exact, half := newWindowSums(1, true), newExactSums(1), float64(c.pixels/2)
		sums.count, sums.shift[0], sums.sum[0], sums.products[0] = c.pixels, 65535, -65535*half, 65535*65535*half
		for range c.windows {
			exact.add(sums)
		}
		m := newMoments(1)
		m.Count = c.windows * c.pixels
		want, _ := new(big.Rat).Mul(big.NewRat(65535*65535, 4), big.NewRat(m.Count, m.Count-1)).Float64()
		if exact.finish(m); m.Mean[0] != 32767.5 || m.Variance(0) != want {
			t.Errorf("%d pixels: mean %v, variance %v, want %v", m.Count, m.Mean[0], m.Variance(0), want)
		}
	}
}
