package pipeline_test

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"pcraster/internal/batching"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func byNoise(estimate transform.NoiseEstimate, keep transform.Keep) pipeline.RotateJob {
	job := by(transform.MNF, keep)
	job.Rotation.Noise = estimate
	return job
}

// textured is a noiseless cube of three spectra whose amounts change at random from pixel to pixel.
func textured(bands int) *synthetic.Raster {
	rng := rand.New(rand.NewPCG(2, 0))
	amounts := synthetic.New(width, height, 3, pixel.Float64, func(int, int, int) float64 { return rng.Float64() })
	return synthetic.New(width, height, bands, pixel.Float64, func(b, x, y int) float64 {
		v := 5000.0
		for k := range amounts.Bands {
			v += 2000 * valueAt(amounts, k, x, y) * math.Cos(float64(k*b)/15)
		}
		return v
	})
}

// withNoise adds normal noise whose deviation is drawn from 10 to 80 for each band: an RMS of about 50.
func withNoise(clean *synthetic.Raster) *synthetic.Raster {
	rng := rand.New(rand.NewPCG(1, 0))
	deviations := make([]float64, len(clean.Bands))
	for b := range deviations {
		deviations[b] = 10 + 70*rng.Float64()
	}
	return synthetic.New(clean.Size.X, clean.Size.Y, len(clean.Bands), pixel.Float64, func(b, x, y int) float64 {
		return valueAt(clean, b, x, y) + deviations[b]*rng.NormFloat64()
	})
}

// regressedNoise is 1 / diag(C⁻¹), by gonum's inverse.
func regressedNoise(t *testing.T, r *synthetic.Raster) *mat.SymDense {
	t.Helper()
	var inverse mat.Dense
	check(t, inverse.Inverse(covariance(observations(r, nil))))
	noise := mat.NewSymDense(len(r.Bands), nil)
	for b := range r.Bands {
		noise.SetSym(b, b, 1/inverse.At(b, b))
	}
	return noise
}

func wantEstimate(t *testing.T, m *transform.Model, want transform.NoiseEstimate) {
	t.Helper()
	if m.Noise == nil || m.Noise.Estimate != want {
		t.Fatalf("the noise is not by %s: %v", want, m.Notes)
	}
}

func TestNoiseByRegressionAndByShift(t *testing.T) {
	r := withNoise(textured(30))
	file, signal := save(t, r), covariance(observations(r, nil))
	for estimate, noise := range map[transform.NoiseEstimate]*mat.SymDense{
		"": regressedNoise(t, r), transform.RegressionNoise: regressedNoise(t, r), transform.ShiftNoise: noiseOf(r, everywhere),
	} {
		result := rotate(t, byNoise(estimate, transform.Keep{}), file)
		checkMNF(t, result.Model, signal, noise)
		near(t, "the saved noise", result.Model.Noise.Covariance[4], mat.Row(nil, 4, noise), 1e-6)
		wantNote(t, result.Notes, "noise", "by "+string(result.Model.Noise.Estimate))
		if estimate == "" {
			wantNote(t, result.Notes, "noise", "--noise shift suits classifying")
		}
		wantSchema(t, result.Stats)
		samePixels(t, load(t, must(tryApply(t, result.Stats, file))(t).Raster), load(t, result.Raster), 1e-3)
		samePixels(t, invert(t, pipeline.InverseJob{}, result.Raster), r, 1e-6)
	}
}

// The limit is the project's target; NumPy reaches 29 and 33 by regression, and 130 and 140 by shift.
func TestDefaultMNFDenoisesRealCubes(t *testing.T) {
	for _, name := range []string{"aviris-jasper-ridge/jasper.bip", "derived/enmap_potsdam.bil"} {
		path := filepath.Join("../../shared/data", name)
		if _, err := os.Stat(path); err != nil {
			t.Skip("the real cubes are absent")
		}
		cube := load(t, path)
		var varying []int
		for b, band := range cube.Bands {
			if slices.Min(band.Values) < slices.Max(band.Values) {
				varying = append(varying, b)
			}
		}
		clean := synthetic.New(cube.Size.X, cube.Size.Y, len(varying), pixel.Float64, func(b, x, y int) float64 {
			return valueAt(cube, varying[b], x, y)
		})
		result := rotate(t, by(transform.MNF, transform.First(10)), save(t, withNoise(clean)))
		if left := rmsDifference(invert(t, pipeline.InverseJob{}, result.Raster), clean); !(left <= 35) {
			t.Errorf("%s is left with an RMS error of %.1f", name, left)
		}
	}
}

// Three components of 60 independent bands keep about √(3/60) of the noise, so half is a generous limit.
// Plain regression fails these, by taking shared noise for signal, and so does shift, by taking texture for noise.
func TestRegressionSetsAsideBandsThatShareTheirNoise(t *testing.T) {
	type band func(at func(int) float64, b int) float64
	interpolated := func(at func(int) float64, b int) float64 {
		if b > 20 && b < 28 {
			return (at(20)*float64(28-b) + at(28)*float64(b-20)) / 8
		}
		return at(b)
	}
	for name, c := range map[string]struct {
		band      band
		typ       pixel.Type
		dependent []int // nil for any
	}{
		"repeated":                 {func(at func(int) float64, b int) float64 { return at(b % 58) }, pixel.Float32, []int{59, 60}},
		"interpolated":             {interpolated, pixel.Float64, []int{22, 23, 24, 25, 26, 27, 28}},
		"interpolated and rounded": {interpolated, pixel.Int16, []int{22, 23, 24, 25, 26, 27, 28}},
		"smoothed":                 {func(at func(int) float64, b int) float64 { return (at(b) + 2*at(b+1) + at(b+2)) / 4 }, pixel.Int16, nil},
	} {
		t.Run(name, func(t *testing.T) {
			process := func(r *synthetic.Raster) *synthetic.Raster {
				return synthetic.New(width, height, 60, c.typ, func(b, x, y int) float64 {
					v := c.band(func(b int) float64 { return valueAt(r, b, x, y) }, b)
					if c.typ == pixel.Int16 {
						return math.Round(v)
					}
					return v
				})
			}
			clean, noisy := process(textured(62)), process(withNoise(textured(62)))
			result := rotate(t, by(transform.MNF, transform.First(3)), save(t, noisy))
			wantEstimate(t, result.Model, transform.RegressionNoise)
			wantNote(t, result.Notes, "dependent-noise", "smoothed, interpolated or repeated")
			if got := result.Model.Noise.Dependent; c.dependent != nil && !slices.Equal(got, c.dependent) {
				t.Errorf("bands %v were set aside, want %v", got, c.dependent)
			}
			if fourth := result.Model.Eigenvalues[3]; fourth > 5 {
				t.Errorf("noise alone has an eigenvalue of %v", fourth)
			}
			left := rmsDifference(invert(t, pipeline.InverseJob{Stats: result.Stats}, result.Raster), clean)
			if before := rmsDifference(noisy, clean); left > before/2 {
				t.Errorf("an error of %v becomes %v", before, left)
			}
		})
	}
}

func TestAutoTakesShiftWhereTheBandsDoNotAllowRegression(t *testing.T) {
	few, rng := withNoise(textured(12)), rand.New(rand.NewPCG(1, 0))
	for objection, r := range map[string]*synthetic.Raster{
		"needs 20 bands, and has 12": few,
		"only 12 of 24":              few.Pick(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11),
		"only 12 of 108":             few.Pick(slices.Repeat([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 9)...), // takes a second scan
		"too little in common":       synthetic.New(width, height, 24, pixel.Float32, func(int, int, int) float64 { return rng.Float64() }),
	} {
		file := save(t, r)
		result := rotate(t, mnf, file)
		wantEstimate(t, result.Model, transform.ShiftNoise)
		wantNote(t, result.Notes, "noise", objection)
		insisted := rotate(t, byNoise(transform.RegressionNoise, transform.Keep{}), file)
		wantEstimate(t, insisted.Model, transform.RegressionNoise)
		wantNote(t, insisted.Notes, "weak-regression", objection)
	}
}

func TestNoiseWithASampleOrAMask(t *testing.T) {
	r := at(t, withNoise(textured(30)), 10, 0, 0)
	file, job := save(t, r), mnf
	job.Sampling.Size = 1000
	if noise := rotate(t, job, file).Model.Noise; noise.Estimate != transform.RegressionNoise || noise.Count != 1000 {
		t.Errorf("the noise is by %s, of %d", noise.Estimate, noise.Count)
	}
	job.Sampling.Size = 50
	wantNote(t, rotate(t, job, file).Notes, "noise", "needs 60 pixels")
	job.Rotation.Noise = transform.RegressionNoise
	_, err := tryRotate(t, job, file)
	wantError(t, err, "needs 60 pixels", "--noise shift")

	within := func(side int) (*pipeline.Result, error) {
		job.Rotation.NoiseMask = raster.Overlay{File: savePolygons(t, feature("", ring(image.Rect(0, 0, side, side))))}
		return tryRotate(t, job, file)
	}
	_, err = within(12)
	wantError(t, err, "--noise-mask", "--noise regression")
	job = mnf
	inside := func(x, y int) bool { return x < 12 && y < 12 }
	checkMNF(t, must(within(12))(t).Model, covariance(observations(r, nil)), noiseOf(r, inside))
	_, err = within(11)
	wantError(t, err, "neighbour is 100,", "need 120")

	_, err = tryRotate(t, pipeline.RotateJob{Rotation: pipeline.Rotation{Noise: transform.ShiftNoise}}, file)
	wantError(t, err, "--noise applies only to --method mnf")
}

func TestPartsChooseTheNoiseAsTheWholeDoes(t *testing.T) {
	r := withNoise(textured(30))
	signal, noise := covariance(observations(r, nil)), regressedNoise(t, r)
	// The first part is too small for either estimate.
	areas := []image.Rectangle{image.Rect(0, 0, 40, 1), image.Rect(40, 0, width, 1), image.Rect(0, 1, width, height)}
	partsFor := func(rotation pipeline.Rotation) (parts []string) {
		for _, area := range areas {
			job := pipeline.FitJob{Rotation: rotation, Part: &batching.Part{}, Stats: temp(t, "part.json")}
			job.Input.Files = []string{save(t, r.Crop(area))}
			parts = append(parts, must(pipeline.Fit(t.Context(), job))(t).Stats)
			wantSchema(t, job.Stats)
		}
		return parts
	}
	merge := func(rotation pipeline.Rotation, parts ...string) (*pipeline.Result, error) {
		return pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: parts, Rotation: rotation})
	}
	shift := byNoise(transform.ShiftNoise, transform.Keep{}).Rotation
	automatic, shifted := partsFor(mnf.Rotation), partsFor(shift)
	checkMNF(t, must(tryMerge(t, automatic...))(t).Model, signal, noise)
	checkMNF(t, must(merge(mnf.Rotation, partsFor(pipeline.Rotation{})...))(t).Model, signal, noise)
	checkMNF(t, must(merge(pipeline.Rotation{Noise: transform.AutoNoise}, shifted...))(t).Model, signal, noise)

	noise = noiseOf(r, func(_, y int) bool { return y > 0 })
	checkMNF(t, must(tryMerge(t, shifted...))(t).Model, signal, noise)
	checkMNF(t, must(merge(shift, automatic...))(t).Model, signal, noise)
	_, err := tryMerge(t, automatic[0], shifted[2])
	wantError(t, err, "differ in --noise")
}

// Release 0.1.0 wrote both files, from a window of the example scene.
func TestMNFStatisticsOfTheFirstRelease(t *testing.T) {
	const stats, scores = "../testdata/format-1/mnf.stats.json", "../testdata/format-1/mnf.tif"
	want := load(t, scores)
	got := load(t, must(tryApply(t, stats, exampleScene))(t).Raster)
	samePixels(t, got.Pick(0, 1).Crop(image.Rect(60, 40, 100, 70)), want, 1e-5)
	wantEstimate(t, must(tryMerge(t, stats))(t).Model, transform.ShiftNoise)
	wantSchema(t, stats)
}

func TestICAOfACubeUnmixesOnlyWhatIsNotNoise(t *testing.T) {
	const sources = 3
	rng := rand.New(rand.NewPCG(1, 0))
	planted := synthetic.New(width, height, sources, pixel.Float64, func(int, int, int) float64 { return 100 * rng.Float64() })
	cube := synthetic.New(width, height, 70, pixel.Float32, func(b, x, y int) (sum float64) {
		for s := range sources {
			sum += math.Cos(float64(b*s)/9) * valueAt(planted, s, x, y)
		}
		return sum + rng.NormFloat64()
	})
	found := rotate(t, pipeline.RotateJob{Rotation: pipeline.Rotation{Method: transform.ICA}}, save(t, cube)).Model.Unmixing
	if found.Components != sources || found.Unsettled != 0 {
		t.Errorf("got %+v", found)
	}
}
