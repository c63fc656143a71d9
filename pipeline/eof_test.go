package pipeline_test

import (
	"encoding/csv"
	"fmt"
	"image"
	"math"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

var byEOFs = pipeline.RotateJob{Rotation: pipeline.Rotation{Method: transform.EOF}, Output: precisely.Output}

const months = 6

// climate is a dated series with a strong mean map, on cells of a degree from 85 north. It varies most in the north.
func climate(t *testing.T) *synthetic.Raster {
	r := scene(months, pixel.Int16).Map(func(b, x, y int, v float64) float64 {
		return v + float64(40*x+(height-y)*(b%2*3+b/4*x%7))
	})
	for b := range r.Bands {
		r.Bands[b].Description, r.Bands[b].Scale, r.Bands[b].Offset = fmt.Sprintf("2020-%02d-01", b+1), 0.01, 273
	}
	r.Location = gdal.Location{CRS: must(gdal.ParseCRS("EPSG:4326"))(t), Transform: &[6]float64{0, 1, 0, 85, 0, -1}}
	return r
}

func anomaliesOf(r *synthetic.Raster) *mat.Dense {
	x := observations(r, nil)
	for i := range x.RawMatrix().Rows {
		floats.AddConst(-stat.Mean(x.RawRowView(i), nil), x.RawRowView(i))
	}
	return x
}

// The expected values are gonum's singular values and vectors of the anomalies, each times the root of its weight.
func TestEOFsAreTheSingularVectorsOfWeightedAnomalies(t *testing.T) {
	for _, isGeographic := range []bool{true, false} {
		r := climate(t)
		x, weights := anomaliesOf(r), ones(width*height)
		for i := 0; isGeographic && i < len(weights); i++ {
			weights[i] = math.Cos((84.5 - float64(i/width)) * math.Pi / 180)
		}
		if !isGeographic {
			r.Location = gdal.Location{}
		}
		var weighted, vectors mat.Dense
		var svd mat.SVD
		total := floats.Sum(weights)
		weighted.Apply(func(i, _ int, v float64) float64 { return v * math.Sqrt(weights[i]/total) }, x)
		svd.Factorize(&weighted, mat.SVDThinV)
		svd.VTo(&vectors)
		values := svd.Values(nil)

		result := rotate(t, byEOFs, save(t, r))
		m, patterns := must(pipeline.ReadStats(result.Stats))(t), load(t, result.Raster)
		near(t, "eigenvalues", m.Eigenvalues, floats.MulTo(values, values, values), 1e-9)
		file := must(os.Open(result.Coefficients))(t)
		table := must(csv.NewReader(file).ReadAll())(t)
		check(t, file.Close())
		for k := range months - 1 {
			coefficients, written := mat.Col(nil, k, &vectors), make([]float64, months)
			floats.Scale(math.Copysign(1, floats.Dot(coefficients, m.Eigenvectors[k])), coefficients)
			for b, row := range table[1:] {
				written[b] = must(strconv.ParseFloat(row[2+k], 64))(t)
			}
			near(t, "time coefficients", written, coefficients, 1e-7)
			var want mat.VecDense
			want.MulVec(x, mat.NewVecDense(months, coefficients))
			near(t, "pattern", patterns.Bands[k].Values, want.RawVector().Data, 1e-6)
		}
		last := patterns.Bands[months-1]
		near(t, "mean map", last.Values[:1], []float64{stat.Mean(observations(r, nil).RawRowView(0), nil)}, 1e-9)
		if last.Description != "Mean" || table[2][1] != "2020-02-01" || len(table[0]) != 2+months-1 || m.FormatVersion != 2 {
			t.Errorf("the last band is %q, the table starts %v, and the version is %d", last.Description, table[:3], m.FormatVersion)
		}
		wantSchema(t, result.Stats)
	}
}

func TestEOFsInvertToValuesOrToAnomalies(t *testing.T) {
	r := climate(t)
	r.Location = gdal.Location{} // so that the error is an unweighted mean
	patterns := rotate(t, byEOFs, save(t, r)).Raster
	samePixels(t, invert(t, pipeline.InverseJob{}, patterns), r, 0)

	result := must(tryInvert(t, pipeline.InverseJob{Keep: transform.First(2)}, patterns))(t)
	wantNote(t, result.Notes, "anomalies", "--pick 1-3,6")
	var left mat.Dense
	left.Sub(observations(load(t, result.Raster), nil), anomaliesOf(r))
	near(t, "RMS error", []float64{result.RMSError}, []float64{mat.Norm(&left, 2) / math.Sqrt(months*width*height)}, 1e-5)
}

func TestEOFsOfPartsMergeByArea(t *testing.T) {
	r := climate(t)
	file := save(t, r)
	var parts []string
	for _, window := range []image.Rectangle{image.Rect(0, 0, width, 20), image.Rect(0, 20, width, height)} {
		job := byEOFs
		job.Input.Window = window
		parts = append(parts, rotate(t, job, file).Stats)
	}
	merged := must(pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: parts}))(t)
	near(t, "eigenvalues", merged.Model.Eigenvalues, rotate(t, byEOFs, file).Model.Eigenvalues, 1e-9)
	_, err := pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: []string{fit(t, file).Stats}, Rotation: byEOFs.Rotation})
	wantError(t, err, "fitted with --method eof")
}

func TestWhatIsNoSeriesIsSaid(t *testing.T) {
	r := climate(t)
	wantNote(t, fit(t, save(t, r)).Notes, "mean-map", "--method eof")
	_, err := tryRotate(t, byEOFs, save(t, r.Pick(0, 1)))
	wantError(t, err, "3 or more dates", "pcraster change")
	_, err = tryRotate(t, byEOFs, save(t, r.Pick(0, 0, 0)))
	wantError(t, err, "no pixel changes")
	wantNote(t, rotate(t, byEOFs, save(t, r.Pick(0, 1, 1, 2))).Notes, "series", "share dates")
}
