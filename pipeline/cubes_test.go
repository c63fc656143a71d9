package pipeline_test

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// inDegrees puts a raster on the grid that cubeOf gives it.
func inDegrees(t *testing.T, r *synthetic.Raster) *synthetic.Raster {
	r.Location = gdal.Location{Transform: &[6]float64{10, 0.25, 0, 50, 0, -0.25}, CRS: must(gdal.ParseCRS("EPSG:4326"))(t)}
	return r
}

// cubeOf holds r as monthly maps. order has a letter of "tyx" for each axis, in upper case where that of the map runs backwards.
func cubeOf(r *synthetic.Raster, order string, attributes ...cf.Attribute) (*synthetic.Arrays, *cf.Variable) {
	file := synthetic.NewArrays()
	var axes []cf.Dimension
	for _, letter := range order {
		switch letter {
		case 't':
			axes = append(axes, file.AddAxis("time", len(r.Bands), 14, 30, cf.Text("units", "days since 2020-01-01"), cf.Text("calendar", "360_day")))
		case 'x':
			axes = append(axes, file.AddAxis("a", r.Size.X, 10.125, 0.25, cf.Text("units", "degrees_east")))
		case 'X':
			axes = append(axes, file.AddAxis("a", r.Size.X, 9.875+float64(r.Size.X)/4, -0.25, cf.Text("units", "degrees_east")))
		case 'y':
			axes = append(axes, file.AddAxis("b", r.Size.Y, 49.875, -0.25, cf.Text("units", "degrees_north")))
		case 'Y':
			axes = append(axes, file.AddAxis("b", r.Size.Y, 50.125-float64(r.Size.Y)/4, 0.25, cf.Text("units", "degrees_north")))
		}
	}
	return file, file.Add("sst", r.Type, axes, func(index []int) float64 {
		var at ['z']int
		for i, letter := range order {
			at[letter] = index[i]
		}
		if slices.Contains([]rune(order), 'X') {
			at['x'] = r.Size.X - 1 - at['X']
		}
		if slices.Contains([]rune(order), 'Y') {
			at['y'] = r.Size.Y - 1 - at['Y']
		}
		return valueAt(r, at['t'], at['x'], at['y'])
	}, append(attributes, cf.Text("units", "K"))...)
}

func saveArrays(t *testing.T, file *synthetic.Arrays, name string, fileOptions ...string) string {
	t.Helper()
	if !filepath.IsAbs(name) {
		name = temp(t, name)
	}
	if filepath.Ext(name) == ".zarr" {
		check(t, file.Write(name, "Zarr", nil, "COMPRESS=ZLIB"))
	} else {
		check(t, file.Write(name, "netCDF", fileOptions, "COMPRESS=DEFLATE"))
	}
	return name
}

func TestAnyCubeGivesOneResult(t *testing.T) {
	r := inDegrees(t, scene(5, pixel.Float32))
	for seed := range 10 {
		rng, order := rand.New(rand.NewPCG(uint64(seed), 1)), []byte{'t', "yY"[seed/2%2], "xX"[seed/3%2]}
		rng.Shuffle(3, func(i, j int) { order[i], order[j] = order[j], order[i] })
		file, v := cubeOf(r, string(order))
		for _, d := range v.Dimensions {
			if seed%5 > 1 {
				v.Chunk = append(v.Chunk, 1+rng.IntN(d.Size))
			}
		}
		var name string
		switch seed % 5 {
		case 0:
			name = saveArrays(t, file, "in.nc", "FORMAT=NC")
		case 3:
			name = pack(t, saveArrays(t, file, "in.zarr"), "in.zip")
		case 4:
			name = serve(t, filepath.Dir(saveArrays(t, file, "in.nc")), nil).URL + "/in.nc"
		default:
			name = saveArrays(t, file, "in.nc")
		}
		t.Log(string(order), v.Chunk, name)
		result := rotate(t, defaults, name)
		checkFit(t, result.Model, r, nil)
		checkScores(t, result, r, nil)
		if got := load(t, result.Raster).Location; *got.Transform != *r.Location.Transform || !got.CRS.Same(r.Location.CRS) {
			t.Fatalf("it lies at %v in %s", *got.Transform, got.CRS.Name)
		}
	}
}

// GDAL's classic API would take the latitudes for bands, and turn the map over.
func TestAGzippedCubeIsReadByItsAxes(t *testing.T) {
	r := inDegrees(t, scene(5, pixel.Float32))
	for _, order := range []string{"Yxt", "tYx"} {
		file, _ := cubeOf(r, order)
		name := temp(t, "in.nc.gz")
		check(t, os.Rename(saveArrays(t, file, "in.nc"), name))
		checkScores(t, rotate(t, defaults, gzipInPlace(t, name, 1)), r, nil)
		_, err := pipeline.Fit(t.Context(), pipeline.FitJob{
			Input: pipeline.Input{Files: []string{name}}, Stats: name, Settings: pipeline.Settings{Overwrite: true},
		})
		wantError(t, err, "this run reads it")
	}
}

func TestCubesAreResampledLikeRasters(t *testing.T) {
	r := inDegrees(t, scene(3, pixel.Float32))
	file, v := cubeOf(r, "xYt")
	v.Chunk = []int{40, 30, 2}
	cube, plain := saveArrays(t, file, "in.nc"), save(t, r)
	for _, view := range []raster.View{
		{Resolution: raster.Resolution{Size: 0.5}}, {Resolution: raster.Resolution{Size: 0.125}},
		{Resolution: raster.Resolution{Size: 0.2}}, {Resolution: raster.Resolution{Size: 0.6}, Resampling: "cubic"},
	} {
		samePixels(t, load(t, rotate(t, viewing(view), cube).Raster), load(t, rotate(t, viewing(view), plain).Raster), 1e-3)
	}
	keep := inDegrees(t, synthetic.New(width, height, 1, pixel.Uint8, func(_, x, y int) float64 { return float64(x * y % 3) }))
	mask, _ := cubeOf(keep, "xY")
	checkFit(t, rotate(t, masking(maskOf(saveArrays(t, mask, "mask.nc"))), plain).Model, r, func(x, y int) bool { return x*y%3 > 0 })
}

func TestEveryDeclarationOfACubeHolds(t *testing.T) {
	r := scaled(scene(3, pixel.Int16), 0.5, 0)
	for i, mark := range []float64{-1, 7000, 7001, -30, 20000} {
		r.Bands[i%3].Values[i] = mark
	}
	file, _ := cubeOf(r, "tyx", cf.Number("_FillValue", -1), cf.Number("missing_value", 7000, 7001),
		cf.Number("scale_factor", 0.5), cf.Number("valid_range", -10, 9000))
	checkFit(t, fit(t, saveArrays(t, file, "in.nc")).Model, r, func(x, y int) bool { return y > 0 || x > 4 })
}

// readCube describes the variables of a file, as another program would find them.
func readCube(t *testing.T, name, variable string) (*cf.File, *cf.Variable) {
	arrays := must(gdal.OpenArrays(name, "netCDF", nil))(t)
	t.Cleanup(func() { _ = arrays.Close() })
	file := must(arrays.Describe())(t)
	if file.Variable(variable) == nil {
		t.Fatalf("%s has no variable %s", name, variable)
	}
	return file, file.Variable(variable)
}

func TestDatesComeBackThroughNetCDF(t *testing.T) {
	r := scene(4, pixel.Float32)
	file, _ := cubeOf(r, "Ytx")
	job := choosing(t, "2020-02..2020-04")
	job.Output.File = temp(t, "pc.nc")
	name := saveArrays(t, file, "in.nc")
	result := rotate(t, job, name)
	wantLabels(t, result, "2020-02-15,2020-03-15,2020-04-15")
	checkScores(t, result, r.Pick(1, 2, 3), nil) // as GDAL's classic driver reads it

	back := must(tryInvert(t, pipeline.InverseJob{Output: pipeline.Output{File: temp(t, "back.nc")}}, result.Raster))(t).Raster
	samePixels(t, load(t, back), r.Pick(1, 2, 3), 1e-4)
	made, v := readCube(t, back, "sst")
	time := made.Variable("time")
	got := fmt.Sprint(v.Dimensions, v.Attributes.Text("units"), must(made.Quantities(time))(t), time.Attributes.Text("units"), time.Attributes.Text("calendar"))
	if want := "[{time 3} {lat 57} {lon 83}]K[0 30 60]days since 2020-02-15360_day"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	asTIFF := must(tryInvert(t, pipeline.InverseJob{}, result.Raster))(t).Raster
	wantLabels(t, rotate(t, choosing(t, "2020-03.."), asTIFF), "2020-03-15,2020-04-15")

	// Components with scales of their own are a variable each, and still one raster.
	job.Output.Type, job.Overwrite = pixel.Int16, true
	for range 2 {
		result = rotate(t, job, name)
	}
	readCube(t, result.Raster, "PC3")
	samePixels(t, invert(t, pipeline.InverseJob{}, result.Raster), r.Pick(1, 2, 3), 0.01)
}

func TestSwathsKeepTheirPlaces(t *testing.T) {
	r, file := scene(3, pixel.Float32), synthetic.NewArrays()
	axes := []cf.Dimension{{Name: "u", Size: 3}, {Name: "v", Size: height}, {Name: "w", Size: width}}
	place := func(x, y int) []float64 { return []float64{10 + float64(x)/8 + float64(y)/32, 40 + float64(y*y)/512} }
	for i, name := range []string{"longitude", "latitude"} {
		file.Add("navigation/"+name, pixel.Float32, axes[1:], func(at []int) float64 { return place(at[1], at[0])[i] })
	}
	file.Add("radiance", pixel.Float32, axes, func(at []int) float64 { return valueAt(r, at[0], at[2], at[1]) })
	name := saveArrays(t, file, "in.nc")
	for _, out := range []string{"pc.tif", "pc.nc"} {
		job := viewing(raster.View{Window: image.Rect(5, 7, 40, 30)})
		job.Output.File = temp(t, out)
		back := invert(t, pipeline.InverseJob{}, rotate(t, job, name).Raster)
		samePixels(t, back, r.Crop(job.Input.Window), 1e-4)
		near(t, "place", must(back.Location.Geolocation(image.Rect(2, 3, 3, 4)))(t), place(7, 10), 0)
	}
}

func TestBadCubes(t *testing.T) {
	r := scene(3, pixel.Float32)
	file, v := cubeOf(r, "tyx")
	v.Chunk = []int{2, 30, 30}
	refused(t, defaults, []string{cut(t, saveArrays(t, file, "in.nc"))}, "truncated")

	store := saveArrays(t, file, "in.zarr")
	_, err := tryRotate(t, defaults, serveFailing(t, filepath.Dir(store), "1.1.1", 403, math.MaxInt64)+"in.zarr")
	wantError(t, err, "403", "1.1.1")
	check(t, os.Remove(store+"/sst/1.0.2"))
	refused(t, defaults, []string{store}, "sst/1.0.2 is missing")

	uneven := synthetic.NewArrays()
	axes := []cf.Dimension{uneven.AddAxis("y", 2, 9, -2), uneven.AddList("x", "x", []float64{0, 1, 5})}
	uneven.Add("v", pixel.Uint8, axes, func([]int) float64 { return 1 })
	refused(t, defaults, []string{saveArrays(t, uneven, "in.nc")}, "x is uneven")
}

func TestOneNameListsSeveralVariables(t *testing.T) {
	r := scene(3, pixel.Float32)
	file := synthetic.NewArrays()
	axes := []cf.Dimension{file.AddAxis("y", r.Size.Y, 900, -2), file.AddAxis("x", r.Size.X, 100, 2)}
	for b, name := range []string{"green", "red", "nir"} {
		file.Add(name, r.Type, axes, func(index []int) float64 { return valueAt(r, b, index[1], index[0]) })
	}
	for prefix, name := range map[string]string{"NETCDF": "in.nc", "ZARR": "in.zarr"} {
		name = prefix + `:"` + saveArrays(t, file, name) + `":`
		checkFit(t, fit(t, name+"nir,green").Model, r.Pick(2, 0), nil)
		refused(t, defaults, []string{name + "nir,blue"}, "no array")
	}
}

// zarr3 writes a store as xarray does: its fill_value is 0 whatever the _FillValue, and a chunk of zeros is left out.
func zarr3(t *testing.T, dataType, attributes string, firstRow any) string {
	store := temp(t, "in.zarr")
	check(t, os.MkdirAll(store+"/v/c/0", 0o755))
	check(t, os.WriteFile(store+"/zarr.json", []byte(`{"zarr_format": 3, "node_type": "group", "attributes": {}}`), 0o644))
	array := fmt.Sprintf(`{"zarr_format": 3, "node_type": "array", "shape": [2, 4], "dimension_names": ["y", "x"],
		"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1, 4]}},
		"chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
		"codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
		"fill_value": 0, "data_type": %q, "attributes": {%s}}`, dataType, attributes)
	check(t, os.WriteFile(store+"/v/zarr.json", []byte(array), 0o644))
	check(t, os.WriteFile(store+"/v/c/0/0", must(binary.Append(nil, binary.LittleEndian, firstRow))(t), 0o644))
	return store
}

// Each store holds 1, 2, 3, -1 and four zeros.
func TestTheFillOfZarrThreeIsItsAttribute(t *testing.T) {
	whole, floats := []int16{1, 2, 3, -1}, []float32{1, 2, 3, -1}
	if version := gdal.Version(); strings.HasPrefix(version, "3.6.") || strings.HasPrefix(version, "3.7.") {
		refused(t, defaults, []string{zarr3(t, "int16", "", whole)}, "needs GDAL 3.8")
		return
	}
	for store, want := range map[string]bands.Optional{
		zarr3(t, "int16", "", whole):                                {},
		zarr3(t, "int16", `"_FillValue": 0`, whole):                 bands.Some(0),
		zarr3(t, "float32", `"_FillValue": "AAAAAAAAAEA="`, floats): bands.Some(2),
	} {
		if got := fit(t, store).Model.Bands[0].NoData; !got.Equal(want) {
			t.Errorf("nodata is %v, want %v", got, want)
		}
	}
}

func TestAGeoTIFFIsReadButNotWrittenUnderAZarrsName(t *testing.T) {
	r, name := scene(2, pixel.Uint16), temp(t, "in.zarr")
	put(t, r, name, "GTiff")
	checkFit(t, fit(t, name).Model, r, nil)
	job := pipeline.RotateJob{Input: pipeline.Input{Files: []string{name}}, Output: pipeline.Output{File: temp(t, "out.zarr")}}
	_, err := pipeline.Rotate(t.Context(), job)
	wantError(t, err, "Zarr")
}

// GDAL's netCDF driver would put it north up at 0, 0.
func TestNoOutputLosesItsPlace(t *testing.T) {
	r := at(t, scene(1, pixel.Uint16), 30, 0, 0)
	r.Location.Transform = &[6]float64{500000, 24, 18, 4000000, 18, -24}
	file := save(t, r)
	_, err := tryRotate(t, pipeline.RotateJob{Output: pipeline.Output{File: temp(t, "out.nc")}}, file)
	wantError(t, err, "rotated grid")
	for _, name := range []string{"out.bil", "out.img"} {
		result := rotate(t, pipeline.RotateJob{Output: pipeline.Output{File: temp(t, name)}}, file)
		near(t, name, load(t, result.Raster).Location.Transform[:], r.Location.Transform[:], 1e-6)
	}
	r.Location.Transform, r.Location.GCPs = nil, make([]gdal.GCP, 3)
	_, err = tryRotate(t, pipeline.RotateJob{Output: pipeline.Output{File: temp(t, "out.nc")}}, save(t, r))
	wantError(t, err, "GCPs")
}
