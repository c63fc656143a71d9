package pipeline_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func tryApply(t *testing.T, stats string, files ...string) (*pipeline.Result, error) {
	return pipeline.Apply(t.Context(), pipeline.ApplyJob{Stats: stats, Input: pipeline.Input{Files: files}, Output: pipeline.Output{File: temp(t, "applied.tif")}})
}

func named(r *synthetic.Raster) *synthetic.Raster {
	for b := range r.Bands {
		r.Bands[b].Description = fmt.Sprintf("B%02d", b+2)
	}
	return r
}

func withWavelengths(r *synthetic.Raster, first float64) *synthetic.Raster {
	for b := range r.Bands {
		r.Bands[b].Metadata = gdal.Metadata{fmt.Sprintf("wavelength=%.6g", first+0.1*float64(b)), "wavelength_units=Micrometers"}
	}
	return r
}

func TestApplyEstimatesNothing(t *testing.T) {
	first := rotate(t, defaults, save(t, scene(3, pixel.Uint8)))
	brighter := scene(3, pixel.Uint16).Map(func(_, _, _ int, v float64) float64 { return v + 10 })
	applied := must(tryApply(t, first.Stats, save(t, brighter)))(t)
	want := load(t, first.Raster).Map(func(k, _, _ int, v float64) float64 { return v + 10*floats.Sum(first.Model.Eigenvectors[k]) })
	samePixels(t, load(t, applied.Raster), want, 2e-5)
	back := invert(t, pipeline.InverseJob{Stats: first.Stats}, applied.Raster)
	if samePixels(t, back, brighter, 0); back.Type != pixel.Uint16 {
		t.Errorf("came back as %v", back.Type)
	}
}

func TestApplyMatchesBands(t *testing.T) {
	plain := func() *synthetic.Raster { return scene(4, pixel.Uint16) }
	scaled := plain()
	scaled.Bands[1].Scale = 1e-4
	for name, c := range map[string]struct {
		fitted, other *synthetic.Raster
		problem       string
	}{
		"by name":             {named(plain()), named(plain()).Pick(3, 1, 0, 2), ""},
		"by wavelength":       {withWavelengths(named(plain()), 0.5), withWavelengths(plain(), 0.502).Pick(2, 3, 1, 0), ""},
		"by position":         {named(plain()), plain(), ""},
		"already a subset":    {plain(), plain().Pick(1, 2, 3), ""},
		"other wavelengths":   {withWavelengths(plain(), 0.5), withWavelengths(plain(), 0.55), "wavelengths conflict"},
		"another band count":  {plain(), scene(5, pixel.Uint16), "positions do not correspond"},
		"a named band absent": {named(plain()), named(plain()).Pick(0, 1, 2), "band 4 (B05) has no match"},
		"scaled against not":  {plain(), scaled, "--raw"},
	} {
		t.Run(name, func(t *testing.T) {
			first := rotate(t, pipeline.RotateJob{Input: pipeline.Input{Bands: selection(t, "2-4")}}, save(t, c.fitted))
			applied, err := tryApply(t, first.Stats, save(t, c.other))
			if c.problem != "" {
				wantError(t, err, c.problem)
				return
			}
			check(t, err)
			samePixels(t, load(t, applied.Raster), load(t, first.Raster), 0)
		})
	}
}

func TestRawIgnoresScaleInFitApplyAndInverse(t *testing.T) {
	r := scene(3, pixel.Uint16)
	r.Bands[1].Scale, r.Bands[1].Offset = 0.01, -3
	file := save(t, r)
	first := rotate(t, pipeline.RotateJob{Input: pipeline.Input{Raw: true}}, file)
	checkFit(t, first.Model, scene(3, pixel.Uint16), nil)
	applied := must(tryApply(t, first.Stats, file))(t)
	checkScores(t, applied, scene(3, pixel.Uint16), nil)
	back := invert(t, pipeline.InverseJob{}, applied.Raster)
	if samePixels(t, back, r, 0); back.Bands[1].Scale != 0.01 {
		t.Errorf("the scale is %v", back.Bands[1].Scale)
	}
}

func TestInverseGivesBackPixelsAndProperties(t *testing.T) {
	for _, typ := range []pixel.Type{pixel.Uint8, pixel.Int8, pixel.Uint16, pixel.Int16} {
		lo, hi := typ.Range()
		r := withWavelengths(named(scene(20, typ)), 0.45).Map(func(_, _, _ int, v float64) float64 { return math.Round(lo + 1 + (hi-lo-1)*(v-1)/124) })
		punch(r, -1, lo, left).WithNoData(lo)
		for b := range r.Bands {
			r.Bands[b].Scale, r.Bands[b].Offset, r.Bands[b].Unit = 2.75e-5, -0.2, "reflectance"
		}
		r.Bands[0].Colour, r.Bands[1].Colour, r.Bands[2].Colour = "Red", "Green", "Blue"
		back := invert(t, pipeline.InverseJob{}, rotate(t, defaults, save(t, r)).Raster)
		samePixels(t, back, r, 0)
		for b, got := range back.Bands {
			want := r.Bands[b]
			if back.Type != typ || *got.NoData != lo || got.Description != want.Description || got.Scale != want.Scale || got.Offset != want.Offset ||
				got.Unit != want.Unit || b < 3 && got.Colour != want.Colour || got.Colour == "Alpha" ||
				got.Metadata.Get("wavelength") != want.Metadata.Get("wavelength") || got.Metadata.Get("wavelength_units") != "Micrometers" {
				t.Fatalf("%v band %d came back as %v with %+v and %v", typ, b+1, back.Type, got.Properties, got.Metadata)
			}
		}
	}
}

func TestInverseMasksHolesWhereNoValueIsSpare(t *testing.T) {
	hole := func(x, y int) bool { return y > 1000 && (y > 1500 || speckles(x, y)) }
	r := synthetic.Correlated(600, 2100, 3, pixel.Uint8, 7)
	r.Bands[0].Values[0], r.Bands[0].Values[1] = 0, 255
	r.Mask = punch(synthetic.New(600, 2100, 1, pixel.Uint8, func(int, int, int) float64 { return 255 }), 0, 0, hole).Bands[0].Values
	for _, options := range [][]string{{}, {"TILED=YES"}} {
		back := invert(t, pipeline.InverseJob{}, rotate(t, defaults, save(t, r, options...)).Raster)
		near(t, "mask", back.Mask, r.Mask, 0)
		if samePixels(t, back, punch(r, -1, 0, hole), 0); back.Bands[0].NoData != nil {
			t.Errorf("nodata is %v", *back.Bands[0].NoData)
		}
	}
	if back := invert(t, pipeline.InverseJob{}, rotate(t, defaults, save(t, scene(3, pixel.Uint8))).Raster); back.Mask != nil {
		t.Error("a raster without holes got a mask")
	}
}

// The expected error is measured on the reconstructed pixels.
func TestInverseOfFewerComponentsReportsItsError(t *testing.T) {
	r := scene(5, pixel.Float64)
	for _, rotation := range []pipeline.Rotation{{}, {Uncentered: true, Whiten: true, Matrix: transform.Correlation}} {
		components := rotate(t, pipeline.RotateJob{Rotation: rotation}, save(t, r)).Raster
		result := must(tryInvert(t, pipeline.InverseJob{Keep: must(transform.ParsePick("1,3"))(t)}, components))(t)
		var want []float64
		for b, band := range load(t, result.Raster).Bands {
			want = append(want, floats.Distance(band.Values, r.Bands[b].Values, 2)/math.Sqrt(width*height))
		}
		near(t, "errors", append(result.BandRMSErrors, result.RMSError), append(want, floats.Norm(want, 2)/math.Sqrt(5)), 1e-5)
	}
}

// stripped is a raster as an editor saves it: values only.
func stripped(r *synthetic.Raster) *synthetic.Raster {
	return synthetic.New(r.Size.X, r.Size.Y, len(r.Bands), r.Type, func(b, x, y int) float64 { return r.Bands[b].Values[y*r.Size.X+x] })
}

func TestInverseOfEditedComponents(t *testing.T) {
	r := punch(scene(3, pixel.Uint8), -1, 0, left).WithNoData(0)
	first := rotate(t, defaults, save(t, r))
	scores := load(t, first.Raster)
	edited := save(t, stripped(scores))
	_, err := tryInvert(t, pipeline.InverseJob{}, edited)
	wantError(t, err, "--stats")
	withStats := pipeline.InverseJob{Stats: first.Stats}
	samePixels(t, invert(t, withStats, edited), r, 0)
	samePixels(t, invert(t, withStats, save(t, stripped(scores.Pick(0))), save(t, scores.Pick(2, 1))), r, 0)

	other := fit(t, save(t, synthetic.Correlated(width, height, 3, pixel.Uint8, 9))).Stats
	_, err = tryInvert(t, pipeline.InverseJob{Stats: other}, first.Raster)
	wantError(t, err, "another basis")
	_, err = tryInvert(t, pipeline.InverseJob{}, first.Raster, first.Raster)
	wantError(t, err, "PC1 a second time")

	bytes := rotate(t, pipeline.RotateJob{Output: pipeline.Output{Type: pixel.Uint8}}, save(t, r))
	_, err = tryInvert(t, withStats, save(t, stripped(load(t, bytes.Raster))))
	wantError(t, err, "no scale or offset")
	signed := rotate(t, pipeline.RotateJob{Output: pipeline.Output{Type: pixel.Int16}}, save(t, r))
	_, err = tryInvert(t, withStats, save(t, stripped(load(t, signed.Raster))))
	wantError(t, err, "no scale or offset")
	stretched := load(t, bytes.Raster)
	stretched.Bands[0].Scale, stretched.Bands[0].Offset = 1, 0
	_, err = tryInvert(t, pipeline.InverseJob{}, save(t, stretched))
	wantError(t, err, "no scale or offset")

	picked := rotate(t, pipeline.RotateJob{Rotation: pipeline.Rotation{Keep: must(transform.ParsePick("3,1"))(t)}}, save(t, r))
	samePixels(t, invert(t, pipeline.InverseJob{Stats: picked.Stats}, save(t, stripped(load(t, picked.Raster)))), invert(t, pipeline.InverseJob{}, picked.Raster), 0)
}

func TestInverseMovesValuesOffNoDataAndIntoRange(t *testing.T) {
	// With one band, a score is the value less the mean.
	first := rotate(t, defaults, save(t, scene(1, pixel.Uint8).WithNoData(200)))
	values, want := []float64{-40, 199.8, 200.3, 300, 17.4, 255.2, 1e30}, []float64{0, 199, 201, 255, 17, 255, 255}
	scores := synthetic.New(len(values), 1, 1, pixel.Float32, func(_, x, _ int) float64 { return values[x] - first.Model.Mean[0] })
	result := must(tryInvert(t, pipeline.InverseJob{Stats: first.Stats, Input: everyValue}, save(t, scores)))(t)
	near(t, "values", load(t, result.Raster).Bands[0].Values, want, 0)
	wantNote(t, result.Notes, "moved", "5 values")
}

func tryMerge(t *testing.T, parts ...string) (*pipeline.Result, error) {
	return pipeline.Merge(t.Context(), pipeline.MergeJob{Parts: parts, Stats: temp(t, "merged.json")})
}

func TestMergeOfPartsEqualsTheWhole(t *testing.T) {
	r := punch(named(scene(4, pixel.Float32)).Map(func(b, _, y int, v float64) float64 { return v + float64(y*b) }), 0, -1, left).WithNoData(-1)
	top := fit(t, save(t, r.Crop(image.Rect(0, 0, width, 5)))).Stats
	middle := fit(t, save(t, r.Crop(image.Rect(0, 5, width, 40)).Pick(3, 0, 2, 1))).Stats
	bottom := fit(t, save(t, r.Crop(image.Rect(0, 40, width, height)))).Stats
	two := must(tryMerge(t, top, middle))(t).Stats
	all := must(tryMerge(t, two, bottom))(t)
	checkFit(t, all.Model, r, notLeft)
	whole := fit(t, save(t, r))
	near(t, "eigenvectors", slices.Concat(all.Model.Eigenvectors...), slices.Concat(whole.Model.Eigenvectors...), 1e-10)
	if all.Pixels != whole.Pixels {
		t.Errorf("counted %+v, want %+v", all.Pixels, whole.Pixels)
	}
	_, err := tryMerge(t, two, middle)
	wantError(t, err, "same part")
}

func TestMergeOfPartsWithOtherBandsSaysHowToRefit(t *testing.T) {
	var parts []string
	for _, empty := range []int{1, 4, 5} {
		parts = append(parts, fit(t, save(t, punch(scene(7, pixel.Uint8), empty, 0, everywhere).WithNoData(0))).Stats)
	}
	_, err := tryMerge(t, parts...)
	wantError(t, err, "--bands 1,3-4,7")
}

func TestMergeWarnsOfPartsThatMayNotBelongTogether(t *testing.T) {
	radar := named(punch(scene(3, pixel.Uint8), -1, 0, left))
	radar.Bands[0].Description = "VV"
	notes := must(tryMerge(t, fit(t, save(t, named(scene(3, pixel.Uint8)))).Stats, fit(t, save(t, radar)).Stats))(t).Notes
	wantNote(t, notes, "matched", "by position alone")
	wantNote(t, notes, "fill", "--nodata 0")
}

func TestABandThatWasConstantInTheFitIsNotInventedForAnotherScene(t *testing.T) {
	stats := rotate(t, correlation, save(t, punch(scene(3, pixel.Uint8), 1, 7, everywhere))).Stats
	other := scene(3, pixel.Uint8).WithNoData(0)
	back := invert(t, pipeline.InverseJob{}, must(tryApply(t, stats, save(t, other)))(t).Raster)
	samePixels(t, back, punch(other, 1, 0, everywhere), 0)
}

func TestMergeKeepsThePartsOptionsIfTheyAgree(t *testing.T) {
	part := func(job pipeline.RotateJob, seed uint64) string {
		return rotate(t, job, save(t, synthetic.Correlated(width, height, 3, pixel.Uint8, seed))).Stats
	}
	if m := must(tryMerge(t, part(correlation, 1), part(correlation, 2)))(t).Model; m.Matrix != transform.Correlation {
		t.Errorf("the matrix is %s", m.Matrix)
	}
	_, err := tryMerge(t, part(correlation, 1), part(defaults, 2))
	wantError(t, err, "--matrix")
}
