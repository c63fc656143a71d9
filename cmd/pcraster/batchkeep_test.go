package main

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"pcraster/batch"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

// editInPlace changes a byte of a file, keeps its size, gives it that time, and returns its content.
func editInPlace(t *testing.T, name string, modified time.Time) []byte {
	t.Helper()
	content := bytesOf(t, name)
	content[len(content)/2] ^= 1
	noError(t, os.WriteFile(name, content, 0o666))
	noError(t, os.Chtimes(name, time.Time{}, modified))
	return content
}

func modifiedAt(t *testing.T, name string) time.Time {
	t.Helper()
	info, err := os.Stat(name)
	noError(t, err)
	return info.ModTime()
}

func wantRefusal(t *testing.T, line, cause string) {
	t.Helper()
	if _, stderr := command(t, 1, "batch "+line); !strings.Contains(stderr, cause) {
		t.Errorf("batch %s: want %q in\n%s", line, cause, stderr)
	}
}

func wantContent(t *testing.T, name string, want []byte) {
	t.Helper()
	if !bytes.Equal(bytesOf(t, name), want) {
		t.Errorf("%s was replaced", name)
	}
}

func TestBatchSparesEveryEditedOutput(t *testing.T) {
	const each, shared = "--out-dir out --classes 3 --report .txt a.tif ", "--basis shared --out-dir out --classes 3 --report .txt a.tif "
	for line, names := range map[string][]string{
		each:                    {"a.tif", "a.stats.json", "a.classes.tif", "a.classes.qml", "a.signatures.json", "a.txt"},
		each + "--format ENVI ": {"a.hdr"},
		shared:                  {"a.classes.tif", "shared.stats.json", "shared.signatures.json", "shared.txt", "parts/a.sample"},
	} {
		for _, name := range names {
			withChips(t, "a.tif")
			command(t, 0, "batch "+line)
			name = "out/" + name
			edited := editInPlace(t, name, modifiedAt(t, name)) // only the content shows it
			for range 2 {
				wantRefusal(t, line+"--bands 1-3", name+" was changed")
			}
			wantContent(t, name, edited)
			command(t, 0, "batch "+line+"--bands 1-3 --overwrite")
			wantBatch(t, [4]int{0, 1, 0, 0}, line+"--bands 1-3")
		}
	}
}

func TestBatchSparesAnEditThatComesDuringTheWork(t *testing.T) {
	withChips(t, "a.tif")
	wantBatch(t, [4]int{1, 0, 0, 0}, "--basis shared --out-dir out a.tif")
	var edited []byte
	job := batch.Job{Scenes: []string{"a.tif"}, OutDir: "out", Shared: true}
	job.Finished = func(batch.Outcome) { edited = editInPlace(t, "out/shared.stats.json", time.Now().Add(time.Hour)) }
	if _, err := batch.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "was changed") {
		t.Error(err)
	}
	wantContent(t, "out/shared.stats.json", edited)
}

func TestBatchTellsAnEditFromWhatAViewerAdds(t *testing.T) {
	withChips(t, "a.tif")
	const line = "--out-dir out --classes 3 a.tif "
	const statistics = `<Metadata><MDI key="STATISTICS_MEAN">2</MDI></Metadata><Histograms><HistItem/></Histograms></PAMRasterBand>`
	wantBatch(t, [4]int{1, 0, 0, 0}, line)
	description := "<Description>" + reopen(t, "out/a.tif").Bands[0].Description + "</Description>" // GDAL repeats it
	legend := strings.Replace(string(bytesOf(t, "out/a.classes.tif.aux.xml")), "</PAMRasterBand>", statistics, 1)
	noError(t, os.WriteFile("out/a.classes.tif.aux.xml", []byte(legend), 0o666))
	noError(t, os.WriteFile("out/a.tif.aux.xml", []byte(`<PAMDataset><PAMRasterBand band="1">`+description+statistics+`</PAMDataset>`), 0o666))
	noError(t, os.WriteFile("out/a.tif.ovr", bytesOf(t, "a.tif"), 0o666))
	noError(t, os.Chtimes("out/a.tif", time.Time{}, time.Now().Add(time.Hour))) // as in a copy of the folder
	wantBatch(t, [4]int{0, 1, 0, 0}, line)
	wantBatch(t, [4]int{1, 0, 0, 0}, line+"--bands 1-3")

	for _, edit := range [][2]string{
		{"out/a.classes.tif.aux.xml", strings.Replace(legend, "Class 1", "Water", 1)},
		{"out/a.tif.aux.xml", `<PAMDataset><SRS>EPSG:32633</SRS></PAMDataset>`},
		{"out/a.tif.aux.xml", `<PAMDataset><PAMRasterBand band="1"><Description>Brightness</Description></PAMRasterBand></PAMDataset>`},
		{"out/a.tif.msk", "a mask"},
	} {
		name, text := edit[0], edit[1]
		noError(t, os.WriteFile(name, []byte(text), 0o666))
		wantRefusal(t, line, name+" was changed")
		wantContent(t, name, []byte(text))
		noError(t, os.Remove(name))
	}
}

// asFirstRelease rewrites the records in out as 0.1.0 kept them: without ledgers, and with empty marks for shared files.
func asFirstRelease(t *testing.T) {
	noError(t, filepath.WalkDir("out", func(name string, _ fs.DirEntry, err error) error {
		var content []byte
		switch filepath.Base(filepath.Dir(name)) {
		case "owned":
			noError(t, os.WriteFile(name, nil, 0o666))
			return os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour))
		case "records":
			for line := range bytes.Lines(bytesOf(t, name)) {
				var fields map[string]json.RawMessage
				noError(t, json.Unmarshal(line, &fields))
				delete(fields, "written")
				content, err = json.Marshal(fields)
			}
			noError(t, os.WriteFile(name, append(content, '\n'), 0o666))
		}
		return err
	}))
}

func TestBatchResumesAFolderOfTheFirstRelease(t *testing.T) {
	const line = "--basis shared --classes 3 --out-dir out a.tif b.tif "
	for _, edited := range []string{"", "out/a.classes.tif", "out/a.classes.qml", "out/shared.signatures.json"} {
		withChips(t, "a.tif", "b.tif", "c.tif")
		wantBatch(t, [4]int{2, 0, 0, 0}, line)
		asFirstRelease(t)
		if edited == "" {
			wantBatch(t, [4]int{0, 2, 0, 0}, line)
			wantBatch(t, [4]int{3, 0, 0, 0}, line+"c.tif")
			continue
		}
		content := editInPlace(t, edited, time.Now().Add(time.Minute))
		wantRefusal(t, line+"c.tif", edited+" was changed")
		wantContent(t, edited, content)
	}
}

// wantOneBasis checks that the rasters of just those scenes are in out, and as apply makes them from the shared basis.
func wantOneBasis(t *testing.T, scenes ...string) {
	t.Helper()
	if rasters, _ := filepath.Glob("out/*.tif"); len(rasters) != len(scenes) {
		t.Errorf("the rasters are %v, want those of %v", rasters, scenes)
	}
	for _, scene := range scenes {
		command(t, 0, "apply --overwrite --stats out/shared.stats.json "+scene+" alone.tif")
		wantSamePixels(t, "out/"+scene, reopen(t, "alone.tif"), 0)
	}
}

func TestAFolderKeepsOneBasis(t *testing.T) {
	withChips(t, "a.tif", "b.tif", "c.tif")
	const shared = "--basis shared --out-dir out "
	wantBatch(t, [4]int{2, 0, 0, 0}, shared+"a.tif b.tif")
	command(t, 0, "fit c.tif other.json")
	for _, line := range []string{
		shared + "c.tif", shared + "a.tif", shared + "--overwrite a.tif c.tif", shared + "--mask out/a.tif --whiten a.tif b.tif",
		"--out-dir out c.tif", "--out-dir out --stats other.json c.tif", "stretch --bands 1-3 --out-dir out c.tif",
	} {
		wantRefusal(t, line, "basis")
		wantOneBasis(t, "a.tif", "b.tif")
	}
	wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir out --stats out/shared.stats.json c.tif")
	wantBatch(t, [4]int{0, 2, 0, 0}, shared+"a.tif b.tif")
	wantBatch(t, [4]int{3, 0, 0, 0}, shared+"a.tif b.tif c.tif")
	wantOneBasis(t, "a.tif", "b.tif", "c.tif")
	if left, _ := filepath.Glob("out/superseded*"); left != nil {
		t.Errorf("%v is left", left)
	}

	raster, basis := bytesOf(t, "out/c.tif"), bytesOf(t, "out/shared.stats.json")
	noError(t, os.Truncate("c.tif", 100))
	if stderr := wantBatch(t, [4]int{2, 0, 0, 1}, shared+"a.tif b.tif c.tif"); !strings.Contains(stderr, "superseded-1") {
		t.Error(stderr)
	}
	wantOneBasis(t, "a.tif", "b.tif")
	wantContent(t, "out/superseded-1/c.tif", raster)
	wantContent(t, "out/superseded-1/shared.stats.json", basis)
}

func TestAnInterruptedChangeOfBasisLeavesNoOldRaster(t *testing.T) {
	withChips(t, "a.tif", "b.tif", "c.tif")
	wantBatch(t, [4]int{2, 0, 0, 0}, "--basis shared --out-dir out b.tif c.tif")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := batch.Job{Scenes: []string{"a.tif", "b.tif", "c.tif"}, OutDir: "out", Shared: true}
	job.Each.Threads = 1
	job.Finished = func(o batch.Outcome) {
		if !o.Fitting {
			cancel()
		}
	}
	job.Scenes = append(job.Scenes, "0-gone.tif") // it fails at once, before the others are written
	if _, err := batch.Run(ctx, job); err == nil {
		t.Fatal("it was not interrupted")
	}
	wantOneBasis(t)
	wantBatch(t, [4]int{3, 0, 0, 0}, "--basis shared --out-dir out a.tif b.tif c.tif")
	wantOneBasis(t, "a.tif", "b.tif", "c.tif")
}

// The last band is the sum of two others, so a right filling restores it, and the basis is that of the whole scenes.
func TestSharedBasisFillsAnEmptyBand(t *testing.T) {
	t.Chdir(t.TempDir())
	sources := []*synthetic.Raster{chip(0), chip(1), chip(2)}
	whole := synthetic.New(135, 31, 4, pixel.Float32, func(b, x, y int) float64 {
		value := func(b int) float64 { return sources[x/45].Bands[b].Values[y*45+x%45] + float64(x/45*20) }
		if b == 3 {
			return value(0) + value(1)
		}
		return value(b)
	})
	for i, name := range []string{"a.tif", "b.tif", "c.tif"} {
		put(t, name, whole.Crop(image.Rect(45*i, 0, 45*i+45, 31)).Map(func(b, _, _ int, v float64) float64 {
			if b == 3 && i > 0 { // most scenes lack it
				return math.NaN()
			}
			return v
		}))
	}
	const line = "--basis shared --gaps fill --components 2 --classes 3 --out-dir out a.tif b.tif c.tif"
	if stderr := wantBatch(t, [4]int{3, 0, 0, 0}, line); strings.Contains(stderr, "left out") {
		t.Error(stderr)
	}
	model, err := pipeline.ReadStats("out/shared.stats.json")
	noError(t, err)
	if model.Count != 135*31 || len(model.Mean) != 4 {
		t.Fatalf("the basis has %d pixels of %d bands", model.Count, len(model.Mean))
	}
	for b, band := range whole.Bands {
		if want := stat.Mean(band.Values, nil); math.Abs(model.Mean[b]-want) > 1 {
			t.Errorf("band %d has the mean %v, want %v", b+1, model.Mean[b], want)
		}
	}
	wantBatch(t, [4]int{0, 3, 0, 0}, line)
}
