package pipeline_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

func fourBands() *synthetic.Raster { return scene(4, pixel.Int16) }

// saveENVIWith writes fourBands with more lines in the header.
func saveENVIWith(t *testing.T, lines string) string {
	name := saveAs(t, fourBands(), "in.bsq", "ENVI")
	header := strings.TrimSuffix(name, "bsq") + "hdr"
	write(t, header, string(must(os.ReadFile(header))(t))+lines+"\n")
	return name
}

func saveMODIS(t *testing.T, product string) string {
	r := scaled(fourBands(), 10000, 0)
	r.Metadata = gdal.Metadata{"SHORTNAME=" + product}
	return save(t, r)
}

func TestScalesAsFilesMeanThem(t *testing.T) {
	const gains = "data gain values = {3, 3, 3, 3}\n"
	for _, c := range []struct {
		file          string
		scale, offset float64
	}{
		{saveENVIWith(t, "reflectance scale factor = 10000.0"), 1e-4, 0},
		{saveENVIWith(t, "Reflectance\u00a0Scale Factor = 100\r"), 0.01, 0},
		{saveENVIWith(t, gains+"reflectance scale factor = 1"), 3, 0},
		{saveENVIWith(t, "data gain values = {0.01, 0.01, 0.01, 0.01}\nreflectance scale factor = 100"), 0.01, 0},
		{saveENVIWith(t, gains+"data reflectance gain values = {2,2,2,2,}\ndata reflectance offset values = {-1,-1,\n-1,-1}"), 2, -1},
		{saveMODIS(t, "MOD13A1"), 1e-4, 0},
		{saveMODIS(t, "MOD16A2"), 10000, 0}, // its latent heat is multiplied
	} {
		checkFit(t, fit(t, c.file).Model, scaled(fourBands(), c.scale, c.offset), nil)
	}
}

func TestInverseWritesReflectanceKeysBack(t *testing.T) {
	for _, line := range []string{"reflectance scale factor = 10000", "data reflectance gain values = {2e-05, 3e-05, 2e-05, 2e-05}"} {
		back := temp(t, "back.bsq")
		job := pipeline.InverseJob{Output: pipeline.Output{File: back}}
		samePixels(t, invert(t, job, rotate(t, precisely, saveENVIWith(t, line)).Raster), fourBands(), 0)
		header := string(must(os.ReadFile(strings.TrimSuffix(back, "bsq") + "hdr"))(t))
		if !strings.Contains(header, line) || strings.Contains(header, "data gain") {
			t.Fatalf("want %s, and no other scale, in:\n%s", line, header)
		}
	}
}

func TestHeaderListsThatAreOddlyWritten(t *testing.T) {
	for _, list := range []string{"{1, 0, 1, 1,}", "{ 1.0 0.0 1.0 1.0 }", "{\n1, 0,\n1, 1,\n}"} {
		checkFit(t, fit(t, saveENVIWith(t, "bbl = "+list)).Model, fourBands().Pick(0, 2, 3), nil)
	}
	for _, line := range []string{"bbl = {1, 0, 1}", "data gain values = {2, 2}", "data reflectance gain values = {1,1,1,1,1}"} {
		file := saveENVIWith(t, line)
		_, err := tryRotate(t, defaults, file)
		wantError(t, err, "values for 4 bands", "--bands")
		checkFit(t, rotate(t, choosing(t, "1-4"), file).Model, fourBands(), nil)
	}
	result := fit(t, saveENVIWith(t, "wavelength = {400, 500, 600, 700, 800}"))
	wantNote(t, result.Notes, "header", "has 5 values for 4 bands")
	if got := result.Model.Bands[0].Wavelength; got.Set {
		t.Fatalf("took the wavelength %v from a list for other bands", got)
	}
}

var keysAfterFirstRelease = regexp.MustCompile(`,\s*"(scale_from|given_nodata)":\s*"[^"]*"`)

// asFirstRelease takes from a saved file the keys that release 0.1.0 did not write.
func asFirstRelease(t *testing.T, name string) string {
	return write(t, temp(t, "old.json"), keysAfterFirstRelease.ReplaceAllString(string(must(os.ReadFile(name))(t)), ""))
}

// Release 0.1.0 saw in each file what the plain raster beside it declares.
func TestFitsOfTheFirstReleaseKeepTheirScores(t *testing.T) {
	for file, seen := range map[string]*synthetic.Raster{
		saveENVIWith(t, "reflectance scale factor = 10000"): fourBands(),
		saveMODIS(t, "MOD13A1"):                             scaled(fourBands(), 10000, 0),
		savePages(t, fourBands()):                           fourBands().Pick(0),
	} {
		job := withClasses(3)
		job.Rotation.Keep = transform.First(1)
		made := rotate(t, job, save(t, seen))
		old := asFirstRelease(t, made.Stats)
		for _, stats := range []string{old, must(tryMerge(t, old))(t).Stats} {
			checkScores(t, must(tryApply(t, stats, file))(t), seen, nil)
		}
		classes := must(tryClassify(t, asFirstRelease(t, made.Classes.SignatureFile), pipeline.Labelling{}, file))(t)
		samePixels(t, load(t, classes.Raster), load(t, made.Classes.Raster), 0)
	}
	old := asFirstRelease(t, fit(t, save(t, scaled(scene(4, pixel.Uint8).Crop(image.Rect(0, 0, 9, 9)), 10000, 0))).Stats)
	_, err := tryMerge(t, old, fit(t, saveMODIS(t, "MOD13A1")).Stats)
	wantError(t, err, "0.1.0", "again")
}

func savePages(t *testing.T, r *synthetic.Raster) string {
	name := save(t, r.Pick(0), "COMPRESS=LZW")
	for b := 1; b < len(r.Bands); b++ {
		check(t, r.Pick(b).Write(name, "GTiff", "APPEND_SUBDATASET=YES"))
	}
	return name
}

func TestPagesOfOneSizeAreBands(t *testing.T) {
	r := fourBands()
	name, preview := savePages(t, r), r.Crop(image.Rect(0, 0, 9, 9))
	check(t, preview.Write(name, "GTiff", "APPEND_SUBDATASET=YES"))
	checkFit(t, fit(t, name).Model, r, nil)
	checkFit(t, fit(t, "GTIFF_DIR:2:"+name).Model, r.Pick(1), nil)

	name = save(t, preview)
	check(t, r.Write(name, "GTiff", "APPEND_SUBDATASET=YES"))
	_, err := tryRotate(t, defaults, name)
	wantError(t, err, "GTIFF_DIR:2:")
}

func TestCategoriesAreNotBands(t *testing.T) {
	r := scene(4, pixel.Uint8)
	measured := save(t, r.Pick(0, 1, 2))
	const colours = `<ColorInterp>Palette</ColorInterp><ColorTable><Entry c1="0" c2="0" c3="0"/><Entry c1="%d" c2="1" c3="1"/></ColorTable>`
	for declared, isLabel := range map[string]bool{
		`<CategoryNames><Category/><Category>water</Category></CategoryNames>`: true,
		`<Metadata><MDI key="flag_meanings">water forest</MDI></Metadata>`:     true,
		fmt.Sprintf(colours, 255): true,
		fmt.Sprintf(colours, 1):   false, // a ramp of greys
	} {
		cover := save(t, r.Pick(3))
		write(t, cover+".aux.xml", `<PAMDataset><PAMRasterBand band="1">`+declared+`</PAMRasterBand></PAMDataset>`)
		checkFit(t, rotate(t, choosing(t, "1-4"), measured, cover).Model, r, nil)
		if !isLabel {
			checkFit(t, fit(t, measured, cover).Model, r, nil)
			continue
		}
		checkFit(t, fit(t, cover, measured).Model, r.Pick(0, 1, 2), nil)
		checkScores(t, must(tryApply(t, fit(t, measured).Stats, cover, measured))(t), r.Pick(0, 1, 2), nil)
		_, err := tryRotate(t, defaults, cover)
		wantError(t, err, "not measurements", "--bands")
	}
}

// saveBands writes a file for each band into one folder.
func saveBands(t *testing.T, r *synthetic.Raster, names ...string) (files []string) {
	folder := t.TempDir()
	for b, name := range names {
		files = append(files, filepath.Join(folder, name+".tif"))
		put(t, r.Pick(b), files[b], "GTiff")
	}
	return files
}

func TestOutputsThatAPatternCatches(t *testing.T) {
	r := fourBands()
	files := saveBands(t, r, "blue", "green", "nir", "red")
	folder := filepath.Dir(files[0])
	glob := func() []string { return must(filepath.Glob(filepath.Join(folder, "*.tif")))(t) }
	check(t, os.Rename(must(tryAnomaly(t, pipeline.AnomalyJob{}, files...))(t).Raster, filepath.Join(folder, "odd.tif")))
	job := withClasses(3)
	job.Output.File = filepath.Join(folder, "pc.tif")
	made := rotate(t, job, files...)

	checkFit(t, fit(t, glob()...).Model, r, nil)
	checkScores(t, must(tryApply(t, made.Stats, glob()...))(t), r, nil)
	if got := len(fit(t, made.Raster, files[0]).Model.Bands); got != len(made.Components)+1 {
		t.Fatalf("components stacked with a layer gave %d bands", got)
	}
	check(t, os.Remove(made.Raster))
	_, err := tryRotate(t, defaults, glob()...)
	wantError(t, err, "odd.tif", "--bands")
}

func TestApplyFindsFilesInAnotherOrder(t *testing.T) {
	r := fourBands()
	now := saveBands(t, r, "now_bio1", "now_bio5", "now_bio12", "now_bio17")
	later := saveBands(t, r.Pick(0, 2, 3, 1), "ssp5_bio1", "ssp5_bio12", "ssp5_bio17", "ssp5_bio5")
	applied := must(tryApply(t, fit(t, now...).Stats, later...))(t)
	checkScores(t, applied, r, nil)
	wantNote(t, applied.Notes, "matched", "by file name")
}

func TestNeighboursAreNotBands(t *testing.T) {
	whole := save(t, at(t, fourBands(), 10, 0, 0))
	neighbour := save(t, at(t, fourBands(), 10, 10*(width-8), 0))
	_, err := tryRotate(t, defaults, whole, neighbour)
	wantError(t, err, "barely overlap", "mosaic")
	strip := rotate(t, viewing(raster.View{Window: image.Rect(0, 0, 8, height)}), whole, neighbour)
	plot := save(t, at(t, fourBands().Crop(image.Rect(0, 0, 6, 5)), 10, 100, 100))
	got := []float64{float64(strip.Model.Count), float64(fit(t, whole, plot).Model.Count), float64(fit(t, plot, whole).Model.Count)}
	near(t, "pixels", got, []float64{8 * height, 30, 30}, 0)
}

func TestASavedFitsNoDataHolds(t *testing.T) {
	const fill, declared = 77, 200
	unmarked := func() *synthetic.Raster {
		return fourBands().Map(func(_, x, y int, v float64) float64 {
			if left(x, y) {
				return fill
			} else if v == fill {
				return v + 1
			}
			return v
		})
	}
	given := raster.NoData{Replace: true, Value: bands.Some(fill)}
	job, clusterJob := withClasses(3), threeClasses
	job.Input.NoData, clusterJob.Input.NoData = given, given
	file := save(t, unmarked())
	made := rotate(t, job, file)
	wantSchema(t, made.Stats)

	next := punch(unmarked(), 0, declared, speckles).WithNoData(declared)
	nextFile, valid := save(t, next), func(x, y int) bool { return !left(x, y) && !speckles(x, y) }
	old := asFirstRelease(t, made.Stats)
	var applied *pipeline.Result
	for _, stats := range []string{made.Stats, old, must(tryMerge(t, made.Stats))(t).Stats, must(tryMerge(t, old))(t).Stats} {
		applied = must(tryApply(t, stats, nextFile))(t)
		checkScores(t, applied, next, valid)
		wantNote(t, applied.Notes, "nodata-inherited", "77")
	}
	ofBands := must(tryCluster(t, clusterJob, file))(t).SignatureFile
	ofComponents := must(tryCluster(t, threeClasses, made.Raster))(t).SignatureFile
	for _, signatures := range []string{
		made.Classes.SignatureFile, asFirstRelease(t, made.Classes.SignatureFile), ofBands, asFirstRelease(t, ofBands), ofComponents,
	} {
		if got := must(tryClassify(t, signatures, pipeline.Labelling{}, nextFile))(t).Pixels.Valid; got != applied.Pixels.Valid {
			t.Fatalf("%s labelled %d pixels, want %d", signatures, got, applied.Pixels.Valid)
		}
	}
}

func TestInverseUndoesTheOrientationOfApply(t *testing.T) {
	r := scene(4, pixel.Uint8)
	file := save(t, r)
	stats, orient := fit(t, file).Stats, selection(t, "2")
	applied := must(pipeline.Apply(t.Context(), pipeline.ApplyJob{
		Stats: stats, Orient: orient, Input: pipeline.Input{Files: []string{file}}, Output: pipeline.Output{File: temp(t, "pc.tif")},
	}))(t)
	bare := load(t, applied.Raster)
	if slices.EqualFunc(applied.Model.Eigenvectors, must(pipeline.ReadStats(stats))(t).Eigenvectors, slices.Equal) {
		t.Fatal("no sign has changed")
	}
	bare.Metadata = nil
	for b := range bare.Bands {
		bare.Bands[b].Metadata = nil
	}
	samePixels(t, invert(t, pipeline.InverseJob{Stats: stats}, save(t, bare)), r, 0)
	for b := range bare.Bands {
		bare.Bands[b].Description = ""
	}
	samePixels(t, invert(t, pipeline.InverseJob{Stats: stats, Orient: orient}, save(t, bare)), r, 0)
}
