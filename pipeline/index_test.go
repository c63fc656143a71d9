package pipeline_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/bands/index"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

func computing(t *testing.T, list string, formulas ...string) pipeline.RotateJob {
	job := precisely
	if list != "" {
		job.Input.Bands = selection(t, list)
	}
	for _, text := range formulas {
		job.Input.Indices = append(job.Input.Indices, must(index.Parse(text))(t))
	}
	return job
}

// derivedFrom returns bands that are functions of a pixel's values after scale and offset.
func derivedFrom(r *synthetic.Raster, formulas ...func(v []float64) float64) *synthetic.Raster {
	return synthetic.New(r.Size.X, r.Size.Y, len(formulas), pixel.Float64, func(b, x, y int) float64 {
		var values []float64
		for i, band := range r.Bands {
			values = append(values, valueAt(r, i, x, y)*band.Scale+band.Offset)
		}
		return formulas[b](values)
	})
}

// The expected values are the published formulas, written out for Landsat 8, whose B2 is v[1].
func TestBuiltInIndicesOfAProduct(t *testing.T) {
	f := landsat8(t, "2024-06-01", 7)
	normalised := func(a, b float64) float64 { return (a - b) / (a + b) }
	for name, want := range map[string]func(v []float64) float64{
		"ndvi":  func(v []float64) float64 { return normalised(v[4], v[3]) },
		"evi":   func(v []float64) float64 { return 2.5 * (v[4] - v[3]) / (v[4] + 6*v[3] - 7.5*v[1] + 1) },
		"savi":  func(v []float64) float64 { return 1.5 * (v[4] - v[3]) / (v[4] + v[3] + 0.5) },
		"ndwi":  func(v []float64) float64 { return normalised(v[2], v[4]) },
		"mndwi": func(v []float64) float64 { return normalised(v[2], v[5]) },
		"ndmi":  func(v []float64) float64 { return normalised(v[4], v[5]) },
		"nbr":   func(v []float64) float64 { return normalised(v[4], v[6]) },
		"ndbi":  func(v []float64) float64 { return normalised(v[5], v[4]) },
		"ndbsi": func(v []float64) float64 {
			built := normalised(2*v[5]/(v[5]+v[4]), v[4]/(v[4]+v[3])+v[2]/(v[2]+v[5]))
			return (normalised(v[5]+v[3], v[4]+v[1]) + built) / 2
		},
		"WETNESS": func(v []float64) float64 {
			return 0.1511*v[1] + 0.1973*v[2] + 0.3283*v[3] + 0.3407*v[4] - 0.7117*v[5] - 0.4559*v[6]
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkFit(t, rotate(t, computing(t, "red,"+name), f.folder).Model, derivedFrom(f.want, func(v []float64) float64 { return v[3] }, want), f.clear)
		})
	}
	later := landsat8(t, "2024-07-03", 4)
	wantLabels(t, rotate(t, computing(t, "ndvi"), f.folder, later.folder), "ndvi 2024-06-01,ndvi 2024-07-03")
}

// Earth Engine exports reflectance as floats from 0 to 10,000. The expected SAVI is the published formula.
func TestIndicesOfReflectanceRefuseFloatsOnAnotherScale(t *testing.T) {
	times := func(factor float64) *synthetic.Raster {
		r := reflectance(2, pixel.Float32, 1).Map(func(_, _, _ int, v float64) float64 { return float64(float32(v * factor)) })
		r.Bands[0].Description, r.Bands[1].Description = "red", "nir"
		return r
	}
	savi := func(v []float64) float64 { return 1.5 * (v[1] - v[0]) / (v[1] + v[0] + 0.5) }
	var fitted *pipeline.Result
	for _, r := range []*synthetic.Raster{scaled(times(1), 1e-4, 0), times(1e-4)} {
		fitted = rotate(t, computing(t, "red,savi"), save(t, r))
		checkFit(t, fitted.Model, derivedFrom(r, func(v []float64) float64 { return v[0] }, savi), nil)
	}
	for _, factor := range []float64{1, 0.01} {
		job := computing(t, "red,savi")
		job.Input.Files, job.Output.File = []string{save(t, times(factor))}, temp(t, "out.tif")
		_, fitErr := pipeline.Rotate(t.Context(), job)
		_, applyErr := pipeline.Apply(t.Context(), pipeline.ApplyJob{
			Stats: fitted.Stats, Input: pipeline.Input{Files: job.Input.Files}, Output: job.Output,
		})
		for _, err := range []error{fitErr, applyErr} {
			if err == nil || !strings.Contains(err.Error(), "savi needs reflectance from 0 to 1") {
				t.Errorf("times %v, the error is %v", factor, err)
			}
		}
	}
}

func TestFormulasAreSavedAppliedAndInverted(t *testing.T) {
	named := func(r *synthetic.Raster) *synthetic.Raster {
		for b, name := range []string{"green", "red", "nir"} {
			r.Bands[b].Description = name
		}
		return scaled(r, 0.5, -10).WithNoData(-1)
	}
	// Green is only an operand, and yet its holes count. The ratio is infinite where red is 20.
	r := named(punch(scene(3, pixel.Int16), 0, -1, left))
	want := derivedFrom(r, func(v []float64) float64 { return v[2] }, func(v []float64) float64 { return v[2]/v[1] + v[0] })
	valid := func(x, y int) bool { return !left(x, y) && valueAt(r, 1, x, y) != 20 }
	job := computing(t, "nir,sum", "sum = ratio + green", "ratio=b3/red")
	job.Clustering.Classes = 3
	result := rotate(t, job, save(t, r))
	checkFit(t, result.Model, want, valid)
	if result.Model.FormatVersion != 2 {
		t.Error("release 0.1.0 would take the computed band for a stored one")
	}
	if result.Pixels.NoData != 9*height || result.Pixels.NonFinite == 0 {
		t.Errorf("counted %+v", result.Pixels)
	}

	reordered := pipeline.Input{Files: []string{save(t, r.Pick(2, 0, 1))}}
	applied := must(pipeline.Apply(t.Context(), pipeline.ApplyJob{Stats: result.Stats, Input: reordered, Output: pipeline.Output{File: temp(t, "a.tif")}}))(t)
	checkScores(t, applied, want, valid)
	signatures := filepath.Join(filepath.Dir(result.Raster), "out.signatures.json")
	classes := must(pipeline.Classify(t.Context(), pipeline.ClassifyJob{Signatures: signatures, Input: reordered, Output: pipeline.Output{File: temp(t, "c.tif")}}))(t)
	samePixels(t, load(t, classes.Raster), load(t, result.Classes.Raster), 0)

	back := invert(t, pipeline.InverseJob{}, result.Raster)
	punch(want, -1, math.NaN(), func(x, y int) bool { return !valid(x, y) })
	if near(t, "sum", back.Bands[1].Values, want.Bands[1].Values, 1e-4); back.Bands[1].Description != "sum" {
		t.Errorf("the computed band came back as %q", back.Bands[1].Description)
	}

	other := rotate(t, computing(t, "nir,sum", "sum=nir+green"), save(t, named(synthetic.Correlated(width, height, 3, pixel.Int16, 2))))
	_, err := tryMerge(t, result.Stats, other.Stats)
	wantError(t, err, "sum is ratio + green in one")
}

func TestAnIndexIsAddedUnlessTheListPlacesIt(t *testing.T) {
	file := save(t, scene(3, pixel.Int16))
	wantLabels(t, rotate(t, computing(t, "", "p=b1*b2"), file), "Band 1,Band 2,Band 3,p")
	wantLabels(t, rotate(t, computing(t, "3", "p=b1*b2"), file), "Band 3,p")
	wantLabels(t, rotate(t, computing(t, "q,3", "p=b1*b2", "q=sqrt(p)"), file), "q,Band 3")
}

func TestIndicesThatCannotBeComputed(t *testing.T) {
	r := scene(4, pixel.Uint16)
	unnamed := save(t, r)
	for b, name := range []string{"blue", "green", "red", "nir"} {
		r.Bands[b].Description = name
	}
	file := save(t, r)
	for phrase, job := range map[string]pipeline.RotateJob{
		`no band is named "swir"`:   computing(t, "", "a=swir/nir"),
		"cycle: a uses b uses a":    computing(t, "", "a=b+nir", "b=a*2"),
		"a is given twice":          computing(t, "", "a=nir", "a=red"),
		"named nir already":         computing(t, "", "nir=red"),
		"needs reflectance":         computing(t, "evi"),
		"has published weights":     computing(t, "brightness"),
		`no band is named "thermal`: computing(t, "lst"),
	} {
		_, err := tryRotate(t, job, file)
		wantError(t, err, phrase)
	}
	_, err := tryRotate(t, computing(t, "ndvi"), unnamed)
	wantError(t, err, "say which with a formula")
}

// withTemperature gives a product a thermal band, and returns its values in kelvin.
func withTemperature(t *testing.T, f fixture, seed uint64) *synthetic.Raster {
	thermal := at(t, synthetic.Correlated(width, height, 1, pixel.Uint16, seed), 30, 0, 0)
	put(t, punch(thermal, -1, 0, func(x, _ int) bool { return x == 0 }), f.file("_ST_B10.TIF"), "GTiff")
	write(t, f.file("_MTL.txt"), string(must(os.ReadFile(f.file("_MTL.txt")))(t))+
		"GROUP = PRODUCT_CONTENTS\nFILE_NAME_BAND_ST_B10 = "+f.id+"_ST_B10.TIF\nEND_GROUP = PRODUCT_CONTENTS\n"+
		"GROUP = LEVEL2_SURFACE_TEMPERATURE_PARAMETERS\nTEMPERATURE_MULT_BAND_ST_B10 = 0.5\n"+
		"TEMPERATURE_ADD_BAND_ST_B10 = 250\nEND_GROUP = LEVEL2_SURFACE_TEMPERATURE_PARAMETERS\n")
	return thermal.Map(func(_, _, _ int, v float64) float64 { return 0.5*v + 250 })
}

func TestSurfaceTemperatureInAMosaicAndAChange(t *testing.T) {
	june, july := landsat8(t, "2024-06-01", 7), landsat8(t, "2024-07-03", 4)
	before, after := withTemperature(t, june, 1), withTemperature(t, july, 2)
	job := computing(t, "lst")
	job.Input.Mosaic = raster.First
	firstClear := synthetic.New(width, height, 1, pixel.Float64, func(_, x, y int) float64 {
		if june.clear(x, y) {
			return valueAt(before, 0, x, y)
		}
		return valueAt(after, 0, x, y)
	})
	isSeen := func(x, y int) bool { return june.clear(x, y) || july.clear(x, y) }
	checkFit(t, rotate(t, job, june.folder, july.folder).Model, firstClear, isSeen)

	// The expected model is that of the same values, saved as bands.
	byHand := func(f fixture, kelvin *synthetic.Raster) string {
		r := synthetic.New(width, height, 2, pixel.Float64, func(b, x, y int) float64 {
			if !f.clear(x, y) {
				return math.NaN()
			}
			return []float64{valueAt(f.want, 3, x, y)*2.75e-5 - 0.2, valueAt(kelvin, 0, x, y)}[b]
		})
		return save(t, r)
	}
	want := must(tryChange(t, pipeline.ChangeJob{}, byHand(june, before), byHand(july, after)))(t)
	got := must(tryChange(t, pipeline.ChangeJob{Input: computing(t, "same,lst", "same=red").Input}, june.folder, july.folder))(t)
	near(t, "gains", got.Model.Gain, want.Model.Gain, 1e-4)
}
