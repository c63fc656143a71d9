package pipeline_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

func pastMargin(x, y int) bool { return x >= 12-y/10 }

// withMargin returns a scene of 1 to 125 times step, plus base, whose second band holds the codes in a margin.
func withMargin(t pixel.Type, base, step float64, codes ...float64) *synthetic.Raster {
	return scene(3, t).Map(func(b, x, y int, v float64) float64 {
		if b == 1 && !pastMargin(x, y) {
			return codes[y%len(codes)]
		}
		return base + step*v
	})
}

func tagged(r *synthetic.Raster, tags ...string) *synthetic.Raster {
	for b := range r.Bands {
		r.Bands[b].Metadata = tags
	}
	return r
}

var keepingAll = pipeline.RotateJob{Input: pipeline.Input{NoData: raster.NoData{Replace: true}}}

// The codes lie next to the real values, so that only their declaration can tell them apart.
func TestTagsDeclareInvalidValues(t *testing.T) {
	ofFile := withMargin(pixel.Uint8, 0, 1, 126, 127).WithNoData(255)
	ofFile.Metadata = []string{"valid_range=1, 125"}
	bandFirst := tagged(withMargin(pixel.Uint8, 0, 1, 126), "valid_max=125")
	bandFirst.Metadata = []string{"valid_max=60"}
	for name, r := range map[string]*synthetic.Raster{
		"the file's range":  ofFile,
		"the band's first":  bandFirst,
		"a lone minimum":    tagged(withMargin(pixel.Float32, 0, 1, 0.5, -2), "valid_min=1"),
		"a list of missing": tagged(withMargin(pixel.Int16, 0, 2, 51, 53, 55), "missing_value={51,53}", "_FillValue=55"),
		"unsigned":          tagged(withMargin(pixel.Uint8, 100, 1, 226), "valid_range={0,-31}", "_Unsigned=true"),
		"stored units":      scaled(tagged(withMargin(pixel.Int16, 0, 1, 126), "valid_range=0 125"), 0.01, 5),
		"scaled fractions":  scaled(tagged(withMargin(pixel.Int16, 0, 80, 10001, -2001), "valid_range={-0.2,1}"), 1e-4, 0),
		"scaled 0 to 1":     scaled(tagged(withMargin(pixel.Int16, 0, 80, 10001, -1), "valid_range={0,1}"), 1e-4, 0),
	} {
		t.Run(name, func(t *testing.T) {
			file := save(t, r)
			checkFit(t, fit(t, file).Model, r, pastMargin)
			checkFit(t, rotate(t, keepingAll, file).Model, r, nil)
		})
	}
}

func TestARangeThatCannotBeTheBandsDropsNothing(t *testing.T) {
	for _, tag := range []string{"valid_range={-0.2,1}", "valid_range=100, 0", "valid_range=0, 0", "valid_max=high"} {
		r := tagged(scene(3, pixel.Int16), tag)
		checkFit(t, fit(t, save(t, r)).Model, r, nil)
	}
}

// By the CF conventions, a range of the scale's type is in scaled units.
func TestNetCDFRangeOfFloatsIsScaled(t *testing.T) {
	for _, tags := range [][]string{{"valid_min=100.0", "valid_max=163.0"}, {"valid_min=0", "valid_max=125"}} {
		r := scaled(tagged(withMargin(pixel.Int16, 0, 1, 127, -1), tags...), 0.5, 100).Pick(1)
		file := saveAs(t, r, "in.nc", "netCDF")
		checkFit(t, fit(t, file).Model, r, pastMargin)
		checkFit(t, rotate(t, keepingAll, file).Model, r, nil)
	}
}

func TestNoDataThatWasRounded(t *testing.T) {
	single := float64(float32(-9999.9))
	for name, c := range map[string]struct {
		r       *synthetic.Raster
		options []string
	}{
		"stored as float32":   {r: withMargin(pixel.Float64, -10010, 1, single).WithNoData(-9999.9)},
		"declared as float32": {r: withMargin(pixel.Float64, -10010, 1, -9999.9).WithNoData(single)},
		"halves":              {withMargin(pixel.Float32, -9984, 8, -10000, -9992).WithNoData(-9999), []string{"NBITS=16"}},
	} {
		t.Run(name, func(t *testing.T) { checkFit(t, fit(t, save(t, c.r, c.options...)).Model, c.r, pastMargin) })
	}
	tiny := withMargin(pixel.Float64, 0, 1, 0).WithNoData(math.SmallestNonzeroFloat64)
	checkFit(t, fit(t, save(t, tiny)).Model, tiny, nil)
}

func TestNoDataValuesMatchInAllBands(t *testing.T) {
	r := scene(3, pixel.Uint8).Map(func(b, x, y int, v float64) float64 {
		if !pastMargin(x, y) || b == 0 && x > 70 {
			return 0
		}
		return v
	}).WithNoData(0)
	r.Metadata = []string{"NODATA_VALUES=0 0 0"}
	file := save(t, r)
	checkFit(t, fit(t, file).Model, r, pastMargin)
	checkFit(t, rotate(t, keepingAll, file).Model, r, nil)
}

// The bits are those of USGS's Landsat 4-7 Collection 2 product guide: B1 to B5 are 0 to 4, the thermal band 5, and B7 6.
func TestLandsat7Saturation(t *testing.T) {
	f := landsat8(t, "2024-06-01", 4)
	flags := f.file("_QA_RADSAT.TIF")
	write(t, f.file("_MTL.txt"), strings.NewReplacer("LANDSAT_8", "LANDSAT_7", "FILE_NAME_QUALITY_L1_PIXEL",
		"FILE_NAME_QUALITY_L1_RADIOMETRIC_SATURATION = \""+f.id+"_QA_RADSAT.TIF\"\nFILE_NAME_QUALITY_L1_PIXEL",
	).Replace(string(must(os.ReadFile(f.file("_MTL.txt")))(t))))
	without := fit(t, f.folder)
	checkFit(t, without.Model, f.want.Pick(0, 1, 2, 3, 4, 6), f.clear)
	wantNote(t, without.Notes, "saturation", "QA_RADSAT")

	put(t, at(t, synthetic.New(width, height, 1, pixel.Uint16, func(_, x, _ int) float64 { return float64(int(1) << (x % 9)) }), 30, 0, 0), flags, "GTiff")
	checkFit(t, fit(t, f.folder).Model, f.want.Pick(0, 1, 2, 3, 4, 6), func(x, y int) bool { return f.clear(x, y) && (x%9 == 5 || x%9 > 6) })
	job := choosing(t, "B2,B7")
	job.Input.KeepClouds = true
	checkFit(t, rotate(t, job, f.folder).Model, f.want.Pick(1, 6), func(x, y int) bool {
		return x > 0 && (y%4 != 0 || x%8 != 0) && x%9 != 1 && x%9 != 6
	})
}
