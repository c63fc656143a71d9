package pipeline_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/bands"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// The expected scores here are the textbook formulas, by gonum's Cholesky solver.

func tryAnomaly(t *testing.T, job pipeline.AnomalyJob, files ...string) (*pipeline.Result, error) {
	job.Input.Files, job.Output.File = files, temp(t, "score.tif")
	return pipeline.Anomaly(t.Context(), job)
}

func anomalies(t *testing.T, job pipeline.AnomalyJob, files ...string) []float64 {
	t.Helper()
	return mat.Col(nil, 0, observations(load(t, must(tryAnomaly(t, job, files...))(t).Raster), nil))
}

func meanOf(x *mat.Dense) *mat.VecDense {
	mean := mat.NewVecDense(x.RawMatrix().Cols, nil)
	for b := range mean.Len() {
		mean.SetVec(b, stat.Mean(mat.Col(nil, b, x), nil))
	}
	return mean
}

func TestRXIsTheSquaredMahalanobisDistance(t *testing.T) {
	r := punch(scene(7, pixel.Int16), 1, -1, left).WithNoData(-1)
	r.Bands[2].Scale, r.Bands[2].Offset = 1e-4, 1e3
	fitted, all, want := observations(r, notLeft), observations(r, nil), make([]float64, width*height)
	var factor mat.Cholesky
	factor.Factorize(covariance(fitted))
	for i, mean := 0, meanOf(fitted); i < len(want); i++ {
		if want[i] = math.Pow(stat.Mahalanobis(all.RowView(i), mean, &factor), 2); left(i%width, 0) {
			want[i] = math.NaN()
		}
	}
	file := save(t, r)
	near(t, "RX", anomalies(t, pipeline.AnomalyJob{}, file), want, 1e-5)
	near(t, "from saved MNF", anomalies(t, pipeline.AnomalyJob{Stats: rotate(t, mnf, file).Stats}, file), want, 1e-5)
	constant := synthetic.New(width, height, 1, pixel.Uint8, func(int, int, int) float64 { return 9 })
	near(t, "with a repeated and a constant band", anomalies(t, pipeline.AnomalyJob{}, save(t, r.Pick(3)), save(t, constant), file), want, 1e-5)
	whole := anomalies(t, pipeline.AnomalyJob{Output: pipeline.Output{Type: pixel.Uint16}}, file)
	near(t, "scaled to fit", whole[9:width], want[9:width], 1e-3)
	_, err := tryAnomaly(t, pipeline.AnomalyJob{}, save(t, constant))
	wantError(t, err, "constant")
}

func TestResidualIsTheErrorOfTheInverse(t *testing.T) {
	r := waves(width, height, 1)
	file := save(t, r)
	for _, method := range []transform.Method{transform.PCA, transform.MNF} {
		job := by(method, transform.First(2))
		result := rotate(t, job, file)
		back, want := invert(t, pipeline.InverseJob{Output: job.Output}, result.Raster), make([]float64, width*height)
		for i := range want {
			for b, band := range r.Bands {
				want[i] = math.Hypot(want[i], (band.Values[i]-back.Bands[b].Values[i])/math.Sqrt(6))
			}
		}
		near(t, "residual", anomalies(t, pipeline.AnomalyJob{Score: pipeline.Residual, Rotation: job.Rotation}, file), want, 1e-4)
		near(t, "after what the fit kept", anomalies(t, pipeline.AnomalyJob{Score: pipeline.Residual, Stats: result.Stats}, file), want, 1e-4)
	}
	_, err := tryAnomaly(t, pipeline.AnomalyJob{Score: pipeline.Residual, Stats: fit(t, file).Stats}, file)
	wantError(t, err, "leave no error")
}

func TestMatchedFilter(t *testing.T) {
	r := scene(5, pixel.Uint8)
	r.Bands[0].Scale = 0.5
	x, file := observations(r, nil), save(t, r)
	target := write(t, temp(t, "target.csv"), strings.Trim(fmt.Sprint(x.RawRowView(77)), "[]"))
	for _, uncentered := range []bool{false, true} {
		centred, mean := mat.DenseCopyOf(x), meanOf(x)
		if !uncentered {
			centred.Apply(func(_, b int, v float64) float64 { return v - mean.AtVec(b) }, x)
		}
		var energy mat.Dense
		var weights, want mat.VecDense
		energy.Mul(centred.T(), centred)
		check(t, weights.SolveVec(&energy, centred.RowView(77)))
		want.MulVec(centred, &weights)
		want.ScaleVec(1/want.AtVec(77), &want)
		near(t, "scores", anomalies(t, pipeline.AnomalyJob{Target: target, Rotation: pipeline.Rotation{Uncentered: uncentered}}, file), want.RawVector().Data, 1e-6)
	}
	for text, want := range map[string]string{"1,2,3": "3 values, but 5 bands", "1,2,3,4,5,6": "6 values, but 5 bands", strings.Trim(fmt.Sprint(meanOf(x).RawVector().Data), "[]"): "does not differ"} {
		_, err := tryAnomaly(t, pipeline.AnomalyJob{Target: write(t, target, text)}, file)
		wantError(t, err, want)
	}
	wantNote(t, must(tryAnomaly(t, pipeline.AnomalyJob{Target: write(t, target, "900,800,700,600,500")}, file))(t).Notes, "target", "5 of 5 bands")
}

// Each band must be the matched filter, over all bands, of a raster of the components.
func TestSeveralTargetsAmongComponents(t *testing.T) {
	r := scene(5, pixel.Uint8)
	file, job := save(t, r), precisely
	job.Rotation = pipeline.Rotation{Keep: transform.First(3), Uncentered: true}
	components := rotate(t, job, file).Raster
	spectrumAt := func(file, name string, i int) string {
		return write(t, temp(t, name), strings.Trim(fmt.Sprint(observations(load(t, file), nil).RawRowView(i)), "[]"))
	}
	for _, uncentered := range []bool{false, true} {
		got := load(t, must(tryAnomaly(t, pipeline.AnomalyJob{
			Target: spectrumAt(file, "tree.csv", 77), OtherTargets: []string{spectrumAt(file, "soil.csv", 78)},
			Rotation: pipeline.Rotation{Keep: transform.First(3), Uncentered: uncentered},
		}, file))(t).Raster)
		for i, name := range []string{"tree", "soil"} {
			alone := pipeline.AnomalyJob{Target: spectrumAt(components, "t.csv", 77+i), Rotation: pipeline.Rotation{Uncentered: uncentered}}
			near(t, name, got.Bands[i].Values, anomalies(t, alone, components), 1e-5)
			if got.Bands[i].Description != name {
				t.Errorf("band %d is %q", i+1, got.Bands[i].Description)
			}
		}
	}
}

func stretch(t *testing.T, job pipeline.StretchJob, files ...string) *synthetic.Raster {
	t.Helper()
	job.Input.Files, job.Output.File = files, temp(t, "stretched.tif")
	return load(t, must(pipeline.Stretch(t.Context(), job))(t).Raster)
}

// A decorrelation stretch is the one symmetric whitening, scaled and shifted to each band's own spread and mean.
func TestStretchDecorrelates(t *testing.T) {
	r := scene(5, pixel.Uint8)
	r.Bands[1].Scale = 2
	in := observations(r, nil)
	for _, matrix := range []transform.Matrix{transform.Covariance, transform.Correlation} {
		out := observations(stretch(t, pipeline.StretchJob{Matrix: matrix, Output: precisely.Output}, save(t, r)), nil)
		wantCovariance(t, "the stretched bands", covariance(out), fit(t, save(t, r)).Model.Variances())
		near(t, "means", meanOf(out).RawVector().Data, meanOf(in).RawVector().Data, 1e-9)
		shared := func(a, b int) float64 {
			x, y := mat.Col(nil, a, in), mat.Col(nil, b, out)
			if matrix == transform.Correlation {
				return stat.Correlation(x, y, nil)
			}
			return stat.Covariance(x, y, nil) / stat.StdDev(y, nil)
		}
		for b := range 5 {
			if math.Abs(shared(0, b)-shared(b, 0)) > 1e-9 || shared(b, b) <= 0 {
				t.Errorf("%s: band %d is not turned back to its own axis", matrix, b+1)
			}
		}
	}
}

func TestStretchOfThreeBandsIsAPicture(t *testing.T) {
	r := scene(3, pixel.Uint8).Map(func(_, _, _ int, v float64) float64 { return v + 100 }).WithNoData(255)
	file := save(t, punch(punch(r, 0, 255, left), -1, 0, func(x, y int) bool { return x == 40 && y == 30 }))
	got := stretch(t, pipeline.StretchJob{}, file)
	if got.Type != pixel.Uint8 || !strings.EqualFold(got.Bands[2].Colour, "blue") || got.Bands[0].NoData != nil || got.Mask[0] != 0 {
		t.Fatalf("got %v, %+v, and a mask of %v at a nodata pixel", got.Type, got.Bands[2].Properties, got.Mask[0])
	}
	if black := 30*width + 40; got.Mask[black] == 0 || got.Bands[0].Values[black] != 0 {
		t.Errorf("the black pixel is %v, under a mask of %v", got.Bands[0].Values[black], got.Mask[black])
	}
	for clip, picture := range map[float64]*synthetic.Raster{0.02: got, 0.1: stretch(t, pipeline.StretchJob{Clip: bands.Some(10)}, file)} {
		for b := range 3 {
			values := mat.Col(nil, b, observations(picture, notLeft))
			slices.Sort(values)
			dark, bright := slices.IndexFunc(values, func(v float64) bool { return v > 0 }), len(values)-slices.Index(values, 255)
			near(t, "clipped shares", []float64{float64(dark) / float64(len(values)), float64(bright) / float64(len(values))}, []float64{clip, clip}, 0.004)
		}
	}
	// Saved statistics give a tile the colours that it has in the whole.
	saved := pipeline.StretchJob{Stats: fit(t, file).Stats}
	whole := stretch(t, saved, file)
	saved.Input.Window.Max = r.Size.Div(2)
	samePixels(t, stretch(t, saved, file), whole.Crop(saved.Input.Window), 0)

	grey := stretch(t, pipeline.StretchJob{}, save(t, scene(1, pixel.Uint8).Pick(0, 0, 0)))
	samePixels(t, grey.Pick(0, 0), grey.Pick(1, 2), 1)
	_, err := pipeline.Stretch(t.Context(), pipeline.StretchJob{Input: pipeline.Input{Files: []string{save(t, r.Pick(0, 1))}}, Output: pipeline.Output{File: temp(t, "o.tif")}})
	wantError(t, err, "three or more bands")
}
