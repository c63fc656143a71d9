package pipeline_test

import (
	"image"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// The expected pixels here are worked out by index arithmetic on the rasters in memory.

const west, north = 500000, 4000000

func tiled(side string) []string {
	return []string{"TILED=YES", "COMPRESS=DEFLATE", "BLOCKXSIZE=" + side, "BLOCKYSIZE=" + side}
}

// at puts a raster in UTM zone 33, with its corner so many metres east and south of (west, north).
func at(t testing.TB, r *synthetic.Raster, size, east, south float64) *synthetic.Raster {
	r.Location = gdal.Location{CRS: must(gdal.ParseCRS("EPSG:32633"))(t), Transform: &[6]float64{west + east, size, 0, north - south, 0, -size}}
	return r
}

func valueAt(r *synthetic.Raster, band, x, y int) float64 { return r.Bands[band].Values[y*r.Size.X+x] }

func viewing(v raster.View) pipeline.RotateJob {
	return pipeline.RotateJob{Input: pipeline.Input{View: v}}
}

// seenAs returns the bands as a run sees them, by a round trip through all components.
func seenAs(t testing.TB, v raster.View, files ...string) *synthetic.Raster {
	t.Helper()
	job := viewing(v)
	job.Output.Type = pixel.Float64
	return invert(t, pipeline.InverseJob{Output: job.Output}, rotate(t, job, files...).Raster)
}

func TestAnyWindowOfMixedResolutions(t *testing.T) {
	fine, coarse := at(t, synthetic.Correlated(700, 620, 2, pixel.Uint16, 1), 10, 0, 0), at(t, synthetic.Correlated(240, 200, 2, pixel.Uint8, 2), 30, 50, -20)
	common := synthetic.New(695, 598, 4, pixel.Uint16, func(b, x, y int) float64 {
		if b < 2 {
			return valueAt(fine, b, x+5, y)
		}
		return valueAt(coarse, b-2, x/3, (y+2)/3)
	})
	layouts := [][]string{{save(t, fine), save(t, coarse)}, {save(t, fine, tiled("256")...), save(t, coarse, tiled("128")...)},
		{save(t, fine, "COMPRESS=LZW"), save(t, coarse, tiled("48")...)}}
	whole := rotate(t, defaults, layouts[1]...)
	checkFit(t, whole.Model, common, nil)
	wantNote(t, whole.Notes, "resampled", "nearest: band 3-4")
	seeds := rapid.Custom(func(t *rapid.T) image.Rectangle {
		x, y := rapid.IntRange(0, 300).Draw(t, "x"), rapid.IntRange(0, 300).Draw(t, "y")
		return image.Rect(x, y, 695-rapid.IntRange(0, 380).Draw(t, "right"), 598-rapid.IntRange(0, 280).Draw(t, "bottom"))
	})
	for seed := range 6 {
		window := seeds.Example(seed)
		result := rotate(t, viewing(raster.View{Window: window}), layouts[seed%3]...)
		checkScores(t, result, common.Crop(window), nil)
		near(t, "origin", load(t, result.Raster).Location.Transform[:], []float64{west + 50 + 10*float64(window.Min.X), 10, 0, north - 10*float64(window.Min.Y), 0, -10}, 0)
	}
}

func TestAveragingMixesInNothingInvalid(t *testing.T) {
	hole := func(x, y int) bool { return x < 5 && y < 4 || x == 21 && y == 11 }
	clean := synthetic.Correlated(40, 30, 3, pixel.Uint16, 1).Map(func(_, _, _ int, v float64) float64 { return 12 * v }) // so that means are whole
	holed := func(value float64, t pixel.Type, bands int) *synthetic.Raster {
		return synthetic.New(40, 30, bands, t, func(b, x, y int) float64 {
			switch {
			case hole(x, y):
				return value
			case b == 3:
				return 255
			}
			return valueAt(clean, b, x, y)
		})
	}
	want := synthetic.New(20, 15, 3, pixel.Float64, func(b, x, y int) float64 {
		var sum, n float64
		for i := range 4 {
			if x, y := 2*x+i%2, 2*y+i/2; !hole(x, y) {
				sum, n = sum+valueAt(clean, b, x, y), n+1
			}
		}
		return sum / n
	})
	masked, alpha := holed(9999, pixel.Uint16, 3).WithNoData(7), holed(0, pixel.Uint16, 4)
	alpha.Bands[3].Colour = "Alpha"
	masked.Mask = slices.Clone(alpha.Bands[3].Values)
	maskedFloats := holed(9999, pixel.Float32, 3)
	maskedFloats.Mask = masked.Mask
	for name, r := range map[string]*synthetic.Raster{
		"nodata": holed(65535, pixel.Uint16, 3).WithNoData(65535), "NaN": holed(math.NaN(), pixel.Float32, 3).WithNoData(math.NaN()), "fill": holed(0, pixel.Uint16, 3),
		"lowest float": holed(-math.MaxFloat32, pixel.Float32, 3).WithNoData(-3.4e38), "mask": masked, "mask on floats": maskedFloats, "alpha": alpha,
		"undeclared NaN": holed(math.NaN(), pixel.Float32, 3), "undeclared value": holed(-9999, pixel.Int16, 3),
		"valid range": tagged(holed(1501, pixel.Uint16, 3), "valid_max=1500"),
	} {
		t.Run(name, func(t *testing.T) {
			job, valid := viewing(raster.View{Resolution: raster.Resolution{Size: 20}}), func(x, y int) bool { return x > 1 || y > 1 }
			checkFit(t, rotate(t, job, save(t, at(t, r, 10, 0, 0))).Model, want, valid)
			if name != "alpha" {
				checkFit(t, rotate(t, job, save(t, r.Pick(0)), save(t, r.Pick(1, 2))).Model, want, valid)
			}
		})
	}
}

func TestCoarsestTakesThatInputsLattice(t *testing.T) {
	ramp := at(t, synthetic.New(60, 40, 1, pixel.Float32, func(_, x, y int) float64 { return float64(x + 100*y) }), 10, 0, 0)
	coarse := at(t, synthetic.Correlated(40, 30, 1, pixel.Uint8, 1), 20, 10, 10)
	got := seenAs(t, raster.View{Resolution: raster.Resolution{Coarsest: true}, Window: image.Rect(0, 0, 29, 19)}, save(t, ramp), save(t, coarse))
	samePixels(t, got, synthetic.New(29, 19, 2, pixel.Float64, func(b, x, y int) float64 {
		return []float64{float64(2*x) + 1.5 + 100*(float64(2*y)+1.5), valueAt(coarse, 0, x, y)}[b]
	}), 1e-6)
}

// Zone 33 south is zone 33 north with 10,000 km added to the northing, so the right answer is known.
func TestAnotherCRSAndRotation(t *testing.T) {
	r := at(t, synthetic.Correlated(600, 300, 3, pixel.Int16, 1), 10, 0, 0)
	for _, turn := range []float64{0, 0.3} {
		c, s := 10*math.Cos(turn), 10*math.Sin(turn)
		r.Location.Transform = &[6]float64{west, c, s, north, s, -c}
		other := r.Pick(2).Crop(image.Rect(7, 3, 600, 300))
		other.Location = gdal.Location{CRS: must(gdal.ParseCRS("EPSG:32733"))(t), Transform: &[6]float64{west + 7*c + 3*s, c, s, 1e7 + north + 7*s - 3*c, s, -c}}
		result := rotate(t, defaults, save(t, r.Pick(0, 1)), save(t, other, tiled("64")...))
		checkFit(t, result.Model, r.Crop(image.Rect(7, 3, 600, 300)), nil)
		near(t, "geotransform", load(t, result.Raster).Location.Transform[:], []float64{west + 7*c + 3*s, c, s, north + 7*s - 3*c, s, -c}, 1e-6)
	}
}

// A window of a resampled scene must hold what the whole does there, or the whole has seams.
func TestInterpolationDoesNotDependOnTheWindow(t *testing.T) {
	r := synthetic.Correlated(130, 110, 2, pixel.Float32, 1)
	at(t, r, 10, 0, 0).Location.Transform = &[6]float64{west, 9.8, 2, north + 100, 2, -9.8}
	files, view := []string{save(t, at(t, scene(1, pixel.Float32), 10, 300, 100)), save(t, r)}, raster.View{Resampling: "bilinear"}
	whole := seenAs(t, view, files...)
	view.Window = image.Rect(20, 5, 24, 50)
	samePixels(t, seenAs(t, view, files...), whole.Crop(view.Window), 1e-4)
}

func TestBoxInEitherCRS(t *testing.T) {
	r := at(t, scene(3, pixel.Uint8), 10, 0, 0)
	file := save(t, r)
	for crs, shift := range map[string]float64{"": 0, "EPSG:32733": 1e7} {
		box := &raster.Box{West: west + 100, South: shift + north - 405, East: west + 5000, North: shift + north - 55, CRS: crs}
		checkFit(t, rotate(t, viewing(raster.View{Box: box}), file).Model, r.Crop(image.Rect(10, 5, width, 41)), nil)
	}
	_, err := tryRotate(t, viewing(raster.View{Box: &raster.Box{West: 14, South: 36, East: 16, North: 37}}), file)
	wantError(t, err, "--bbox lies outside", "--bbox-crs")
}

func TestWindowMovesGCPsAndRPCs(t *testing.T) {
	r := scene(3, pixel.Uint8)
	const ones = "=1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0"
	r.Location = gdal.Location{
		GCPs: []gdal.GCP{{Column: 1, Row: 2, X: 10, Y: 50}, {Column: 80, Row: 2, X: 11, Y: 50}, {Column: 1, Row: 50, X: 10, Y: 49}}, GCPCRS: must(gdal.ParseCRS("EPSG:4326"))(t),
		RPC: gdal.Metadata{"LINE_OFF=28", "SAMP_OFF=41", "LAT_OFF=50", "LONG_OFF=10", "HEIGHT_OFF=0", "LINE_SCALE=28", "SAMP_SCALE=41", "LAT_SCALE=1", "LONG_SCALE=1",
			"HEIGHT_SCALE=1", "LINE_NUM_COEFF" + ones, "LINE_DEN_COEFF" + ones, "SAMP_NUM_COEFF" + ones, "SAMP_DEN_COEFF" + ones},
	}
	got := load(t, rotate(t, viewing(raster.View{Window: image.Rect(10, 20, 50, 45)}), save(t, r)).Raster).Location
	if p := got.GCPs[1]; p.Column != 70 || p.Row != -18 || p.X != 11 || got.RPC.Get("SAMP_OFF") != "31" || got.RPC.Get("LINE_OFF") != "8" {
		t.Fatalf("got %+v", got)
	}
}

func TestGridsThatCannotBeJoined(t *testing.T) {
	here := save(t, at(t, scene(2, pixel.Uint8), 10, 0, 0))
	_, err := tryRotate(t, defaults, here, save(t, at(t, scene(2, pixel.Uint8), 10, 10*width, 0)))
	wantError(t, err, "do not overlap")
	_, err = tryRotate(t, defaults, save(t, scene(2, pixel.Uint8)), save(t, synthetic.Correlated(20, 20, 1, pixel.Uint8, 1)))
	wantError(t, err, "its size is", "no geotransform")
	_, err = tryRotate(t, viewing(raster.View{Window: image.Rect(width, 0, 200, 9)}), here)
	wantError(t, err, "--window lies outside", "83 x 57")
	for size, phrase := range map[float64]string{1e5: "units of the CRS", 1e-4: "limit", 1e-12: "units of the CRS"} {
		_, err = tryRotate(t, viewing(raster.View{Resolution: raster.Resolution{Size: size}}), here)
		wantError(t, err, phrase)
	}
}

// Each band has holes of its own. The other values lie within 25 of 1025, and a kernel may overshoot a little.
func TestInterpolationFillsNoHoles(t *testing.T) {
	hole := func(b, x, y int) bool { return b < 2 && (x/4+b)%4 == 0 && y/3%3 == b }
	for _, noData := range []float64{-9999, math.NaN()} {
		file := save(t, at(t, synthetic.New(40, 30, 3, pixel.Float32, func(b, x, y int) float64 {
			if hole(b, x, y) {
				return noData
			}
			return float64(1000 + (7*x+(3+b)*y*y)%50)
		}).WithNoData(noData), 10, 0, 0))
		for _, method := range []gdal.Resampling{"bilinear", "cubic", "cubicspline", "lanczos"} {
			got := seenAs(t, raster.View{Resolution: raster.Resolution{Size: 2.5}, Resampling: method}, file)
			samePixels(t, got, synthetic.New(160, 120, 3, pixel.Float64, func(_, x, y int) float64 {
				if hole(0, x/4, y/4) || hole(1, x/4, y/4) {
					return noData
				}
				return 1025
			}), 75)
		}
	}
}

func TestAveragingSkipsAProductsSecondInvalidValue(t *testing.T) {
	saturated, cropped := sentinel2(t, "2A"), landsat8(t, "2024-06-01", 4)
	check(t, os.Remove(saturated.file("B04_20m.jp2"))) // or nothing would be averaged
	cropped.want.Bands[0].Values[50*width+9] = 65535
	put(t, scaled(at(t, cropped.want.Pick(0), 30, 0, 0), 1, 0).WithNoData(65535), cropped.file("_SR_B1.TIF"), "GTiff")
	for _, c := range []struct {
		fixture
		bands string
		size  float64
	}{{saturated, "B04,B08", 20}, {cropped, "B1,B2", 60}} {
		job := choosing(t, c.bands)
		job.Input.KeepClouds, job.Input.Resolution.Size, job.Output.Type = true, c.size, pixel.Float64
		got := invert(t, pipeline.InverseJob{Output: job.Output}, rotate(t, job, c.folder).Raster)
		// The fourth pixel, at column 9 and row 50, is the invalid one.
		mean := (valueAt(c.want, 0, 8, 50) + valueAt(c.want, 0, 8, 51) + valueAt(c.want, 0, 9, 51)) / 3
		a, b := got.Bands[0], c.want.Bands[1]
		near(t, "average", []float64{valueAt(got, 0, 4, 25)*a.Scale + a.Offset}, []float64{mean*b.Scale + b.Offset}, b.Scale)
	}
}

func TestACroppedBandsOwnNoDataAddsToTheProducts(t *testing.T) {
	f := sentinel2(t, "2A")
	red := scaled(at(t, f.want.Pick(0), 10, 0, 0), 1, 0).WithNoData(7777) // 65535 is at column 9 and row 50
	red.Bands[0].Values[50*96+8], red.Bands[0].Values[51*96+8] = 7777, 0
	put(t, red, f.file("B04_10m.jp2"), "GTiff")
	job := choosing(t, "B04,B08")
	job.Input.KeepClouds, job.Output.Type = true, pixel.Float64
	if result := rotate(t, job, f.folder); result.Model.Bands[0].Maximum > 0 || result.Pixels.NoData < 3 {
		t.Errorf("the band reaches %v, and the pixels are %+v", result.Model.Bands[0].Maximum, result.Pixels)
	}
	job.Input.Resolution.Size = 20
	got := invert(t, pipeline.InverseJob{Output: job.Output}, rotate(t, job, f.folder).Raster)
	near(t, "the average of the one valid pixel", []float64{valueAt(got, 0, 4, 25)*got.Bands[0].Scale + got.Bands[0].Offset}, []float64{valueAt(red, 0, 9, 51)*1e-4 - 0.1}, 1e-9)
}

// Alpha hides the first 5 columns and the mask the first 3 rows. What they hide is 9999, and the rest is below 126.
func TestResamplingHeedsBothAlphaAndMask(t *testing.T) {
	r := at(t, synthetic.Correlated(40, 30, 4, pixel.Uint16, 1), 10, 0, 0).Map(func(b, x, y int, v float64) float64 {
		switch {
		case b == 3:
			return float64(255 * min(1, x/5))
		case x < 5 || y < 3:
			return 9999
		}
		return v
	})
	r.Bands[3].Colour, r.Mask = "Alpha", synthetic.New(40, 30, 1, pixel.Uint8, func(_, _, y int) float64 { return float64(min(255, y/3)) }).Bands[0].Values
	// Outside a TIFF, a mask keeps its own nonzero values.
	for i, file := range []string{save(t, r), saveAs(t, r, "in.png", "PNG"), save(t, r.WithNoData(7777))} {
		for _, method := range []gdal.Resampling{"average", "nearest", "bilinear"} {
			m := rotate(t, viewing(raster.View{Resolution: raster.Resolution{Size: 20}, Resampling: method}), file).Model
			if m.Count != 18*14 || m.Bands[0].Maximum > 125 {
				t.Errorf("file %d, %s: %d pixels are valid, up to %v", i, method, m.Count, m.Bands[0].Maximum)
			}
		}
	}
}
