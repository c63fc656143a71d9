package pipeline_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

var filling = pipeline.RotateJob{Rotation: pipeline.Rotation{Gaps: pipeline.FillGaps}}

const dates, seriesNoise = 24, 10

// series is three patterns through the dates, with noise.
func series(seed uint64) *synthetic.Raster {
	rng := rand.New(rand.NewPCG(seed, 0))
	patterns := synthetic.New(width, height, 3, pixel.Float64, func(int, int, int) float64 { return rng.NormFloat64() })
	return synthetic.New(width, height, dates, pixel.Int16, func(b, x, y int) float64 {
		v := 3000 + 50*float64(b) + seriesNoise*rng.NormFloat64()
		for k := range patterns.Bands {
			v += 400 * math.Cos(float64(b*k)/3) * valueAt(patterns, k, x, y)
		}
		return math.Round(v)
	})
}

// cloud covers a third of each date, and every pixel on some.
func cloud(b, x, y int) bool { return (x/9*(1+b%2)+y/7+b/2)%3 == 0 }

func clouded(r *synthetic.Raster) *synthetic.Raster {
	return r.Map(func(b, x, y int, v float64) float64 {
		if cloud(b, x, y) {
			return -1
		}
		return v
	}).WithNoData(-1)
}

// checkFilled wants the clear values back exactly, and the others to within little more than the noise, which nothing can predict.
func checkFilled(t *testing.T, got, truth *synthetic.Raster) {
	t.Helper()
	var squares, count float64
	for b, band := range truth.Bands {
		for i, want := range band.Values {
			if miss := got.Bands[b].Values[i] - want; cloud(b, i%width, i/width) {
				squares, count = squares+miss*miss, count+1
			} else if miss != 0 {
				t.Fatalf("clear pixel %d of band %d moved by %v", i, b+1, miss)
			}
		}
	}
	if rms := math.Sqrt(squares / count); !(rms < 1.25*seriesNoise) {
		t.Fatalf("the filled values miss by %v", rms)
	}
}

func TestGapsAreFilledWhereNoPixelIsComplete(t *testing.T) {
	r := clouded(series(1))
	r.Bands[3].Scale, r.Bands[3].Offset = 1.1, -500
	file := save(t, r)
	_, err := tryRotate(t, defaults, file)
	wantError(t, err, "too few valid pixels", "--gaps fill")

	job := filling
	job.Output.Type = pixel.Float64
	result := rotate(t, job, file)
	if g := result.Model.Gaps; g.Rank != 3 || g.Error < seriesNoise || g.Error > 1.25*seriesNoise || g.MeanError < 400 || result.Pixels.Filled != width*height {
		t.Errorf("got rank %d, errors of %v and %v, and %+v", g.Rank, g.Error, g.MeanError, result.Pixels)
	}
	wantNote(t, result.Notes, "gaps", "rank 3")
	wantSchema(t, result.Stats)
	wantCovariance(t, "the scores", covariance(observations(load(t, result.Raster), nil)), result.Model.Eigenvalues)
	checkFilled(t, invert(t, pipeline.InverseJob{}, result.Raster), series(1))

	// The rank is apart from the components, and nothing depends on threads.
	job.Rotation.Keep, job.Threads = transform.First(1), 1
	samePixels(t, load(t, rotate(t, job, file).Raster), load(t, result.Raster).Pick(0), 0)
	_, err = tryRotate(t, pipeline.RotateJob{Rotation: pipeline.Rotation{Gaps: pipeline.FillGaps, Method: transform.MNF}}, file)
	wantError(t, err, "no noise")
}

func TestSavedAndMergedStatisticsFillOtherScenes(t *testing.T) {
	job := filling
	job.Rotation.Matrix = transform.Correlation
	first, second := rotate(t, job, save(t, clouded(series(1)))).Stats, rotate(t, job, save(t, clouded(series(2)))).Stats
	merged := must(pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: []string{first, second}, Stats: temp(t, "both.json")}))(t).Stats
	other := save(t, clouded(series(3)))
	for _, stats := range []string{first, merged} {
		checkFilled(t, invert(t, pipeline.InverseJob{}, must(tryApply(t, stats, other))(t).Raster), series(3))
	}
	if scores := anomalies(t, pipeline.AnomalyJob{Stats: first}, other); slices.ContainsFunc(scores, math.IsNaN) {
		t.Error("a pixel with gaps has no RX score")
	}
	apply := pipeline.ApplyJob{Stats: first, Input: pipeline.Input{Files: []string{other}}, Gaps: pipeline.DropGaps, Output: pipeline.Output{File: temp(t, "out.tif")}}
	_, err := pipeline.Apply(t.Context(), apply)
	wantError(t, err, "too few valid pixels")
	apply.Stats, apply.Gaps = fit(t, save(t, series(1))).Stats, pipeline.FillGaps
	_, err = pipeline.Apply(t.Context(), apply)
	wantError(t, err, "fitted with --gaps fill")
}

func TestAPixelWithTooFewBandsStaysNoData(t *testing.T) {
	// Pixel x of the top row has only its first x dates, of which it needs a quarter. Date 11 is empty, and date 12 has one pixel.
	r := series(1).Map(func(b, x, y int, v float64) float64 {
		if y == 0 && b >= x || b == 10 || b == 11 && (x != 50 || y != 50) {
			return math.NaN()
		}
		return v
	})
	r.Type = pixel.Float32
	result := rotate(t, filling, save(t, r))
	if p := result.Pixels; p.Unfilled != 5 || p.Valid != width*height-6 {
		t.Errorf("got %+v", p)
	}
	wantNote(t, result.Notes, "unfilled", "5 dropped pixels")
	back := invert(t, pipeline.InverseJob{}, result.Raster)
	if row := back.Bands[0].Values; !math.IsNaN(row[5]) || math.IsNaN(row[6]) || !math.IsNaN(back.Bands[10].Values[500]) {
		t.Errorf("the top row came back as %v", row[:8])
	}
	near(t, "a date of one pixel", back.Bands[11].Values[500:501], []float64{valueAt(r, 11, 50, 50)}, 0.01)

	_, err := tryRotate(t, filling, save(t, r.Pick(0)))
	wantError(t, err, "two or more bands")
}

func TestAFilesOwnMaskMakesGapsAndTheUsersHidesPixels(t *testing.T) {
	var files []string
	for b, r := 0, clouded(series(1)); b < dates; b++ {
		date := r.Pick(b)
		date.Bands[0].NoData = nil
		for _, v := range date.Bands[0].Values {
			date.Mask = append(date.Mask, min(255, v+1))
		}
		files = append(files, save(t, at(t, date, 10, 0, 0)))
	}
	checkFilled(t, invert(t, pipeline.InverseJob{}, rotate(t, filling, files...).Raster), series(1))
	job := masking(maskOf(savePolygons(t, feature("", ring(image.Rect(0, 0, 60, 50))))))
	job.Rotation = filling.Rotation
	if p := rotate(t, job, files...).Pixels; p.Valid != 3000 || p.Filled != 3000 {
		t.Errorf("got %+v", p)
	}
}

func TestFillingWarnsWhereBandsAreUnrelated(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	r := synthetic.New(width, height, 6, pixel.Int16, func(int, int, int) float64 { return float64(rng.IntN(1000)) })
	wantNote(t, rotate(t, filling, save(t, clouded(r))).Notes, "gaps", "say little about each other")
}

func TestAConstantBandStaysConstantWhenFilled(t *testing.T) {
	r := clouded(punch(series(1), 4, 1237, everywhere))
	r.Bands[4].Scale, r.Bands[4].Offset = 2.75e-5, -0.2
	job, file := filling, save(t, r)
	if m := rotate(t, job, file).Model; m.Covariance[4][4] != 0 || m.Rank != dates-1 {
		t.Errorf("its variance is %v, and the rank %d", m.Covariance[4][4], m.Rank)
	}
	job.Rotation.Matrix = transform.Correlation
	wantNote(t, rotate(t, job, file).Notes, "constant-bands", "band 5")
}

func TestOneDatesCloudsAreGapsInThatDateOnly(t *testing.T) {
	june, july := landsat8(t, "2024-06-01", 4), landsat8(t, "2024-07-03", 5)
	var want pixel.Census
	for i := range width * height {
		switch x, y := i%width, i/width; {
		case june.clear(x, y) && july.clear(x, y):
			want.Valid++
		case june.clear(x, y) || july.clear(x, y):
			want.Valid, want.Filled = want.Valid+1, want.Filled+1
		}
	}
	if got := rotate(t, filling, june.folder, july.folder).Pixels; got.Valid != want.Valid || got.Filled != want.Filled {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestGapsNeedEachBandWithinTheFitMask(t *testing.T) {
	file := save(t, punch(series(1), 2, -1, left).WithNoData(-1))
	mask := maskOf(saveAs(t, punch(punch(scene(1, pixel.Uint8), 0, 0, everywhere), 0, 1, left), "plots.tif", "GTiff"))
	mask.FitOnly = true
	job := masking(mask)
	job.Rotation.Gaps = pipeline.FillGaps
	_, err := tryRotate(t, job, file)
	wantError(t, err, "band 3 has no value", "plots.tif", "--exclude-bands 3")
	job.Input.Exclude = selection(t, "3")
	rotate(t, job, file)
}

func TestSignaturesOfFilledPixels(t *testing.T) {
	halves := synthetic.New(width, height, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(1 + min(1, x/40)) })
	job := pipeline.CreateSignaturesJob{Input: pipeline.Input{Files: []string{save(t, clouded(series(1)))}}, Training: save(t, halves), File: temp(t, "s.json")}
	_, err := pipeline.CreateSignatures(t.Context(), job)
	wantError(t, err, "too few valid pixels", "--gaps fill")

	job.Gaps = pipeline.FillGaps
	s := must(pipeline.CreateSignatures(t.Context(), job))(t).Signatures
	if len(s.Classes) != 2 || s.Classes[0].Count != 40*height || s.Gaps == nil {
		t.Fatalf("got %v, and the model %v", s.Classes, s.Gaps)
	}
	// Filling misses each value by about the noise, so a mean of thousands by far less.
	clear := observations(series(1), func(x, _ int) bool { return x < 40 })
	for b := range dates {
		near(t, "a mean", s.Classes[0].Mean[b:b+1], []float64{stat.Mean(mat.Col(nil, b, clear), nil)}, seriesNoise/5.)
	}
}
