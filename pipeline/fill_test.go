package pipeline_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// everyValue is --nodata none.
var everyValue = pipeline.Input{NoData: raster.NoData{Replace: true}}

// reflectance returns whole numbers from about 1,000 to 3,500, so that 0 is cut off from them.
func reflectance(bands int, t pixel.Type, seed uint64) *synthetic.Raster {
	return synthetic.Correlated(width, height, bands, t, seed).Map(func(_, _, _ int, v float64) float64 { return 1000 + 20*v })
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func TestPropertyFillChangesNoStatisticAndCleanScenesLoseNoPixel(t *testing.T) {
	fills := map[pixel.Type][]float64{
		pixel.Uint16:  {65535, 9999},
		pixel.Int16:   {-9999, -999, -32768, 32767},
		pixel.Int32:   {-9999, math.MaxInt32, math.MinInt32},
		pixel.Float32: {-9999, -math.MaxFloat32, math.MaxFloat32, float64(float32(1e20)), float64(float32(9.96921e36))},
		pixel.Float64: {-9999.9, 1e20, -math.MaxFloat64},
	}
	types := []pixel.Type{pixel.Uint16, pixel.Int16, pixel.Int32, pixel.Float32, pixel.Float64}
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		typ, count := pick(rng, types), 2+rng.IntN(4)
		// Skewed, and perhaps clipped at 0 in its first band, as real bands are.
		mean, skew := 2000*rng.Float64(), 0.8*rng.Float64()
		r := synthetic.New(40, 30, count, typ, func(b, _, _ int) float64 {
			return max(0, math.Round(mean+float64(700*b)+100*rng.NormFloat64()*math.Exp(skew*rng.Float64())))
		})
		checkFit(t, fit(t, save(t, r)).Model, r, nil)

		holes := map[int]bool{}
		share := pick(rng, []float64{0, 0.01, 0.15})
		for _, band := range r.Bands[:1+rng.IntN(count)] {
			value, first := pick(rng, fills[typ]), rng.IntN(len(band.Values))
			for i := range band.Values {
				if i == first || rng.Float64() < share {
					band.Values[i], holes[i] = value, true
				}
			}
		}
		checkFit(t, fit(t, save(t, r)).Model, r, func(x, y int) bool { return !holes[y*40+x] })
	}
}

func TestOnePixelOfFillIsDroppedInEveryJob(t *testing.T) {
	// The pixel lies in no window that the probe reads.
	const size, x, y = 1100, 1090, 20
	clean := synthetic.Correlated(size, size, 3, pixel.Float32, 1)
	saved := rotate(t, pipeline.RotateJob{Clustering: pipeline.Clustering{Classes: 3}}, save(t, scene(3, pixel.Float32)))
	clean.Bands[1].Values[y*size+x] = -math.MaxFloat32
	in := pipeline.Input{Files: []string{save(t, clean, "TILED=YES")}}
	signatures := filepath.Join(filepath.Dir(saved.Raster), "out.signatures.json")
	for name, job := range map[string]func(out pipeline.Output) error{
		"apply": func(out pipeline.Output) error {
			result, err := pipeline.Apply(t.Context(), pipeline.ApplyJob{Stats: saved.Stats, Input: in, Output: out})
			if err == nil {
				wantNote(t, result.Notes, "fill-value", "-3.4028235e+38 is taken as nodata in band 2")
			}
			return err
		},
		"classify": func(out pipeline.Output) error {
			_, err := pipeline.Classify(t.Context(), pipeline.ClassifyJob{Signatures: signatures, Input: in, Output: out})
			return err
		},
		"anomaly": func(out pipeline.Output) error {
			_, err := pipeline.Anomaly(t.Context(), pipeline.AnomalyJob{Stats: saved.Stats, Input: in, Output: out})
			return err
		},
	} {
		out := temp(t, name+".tif")
		check(t, job(pipeline.Output{File: out}))
		band := load(t, out).Bands[0]
		isNoData := func(v float64) bool { return math.IsNaN(v) || v == *band.NoData }
		if at := slices.IndexFunc(band.Values, isNoData); at != y*size+x || slices.ContainsFunc(band.Values[at+1:], isNoData) {
			t.Errorf("%s: the first nodata is pixel %d, want only %d", name, at, y*size+x)
		}
		for file := range contents(t, filepath.Dir(out)) {
			if file[0] == '.' {
				t.Errorf("%s: the first attempt left %s", name, file)
			}
		}
	}
}

func TestNoDataNoneKeepsFill(t *testing.T) {
	r := punch(scene(3, pixel.Int16), -1, -9999, left)
	checkFit(t, rotate(t, pipeline.RotateJob{Input: everyValue}, save(t, r)).Model, r, nil)
}

func TestZeroIsJudgedForEachScene(t *testing.T) {
	top := func(_, y int) bool { return y < 7 }
	// These values run on from 0, so only the pixels that are 0 in all of a date's bands show its collar.
	dates := scene(6, pixel.Uint16).Map(func(b, x, y int, v float64) float64 {
		if b < 3 && left(x, y) || b >= 3 && top(x, y) {
			return 0
		}
		return v
	})
	june, july := save(t, dates.Pick(0, 1, 2)), save(t, dates.Pick(3, 4, 5))
	checkFit(t, fit(t, june, july).Model, dates, func(x, y int) bool { return !left(x, y) && !top(x, y) })

	filled := rotate(t, pipeline.RotateJob{Rotation: pipeline.Rotation{Gaps: pipeline.FillGaps}}, june, july).Pixels
	if both := int64(9 * 7); filled.Fill != both || filled.Filled != 9*height+7*width-2*both {
		t.Errorf("with gaps filled, only the pixels in both collars are to go: %+v", filled)
	}

	withHeights := scene(4, pixel.Int16).Map(func(b, x, y int, v float64) float64 {
		if b < 3 && left(x, y) {
			return 0
		}
		return v
	})
	heights := save(t, withHeights.Pick(3).WithNoData(-9999))
	checkFit(t, fit(t, save(t, withHeights.Pick(0, 1, 2)), heights).Model, withHeights, notLeft)
	loose := []string{save(t, withHeights.Pick(0)), save(t, withHeights.Pick(1)), save(t, withHeights.Pick(2)), heights}
	checkFit(t, fit(t, loose...).Model, withHeights, notLeft)

	// Nothing but their zeros tells the bands of these apart.
	checkFit(t, fit(t, save(t, withHeights)).Model, withHeights, notLeft)
	checkFit(t, fit(t, save(t, dates)).Model, dates, func(x, y int) bool { return !left(x, y) && !top(x, y) })
}

func TestZeroBesideDeclaredNoDataIsFillOnlyIfCutOff(t *testing.T) {
	collared := punch(reflectance(3, pixel.Uint16, 1), -1, 0, left).WithNoData(9999)
	checkFit(t, fit(t, save(t, collared)).Model, collared, notLeft)
	dry := punch(scene(3, pixel.Float32), -1, 0, left).WithNoData(-9999)
	checkFit(t, fit(t, save(t, dry)).Model, dry, nil)
}

func TestRealExtremesStay(t *testing.T) {
	for name, r := range map[string]*synthetic.Raster{
		"saturated bytes": scene(3, pixel.Uint8).Map(func(_, _, _ int, v float64) float64 { return min(255, 190+v) }),
		"dry cells":       scene(3, pixel.Float32).Map(func(_, _, _ int, v float64) float64 { return max(0, v-45) }),
		"two values":      punch(punch(scene(3, pixel.Uint16), 2, 1, left), 2, 255, notLeft),
		"bright roofs": reflectance(3, pixel.Uint16, 1).Map(func(_, x, y int, v float64) float64 {
			if x < 4 && y < 3 {
				return 8 * v
			}
			return v
		}),
	} {
		t.Run(name, func(t *testing.T) { checkFit(t, fit(t, save(t, r)).Model, r, nil) })
	}
}
