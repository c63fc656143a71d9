package pipeline_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/bands"
	"pcraster/internal/synthetic"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Unless a test says otherwise, its expected values come from checkFit: gonum's
// two-pass covariance and its singular value decomposition of the valid pixels,
// which share no code with the scan or the eigen-solver under test.

// The usual raster is not square, and no multiple of any block.
const width, height = 83, 57

func scene(bands int, t pixel.Type) *synthetic.Raster {
	return synthetic.Correlated(width, height, bands, t, 1)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func temp(t testing.TB, name string) string { return filepath.Join(t.TempDir(), name) }

// save writes a GeoTIFF in a folder of its own.
func save(t testing.TB, r *synthetic.Raster, options ...string) string {
	t.Helper()
	return saveAs(t, r, "in.tif", "GTiff", options...)
}

func saveAs(t testing.TB, r *synthetic.Raster, name, driver string, options ...string) string {
	t.Helper()
	name = temp(t, name)
	check(t, r.Write(name, driver, options...))
	return name
}

func load(t testing.TB, name string) *synthetic.Raster {
	t.Helper()
	return must(synthetic.Read(name))(t)
}

func selection(t testing.TB, text string) bands.Selection { return must(bands.Parse(text))(t) }

func tryRotate(t testing.TB, job pipeline.RotateJob, files ...string) (*pipeline.Result, error) {
	job.Input.Files = files
	if job.Output.File == "" {
		job.Output.File = temp(t, "out.tif")
	}
	return pipeline.Rotate(t.Context(), job)
}

func rotate(t testing.TB, job pipeline.RotateJob, files ...string) *pipeline.Result {
	t.Helper()
	return must(tryRotate(t, job, files...))(t)
}

var (
	defaults    = pipeline.RotateJob{}
	precisely   = pipeline.RotateJob{Output: pipeline.Output{Type: pixel.Float64}}
	correlation = pipeline.RotateJob{Rotation: pipeline.Rotation{Matrix: transform.Correlation}}
)

func fit(t testing.TB, files ...string) *pipeline.Result {
	t.Helper()
	return must(pipeline.Fit(t.Context(), pipeline.FitJob{Input: pipeline.Input{Files: files}, Stats: temp(t, "fit.json")}))(t)
}

func tryInvert(t testing.TB, job pipeline.InverseJob, files ...string) (*pipeline.InverseResult, error) {
	job.Input.Files = files
	if job.Output.File == "" {
		job.Output.File = temp(t, "back.tif")
	}
	return pipeline.Inverse(t.Context(), job)
}

func invert(t testing.TB, job pipeline.InverseJob, files ...string) *synthetic.Raster {
	t.Helper()
	return load(t, must(tryInvert(t, job, files...))(t).Raster)
}

// observations returns the pixels that valid accepts, a row each, after scale and offset.
func observations(r *synthetic.Raster, valid func(x, y int) bool) *mat.Dense {
	var values []float64
	for i := range r.Size.X * r.Size.Y {
		for _, b := range r.Bands {
			if valid == nil || valid(i%r.Size.X, i/r.Size.X) {
				values = append(values, b.Values[i]*b.Scale+b.Offset)
			}
		}
	}
	return mat.NewDense(len(values)/len(r.Bands), len(r.Bands), values)
}

func covariance(x *mat.Dense) *mat.SymDense {
	var c mat.SymDense
	stat.CovarianceMatrix(&c, x, nil)
	return &c
}

// checkFit compares a model with the pixels of r that valid accepts; nil accepts all.
func checkFit(t testing.TB, m *transform.Model, r *synthetic.Raster, valid func(x, y int) bool) {
	t.Helper()
	x := observations(r, valid)
	if count, n := x.Dims(); int64(count) != m.Count || n != len(m.Bands) {
		t.Fatalf("fitted %d pixels of %d bands, want %d of %d", m.Count, len(m.Bands), count, n)
	}
	want := covariance(x)
	for b, band := range m.Bands {
		column := mat.Col(nil, b, x)
		near(t, "mean and range", []float64{m.Mean[b], band.Minimum, band.Maximum},
			[]float64{stat.Mean(column, nil), slices.Min(column), slices.Max(column)}, 1e-11*math.Abs(m.Mean[b])+1e-11)
		near(t, "covariance", m.Covariance[b], mat.Row(nil, b, want), 1e-10*mat.Max(want))
	}
	var svd stat.PC
	if !svd.PrincipalComponents(x, nil) {
		t.Fatal("the reference failed")
	}
	near(t, "eigenvalues", m.Eigenvalues, svd.VarsTo(nil), 1e-10*m.Eigenvalues[0])
}

// checkScores recomputes every score from the model's own numbers, by the formula in the docs.
func checkScores(t testing.TB, result *pipeline.Result, r *synthetic.Raster, valid func(x, y int) bool) {
	t.Helper()
	m, got := result.Model, load(t, result.Raster)
	for k, number := range result.Components {
		want := make([]float64, r.Size.X*r.Size.Y)
		for i := range want {
			for b, band := range r.Bands {
				want[i] += m.Eigenvectors[number-1][b] * (band.Values[i]*band.Scale + band.Offset - m.Mean[b])
			}
			if valid != nil && !valid(i%r.Size.X, i/r.Size.X) {
				want[i] = math.NaN()
			}
		}
		near(t, got.Bands[k].Description, got.Bands[k].Values, want, 1e-6*math.Sqrt(m.Eigenvalues[0]))
	}
}

// near compares values; NaN equals NaN.
func near(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= tolerance) && (!math.IsNaN(got[i]) || !math.IsNaN(want[i])) {
			t.Fatalf("%s: value %d is %v, want %v within %g", what, i, got[i], want[i], tolerance)
		}
	}
}

func samePixels(t testing.TB, got, want *synthetic.Raster, tolerance float64) {
	t.Helper()
	if len(got.Bands) != len(want.Bands) {
		t.Fatalf("%d bands, want %d", len(got.Bands), len(want.Bands))
	}
	for b := range got.Bands {
		near(t, bands.DefaultName(b+1), got.Bands[b].Values, want.Bands[b].Values, tolerance)
	}
}

func wantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got error %v, want one with %q", err, phrase)
		}
	}
}

func wantNote(t testing.TB, notes []note.Note, kind, phrase string) {
	t.Helper()
	if !slices.ContainsFunc(notes, func(n note.Note) bool { return n.Kind == kind && strings.Contains(n.Text, phrase) }) {
		t.Fatalf("no %s note with %q in %v", kind, phrase, notes)
	}
}

// contents returns every file in a folder, hidden ones too, by name.
func contents(t testing.TB, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(folder))(t) {
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name())) // a folder shows as empty
		files[entry.Name()] = string(data)
	}
	return files
}
