package pipeline_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// fixture is a synthetic product, with the reflectance and the clear pixels that it stands for.
type fixture struct {
	folder, id string
	want       *synthetic.Raster
	clear      func(x, y int) bool
}

func (f fixture) file(ending string) string { return filepath.Join(f.folder, f.id+ending) }

func put(t testing.TB, r *synthetic.Raster, name, driver string, options ...string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o700))
	check(t, r.Write(name, driver, options...))
}

func scaled(r *synthetic.Raster, scale, offset float64) *synthetic.Raster {
	for b := range r.Bands {
		r.Bands[b].Scale, r.Bands[b].Offset = scale, offset
	}
	return r
}

// landsat8 has fill in its first column, and each of the eight QA bits in turn on every so many rows.
func landsat8(t *testing.T, date string, cloudEvery int) fixture {
	f := fixture{folder: t.TempDir(), id: "LC08_L2SP_193023_" + strings.ReplaceAll(date, "-", "") + "_20240610_02_T1"}
	r := at(t, synthetic.Correlated(width, height, 7, pixel.Uint16, uint64(cloudEvery)), 30, 0, 0).Map(func(_, x, _ int, v float64) float64 { return v * float64(min(x, 1)) })
	qa := at(t, synthetic.New(width, height, 1, pixel.Uint16, func(_, x, y int) float64 {
		if y%cloudEvery != 0 {
			return 1 << 6
		}
		return float64(int(1) << (x % max(5, min(8, 2*cloudEvery))))
	}), 30, 0, 0)
	put(t, qa, f.file("_QA_PIXEL.TIF"), "GTiff")
	var files, factors string
	for b := 1; b <= 7; b++ {
		put(t, r.Pick(b-1), f.file(fmt.Sprintf("_SR_B%d.TIF", b)), "GTiff", tiled("32")...)
		files += fmt.Sprintf("FILE_NAME_BAND_%d = \"%s_SR_B%[1]d.TIF\"\n", b, f.id)
		factors += fmt.Sprintf("REFLECTANCE_MULT_BAND_%d = 2.75e-05\nREFLECTANCE_ADD_BAND_%[1]d = -0.2\n", b)
	}
	write(t, f.file("_MTL.txt"), "GROUP = PRODUCT_CONTENTS\nPROCESSING_LEVEL = \"L2SP\"\n"+files+"FILE_NAME_QUALITY_L1_PIXEL = \""+f.id+"_QA_PIXEL.TIF\"\nEND_GROUP = PRODUCT_CONTENTS\n"+
		"SPACECRAFT_ID = \"LANDSAT_8\"\nDATE_ACQUIRED = "+date+"\nGROUP = LEVEL2_SURFACE_REFLECTANCE_PARAMETERS\n"+factors+"END_GROUP = LEVEL2_SURFACE_REFLECTANCE_PARAMETERS\nEND\n")
	f.want, f.clear = scaled(r, 2.75e-5, -0.2), func(x, y int) bool { return x > 0 && (y%cloudEvery != 0 || x%8 > 4) }
	return f
}

var losslessJP2 = []string{"REVERSIBLE=YES", "QUALITY=100", "BLOCKXSIZE=32", "BLOCKYSIZE=32"}

// sentinel2 has bands at 10, 20 and 60 m, one saturated pixel, and for Level 2A every scene class.
func sentinel2(t *testing.T, level string) fixture {
	f := fixture{folder: filepath.Join(t.TempDir(), "S2A.SAFE"), id: "GRANULE/G/IMG_DATA/T33UUU_20240601T100000_"}
	var listed, offsets string
	add := func(layer string, metres int, r *synthetic.Raster) {
		if level == "2A" {
			layer += fmt.Sprintf("_%dm", metres)
		}
		put(t, at(t, r, float64(metres), 0, 0), f.file(layer+".jp2"), "JP2OpenJPEG", losslessJP2...)
		listed += "<IMAGE_FILE>" + f.id + layer + "</IMAGE_FILE>"
	}
	fine, coarse := synthetic.Correlated(96, 72, 2, pixel.Uint16, 1), synthetic.Correlated(48, 36, 2, pixel.Uint16, 2)
	fine.Bands[0].Values[50*96+9] = 65535
	add("B11", 20, coarse.Pick(1))
	add("B08", 10, fine.Pick(1))
	add("B8A", 20, coarse.Pick(0))
	add("B04", 10, fine.Pick(0))
	add("B01", 60, synthetic.Correlated(16, 12, 1, pixel.Uint16, 3))
	cloudy := func(x, y int) bool { return slices.Contains([]int{0, 1, 3, 8, 9, 10}, (x/2+y/2)%12) }
	if level == "2A" {
		add("B04", 20, coarse.Pick(1))
		add("SCL", 60, synthetic.New(16, 12, 1, pixel.Uint8, func(_, _, _ int) float64 { return 9 }))
		add("SCL", 20, synthetic.New(48, 36, 1, pixel.Uint8, func(_, x, y int) float64 { return float64((x + y) % 12) }))
	} else {
		classes := synthetic.New(16, 12, 3, pixel.Uint8, func(b, x, _ int) float64 { return float64(1 - min(1, (x+5-b)%5)) })
		put(t, at(t, classes, 60, 0, 0), filepath.Join(f.folder, "GRANULE/G/QI_DATA/MSK_CLASSI_B00.jp2"), "JP2OpenJPEG", "REVERSIBLE=YES", "QUALITY=100", "YCBCR420=NO")
		cloudy = func(x, _ int) bool { return x/6%5 < 2 }
	}
	for id := range 13 {
		offsets += fmt.Sprintf(`<BOA_ADD_OFFSET band_id="%d">-1000</BOA_ADD_OFFSET>`, id)
	}
	write(t, filepath.Join(f.folder, "MTD_MSIL"+level+".xml"), "<Product>"+listed+"<QUANTIFICATION_VALUE>10000</QUANTIFICATION_VALUE>"+offsets+"</Product>")
	f.want = scaled(synthetic.New(96, 72, 4, pixel.Uint16, func(b, x, y int) float64 {
		if b < 2 {
			return valueAt(fine, b, x, y)
		}
		return valueAt(coarse, b-2, x/2, y/2)
	}), 1e-4, -0.1)
	f.clear = func(x, y int) bool { return !cloudy(x, y) && (x != 9 || y != 50) }
	return f
}

// pack archives what a folder holds, in the format that name ends in.
func pack(t *testing.T, folder, name string) string {
	var packed bytes.Buffer
	var archive interface {
		AddFS(fs.FS) error
		Close() error
	} = tar.NewWriter(&packed)
	if strings.HasSuffix(name, ".zip") {
		archive = zip.NewWriter(&packed)
	}
	check(t, archive.AddFS(os.DirFS(folder)))
	check(t, archive.Close())
	if plain := packed.String(); strings.HasSuffix(name, ".gz") {
		packed.Reset()
		zipper := gzip.NewWriter(&packed)
		must(zipper.Write([]byte(plain)))(t)
		check(t, zipper.Close())
	}
	return write(t, temp(t, name), packed.String())
}

func labels(list []bands.Band) string {
	var names []string
	for _, b := range list {
		names = append(names, b.Label())
	}
	return strings.Join(names, ",")
}

func wantLabels(t *testing.T, result *pipeline.Result, want string) {
	t.Helper()
	if got := labels(result.Model.Used()); got != want {
		t.Fatalf("the bands are %s, want %s", got, want)
	}
}

func choosing(t *testing.T, list string) pipeline.RotateJob {
	return pipeline.RotateJob{Input: pipeline.Input{Bands: selection(t, list)}}
}

func TestLandsatInEveryWrapping(t *testing.T) {
	f := landsat8(t, "2024-06-01", 4)
	for _, name := range []string{f.folder, f.folder + "/", f.file("_MTL.txt"), pack(t, f.folder, "scene.TAR"), pack(t, f.folder, "scene.tar.gz"), pack(t, f.folder, "a b.zip")} {
		result := rotate(t, defaults, name)
		checkFit(t, result.Model, f.want, f.clear)
		checkScores(t, result, f.want, f.clear)
		wantNote(t, result.Notes, "clouds", "QA_PIXEL.TIF hides")
	}
	keep := choosing(t, "red,B5,1600nm")
	keep.Input.KeepClouds = true
	checkFit(t, rotate(t, keep, f.folder).Model, f.want.Pick(3, 4, 5), func(x, y int) bool { return x > 0 && (y%4 != 0 || x%8 != 0) })
	checkScores(t, must(pipeline.Apply(t.Context(), pipeline.ApplyJob{
		Stats: fit(t, landsat8(t, "2023-01-01", 5).folder).Stats, Input: pipeline.Input{Files: []string{f.folder}}, Output: pipeline.Output{File: temp(t, "out.tif")},
	}))(t), f.want, f.clear)
}

func TestSentinel2(t *testing.T) {
	for _, level := range []string{"2A", "1C"} {
		f := sentinel2(t, level)
		for _, name := range []string{f.folder, filepath.Join(f.folder, "MTD_MSIL"+level+".xml"), pack(t, filepath.Dir(f.folder), "S2A.zip")} {
			result := rotate(t, defaults, name)
			checkFit(t, result.Model, f.want, f.clear)
			wantLabels(t, result, "B04,B08,B8A,B11")
		}
		// The grid follows the bands in use, and the scene classes follow the grid.
		if level == "2A" {
			if size := load(t, rotate(t, choosing(t, "B8A,swir1,coastal"), f.folder).Raster).Size; size != image.Pt(48, 36) {
				t.Fatalf("the size is %v", size)
			}
			_, err := tryRotate(t, choosing(t, "B01"), f.folder)
			wantError(t, err, "all cloud", "SCL_60m", "--clouds keep")
			check(t, os.Remove(f.file("B08_10m.jp2")))
			wantNote(t, rotate(t, defaults, f.folder).Notes, "product", "missing: B08")
			continue
		}
		// Before baseline 04.00, polygons stood in place of the raster.
		check(t, os.Remove(filepath.Join(f.folder, "GRANULE/G/QI_DATA/MSK_CLASSI_B00.jp2")))
		write(t, filepath.Join(f.folder, "GRANULE/G/QI_DATA/MSK_CLOUDS_B00.gml"), `<?xml version="1.0"?>
<eop:Mask xmlns:eop="http://www.opengis.net/eop/2.0" xmlns:gml="http://www.opengis.net/gml/3.2" gml:id="m"><eop:maskMembers><eop:MaskFeature gml:id="OPAQUE.0">
<eop:extentOf><gml:Polygon gml:id="p" srsName="urn:ogc:def:crs:EPSG::32633"><gml:exterior><gml:LinearRing><gml:posList srsDimension="2">
500000 4000000 500300 4000000 500300 3999400 500000 3999400 500000 4000000
</gml:posList></gml:LinearRing></gml:exterior></gml:Polygon></eop:extentOf></eop:MaskFeature></eop:maskMembers></eop:Mask>`)
		checkFit(t, rotate(t, defaults, f.folder).Model, f.want, func(x, y int) bool { return x >= 30 || y >= 60 })
		if files := contents(t, filepath.Join(f.folder, "GRANULE/G/QI_DATA")); len(files) != 1 {
			t.Fatalf("the product now has %d quality files", len(files))
		}
	}
}

// The fixture's 20 m file of B04 holds the pixels of B11, so it cannot be mistaken for an average of the 10 m file.
func TestSentinel2TakesItsOwnFilesAtTheWorkingResolution(t *testing.T) {
	f := sentinel2(t, "2A")
	for _, c := range []struct {
		view    raster.View
		isTaken bool
	}{
		{atSize(20), true}, {atSize(40), true}, {raster.View{Resolution: raster.Resolution{Coarsest: true}}, true},
		{atSize(30), false}, {raster.View{Resolution: raster.Resolution{Size: 20}, Resampling: "average"}, false},
	} {
		job := choosing(t, "B04,B08,B11")
		job.Input.View, job.Input.KeepClouds = c.view, true
		m := rotate(t, job, f.folder).Model
		isSame := m.Mean[0] == m.Mean[2] && m.Covariance[0][0] == m.Covariance[2][2]
		if isSame != c.isTaken || strings.HasSuffix(m.Bands[0].Source, "B04_20m.jp2") != c.isTaken {
			t.Errorf("%+v: B04 is from %s, and the means are %v", c.view, m.Bands[0].Source, m.Mean)
		}
	}
}

func TestHLS(t *testing.T) {
	f := fixture{folder: t.TempDir(), id: "HLS.L30.T33UUU.2024153T100000.v2.0."}
	r := at(t, scene(7, pixel.Int16), 30, 0, 0)
	r.Bands[2].Values[0] = -9999
	for b := range 7 {
		put(t, r.Pick(b), f.file(fmt.Sprintf("B0%d.tif", b+1)), "GTiff")
	}
	put(t, at(t, synthetic.New(width, height, 1, pixel.Uint8, func(_, x, _ int) float64 { return float64(int(1) << (x % 8)) }), 30, 0, 0), f.file("Fmask.tif"), "GTiff")
	result := rotate(t, defaults, f.folder)
	checkFit(t, result.Model, scaled(r, 1e-4, 0), func(x, y int) bool { return x+y > 0 && (x%8 == 0 || x%8 > 3) })
	wantNote(t, result.Notes, "product", "HLS L30 of 2024-06-01")
}

func TestTwoDates(t *testing.T) {
	june, july := landsat8(t, "2024-06-01", 4), landsat8(t, "2024-07-03", 5)
	result := rotate(t, choosing(t, "red,2:nir"), june.folder, pack(t, july.folder, "july.tar"))
	both := june.want.Pick(3)
	both.Bands = append(both.Bands, july.want.Bands[3:5]...)
	checkFit(t, result.Model, both, func(x, y int) bool { return june.clear(x, y) && july.clear(x, y) })
	wantLabels(t, result, "B4 2024-06-01,B4 2024-07-03,B5 2024-07-03")
	if name := invert(t, pipeline.InverseJob{}, result.Raster).Bands[1].Description; name != "B4 2024-07-03" {
		t.Fatalf("the inverse calls its second band %q", name)
	}
}

func TestLooseFilesAndFolders(t *testing.T) {
	f := landsat8(t, "2024-06-01", 4)
	put(t, at(t, scene(1, pixel.Uint16), 30, 0, 0), f.file("_SR_B10.TIF"), "GTiff")
	result := rotate(t, defaults, must(filepath.Glob(f.folder+"/*"))(t)...)
	wantLabels(t, result, "B1,B2,B3,B4,B5,B6,B7,B10")
	wantNote(t, result.Notes, "left-out", "QA_PIXEL")
	wantNote(t, result.Notes, "order", "put in the order")
	if result.Model.Bands[0].IsScaled() || result.Pixels.Masked != 0 {
		t.Fatal("loose files took the product's factors or clouds")
	}
	wantLabels(t, rotate(t, defaults, f.file("_SR_B7.TIF"), f.file("_SR_B2.TIF"), f.file("_SR_B4.TIF")), "B7,B2,B4")

	folder, r := t.TempDir(), scene(3, pixel.Uint8)
	put(t, r.Pick(0), folder+"/b1.tif", "GTiff")
	put(t, r.Pick(1), folder+"/b2.dat", "ENVI")
	put(t, r.Pick(2), folder+"/b10.tif", "GTiff")
	write(t, folder+"/notes.txt", "1 2 3")
	job := pipeline.RotateJob{Output: pipeline.Output{File: folder + "/out.tif"}, Settings: pipeline.Settings{Overwrite: true}}
	for range 2 { // the second run finds the first one's output there
		checkFit(t, rotate(t, job, folder).Model, r, nil)
	}
	wantNote(t, rotate(t, defaults, folder+"/b1.tif", folder+"/b10.tif", folder+"/b2.dat").Notes, "order", "alphabetical")
}

func TestDamagedProducts(t *testing.T) {
	f := landsat8(t, "2024-06-01", 4)
	whole := pack(t, f.folder, "whole.tar")
	data := must(os.ReadFile(whole))(t)
	for _, name := range []string{
		cut(t, pack(t, f.folder, "a.tar")), cut(t, pack(t, f.folder, "a.zip")), cut(t, pack(t, f.folder, "a.tar.gz")),
		write(t, temp(t, "between-files.tar"), string(data[:len(data)-1024])),
	} {
		refused(t, replacing(t), []string{name}, filepath.Base(name), "cut short")
	}
	refused(t, replacing(t), []string{landsat8(t, "2024-06-01", 1).folder}, "all cloud", "--clouds keep")
	refused(t, replacing(t), []string{t.TempDir()}, "no raster and no known product")

	job := replacing(t)
	for name, phrase := range map[string]string{whole: "one more input", f.file("_QA_PIXEL.TIF"): "this run reads it"} {
		job.Output.File = name
		_, err := tryRotate(t, job, f.folder)
		wantError(t, err, phrase)
	}
	check(t, os.Remove(f.file("_SR_B1.TIF")))
	refused(t, replacing(t), []string{f.folder}, "band B1 is missing", "_SR_B1.TIF", "--bands")
	checkFit(t, rotate(t, choosing(t, "2-4"), f.folder).Model, f.want.Pick(1, 2, 3), f.clear)
	check(t, os.Remove(f.file("_QA_PIXEL.TIF")))
	job = choosing(t, "2-4")
	_, err := tryRotate(t, job, f.folder)
	wantError(t, err, "quality layer is missing", "--clouds keep")
	job.Input.View = raster.View{KeepClouds: true}
	checkFit(t, rotate(t, job, f.folder).Model, f.want.Pick(1, 2, 3), func(x, _ int) bool { return x > 0 })
}
