package pipeline_test

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func by(method transform.Method, keep transform.Keep) pipeline.RotateJob {
	return pipeline.RotateJob{Rotation: pipeline.Rotation{Method: method, Keep: keep}, Output: pipeline.Output{Type: pixel.Float64}}
}

var mnf, ica = by(transform.MNF, transform.Keep{}), by(transform.ICA, transform.Keep{})

// waves is two smooth patterns in six bands, plus noise that differs from band to band by a factor of 100.
func waves(w, h int, noise float64) *synthetic.Raster {
	rng := rand.New(rand.NewPCG(1, 0))
	return synthetic.New(w, h, 6, pixel.Int16, func(b, x, y int) float64 {
		signal := float64(300+40*b)*math.Sin(float64(x)/19) + float64(90*(b-3))*math.Cos(float64(y)/13)
		return math.Round(5000 + signal + noise*[]float64{5, 500, 10, 8, 400, 20}[b]*rng.NormFloat64())
	})
}

// noiseOf is half the covariance of the differences with the lower-right neighbour, where both pixels are valid.
func noiseOf(r *synthetic.Raster, valid func(x, y int) bool) *mat.SymDense {
	differences := synthetic.New(r.Size.X-1, r.Size.Y-1, len(r.Bands), pixel.Float64, func(b, x, y int) float64 {
		return (valueAt(r, b, x, y) - valueAt(r, b, x+1, y+1)) * r.Bands[b].Scale
	})
	noise := covariance(observations(differences, func(x, y int) bool { return valid(x, y) && valid(x+1, y+1) }))
	noise.ScaleSym(0.5, noise)
	return noise
}

// checkMNF compares with the eigenvalues of N⁻¹·C, by gonum's solver for general matrices.
func checkMNF(t *testing.T, m *transform.Model, signal, noise *mat.SymDense) {
	t.Helper()
	var ratio mat.Dense
	var e mat.Eigen
	check(t, ratio.Solve(noise, signal))
	if !e.Factorize(&ratio, mat.EigenNone) {
		t.Fatal("the reference failed")
	}
	var want []float64
	for _, v := range e.Values(nil) {
		want = append(want, real(v))
	}
	slices.Sort(want)
	slices.Reverse(want)
	near(t, "eigenvalues", m.Eigenvalues[:len(want)], want, 1e-9*want[0])
}

func wantCovariance(t *testing.T, what string, got *mat.SymDense, diagonal []float64) {
	t.Helper()
	if want := mat.NewDiagDense(len(diagonal), diagonal); !mat.EqualApprox(got, want, 1e-6) {
		t.Fatalf("%s:\n%v\nwant the diagonal %v", what, mat.Formatted(got), diagonal)
	}
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func wantSchema(t *testing.T, stats string) {
	t.Helper()
	schema := must(jsonschema.NewCompiler().Compile("../docs/stats.schema.json"))(t)
	check(t, schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(string(must(os.ReadFile(stats))(t)))))(t)))
}

func rmsDifference(a, b *synthetic.Raster) float64 {
	x, y := observations(a, nil).RawMatrix().Data, observations(b, nil).RawMatrix().Data
	return floats.Distance(x, y, 2) / math.Sqrt(float64(len(x)))
}

func TestMNFAcrossWindowsAndAroundHoles(t *testing.T) {
	valid := func(x, y int) bool { return !left(x, y) && (x*7+y*3)%23 != 0 }
	r := punch(waves(1100, 270, 1), 2, -1, func(x, y int) bool { return !valid(x, y) }).WithNoData(-1)
	r.Bands[0].Scale, r.Bands[0].Offset = 0.001, 3
	signal, noise := covariance(observations(r, valid)), noiseOf(r, valid)
	var result *pipeline.Result
	for _, layout := range [][]string{nil, tiled("256")} {
		result = rotate(t, mnf, save(t, r, layout...))
		checkMNF(t, result.Model, signal, noise)
	}
	scores := load(t, result.Raster)
	wantCovariance(t, "the scores", covariance(observations(scores, valid)), result.Model.Eigenvalues)
	wantCovariance(t, "their noise", noiseOf(scores, valid), ones(6))
	if name := scores.Bands[0].Description; !strings.HasPrefix(name, "MNF1 (") {
		t.Errorf("the first band is %q", name)
	}
	samePixels(t, invert(t, pipeline.InverseJob{}, result.Raster), punch(r, -1, -1, func(x, y int) bool { return !valid(x, y) }), 0)
	wantSchema(t, result.Stats)
}

func TestMNFKeepsTheSignalAndDenoisesBetterThanPCA(t *testing.T) {
	file, clean := save(t, waves(width, height, 1)), waves(width, height, 0)
	result := rotate(t, by(transform.MNF, transform.Share(0.99)), file)
	near(t, "the eigenvalues of noise", result.Model.Eigenvalues[2:], ones(4), 0.1)
	if len(result.Components) != 2 {
		t.Errorf("99%% of the signal took components %v, want the two patterns", result.Components)
	}
	byMNF := rmsDifference(invert(t, pipeline.InverseJob{}, result.Raster), clean)
	byPCA := rmsDifference(invert(t, pipeline.InverseJob{}, rotate(t, by(transform.PCA, transform.First(2)), file).Raster), clean)
	if byMNF > byPCA/4 {
		t.Errorf("MNF leaves an error of %v, and PCA %v", byMNF, byPCA)
	}
	all := rotate(t, mnf, file)
	kept := must(tryInvert(t, pipeline.InverseJob{Keep: transform.Share(0.99), Output: mnf.Output}, all.Raster))(t)
	near(t, "the stated RMS error", []float64{kept.RMSError}, []float64{rmsDifference(load(t, kept.Raster), waves(width, height, 1))}, 1e-6)
	samePixels(t, load(t, kept.Raster), invert(t, pipeline.InverseJob{}, result.Raster), 0.5)
}

func TestNoiseMask(t *testing.T) {
	r, area := at(t, waves(width, height, 1), 10, 0, 0), image.Rect(10, 5, 50, 40)
	inside := func(x, y int) bool { return image.Pt(x, y).In(area) }
	flags := punch(synthetic.New(width, height, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(x % 2 * 9) }), 0, 1, inside).WithNoData(9)
	job, file := mnf, save(t, r)
	for _, mask := range []string{savePolygons(t, feature("", ring(area))), save(t, at(t, flags, 10, 0, 0))} {
		job.Rotation.NoiseMask = raster.Overlay{File: mask}
		checkMNF(t, rotate(t, job, file).Model, covariance(observations(r, nil)), noiseOf(r, inside))
	}
	job.Rotation.NoiseMask.File = savePolygons(t, feature("", ring(image.Rect(0, 0, 3, 3))))
	_, err := tryRotate(t, job, file)
	wantError(t, err, "--noise-mask", "too few pixels", "neighbour is 4,")
	job.Rotation.Method = transform.PCA
	_, err = tryRotate(t, job, file)
	wantError(t, err, "only to --method mnf")
}

func TestMNFNamesWhatItCannotUse(t *testing.T) {
	r := waves(width, height, 1)
	padded := r.Pick(0, 1, 2, 3, 4, 5, 1, 0).Crop(image.Rect(0, 0, width, height))
	result := rotate(t, mnf, save(t, punch(padded, 7, 42, everywhere)))
	checkMNF(t, result.Model, covariance(observations(r, nil)), noiseOf(r, everywhere))
	wantNote(t, result.Notes, "constant-bands", "band 8")
	wantNote(t, result.Notes, "singular-noise", "determine band 7")
	samePixels(t, invert(t, pipeline.InverseJob{Stats: result.Stats}, result.Raster), padded, 0)

	_, err := tryRotate(t, mnf, save(t, r.Crop(image.Rect(0, 0, width, 1))))
	wantError(t, err, "too few pixels", "neighbour is 0,")
	_, err = tryRotate(t, mnf, save(t, r.Map(func(b, x, _ int, v float64) float64 { return []float64{v, v, v, float64(x), v, v}[b] })))
	wantError(t, err, "singular", "band 4 has no noise")
}

func TestMergePoolsTheNoise(t *testing.T) {
	r := named(waves(width, height, 1))
	top, bottom := r.Crop(image.Rect(0, 0, width, 20)), r.Crop(image.Rect(0, 20, width, height)).Pick(5, 4, 3, 2, 1, 0)
	first, second := rotate(t, mnf, save(t, top)).Stats, rotate(t, mnf, save(t, bottom)).Stats
	// The seam is in neither part: a row of nodata takes it out of the reference.
	apart := synthetic.New(width, height+1, 6, pixel.Int16, func(b, x, y int) float64 { return valueAt(r, b, x, y-min(1, y/20)) })
	checkMNF(t, must(tryMerge(t, first, second))(t).Model, covariance(observations(r, nil)), noiseOf(apart, func(_, y int) bool { return y != 20 }))

	plain := fit(t, save(t, bottom)).Stats
	_, err := tryMerge(t, first, plain)
	wantError(t, err, "differ in --method")
	_, err = pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: []string{first, plain}, Rotation: mnf.Rotation})
	wantError(t, err, "every part's noise")
	unmixed := rotate(t, by(transform.ICA, transform.First(2)), save(t, top)).Stats
	_, err = tryMerge(t, unmixed)
	wantError(t, err, "need pixels")
	pooled := must(pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: []string{unmixed, second}, Rotation: pipeline.Rotation{Method: transform.PCA}}))(t)
	checkFit(t, pooled.Model, r, nil)
}

// mixture is six noisy bands made of four sources that are far from normal, in both directions.
func mixture() (sources, mixed *synthetic.Raster) {
	rng := rand.New(rand.NewPCG(3, 0))
	sources = synthetic.New(width, height, 4, pixel.Float64, func(b, x, _ int) float64 {
		return []float64{3 * rng.Float64(), rng.ExpFloat64(), float64(x / 3 % 2 * 2), rng.ExpFloat64() - rng.ExpFloat64()}[b]
	})
	return sources, synthetic.New(width, height, 6, pixel.Float64, func(b, x, y int) float64 {
		v := 100 + 0.01*rng.NormFloat64()
		for k := range sources.Bands {
			v += (1 + math.Sin(float64((b+1)*(k+1)))) * valueAt(sources, k, x, y)
		}
		return v
	})
}

func TestICARecoversKnownSources(t *testing.T) {
	sources, mixed := mixture()
	mixed.Bands[1].Scale = 3
	file := save(t, mixed)
	for _, matrix := range []transform.Matrix{transform.Covariance, transform.Correlation} {
		job := by(transform.ICA, transform.First(4))
		job.Rotation.Matrix = matrix
		result := rotate(t, job, file)
		scores, m := load(t, result.Raster), result.Model
		wantNote(t, result.Notes, "unmixed", "ICA unmixed 4 components")
		wantCovariance(t, "the scores", covariance(observations(scores, nil)), ones(4))
		for k, source := range sources.Bands {
			if !slices.ContainsFunc(scores.Bands, func(b synthetic.Band) bool { return math.Abs(stat.Correlation(b.Values, source.Values, nil)) > 0.99 }) {
				t.Errorf("no component correlates with source %d", k)
			}
			if w := m.Eigenvectors[k]; floats.Max(w) < -floats.Min(w) || m.Eigenvalues[k] < m.Eigenvalues[k+1] {
				t.Errorf("component %d is out of order, or its largest weight is negative: %v, %v", k+1, m.Eigenvalues, w)
			}
			if own := floats.Dot(m.Loadings[k], m.Loadings[k]); matrix == transform.Covariance && math.Abs(own/m.Eigenvalues[k]-1) > 1e-9 {
				t.Errorf("component %d adds a variance of %v, not %v", k+1, own, m.Eigenvalues[k])
			}
		}
		// The components that were not unmixed complete the basis.
		all := must(tryApply(t, result.Stats, file))(t).Raster
		samePixels(t, invert(t, pipeline.InverseJob{}, all), mixed, 1e-5)
		if got := load(t, all).Bands; !strings.HasPrefix(got[3].Description, "IC4") || !strings.HasPrefix(got[4].Description, "PC5") {
			t.Errorf("the bands are %q and %q", got[3].Description, got[4].Description)
		}
		wantSchema(t, result.Stats)
		job.Threads = 1
		samePixels(t, load(t, rotate(t, job, file).Raster), scores, 0)
	}
}

// With full steps alone, seven of these seeds never settle.
func TestICAConvergesOnTheExampleScene(t *testing.T) {
	for seed := range uint64(8) {
		job := by(transform.ICA, transform.First(3))
		job.Sampling.Seed = seed
		if u := rotate(t, job, exampleScene).Model.Unmixing; u.Unsettled > 0 {
			t.Errorf("got %+v", u)
		}
	}
}

func TestICASaysWhenItDoesNotConverge(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	normal := synthetic.New(30, 20, 24, pixel.Float64, func(int, int, int) float64 { return rng.NormFloat64() })
	result := rotate(t, ica, save(t, normal))
	if wantNote(t, result.Notes, "unmixed", "did not converge"); result.Model.Unmixing.Unsettled == 0 || !result.Notes[len(result.Notes)-1].Warning {
		t.Errorf("got %+v and %v", result.Model.Unmixing, result.Notes)
	}
	samePixels(t, invert(t, pipeline.InverseJob{}, result.Raster), normal, 1e-10)
}

func TestEveryMethodSurvivesItsStatisticsFile(t *testing.T) {
	r := waves(width, height, 1)
	file := save(t, r)
	for _, job := range []pipeline.RotateJob{mnf, ica} {
		job.Rotation.Whiten, job.Rotation.Uncentered, job.Rotation.Orient = true, true, selection(t, "2")
		job.Clustering.Classes = 2
		result := rotate(t, job, file)
		scores := load(t, result.Raster)
		wantCovariance(t, "whitened scores", covariance(observations(scores, nil)), ones(6))
		if slices.ContainsFunc(result.Model.Eigenvectors, func(w []float64) bool { return w[1] < 0 }) {
			t.Errorf("band 2 has a negative weight in %v", result.Model.Eigenvectors)
		}
		samePixels(t, load(t, must(tryApply(t, result.Stats, file))(t).Raster), scores, 1e-3)
		samePixels(t, invert(t, pipeline.InverseJob{Stats: result.Stats}, save(t, stripped(scores))), r, 0)
		classes := must(tryClassify(t, result.Classes.SignatureFile, pipeline.Labelling{}, file))(t)
		samePixels(t, load(t, classes.Raster), load(t, result.Classes.Raster), 0)

		result.Model.Loadings[1][1] *= 1.01
		var text strings.Builder
		check(t, result.Model.Write(t.Context(), &text, 1))
		_, err := transform.Read(t.Context(), strings.NewReader(text.String()))
		wantError(t, err, "loadings")
	}
}
