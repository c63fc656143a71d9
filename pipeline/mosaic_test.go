package pipeline_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

var firstValid, median = raster.View{Mosaic: raster.First}, raster.View{Mosaic: raster.Median}

// tileOf saves a part of a scene of 30 m pixels where it lies.
func tileOf(t *testing.T, r *synthetic.Raster, part image.Rectangle, options ...string) string {
	return save(t, at(t, r.Crop(part), 30, 30*float64(part.Min.X), 30*float64(part.Min.Y)), options...)
}

func TestPropertyOverlappingTilesGiveTheResultOfTheWhole(t *testing.T) {
	layouts := [][]string{{}, tiled("16"), {"COMPRESS=DEFLATE", "PREDICTOR=2"}, append(tiled("64"), "INTERLEAVE=BAND", "COMPRESS=LZW")}
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		size := image.Pt(40+rng.IntN(300), 40+rng.IntN(200))
		typ := pick(rng, []pixel.Type{pixel.Uint8, pixel.Int16, pixel.Float32})
		whole := punch(synthetic.Correlated(size.X, size.Y, 3, typ, seed), 1, 0, speckles).WithNoData(0)
		cuts := image.Pt(1+rng.IntN(3), 1+rng.IntN(3))
		var files []string
		for _, i := range rng.Perm(cuts.X * cuts.Y) {
			x, y := i%cuts.X, i/cuts.X
			part := image.Rect(x*size.X/cuts.X, y*size.Y/cuts.Y, (x+1)*size.X/cuts.X, (y+1)*size.Y/cuts.Y)
			files = append(files, tileOf(t, whole, part.Inset(-rng.IntN(20)).Intersect(image.Rectangle{Max: size}), pick(rng, layouts)...))
		}
		job := viewing(pick(rng, []raster.View{firstValid, median}))
		job.Threads = 1 + rng.IntN(3)
		result, valid := rotate(t, job, files...), func(x, y int) bool { return !speckles(x, y) }
		checkFit(t, result.Model, whole, valid)
		checkScores(t, result, whole, valid)
		if slices.ContainsFunc(result.Notes, func(n note.Note) bool { return n.Warning }) {
			t.Errorf("tiles that agree gave %v", result.Notes)
		}
	}
}

// The expected medians come from sorting each pixel's clear dates.
func TestAMedianOfProductsLeavesOutEachDatesClouds(t *testing.T) {
	dates := []fixture{landsat8(t, "2024-06-01", 7), landsat8(t, "2024-06-17", 4), landsat8(t, "2024-07-03", 5), landsat8(t, "2024-07-19", 6)}
	var folders []string
	for _, date := range dates {
		folders = append(folders, date.folder)
	}
	clearValues := func(b, x, y int) (values []float64) {
		for _, date := range dates {
			if date.clear(x, y) {
				values = append(values, valueAt(date.want, b, x, y))
			}
		}
		return values
	}
	isSeen := func(x, y int) bool { return clearValues(0, x, y) != nil }
	composite := func(of func([]float64) float64) *synthetic.Raster {
		return scaled(synthetic.New(width, height, 7, pixel.Float64, func(b, x, y int) float64 {
			if !isSeen(x, y) {
				return 0
			}
			return of(clearValues(b, x, y))
		}), 2.75e-5, -0.2)
	}
	checkFit(t, rotate(t, viewing(firstValid), folders...).Model, composite(func(v []float64) float64 { return v[0] }), isSeen)
	checkFit(t, rotate(t, viewing(median), folders...).Model, composite(func(v []float64) float64 {
		slices.Sort(v)
		return (v[(len(v)-1)/2] + v[len(v)/2]) / 2
	}), isSeen)
}

func TestEachInputOfAMosaicKeepsItsOwnFillScaleAndBandOrder(t *testing.T) {
	whole := scaled(reflectance(3, pixel.Int16, 1), 0.5, 0)
	for b, name := range []string{"green", "red", "nir"} {
		whole.Bands[b].Description = name
	}
	// The western tile has undeclared fill where the eastern one has values, and that is stored otherwise.
	western := punch(whole.Crop(image.Rect(0, 0, 50, height)), -1, -9999, func(x, _ int) bool { return x >= 45 })
	eastern := whole.Crop(image.Rect(40, 0, width, height)).Map(func(_, _, _ int, v float64) float64 { return 2 * (v - 100) })
	files := []string{save(t, at(t, western, 30, 0, 0)), save(t, at(t, scaled(eastern, 0.25, 50).Pick(2, 0, 1), 30, 1200, 0))}
	result := rotate(t, viewing(firstValid), files...)
	checkFit(t, result.Model, whole, nil)
	wantNote(t, result.Notes, "fill-value", "-9999")

	// Stored values of two scales make no index.
	raw := computing(t, "ndvi")
	raw.Input.Mosaic, raw.Input.Raw = raster.First, true
	_, err := tryRotate(t, raw, files...)
	wantError(t, err, "leave out --raw")

	// A job that scans once finds the fill only as it writes.
	job := pipeline.ApplyJob{Stats: result.Stats, Input: pipeline.Input{Files: files, View: median}, Output: pipeline.Output{File: temp(t, "again.tif")}}
	samePixels(t, load(t, must(pipeline.Apply(t.Context(), job))(t).Raster), load(t, result.Raster), 1e-3)
}

func TestAMosaicCoversTheUnionAndNothingBetween(t *testing.T) {
	r := scene(2, pixel.Uint16)
	const apart = 2000 // pixels
	folder := t.TempDir()
	put(t, at(t, r, 30, 0, 0), filepath.Join(folder, "a.tif"), "GTiff")
	put(t, at(t, r, 30, 30*apart, 30*apart), filepath.Join(folder, "b.tif"), "GTiff")
	job := pipeline.FitJob{Input: pipeline.Input{Files: []string{folder}, View: firstValid}, Stats: temp(t, "s.json")}
	got := must(pipeline.Fit(t.Context(), job))(t).Pixels
	if total := int64(apart+width) * (apart + height); got.Total != total || got.Valid != 2*width*height || got.NoData != total-got.Valid {
		t.Errorf("counted %+v", got)
	}
	view := firstValid
	view.Box = &raster.Box{West: west + 300, South: north - 600, East: west + 900, North: north - 300}
	checkFit(t, rotate(t, viewing(view), folder).Model, r.Crop(image.Rect(10, 10, 30, 20)), nil)
}

func TestAMosaicAcrossZonesAndResolutions(t *testing.T) {
	constant := func(r *synthetic.Raster, value float64) string {
		return save(t, r.Map(func(b, _, _ int, _ float64) float64 { return value + float64(b) }))
	}
	// The zones meet at 18 degrees east, which is 694,000 in one and 306,000 in the other at this latitude.
	fine := constant(located(t, "EPSG:32633", 100, 100, 690000, 6050000, 30), 100)
	coarse := constant(located(t, "EPSG:32634", 60, 60, 306500, 6050000, 60), 300)
	for _, resolution := range []raster.Resolution{{}, {Coarsest: true}} {
		view := firstValid
		view.Resolution = resolution
		got := seenAs(t, view, fine, coarse)
		areas := map[float64]float64{}
		for _, v := range got.Bands[0].Values {
			if v = math.Round(v); v == 100 || v == 300 {
				areas[v] += got.Location.Transform[1] * got.Location.Transform[1]
			}
		}
		near(t, "areas in km2", []float64{areas[100] / 1e6, areas[300] / 1e6}, []float64{9, 12.96}, 0.5)
	}
}

func TestInputsThatDisagreeAreNamed(t *testing.T) {
	smooth := synthetic.New(200, 60, 2, pixel.Float32, func(b, x, y int) float64 { return float64(1000 + x + b*y + (x*y)%3) })
	western := tileOf(t, smooth, image.Rect(0, 0, 120, 60))
	brighter := tileOf(t, smooth.Map(func(b, _, _ int, v float64) float64 { return v + float64(200*b) }), image.Rect(80, 0, 200, 60))
	wantNote(t, rotate(t, viewing(median), western, brighter).Notes, "seams", fmt.Sprintf("%s and %s", western, brighter))
}

func TestInputsThatMakeNoMosaic(t *testing.T) {
	here := save(t, located(t, "EPSG:32633", 50, 50, 500000, 6000000, 30))
	for phrase, other := range map[string]*synthetic.Raster{
		"does not have the bands": at(t, scene(3, pixel.Uint16), 30, 0, 0),
		"no geotransform":         scene(2, pixel.Uint16),
		"too far":                 located(t, "EPSG:32603", 50, 50, 500000, 6000000, 30),
		"cover under 1%":          located(t, "EPSG:32633", 50, 50, 900000, 1000000, 30),
	} {
		_, err := tryRotate(t, viewing(firstValid), here, save(t, other))
		wantError(t, err, phrase)
	}
	_, err := tryRotate(t, defaults, here, save(t, located(t, "EPSG:32633", 50, 50, 501500, 6000000, 30)))
	wantError(t, err, "--mosaic")
}

func TestFoldersAndBandFilesGiveTheScenesOfAMosaic(t *testing.T) {
	whole, tiles, dates := scene(2, pixel.Uint16), t.TempDir(), t.TempDir()
	var bandFiles []string
	for i, part := range []image.Rectangle{image.Rect(0, 0, 20, height), image.Rect(20, 0, width, height)} {
		tile, folder := at(t, whole.Crop(part), 30, 30*float64(part.Min.X), 0), filepath.Join(dates, fmt.Sprint(i))
		put(t, tile, filepath.Join(tiles, fmt.Sprint(i, ".tif")), "GTiff")
		check(t, os.Mkdir(folder, 0o755))
		for b, name := range []string{"B02.tif", "B03.tif"} {
			bandFiles = append(bandFiles, filepath.Join(folder, name))
			put(t, tile.Pick(b), filepath.Join(folder, name), "GTiff")
		}
	}
	for _, files := range [][]string{{tiles}, {dates}, bandFiles} {
		checkFit(t, rotate(t, viewing(median), files...).Model, whole, nil)
	}
}

func TestAFolderLosesNoPackedRaster(t *testing.T) {
	whole, tiles, stack := scene(3, pixel.Uint16), t.TempDir(), t.TempDir()
	strip := func(left, right int) *synthetic.Raster {
		return at(t, whole.Crop(image.Rect(left, 0, right, height)), 30, 30*float64(left), 0)
	}
	put(t, strip(0, 10), filepath.Join(tiles, "a.tif"), "GTiff")
	put(t, strip(10, 20), filepath.Join(tiles, "b.tif.gz"), "GTiff")
	gzipInPlace(t, filepath.Join(tiles, "b.tif.gz"), 1)
	put(t, strip(20, 30), filepath.Join(tiles, "c", "c.tif"), "GTiff")
	check(t, os.Rename(pack(t, filepath.Dir(save(t, strip(30, width))), "d.zip"), filepath.Join(tiles, "d.zip")))
	check(t, os.Mkdir(filepath.Join(tiles, "empty"), 0o700))
	check(t, os.Mkdir(filepath.Join(tiles, "0 results"), 0o700))
	for _, output := range []string{"0 results/out.tif", "0 results/again.tif"} {
		job := viewing(firstValid)
		job.Output.File = filepath.Join(tiles, output)
		checkFit(t, rotate(t, job, tiles).Model, whole, nil)
	}

	for name, band := range map[string]int{"a.tif": 0, "a.tif.gz": 0, "b.tif.gz": 1, "c.tif": 2, "old/d.tif": 0} {
		put(t, whole.Pick(band), filepath.Join(stack, name), "GTiff")
		if filepath.Ext(name) == ".gz" {
			gzipInPlace(t, filepath.Join(stack, name), 1)
		}
	}
	model := fit(t, stack).Model
	checkFit(t, model, whole, nil)
	wantNote(t, model.Notes, "left-out", "old")
}

func TestTilesJoinAcrossTheAntimeridian(t *testing.T) {
	whole, crs := scene(2, pixel.Uint16), located(t, "EPSG:4326", 2, 2, 0, 0, 1).Location.CRS
	from := func(west float64, left, right int) string {
		tile := whole.Crop(image.Rect(left, 0, right, height))
		tile.Location.CRS, tile.Location.Transform = crs, &[6]float64{west, 0.25, 0, 10, 0, -0.25}
		return save(t, tile)
	}
	result := rotate(t, viewing(firstValid), from(175, 0, 20), from(-180, 20, width))
	checkScores(t, result, whole, nil)
	if got := load(t, result.Raster); got.Size != whole.Size || got.Location.Transform[0] != 175 {
		t.Errorf("the mosaic has %v pixels at %v", got.Size, got.Location.Transform)
	}
}

func TestAMosaicInDegreesHoldsNoGroundTwice(t *testing.T) {
	const side = 1.0 / 64
	whole := located(t, "EPSG:4326", 128, 32, 179, -16, side)
	tile := func(from, to int, left float64) string {
		part := whole.Crop(image.Rect(from, 0, to, 32))
		part.Location = located(t, "EPSG:4326", 1, 1, left, -16, side).Location
		return save(t, part)
	}
	// The first two overlap, though their longitudes do not show it.
	across, eastern, western := tile(0, 80, 179), tile(64, 128, -180), tile(0, 64, 179)
	for left, files := range map[float64][]string{179: {across, eastern}, -181: {eastern, western}} {
		got := seenAs(t, firstValid, files...)
		if samePixels(t, got, whole, 1e-3); got.Location.Transform[0] != left {
			t.Errorf("the mosaic starts at %v, not %v", got.Location.Transform[0], left)
		}
	}

	// At this latitude the antimeridian lies at an easting of 821,000, so the 40 km of this input reach to 180.2.
	zone60 := save(t, located(t, "EPSG:32760", 40, 20, 800000, 8220000, 1000))
	view := firstValid
	view.Resolution.Coarsest = true
	if got := seenAs(t, view, western, zone60); got.Size.X < 75 || got.Size.X > 78 {
		t.Errorf("179 to 180.2 took %d columns of 1/64 degree", got.Size.X)
	}

	world := func(left float64) string { return save(t, located(t, "EPSG:4326", 72, 36, left, 90, 5)) }
	if got := seenAs(t, firstValid, world(-180), save(t, located(t, "EPSG:4326", 8, 8, 200, 40, 5))); got.Size.X != 72 {
		t.Errorf("the world took %d columns of 5 degrees", got.Size.X)
	}
	_, err := tryRotate(t, viewing(firstValid), world(-180), world(0))
	wantError(t, err, "more than once round the Earth")

}
