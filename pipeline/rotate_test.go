package pipeline_test

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func TestEveryTypeOverItsRange(t *testing.T) {
	for typ := pixel.Uint8; typ <= pixel.Float64; typ++ {
		for _, interleave := range []string{"PIXEL", "BAND"} {
			t.Run(typ.String()+" by "+interleave, func(t *testing.T) {
				lo, hi := typ.Range()
				lo, hi = max(lo, -1<<53), min(hi, 1<<53)
				r := scene(15, typ).Map(func(_, _, _ int, v float64) float64 { return math.Round(lo + (hi-lo)*(v-1)/128) })
				r.Bands[0].Values[5] = hi
				file := save(t, r, "INTERLEAVE="+interleave)
				if r = load(t, file); r.Type != typ { // a float32 file has rounded the values
					t.Fatalf("the file holds %v", r.Type)
				}
				result := rotate(t, pipeline.RotateJob{Input: everyValue}, file)
				checkFit(t, result.Model, r, nil)
				checkScores(t, result, r, nil)
			})
		}
	}
}

func TestEveryLayoutGivesTheSameResult(t *testing.T) {
	valid := func(x, y int) bool { return y >= 300 && !speckles(x, y) }
	r := punch(synthetic.Correlated(531, 777, 5, pixel.Int16, 4), 2, -1, speckles)
	punch(r, -1, -1, func(_, y int) bool { return y < 300 }).WithNoData(-1)
	subset := pipeline.RotateJob{Input: pipeline.Input{Bands: selection(t, "5,1,3")}}
	first := rotate(t, subset, save(t, r))
	checkFit(t, first.Model, r.Pick(4, 0, 2), valid)
	checkScores(t, first, r.Pick(4, 0, 2), valid)
	want := load(t, first.Raster)
	for _, layout := range [][]string{
		{"GTiff", "INTERLEAVE=BAND"},
		{"GTiff", "TILED=YES", "BLOCKXSIZE=48", "BLOCKYSIZE=32"},
		{"GTiff", "TILED=YES", "INTERLEAVE=BAND", "ENDIANNESS=BIG", "BIGTIFF=YES"},
		{"GTiff", "TILED=YES", "SPARSE_OK=YES"},
		{"GTiff", "BLOCKYSIZE=777", "ENDIANNESS=BIG"},
		{"GTiff", "BLOCKYSIZE=777", "COMPRESS=DEFLATE"},
		{"GTiff", "BLOCKYSIZE=7", "COMPRESS=LZW", "INTERLEAVE=BAND"},
		{"GTiff", "BLOCKYSIZE=7", "COMPRESS=DEFLATE", "PREDICTOR=2"},
		{"GTiff", "TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=2", "INTERLEAVE=BAND"},
		{"GTiff", "TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=2", "SPARSE_OK=YES"},
		{"GTiff", "COMPRESS=DEFLATE", "PREDICTOR=2", "ENDIANNESS=BIG"},
		{"COG", "COMPRESS=DEFLATE", "PREDICTOR=YES"},
		{"COG"}, {"HFA"}, {"EHdr"}, {"PCIDSK"},
		{"ENVI", "INTERLEAVE=BSQ"}, {"ENVI", "INTERLEAVE=BIL"}, {"ENVI", "INTERLEAVE=BIP"},
	} {
		t.Run(fmt.Sprint(layout), func(t *testing.T) {
			samePixels(t, load(t, rotate(t, subset, saveAs(t, r, "in.bil", layout[0], layout[1:]...)).Raster), want, 0)
		})
	}
}

func TestBigEndianENVIWithAHeaderOffset(t *testing.T) {
	r, name := scene(3, pixel.Int16), temp(t, "cube")
	data := []byte("seven..")
	for i := range 3 * width * height { // by line
		data = append(data, 0, byte(r.Bands[i/width%3].Values[i/(3*width)*width+i%width]))
	}
	header := fmt.Sprintf("ENVI\r\nsamples = %d\r\nlines = %d\r\nbands = 3\r\nHeader Offset = 7\r\ndata type = 2\r\ninterleave = BIL\r\nByte Order = 1\r\n"+
		"band names = {a, b,\r\n c}\r\nwavelength = {0.48, 0.56, 0.66}\r\nbbl = {1.000000e+00, 0, 1}\r\n", width, height)
	check(t, os.WriteFile(name, data, 0o600))
	check(t, os.WriteFile(name+".hdr", []byte(header), 0o600))
	m := fit(t, name).Model
	if checkFit(t, m, r.Pick(0, 2), nil); m.Bands[1].Name != "c" || m.Bands[1].Wavelength.Value != 660 {
		t.Errorf("got %+v", m.Bands[1])
	}
}

func TestENVIHeaderBeatsItsStaleCopy(t *testing.T) {
	r := scene(3, pixel.Int16)
	r.Bands[0].Metadata = []string{"a=b"} // makes GDAL write an .aux.xml
	name := saveAs(t, r, "in.bil", "ENVI", "INTERLEAVE=BIL")
	header := name[:len(name)-3] + "hdr"
	write(t, header, strings.NewReplacer("byte order = 0", "byte order = 1\nbbl = {1,1,0}", "= bil", "= bip").Replace(string(must(os.ReadFile(header))(t))))
	checkFit(t, fit(t, name).Model, load(t, name).Pick(0, 1), nil)
}

func TestFilesThatAreWholeAreNotCalledTruncated(t *testing.T) {
	r := synthetic.Correlated(31, 2001, 2, pixel.Uint8, 1)
	checkFit(t, fit(t, save(t, r, "INTERLEAVE=BAND", "BLOCKYSIZE=2001")).Model, r, nil)
	for _, version := range []string{"FORMAT=NC", "FORMAT=NC2"} {
		checkFit(t, fit(t, saveAs(t, r.Pick(0), "in.nc", "netCDF", version)).Model, r.Pick(0), nil)
	}
}

func TestFloat64StartingWithNoDataIsStillENVI(t *testing.T) {
	r := punch(scene(3, pixel.Uint8), -1, 0, left)
	checkScores(t, rotate(t, pipeline.RotateJob{Output: pipeline.Output{File: temp(t, "out.bip"), Type: pixel.Float64}}, save(t, r)), r, notLeft)
}

// Blocks that hold more than a window may are decoded ahead, or read again where there is no room for that.
func TestBlocksLargerThanAWindow(t *testing.T) {
	r := synthetic.Correlated(530, 520, 9, pixel.Float64, 5)
	tiles := []string{"TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", "COMPRESS=PACKBITS"}
	want := load(t, rotate(t, defaults, save(t, r)).Raster)
	for name, files := range map[string][]string{
		"by pixel": {save(t, r, tiles...)},
		"by band":  {save(t, r, append(tiles, "INTERLEAVE=BAND")...)},
		"mixed":    {save(t, r.Pick(0, 1, 2, 3, 4), tiles...), save(t, r.Pick(5, 6), "COMPRESS=PACKBITS"), save(t, r.Pick(7, 8))},
	} {
		for _, memory := range []int64{0, 1} {
			t.Run(fmt.Sprint(name, " in ", memory), func(t *testing.T) {
				stages := map[string]bool{}
				job := pipeline.RotateJob{Settings: pipeline.Settings{Memory: memory, Progress: func(stage string, _, _ int) { stages[stage] = true }}}
				if samePixels(t, load(t, rotate(t, job, files...).Raster), want, 1e-4); !stages["Decoding"] {
					t.Errorf("the stages were %v", stages)
				}
			})
		}
	}
}

func TestThreadsAndMemoryChangeNoByte(t *testing.T) {
	r := punch(synthetic.Correlated(1130, 900, 4, pixel.Float32, 6).Map(func(_, x, _ int, v float64) float64 { return v / 7 * float64(x+1) }), 1, math.NaN(), speckles)
	for _, options := range [][]string{{}, {"TILED=YES", "COMPRESS=PACKBITS"}} {
		file := save(t, r, options...)
		var want map[string]string
		for _, settings := range []pipeline.Settings{{Threads: 1}, {Threads: 2}, {Threads: 7}, {Threads: 3, Memory: 1}, {Threads: 2, Memory: 120 << 20}} {
			got := contents(t, filepath.Dir(rotate(t, pipeline.RotateJob{Settings: settings}, file).Raster))
			if want == nil {
				want = got
			}
			if len(got) != 2 || got["out.tif"] != want["out.tif"] || got["out.stats.json"] != want["out.stats.json"] {
				t.Errorf("%v with %+v: the files differ", options, settings)
			}
		}
	}
}

func TestTooLittleMemoryIsAnnounced(t *testing.T) {
	var warning string
	rotate(t, pipeline.RotateJob{Settings: pipeline.Settings{Memory: 20 << 20, Warn: func(text string) { warning = text }}}, save(t, scene(3, pixel.Uint8)))
	wantError(t, fmt.Errorf("%s", warning), "more than the 20 MiB")
}

func TestPredictedDeflateOfManyBands(t *testing.T) {
	r := scene(19, pixel.Uint16).Map(func(_, _, _ int, v float64) float64 { return 520 * v })
	file := save(t, r, "COMPRESS=DEFLATE", "PREDICTOR=2", "TILED=YES", "BLOCKXSIZE=48", "BLOCKYSIZE=16")
	checkScores(t, rotate(t, pipeline.RotateJob{Input: pipeline.Input{Bands: selection(t, "19,2,8-9")}}, file), r.Pick(18, 1, 7, 8), nil)
	_, err := tryRotate(t, defaults, cut(t, file))
	wantError(t, err, "truncated")
}

func TestOneFileEqualsNineFiles(t *testing.T) {
	r := scene(9, pixel.Uint16)
	var files []string
	for b := range r.Bands {
		files = append(files, save(t, r.Pick(b)))
	}
	samePixels(t, load(t, rotate(t, defaults, files...).Raster), load(t, rotate(t, defaults, save(t, r)).Raster), 0)
}

func TestAShiftChangesNothing(t *testing.T) {
	want := rotate(t, precisely, save(t, tall(3)))
	for _, c := range []struct {
		shift float64
		t     pixel.Type
	}{{10000, pixel.Uint16}, {10000, pixel.Float32}, {1e9, pixel.Float64}, {1e9, pixel.Int32}} {
		r := tall(3).Map(func(_, _, _ int, v float64) float64 { return v + c.shift })
		r.Type = c.t
		got := rotate(t, precisely, save(t, r))
		near(t, "eigenvalues", got.Model.Eigenvalues, want.Model.Eigenvalues, 1e-10)
		near(t, "eigenvectors", slices.Concat(got.Model.Eigenvectors...), slices.Concat(want.Model.Eigenvectors...), 1e-12)
		// The mean itself is rounded to 6e-8 near 1e9.
		samePixels(t, load(t, got.Raster), load(t, want.Raster), 2e-16*c.shift+1e-10)
	}
}

func TestCorrelationIgnoresABandsUnit(t *testing.T) {
	want := rotate(t, correlation, save(t, scene(4, pixel.Int32)))
	stretched := save(t, scene(4, pixel.Int32).Map(func(b, _, _ int, v float64) float64 {
		if b == 2 {
			return 1000*v - 77
		}
		return v
	}))
	got := rotate(t, correlation, stretched)
	samePixels(t, load(t, got.Raster), load(t, want.Raster), 1e-6)
	near(t, "sum of eigenvalues", []float64{floats.Sum(got.Model.Eigenvalues)}, []float64{4}, 1e-12)
	wantNote(t, fit(t, stretched).Notes, "units", "band 3 holds")
}

func TestWrittenBandsHaveTheEigenvaluesAsCovariance(t *testing.T) {
	// Scales a million apart would drown the small eigenvalues of a careless decomposition.
	r := scene(5, pixel.Uint16)
	r.Bands[0].Scale, r.Bands[2].Scale, r.Bands[3].Scale = 1e-4, 1e4, 1e-5
	file := save(t, r)
	for _, rotation := range []pipeline.Rotation{{}, {Whiten: true}, {Uncentered: true}, {Matrix: transform.Correlation}, {Matrix: transform.Correlation, Whiten: true, Uncentered: true}} {
		result := rotate(t, pipeline.RotateJob{Rotation: rotation, Output: precisely.Output}, file)
		scores := observations(load(t, result.Raster), nil)
		got, variances := covariance(scores), result.Model.Eigenvalues
		if rotation.Whiten {
			variances = slices.Repeat([]float64{1}, 5)
		}
		for i := range 5 {
			row, want := mat.Row(nil, i, got), make([]float64, 5)
			for j := range row {
				row[j] /= math.Sqrt(variances[i] * variances[j])
			}
			want[i] = 1
			near(t, fmt.Sprintf("%+v", rotation), row, want, 1e-6)
		}
		if centred := math.Abs(stat.Mean(mat.Col(nil, 0, scores), nil)) < 1e-6; centred == rotation.Uncentered {
			t.Errorf("%+v: centred is %v", rotation, centred)
		}
		samePixels(t, invert(t, pipeline.InverseJob{}, result.Raster), r, 0)
	}
}

func TestComponentsBeyondTheRankAreNotWhitened(t *testing.T) {
	r := scene(3, pixel.Uint16)
	floats.AddTo(r.Bands[2].Values, r.Bands[0].Values, r.Bands[1].Values)
	result := rotate(t, pipeline.RotateJob{Rotation: pipeline.Rotation{Whiten: true}}, save(t, r))
	wantNote(t, result.Notes, "rank", "rank 2")
	near(t, "PC3", load(t, result.Raster).Bands[2].Values, make([]float64, width*height), 1e-9)
}

func TestConstantAndDuplicateBands(t *testing.T) {
	r := punch(scene(4, pixel.Uint8), 1, 7, everywhere)
	r.Bands[3] = r.Bands[0]
	file := save(t, r)
	result := rotate(t, defaults, file)
	if checkFit(t, result.Model, r, nil); result.Model.Rank != 2 || slices.Min(result.Model.Eigenvalues) < 0 {
		t.Errorf("rank %d, eigenvalues %v", result.Model.Rank, result.Model.Eigenvalues)
	}
	result = rotate(t, correlation, file)
	wantNote(t, result.Notes, "constant-bands", "band 2")
	samePixels(t, invert(t, pipeline.InverseJob{}, result.Raster), r, 0)
}

func TestPickAndOrient(t *testing.T) {
	r := scene(5, pixel.Uint8)
	result := rotate(t, pipeline.RotateJob{
		Input:    pipeline.Input{Bands: selection(t, "2-5")},
		Rotation: pipeline.Rotation{Keep: must(transform.ParsePick("4,2"))(t), Orient: selection(t, "3")},
	}, save(t, r))
	checkScores(t, result, r.Pick(1, 2, 3, 4), nil)
	for _, v := range result.Model.Eigenvectors {
		if v[1] <= 0 {
			t.Errorf("band 3 has weight %v", v[1])
		}
	}
	if name := load(t, result.Raster).Bands[0].Description; name[:5] != "PC4 (" {
		t.Errorf("the first band is %s", name)
	}
}

func TestIntegerOutputIsScaledToFitWithoutStripes(t *testing.T) {
	r := punch(synthetic.New(900, 700, 3, pixel.Uint16, func(b, x, y int) float64 { return float64(1 + x*(b+1) + y*(3-b) + x*y%(b+2)) }), 0, 0, left).WithNoData(0)
	strips, tiles := save(t, r), save(t, r, "TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64")
	exact := load(t, rotate(t, precisely, strips).Raster)
	for _, typ := range []pixel.Type{pixel.Uint8, pixel.Int16, pixel.Uint16} {
		job := pipeline.RotateJob{Output: pipeline.Output{Type: typ}}
		got := load(t, rotate(t, job, strips).Raster)
		samePixels(t, load(t, rotate(t, job, tiles).Raster), got, 0)
		checkStatistics(t, got, notLeft)
		lo, hi := typ.Range()
		for k, b := range got.Bands {
			valid := slices.DeleteFunc(slices.Clone(b.Values), func(v float64) bool { return v == *b.NoData })
			near(t, "range", []float64{*b.NoData, slices.Min(valid), slices.Max(valid)}, []float64{lo, lo + 1, hi}, 0)
			near(t, "scores", mat.Col(nil, k, observations(got, notLeft)), mat.Col(nil, k, observations(exact, notLeft)), b.Scale*0.5001)
			if b.Colour != "Gray" && b.Colour != "Undefined" {
				t.Errorf("PC%d is tagged %s", k+1, b.Colour)
			}
		}
	}
}

// checkStatistics compares what a raster declares with its stored values.
func checkStatistics(t *testing.T, r *synthetic.Raster, valid func(x, y int) bool) {
	t.Helper()
	for k, b := range r.Bands {
		stored := r.Pick(k)
		stored.Bands[0].Scale, stored.Bands[0].Offset = 1, 0
		values := observations(stored, valid).RawMatrix().Data
		var got []float64
		for _, key := range []string{"MINIMUM", "MAXIMUM", "MEAN", "STDDEV"} {
			got = append(got, must(strconv.ParseFloat(b.Metadata.Get("STATISTICS_"+key), 64))(t))
		}
		mean, deviation := stat.PopMeanStdDev(values, nil)
		near(t, "statistics", got, []float64{slices.Min(values), slices.Max(values), mean, deviation}, 1e-6*deviation)
	}
}

func TestOutputFormatsKeepPixelsPlaceAndTheWayBack(t *testing.T) {
	r := synthetic.Landscape(601, 333, synthetic.Multispectral, 1)
	file := save(t, r)
	want := load(t, rotate(t, defaults, file).Raster)
	checkStatistics(t, want, func(x, y int) bool { return r.Bands[0].Values[y*601+x] != 0 })
	for name, c := range map[string]struct {
		format output.Format
		driver string
	}{
		"a.tif": {output.Format{Options: []string{"compress=deflate", "BLOCKXSIZE=128"}}, "GTiff"},
		"b.tif": {output.Format{Driver: "cog"}, "GTiff"},
		"c.img": {output.Format{}, "HFA"},
		"d.bil": {output.Format{}, "ENVI"},
		"e":     {output.Format{Driver: "ENVI"}, "ENVI"},
	} {
		t.Run(name, func(t *testing.T) {
			result := rotate(t, pipeline.RotateJob{Output: pipeline.Output{File: temp(t, name), Format: c.format}}, file)
			got, dataset := load(t, result.Raster), must(gdal.Open(result.Raster, nil))(t)
			driver := dataset.Driver().Description()
			check(t, dataset.Close())
			samePixels(t, got, want, 0)
			if *got.Location.Transform != *r.Location.Transform || !got.Location.CRS.Same(want.Location.CRS) || got.Location.CRS.WKT == "" ||
				driver != c.driver || got.Bands[1].Description != want.Bands[1].Description || !math.IsNaN(*got.Bands[0].NoData) {
				t.Errorf("%s at %+v with %+v", driver, got.Location, got.Bands[1].Properties)
			}
			back := invert(t, pipeline.InverseJob{Output: pipeline.Output{File: temp(t, name), Format: c.format}}, result.Raster)
			if samePixels(t, back, r, 0); back.Bands[3].Metadata.Get("wavelength") != "865" {
				t.Errorf("band 4 has %v", back.Bands[3].Metadata)
			}
		})
	}
}

func TestGCPsAreKept(t *testing.T) {
	r := scene(3, pixel.Uint8)
	r.Location = gdal.Location{GCPCRS: synthetic.UTM33.CRS, GCPs: []gdal.GCP{
		{ID: "1", X: 3e5, Y: 59e5}, {ID: "2", Column: 80, X: 302400, Y: 59e5}, {ID: "3", Row: 50, X: 3e5, Y: 5898500, Z: 12},
	}}
	got := load(t, rotate(t, defaults, save(t, r)).Raster).Location
	if !slices.Equal(got.GCPs, r.Location.GCPs) || !got.GCPCRS.Same(r.Location.GCPCRS) || got.Transform != nil {
		t.Errorf("got %+v", got)
	}
}

func TestStatisticsFileMeetsItsSchemaAndReadsBackWhole(t *testing.T) {
	r := punch(punch(synthetic.Landscape(60, 40, synthetic.Multispectral, 1).Crop(image.Rect(20, 0, 60, 40)), 1, math.NaN(), everywhere), 2, 5, everywhere)
	r.Type, r.Bands[0].Description = pixel.Float32, `a "name" \ with [{,:`
	result := rotate(t, correlation, save(t, r.WithNoData(math.NaN())))
	if diff := cmp.Diff(string(must(json.Marshal(result.Model))(t)), string(must(json.Marshal(must(pipeline.ReadStats(result.Stats))(t)))(t))); diff != "" {
		t.Error(diff)
	}
	schema := must(jsonschema.NewCompiler().Compile("../docs/stats.schema.json"))(t)
	for _, name := range []string{result.Stats, fit(t, save(t, scene(1, pixel.Uint8))).Stats} {
		file := must(os.Open(name))(t)
		check(t, schema.Validate(must(jsonschema.UnmarshalJSON(file))(t)))
		check(t, file.Close())
	}
}
