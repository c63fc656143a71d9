package pipeline_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
)

// gdalTool runs one of GDAL's programs, which CI installs.
func gdalTool(t *testing.T, name string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
	if text, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, text)
	}
}

func writingTo(name string, t pixel.Type, options ...string) pipeline.RotateJob {
	out := pipeline.Output{File: name, Type: t, Format: output.Format{Options: options}}
	return pipeline.RotateJob{Output: out, Settings: overwriting}
}

func TestOverwriteSparesTheOtherLayersOfAGeoPackage(t *testing.T) {
	file, name := save(t, at(t, scene(1, pixel.Uint8), 10, 0, 0)), temp(t, "project.gpkg")
	job := writingTo(name, pixel.Float32)
	check(t, load(t, file).Write(name, "GPKG"))
	areas := write(t, temp(t, "areas.csv"), "WKT,crop\n"+topRows+",rye\n")
	gdalTool(t, "ogr2ogr", "-update", "-nln", "fields", name, areas)
	refused(t, job, []string{file}, "fields", "would be lost")

	job.Output.File = temp(t, "two.gpkg")
	for _, table := range []string{"first", "second"} {
		check(t, load(t, file).Write(job.Output.File, "GPKG", "APPEND_SUBDATASET=YES", "RASTER_TABLE="+table))
	}
	refused(t, job, []string{file}, "2 rasters", "would be lost")
}

func TestAForgottenOutputSparesTheLastScene(t *testing.T) {
	june, july := save(t, scene(3, pixel.Uint8)), save(t, scene(3, pixel.Uint16))
	refused(t, writingTo(july, pixel.Float32), []string{june}, "one more band or scene")

	first, second := rotate(t, defaults, june).Raster, rotate(t, defaults, july).Raster
	_, err := tryInvert(t, pipeline.InverseJob{Output: pipeline.Output{File: second}, Settings: overwriting}, first)
	wantError(t, err, "one more band or scene")

	denoise := pipeline.InverseJob{Output: pipeline.Output{File: temp(t, "denoised.tif")}, Settings: overwriting}
	must(tryInvert(t, denoise, second))(t)
	refused(t, writingTo(denoise.Output.File, pixel.Float32), []string{june}, "one more band or scene")
	must(tryInvert(t, denoise, second))(t)
}

func TestACreationOptionHasOneValue(t *testing.T) {
	job := writingTo(temp(t, "out.tif"), pixel.Float32, "COMPRESS=LZW", "compress=DEFLATE")
	refused(t, job, []string{save(t, scene(3, pixel.Uint8))}, "COMPRESS is given twice")
}

func TestNoTIFFIsWrittenUnderAVectorName(t *testing.T) {
	file := save(t, scene(3, pixel.Uint8))
	for _, name := range []string{"out.shp", "out.GeoJSON", "out.gml", "out.csv", "out.parquet"} {
		refused(t, writingTo(temp(t, name), pixel.Float32), []string{file}, name, "vector")
	}
}

// The expected values are those of the same job's GeoTIFF.
func TestOutputsKeepTheirValuesOrAreRefused(t *testing.T) {
	file := save(t, at(t, scene(3, pixel.Uint16), 10, 0, 0))
	want := load(t, rotate(t, writingTo(temp(t, "out.tif"), pixel.Uint16), file).Raster)
	got := load(t, rotate(t, writingTo(temp(t, "out.jp2"), pixel.Uint16), file).Raster)
	samePixels(t, got, want, 0)
	near(t, "scale", []float64{got.Bands[2].Scale}, []float64{want.Bands[2].Scale}, 1e-9*want.Bands[2].Scale)

	refused(t, writingTo(temp(t, "out.tif"), pixel.Uint16, "NBITS=12"), []string{file}, "NBITS=12", "would turn")
	refused(t, writingTo(temp(t, "out.tif"), pixel.Float32, "NBITS=16"), []string{file}, "NBITS=16", "would turn")
	lossy := rotate(t, writingTo(temp(t, "out.jp2"), pixel.Uint16, "QUALITY=20"), file)
	wantNote(t, lossy.Notes, "lossy", "out.jp2")
}

func TestAGeoPackageThatWouldLoseTheScaleIsRefused(t *testing.T) {
	file := save(t, at(t, scene(1, pixel.Uint16), 10, 0, 0))
	for _, stored := range []pixel.Type{pixel.Uint8, pixel.Int16, pixel.Uint16} {
		refused(t, writingTo(temp(t, "out.gpkg"), stored), []string{file}, "GPKG cannot declare")
	}
}

func TestWholePCIDSKFilesOpen(t *testing.T) {
	r := synthetic.Correlated(300, 280, 3, pixel.Uint8, 1)
	for _, options := range [][]string{
		{"INTERLEAVING=BAND"}, {"INTERLEAVING=PIXEL"}, {"INTERLEAVING=FILE"},
		{"INTERLEAVING=TILED"}, {"INTERLEAVING=TILED", "COMPRESSION=RLE"}, {"INTERLEAVING=TILED", "TILEVERSION=1"},
	} {
		checkFit(t, fit(t, saveAs(t, r, "in.pix", "PCIDSK", options...)).Model, r, nil)
	}
	tiled := saveAs(t, r, "in.pix", "PCIDSK", "INTERLEAVING=TILED")
	check(t, os.Truncate(tiled, 150_000)) // its pixels alone take 252,000 bytes
	refused(t, writingTo(filepath.Join(t.TempDir(), "out.tif"), pixel.Float32), []string{tiled}, "in.pix")

	split := saveAs(t, r, "in.pix", "PCIDSK", "INTERLEAVING=FILE")
	cut(t, filepath.Join(filepath.Dir(split), "in.002"))
	refused(t, writingTo(temp(t, "out.tif"), pixel.Float32), []string{split}, "in.pix")

	withOverviews := saveAs(t, r, "in.pix", "PCIDSK")
	gdalTool(t, "gdaladdo", "-q", withOverviews, "2", "4")
	checkFit(t, fit(t, withOverviews).Model, r, nil)
}
