package pipeline_test

import (
	"errors"
	"image"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"pcraster/bands"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// punch sets a band, or all if it is -1, to value where hole says so.
func punch(r *synthetic.Raster, band int, value float64, hole func(x, y int) bool) *synthetic.Raster {
	return r.Map(func(b, x, y int, v float64) float64 {
		if (b == band || band < 0) && hole(x, y) {
			return value
		}
		return v
	})
}

func left(x, _ int) bool       { return x < 9 }
func notLeft(x, y int) bool    { return !left(x, y) }
func speckles(x, y int) bool   { return (x*7+y*3)%5 == 0 }
func everywhere(_, _ int) bool { return true }

func TestBandsWithDifferentHolesShareOneSetOfPixels(t *testing.T) {
	r := punch(punch(scene(3, pixel.Int16), 0, -1, left), 1, -1, speckles).WithNoData(-1)
	valid := func(x, y int) bool { return !left(x, y) && !speckles(x, y) }
	result := rotate(t, defaults, save(t, r))
	checkFit(t, result.Model, r, valid)
	checkScores(t, result, r, valid)
}

func TestPaddingWithNoDataChangesNoStatistic(t *testing.T) {
	inner := scene(4, pixel.Uint16).WithNoData(0)
	padded := synthetic.New(700, 900, 4, pixel.Uint16, func(b, x, y int) float64 {
		if p := image.Pt(x-220, y-240); p.In(image.Rectangle{Max: inner.Size}) {
			return inner.Bands[b].Values[p.Y*width+p.X]
		}
		return 0
	}).WithNoData(0)
	want, got := fit(t, save(t, inner)).Model, fit(t, save(t, padded, "TILED=YES")).Model
	near(t, "all", slices.Concat(append(got.Covariance, got.Mean, got.Eigenvalues)...), slices.Concat(append(want.Covariance, want.Mean, want.Eigenvalues)...), 0)
}

func TestTooFewValidPixels(t *testing.T) {
	for name, c := range map[string]struct {
		raster *synthetic.Raster
		want   []string
	}{
		"disjoint bands": {punch(punch(scene(2, pixel.Uint8), 0, 0, left), 1, 0, notLeft), []string{"band 1 has 4,218", "band 2 has 513"}},
		"none":           {punch(scene(2, pixel.Uint8), -1, 0, everywhere), []string{"0 of 4,731"}},
		"one":            {punch(scene(2, pixel.Uint8), -1, 0, func(x, y int) bool { return x+y > 0 }), []string{"1 of 4,731"}},
	} {
		t.Run(name, func(t *testing.T) {
			out := temp(t, "out.tif")
			_, err := tryRotate(t, pipeline.RotateJob{Output: pipeline.Output{File: out}}, save(t, c.raster.WithNoData(0)))
			wantError(t, err, c.want...)
			if left := contents(t, filepath.Dir(out)); len(left) > 0 || !errors.Is(err, pipeline.ErrTooFewPixels) {
				t.Errorf("%d files are left, and the error is %v", len(left), err)
			}
		})
	}
}

func TestStrayNaNAndInfinityAreInvalidAndCounted(t *testing.T) {
	r := punch(scene(3, pixel.Float32), 0, -9999, left).WithNoData(-9999)
	r.Bands[1].Values[20], r.Bands[2].Values[21] = math.NaN(), math.Inf(-1)
	valid := func(x, y int) bool { return !left(x, y) && (y > 0 || x != 20 && x != 21) }
	result := rotate(t, defaults, save(t, r))
	checkFit(t, result.Model, r, valid)
	checkScores(t, result, r, valid)
	if want := (pixel.Census{Total: 4731, Valid: 4731 - 513 - 2, NoData: 513, NonFinite: 2}); result.Pixels != want {
		t.Errorf("got %+v, want %+v", result.Pixels, want)
	}
}

func TestEachFileUsesItsOwnTypeAndNoData(t *testing.T) {
	r := scene(3, pixel.Float64)
	var files []string
	for b, own := range []struct {
		noData float64
		t      pixel.Type
	}{{0, pixel.Uint8}, {-9999, pixel.Int16}, {math.NaN(), pixel.Float32}} {
		single := punch(r, b, own.noData, func(x, _ int) bool { return x == b }).Pick(b).WithNoData(own.noData)
		single.Type = own.t
		files = append(files, save(t, single))
	}
	r.Bands[1].Values[50] = 0 // data here, though nodata in the first file
	second := r.Pick(1).WithNoData(-9999)
	second.Type = pixel.Int16
	files[1] = save(t, second)
	valid := func(x, _ int) bool { return x > 2 }
	result := rotate(t, defaults, files...)
	checkFit(t, result.Model, r, valid)

	back := invert(t, pipeline.InverseJob{}, result.Raster)
	punch(r, -1, math.NaN(), func(x, y int) bool { return !valid(x, y) })
	samePixels(t, back.Pick(0, 1), r.Pick(0, 1), 0)
}

func TestNoDataIsComparedInTheBandsOwnType(t *testing.T) {
	for name, c := range map[string]struct {
		declared, stored float64
		driver           string
	}{
		"unrounded in the header": {-9999.9, -9999.9, "ENVI"},
		"near the lowest float":   {-3.4e38, -math.MaxFloat32, "GTiff"},
		"minus infinity":          {math.Inf(-1), math.Inf(-1), "GTiff"},
	} {
		t.Run(name, func(t *testing.T) {
			r := punch(scene(2, pixel.Float32), 1, c.stored, left).WithNoData(c.declared)
			result := fit(t, saveAs(t, r, "in.dat", c.driver))
			if checkFit(t, result.Model, r, notLeft); result.Pixels.NoData != 513 {
				t.Errorf("counted %+v", result.Pixels)
			}
		})
	}
	// -9999 wraps to 241 and clamps to 0, and must match neither.
	r := scene(2, pixel.Uint8).Map(func(_, _, _ int, v float64) float64 { return 2 * v })
	r = punch(punch(r, -1, 0, left), 0, 241, speckles).WithNoData(-9999)
	result := fit(t, save(t, r))
	checkFit(t, result.Model, r, nil)
	wantNote(t, result.Notes, "nodata-unusable", "-9999")
}

func TestNoDataFlagReplacesWhatIsDeclared(t *testing.T) {
	r := punch(punch(scene(3, pixel.Uint16), -1, 0, speckles), 0, 999, left)
	replace := func(v bands.Optional) pipeline.RotateJob {
		return pipeline.RotateJob{Input: pipeline.Input{NoData: raster.NoData{Replace: true, Value: v}}}
	}
	checkFit(t, rotate(t, replace(bands.Optional{}), save(t, r)).Model, r, nil)
	checkFit(t, rotate(t, replace(bands.Some(999)), save(t, r.WithNoData(0))).Model, r, notLeft)
}

func TestUndeclaredFill(t *testing.T) {
	t.Run("a zero border is fill despite an offset", func(t *testing.T) {
		r := punch(scene(3, pixel.Uint16), -1, 0, left)
		r.Bands[0].Values[40] = 0 // zero in one band only is data
		for b := range r.Bands {
			r.Bands[b].Scale, r.Bands[b].Offset = 2.75e-5*float64(b+1), -0.2
		}
		result := rotate(t, defaults, save(t, r))
		checkFit(t, result.Model, r, notLeft)
		checkScores(t, result, r, notLeft)
		wantNote(t, result.Model.Notes, "fill", "513 pixels")
	})
	shadow := func(x, y int) bool { return x == 300 && y > 5 && y < 900 }
	bytes := func() *synthetic.Raster {
		return punch(synthetic.Correlated(700, 1100, 3, pixel.Uint8, 2), -1, 0, shadow)
	}
	t.Run("black bytes are data", func(t *testing.T) {
		if got := fit(t, save(t, bytes())).Pixels; got.Valid != got.Total {
			t.Errorf("counted %+v", got)
		}
	})
	t.Run("unless a corner is black", func(t *testing.T) {
		r := punch(bytes(), -1, 0, func(x, y int) bool { return x == 699 && y == 1099 })
		if got := fit(t, save(t, r, "TILED=YES")).Pixels; got.Fill != 894+1 {
			t.Errorf("counted %+v", got)
		}
	})
	t.Run("one band has no fill", func(t *testing.T) {
		r := punch(scene(1, pixel.Uint16), -1, 0, left)
		checkFit(t, fit(t, save(t, r)).Model, r, nil)
	})
}

func TestStoredMaskAndNoDataCombine(t *testing.T) {
	r := punch(scene(3, pixel.Uint8), 2, 0, speckles).WithNoData(0)
	r.Mask = punch(punch(scene(1, pixel.Uint8), 0, 255, everywhere), 0, 0, left).Bands[0].Values
	result := fit(t, save(t, r))
	checkFit(t, result.Model, r, func(x, y int) bool { return !left(x, y) && !speckles(x, y) })
	wantNote(t, result.Notes, "masked", "513 pixels")
}

func TestAlpha(t *testing.T) {
	r := punch(punch(scene(6, pixel.Float32), 5, 1, everywhere), 5, 0, left)
	r.Bands[5].Colour, r.Bands[5].Values[30] = "Alpha", 0.5
	file := save(t, r)
	checkFit(t, fit(t, file).Model, r.Pick(0, 1, 2, 3, 4), notLeft)
	with := func(list string) pipeline.RotateJob {
		return pipeline.RotateJob{Input: pipeline.Input{Bands: selection(t, list)}}
	}
	checkFit(t, rotate(t, with("2,1"), file).Model, r.Pick(1, 0), notLeft)
	checkFit(t, rotate(t, with("1-6"), file).Model, r, nil)

	infrared := punch(scene(4, pixel.Uint8), 3, 0, left)
	infrared.Bands[3].Colour = "Alpha"
	file = save(t, infrared)
	checkFit(t, fit(t, file).Model, infrared, nil)
	checkFit(t, rotate(t, with("1-3"), file).Model, infrared.Pick(0, 1, 2), nil)
}

// tall has many windows, and its first and last rows are in none that the probe reads.
func tall(bands int) *synthetic.Raster {
	return synthetic.Correlated(200, 2400, bands, pixel.Float64, 3)
}

func TestScanOverrulesTheProbe(t *testing.T) {
	top := func(_, y int) bool { return y < 3 }
	t.Run("a band that looked empty", func(t *testing.T) {
		r := punch(tall(8), 1, -1, func(x, y int) bool { return !top(x, y) }).WithNoData(-1)
		result := rotate(t, defaults, save(t, r, "COMPRESS=PACKBITS"))
		checkFit(t, result.Model, r, top)
		checkScores(t, result, r, top)
	})
	t.Run("data that looked like alpha", func(t *testing.T) {
		r := punch(tall(8), 7, 0, func(x, y int) bool { return !top(x, y) })
		r.Bands[7].Colour = "Alpha"
		file := save(t, r)
		checkFit(t, fit(t, file).Model, r, nil)

		rgb := r.Pick(0, 1, 2, 3, 4, 5, 6)
		applied := must(pipeline.Apply(t.Context(), pipeline.ApplyJob{
			Stats: fit(t, save(t, rgb)).Stats, Input: pipeline.Input{Files: []string{file}}, Output: pipeline.Output{File: temp(t, "out.tif")},
		}))(t)
		checkScores(t, applied, rgb, nil)
	})
}

func TestEmptyAndBadBandsAreDroppedAndPutBack(t *testing.T) {
	r := punch(scene(5, pixel.Int16), 1, -32768, everywhere).WithNoData(-32768)
	r.Bands[4].Metadata = []string{"bbl=0"}
	file := save(t, r)
	result := rotate(t, defaults, file)
	checkFit(t, result.Model, r.Pick(0, 2, 3), nil)
	wantNote(t, result.Model.Notes, "empty-bands", "band 2")
	wantNote(t, result.Model.Notes, "bad-bands", "band 5")

	named := rotate(t, pipeline.RotateJob{Input: pipeline.Input{Bands: selection(t, "1-5")}}, file)
	checkFit(t, named.Model, r.Pick(0, 2, 3, 4), nil)

	samePixels(t, invert(t, pipeline.InverseJob{}, result.Raster), punch(r, 4, -32768, everywhere), 0)
}

func TestInfoShowsTheRules(t *testing.T) {
	r := punch(scene(4, pixel.Float32), 2, math.NaN(), everywhere)
	d := must(pipeline.Info(t.Context(), pipeline.InfoJob{Input: pipeline.Input{Files: []string{save(t, r)}, Exclude: selection(t, "1")}}))(t)
	if !slices.Equal(bands.NumbersOf(d.Bands), []int{2, 4}) || len(d.Dropped) != 1 || !d.ZeroIsFill || d.Grid.Size != r.Size {
		t.Errorf("got %+v", d)
	}
}
