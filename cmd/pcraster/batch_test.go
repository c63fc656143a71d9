package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"pcraster/batch"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

func chip(seed int) *synthetic.Raster {
	return synthetic.Correlated(45, 31, 4, pixel.Uint16, uint64(seed))
}

// withChips moves to an empty folder with those scenes, each different.
func withChips(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for i, name := range names {
		noError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		put(t, name, chip(i))
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bytesOf(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	noError(t, err)
	return data
}

// wantBatch runs a batch and checks how many scenes were done, skipped, empty and failed.
func wantBatch(t *testing.T, want [4]int, flags string) (stderr string) {
	t.Helper()
	stdout, stderr := command(t, min(1, want[3]), "batch --json --threads 2 "+flags)
	var r batch.Result
	noError(t, json.Unmarshal([]byte(stdout), &r))
	if got := [4]int{r.Done, r.Skipped, r.Empty, r.Failed}; got != want {
		t.Fatalf("batch %s: done, skipped, empty and failed are %v, want %v\n%s", flags, got, want, stderr)
	}
	return stderr
}

func recordsInOut(t *testing.T) map[string]batch.Record {
	t.Helper()
	records := map[string]batch.Record{}
	for line := range bytes.Lines(bytesOf(t, "out/batch.jsonl")) {
		var r batch.Record
		noError(t, json.Unmarshal(line, &r))
		records[r.Scene+r.Window] = r
	}
	return records
}

func wantSamePixels(t *testing.T, name string, want *synthetic.Raster, tolerance float64) {
	t.Helper()
	got := reopen(t, name)
	near := func(a, b float64) bool { return math.Abs(a-b) <= tolerance || math.IsNaN(a) && math.IsNaN(b) }
	if !slices.EqualFunc(got.Bands, want.Bands, func(a, b synthetic.Band) bool { return slices.EqualFunc(a.Values, b.Values, near) }) {
		t.Errorf("%s has other pixels than expected", name)
	}
}

// wantAsAlone compares a batch's output with the main job's on that scene.
func wantAsAlone(t *testing.T, output, flagsAndScene string) {
	t.Helper()
	command(t, 0, "--overwrite "+flagsAndScene+" alone.tif")
	wantSamePixels(t, output, reopen(t, "alone.tif"), 0)
}

func TestBatchGoesOnPastBadScenes(t *testing.T) {
	withChips(t, "a.tif", "cut.tif", "z.tif")
	noError(t, os.Truncate("cut.tif", 4000))
	put(t, "blank.tif", chip(0).Map(func(_, _, _ int, _ float64) float64 { return 7 }).WithNoData(7))
	const line = "--out-dir out --components 2 --classes 3 --confidence sure.tif a.tif blank.tif cut.tif gone.tif z.tif"
	if stderr := wantBatch(t, [4]int{2, 0, 1, 2}, line); !strings.Contains(stderr, "failed: cut.tif") {
		t.Errorf("the bad scene is not named:\n%s", stderr)
	}
	records := recordsInOut(t)
	if cut := records["cut.tif"]; cut.Status != batch.Failed || !strings.Contains(cut.Reason, "truncated") || records["blank.tif"].Status != batch.Empty {
		t.Errorf("the records are %+v", records)
	}
	if rasters, _ := filepath.Glob("out/*.tif"); fmt.Sprint(rasters) != "[out/a.classes.tif out/a.sure.tif out/a.tif out/z.classes.tif out/z.sure.tif out/z.tif]" {
		t.Errorf("the rasters are %v", rasters)
	}
	wantAsAlone(t, "out/z.tif", "--components 2 --classes 3 z.tif")
	wantSamePixels(t, "out/z.classes.tif", reopen(t, "alone.classes.tif"), 0)
	put(t, "cut.tif", chip(1))
	wantBatch(t, [4]int{1, 3, 0, 1}, line)
}

func TestBatchNamesAFailedSceneOnce(t *testing.T) {
	withChips(t, "a.tif", "cut.tif")
	noError(t, os.Truncate("cut.tif", 4000))
	stderr := wantBatch(t, [4]int{1, 0, 0, 2}, "--out-dir out a.tif cut.tif gone.tif")
	if !strings.Contains(stderr, "failed: gone.tif: cannot open it: file does not exist") || strings.Count(stderr, "cut.tif") != 1 {
		t.Errorf("the failures are:\n%s", stderr)
	}
}

func TestBatchRedoesExactlyWhatChanged(t *testing.T) {
	withChips(t, "a.tif", "b.tif", "c.tif", "mask.tif")
	all, none, one := [4]int{3, 0, 0, 0}, [4]int{0, 3, 0, 0}, [4]int{1, 2, 0, 0}
	const line = "--out-dir out --mask mask.tif a.tif b.tif c.tif "
	wantBatch(t, all, line)
	wantBatch(t, none, "--out-dir out/ --memory 300 --mask mask.tif ./c.tif b.tif a.tif a.tif")
	for _, change := range []func() error{
		func() error { return os.Chtimes("a.tif", time.Time{}, time.Now().Add(-time.Hour)) },
		func() error {
			return os.WriteFile("b.tif.aux.xml", []byte(`<PAMDataset><PAMRasterBand band="1"><NoDataValue>30</NoDataValue></PAMRasterBand></PAMDataset>`), 0o666)
		},
		func() error { return os.Truncate("out/c.tif", 0) },
		func() error { return os.Remove("out/a.stats.json") },
	} {
		noError(t, change())
		wantBatch(t, one, line)
	}
	noError(t, os.Chtimes("mask.tif", time.Time{}, time.Now().Add(-time.Hour)))
	for _, flags := range []string{"", "--components 99%", "--components 50%", "--components kaiser", "--bands 1-3", "--bands 2-4", "--nodata 0", "--nodata none"} {
		wantBatch(t, all, line+flags)
	}
	for _, step := range []struct {
		scene string
		want  [4]int
	}{{"a.tif", all}, {"a.tif", none}, {"c.tif", all}} {
		command(t, 0, "fit --overwrite "+step.scene+" basis.json")
		wantBatch(t, step.want, line+"--stats basis.json")
	}
}

func TestBatchResumesAfterASignal(t *testing.T) {
	withChips(t, "chip.tif")
	const count = 150
	var list []string
	for i := range count {
		list = append(list, fmt.Sprintf("%03d.tif", i))
		noError(t, os.Symlink("chip.tif", list[i]))
	}
	noError(t, os.WriteFile("list", []byte(strings.Join(list, "\n")), 0o666))
	for i, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		process := exec.CommandContext(t.Context(), os.Args[0], "batch", "--out-dir", "out", "--from", "-", "--threads", "2")
		process.Env, process.Stdin = append(os.Environ(), "PCRASTER_TEST_MAIN=1"), bytes.NewReader(bytesOf(t, "list"))
		noError(t, process.Start())
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
			if _, err := os.Stat("out/" + list[5+40*i]); err == nil {
				break
			}
		}
		noError(t, process.Process.Signal(signal))
		if _ = process.Wait(); process.ProcessState.ExitCode() != []int{143, -1}[i] {
			t.Fatalf("after %v: %v", signal, process.ProcessState)
		}
	}
	if left, _ := filepath.Glob("out/.batch/work/*"); left == nil {
		t.Fatal("the killed run left nothing to clear")
	}
	finished := 0
	journals, _ := filepath.Glob("out/.batch/records/*")
	for _, journal := range journals {
		finished += bytes.Count(bytesOf(t, journal), []byte(`"status":"done"`))
	}
	wantBatch(t, [4]int{count - finished, finished, 0, 0}, "--out-dir out --from list")
	if left, _ := filepath.Glob("out/.batch/work/*"); left != nil || len(recordsInOut(t)) != count {
		t.Errorf("%v are left, or records are missing", left)
	}
	command(t, 0, "chip.tif alone.tif")
	want := reopen(t, "alone.tif")
	for _, name := range list {
		wantSamePixels(t, "out/"+name, want, 0)
	}
}

func TestBatchKeepsNamesApart(t *testing.T) {
	scenes := []string{"june/s.tif", "july/s.tif", "may/S.tiff", "june/t.tif", "july/t.tif", "june/t.classes.tif"}
	withChips(t, scenes...)
	wantBatch(t, [4]int{4, 0, 0, 0}, "--out-dir out "+strings.Join(scenes[:4], " "))
	wantBatch(t, [4]int{2, 0, 0, 0}, "--out-dir out "+strings.Join(scenes[4:], " "))
	wantBatch(t, [4]int{0, 6, 0, 0}, "--out-dir out "+strings.Join(scenes, " "))
	records := recordsInOut(t)
	for _, scene := range scenes {
		wantAsAlone(t, "out/"+records[scene].Name+".tif", scene)
	}
	if records["june/t.tif"].Name != "t" || records["june/t.classes.tif"].Name == "t.classes" {
		t.Errorf("the records are %+v", records)
	}
}

func TestBatchSparesFilesThatAreNotItsOwn(t *testing.T) {
	withChips(t, "in/a.tif", "out/a.tif")
	before := bytesOf(t, "out/a.tif")
	wantBatch(t, [4]int{0, 0, 0, 1}, "--out-dir out in/a.tif")
	wantBatch(t, [4]int{0, 0, 0, 1}, "--out-dir out in/a.tif")
	command(t, 1, "batch --overwrite --out-dir out in/a.tif out/a.tif")
	if !bytes.Equal(before, bytesOf(t, "out/a.tif")) {
		t.Fatal("the file was replaced")
	}
	wantBatch(t, [4]int{1, 0, 0, 0}, "--overwrite --out-dir out in/a.tif")
}

func TestBatchReadsListsAsPeopleSaveThem(t *testing.T) {
	withChips(t, "my scenes/São Tomé.tif", "東京 1.tif", "-x.tif")
	noError(t, os.WriteFile("list", []byte("\ufeffmy scenes/São Tomé.tif\r\n\r\n  \r\n# the rest\r\n\"東京 1.tif\" \r\n-x.tif"), 0o666))
	wantBatch(t, [4]int{3, 0, 0, 0}, "--out-dir out --from list")
	reopen(t, "out/São Tomé.tif")
	reopen(t, "out/東京 1.tif")
	noError(t, os.WriteFile("list", []byte("a.tif\nS\xe3o.tif\n"), 0o666))
	if _, stderr := command(t, 1, "batch --out-dir out --from list"); !strings.Contains(stderr, "line 2: it is not UTF-8") {
		t.Error(stderr)
	}
}

func TestSharedBasisLeavesOutOtherBands(t *testing.T) {
	withChips(t, "b.tif")
	put(t, "a.tif", chip(9).Pick(0, 1, 2)) // first, and yet it must not decide
	flat := put(t, "c.tif", chip(1).Map(func(b, _, _ int, v float64) float64 { return []float64{v, v, v, 5}[b] }))
	const line = "--out-dir out --basis shared --matrix correlation --components 2 --classes 3 a.tif b.tif c.tif"
	if stderr := wantBatch(t, [4]int{2, 0, 0, 1}, line); !strings.Contains(stderr, "left out of the basis") || !strings.Contains(stderr, "failed: a.tif") {
		t.Error(stderr)
	}
	// The main job on a mosaic of the two gives the expected scores.
	halves := []*synthetic.Raster{chip(0), flat}
	put(t, "both.tif", synthetic.New(90, 31, 4, pixel.Uint16, func(b, x, y int) float64 { return halves[x/45].Bands[b].Values[y*45+x%45] }))
	command(t, 0, "--matrix correlation --components 2 both.tif alone.tif")
	wantSamePixels(t, "out/c.tif", reopen(t, "alone.tif").Crop(image.Rect(45, 0, 90, 31)), 1e-5)
	wantBatch(t, [4]int{0, 2, 0, 1}, line)
}

func TestThreeStagesOfAMosaicEqualOneMachine(t *testing.T) {
	inFolder(t)
	windows := []image.Rectangle{image.Rect(0, 0, 50, 70), image.Rect(50, 0, 90, 33), image.Rect(50, 33, 90, 70)}
	const scene = " --window 0,0,50,70 --window 50,0,40,33 --window 50,33,40,37 in.tif"
	atOnce := func(flags string, shards ...string) {
		// As processes, which shards are: the flag parser cannot run twice at once in one.
		var running sync.WaitGroup
		for _, shard := range shards {
			cmd := program(t, ":", "batch --shard "+shard+flags+scene)
			running.Go(func() {
				if message, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("shard %s: %v\n%s", shard, err, message)
				}
			})
		}
		running.Wait()
	}
	atOnce(" --fit-only --out-dir parts", "1/2", "2/2")
	command(t, 0, "merge --components 3 --classes 4 parts basis.json")
	atOnce(" --stats basis.json --signatures basis.signatures.json --components 3 --out-dir out", "0/3", "1/3", "2/3")
	wantBatch(t, [4]int{3, 0, 0, 0}, "--basis shared --components 3 --classes 4 --out-dir one"+scene)
	wantBatch(t, [4]int{1, 0, 0, 0}, "--signatures basis.signatures.json --out-dir whole in.tif")
	command(t, 0, "--components 3 in.tif whole.tif")
	for _, w := range windows {
		name := fmt.Sprintf("/in_%d_%d_%d_%d", w.Min.X, w.Min.Y, w.Dx(), w.Dy())
		wantSamePixels(t, "out"+name+".tif", reopen(t, "whole.tif").Crop(w), 1e-3)
		wantSamePixels(t, "out"+name+".classes.tif", reopen(t, "whole/in.classes.tif").Crop(w), 0)
		wantSamePixels(t, "out"+name+".tif", reopen(t, "one"+name+".tif"), 0)
		wantSamePixels(t, "out"+name+".classes.tif", reopen(t, "one"+name+".classes.tif"), 0)
	}
	if records := recordsInOut(t); len(records) != 3 {
		t.Errorf("the log has %v", records)
	}
	noError(t, os.Rename("parts/in_0_0_50_70.sample", "parts/in_50_0_40_33.sample"))
	if _, stderr := command(t, 1, "merge --classes 4 parts/in_50_0_40_33.stats.json other.json"); !strings.Contains(stderr, "belongs to other statistics") {
		t.Error(stderr)
	}
}

// The second scene has the first one's kind of values, stored in another order and with another scale.
func TestPooledSamplesFollowBandsAndScales(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, scale := range []float64{0.5, 0.25} {
		r := chip(i).Map(func(b, _, _ int, v float64) float64 { return (v + float64(100*b) - float64(i)) / scale })
		for b := range r.Bands {
			r.Bands[b].Description, r.Bands[b].Scale, r.Bands[b].Offset = fmt.Sprint("name", b), scale, float64(i)
		}
		put(t, fmt.Sprint(i, ".tif"), r.Pick([][]int{{0, 1, 2, 3}, {3, 1, 0, 2}}[i]...))
	}
	wantBatch(t, [4]int{2, 0, 0, 0}, "--basis shared --classes 1 --out-dir out 0.tif 1.tif")
	model, err := pipeline.ReadStats("out/shared.stats.json")
	noError(t, err)
	signatures, err := pipeline.ReadSignatures("out/shared.signatures.json")
	noError(t, err)
	// One class of all pixels has the scores' own moments.
	for i, class := 0, signatures.Classes[0]; i < 4; i++ {
		if class.Count != 2*45*31 || math.Abs(class.Mean[i]) > 1e-9 || math.Abs(class.Covariance[i][i]-model.Eigenvalues[i]) > 1e-6 {
			t.Fatalf("the class is %+v, and the eigenvalues %v", []float64{float64(class.Count), class.Mean[i], class.Covariance[i][i]}, model.Eigenvalues)
		}
	}
}

func TestBatchOfRemoteScenes(t *testing.T) {
	withChips(t, "a.tif")
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir out "+server.URL+"/a.tif?sig=secret1")
	wantBatch(t, [4]int{0, 1, 0, 0}, "--out-dir out "+server.URL+"/a.tif?sig=secret2")
	for _, name := range []string{"out/batch.jsonl", "out/.batch/records/a.jsonl", "out/a.stats.json"} {
		if bytes.Contains(bytesOf(t, name), []byte("secret")) {
			t.Errorf("%s holds the credential", name)
		}
	}
}

func TestBatchRefusesWrongUsage(t *testing.T) {
	withChips(t, "a.tif")
	for flags, hint := range map[string]string{
		"--basis shared --shard 1/2":                   "pcraster merge",
		"--shard 3/2":                                  "I/N",
		"--from list":                                  "one of the two",
		"--fit-only --classes 3":                       "give it to merge",
		"--fit-only --type uint8":                      "--type does not apply",
		"--stats s.json --whiten":                      "--whiten does not apply",
		"--stats s.json --reject 0.1":                  "needs --classes",
		"--classes 3 --confidence x/c.tif":             "cannot have a folder",
		"--report .png --preview .png":                 "both be NAME.png",
		"--basis shared --classes 3 --confidence .tif": "both be NAME.tif",
		"--classes 3 --confidence classes.img":         "both be NAME.classes.qml",
		"--format ENVI --classes 3 --probability .bil": "both be NAME.hdr",
		"--method mnf --gaps fill":                     "no noise",
		"--format nothing":                             "--format",
		"--fit-only --window 0,0,9,9 --window 8,8,9,9": "overlaps",
	} {
		if _, stderr := command(t, 2, "batch --out-dir out a.tif "+flags); !strings.Contains(stderr, hint) {
			t.Errorf("%s: %s", flags, stderr)
		}
	}
	if written, _ := filepath.Glob("out/a.*"); written != nil {
		t.Errorf("%v were written", written)
	}
}

// Two windows of a scene under a shared basis must give the main job's scores on the whole. The
// tolerance is a share of their spread: MNF lacks the pairs across the seam, and ICA and filling are iterative.
func TestBatchTakesEveryMethod(t *testing.T) {
	r := inFolder(t)
	put(t, "holes.tif", r.Map(func(b, x, y int, v float64) float64 {
		if (x/3+y/2)%17 == b {
			return 0
		}
		return v
	}))
	for i, c := range []struct {
		flags     string
		tolerance float64
	}{{"--method mnf in.tif", 0.05}, {"--method ica in.tif", 0.05}, {"--gaps fill holes.tif", 0.1},
		{"--index ratio=b3/b2 --matrix correlation in.tif", 1e-5}} {
		flags := " --components 2 --classes 3 " + c.flags
		stem := strings.TrimSuffix(flags[strings.LastIndex(flags, " ")+1:], ".tif")
		wantBatch(t, [4]int{1, 0, 0, 0}, fmt.Sprint("--out-dir ", i, flags))
		wantAsAlone(t, fmt.Sprint(i, "/", stem, ".tif"), flags)
		wantBatch(t, [4]int{2, 0, 0, 0}, fmt.Sprint("--basis shared --window 0,0,45,70 --window 45,0,45,70 --out-dir shared", i, flags))
		want := reopen(t, "alone.tif").Crop(image.Rect(45, 0, 90, 70))
		spread := slices.Max(want.Bands[0].Values) - slices.Min(want.Bands[0].Values)
		wantSamePixels(t, fmt.Sprint("shared", i, "/", stem, "_45_0_45_70.tif"), want, c.tolerance*spread)
	}
}

func TestBatchWritesReports(t *testing.T) {
	withChips(t, "first.tif", "second.tif")
	const flags = "--out-dir out --overviews --report .html --report tables.csv --preview .png "
	wantBatch(t, [4]int{1, 0, 0, 0}, flags+"second.tif")
	noError(t, os.Remove("out/second.png"))
	wantBatch(t, [4]int{2, 0, 0, 0}, flags+"first.tif second.tif")
	wantBatch(t, [4]int{0, 2, 0, 0}, flags+"second.tif first.tif")
	if page := string(bytesOf(t, "out/second.html")); !strings.Contains(page, "second.tif") || strings.Contains(page, "first.tif") {
		t.Error("the page is not about its own scene alone")
	}
	bytesOf(t, "out/first.tables.csv")
	reopen(t, "out/second.png")
	wantBatch(t, [4]int{2, 0, 0, 0}, "--out-dir all --basis shared --report .txt first.tif second.tif")
	mean := stat.Mean(slices.Concat(chip(0).Bands[0].Values, chip(1).Bands[0].Values), nil)
	if text := string(bytesOf(t, "all/shared.txt")); !strings.Contains(text, fmt.Sprintf("%.7g", mean)) {
		t.Errorf("the report lacks both scenes' mean, %v:\n%s", mean, text)
	}
}

func TestBatchTellsSignedURLsApartByTheirOtherParameters(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/get" {
			http.NotFound(w, r)
			return
		}
		http.ServeFile(w, r, r.URL.Query().Get("id")+".tif")
	}))
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	const line = "--out-dir out %[1]s/get?id=a&Expires=%[2]d&token=%[2]d %[1]s/get?id=b&Expires=%[2]d&token=%[2]d"
	wantBatch(t, [4]int{2, 0, 0, 0}, fmt.Sprintf(line, server.URL, 1))
	wantBatch(t, [4]int{0, 2, 0, 0}, fmt.Sprintf(line, server.URL, 2))
}

func TestBatchSparesWhatOtherScenesRead(t *testing.T) {
	withChips(t, "in/a.tif", "in/b.tif", "out/a.tif", "out/b.tif")
	noError(t, os.Symlink("out/a.tif", "link.tif"))
	noError(t, os.WriteFile("mosaic.vrt", []byte(`<VRTDataset rasterXSize="45" rasterYSize="31"><VRTRasterBand dataType="UInt16" band="1">
<SimpleSource><SourceFilename relativeToVRT="1">out/b.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>`), 0o666))
	wantBatch(t, [4]int{2, 0, 0, 2}, "--overwrite --out-dir out in/a.tif in/b.tif link.tif mosaic.vrt")
	wantSamePixels(t, "out/a.tif", chip(2), 0)
	wantSamePixels(t, "out/b.tif", chip(3), 0)
}

func TestBatchRedoesAURLWithoutATime(t *testing.T) {
	withChips(t, "a.tif")
	content := bytesOf(t, "a.tif")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/timeless.tif" {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}))
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	for range 2 {
		wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir out "+server.URL+"/timeless.tif")
	}
}

func TestBatchSeesAChangedZarrChunk(t *testing.T) {
	t.Chdir(t.TempDir())
	noError(t, os.MkdirAll("s.zarr/v", 0o777))
	for name, content := range map[string]string{
		".zgroup":   `{"zarr_format":2}`,
		"v/.zarray": `{"zarr_format":2,"shape":[2,3],"chunks":[2,3],"dtype":"|u1","order":"C","compressor":null,"filters":null,"fill_value":null}`,
		"v/0.0":     "abcxyz",
	} {
		noError(t, os.WriteFile("s.zarr/"+name, []byte(content), 0o666))
	}
	const line = `--out-dir out s.zarr s.zarr/v ZARR:"s.zarr":/v`
	wantBatch(t, [4]int{3, 0, 0, 0}, line)
	wantBatch(t, [4]int{0, 3, 0, 0}, line)
	noError(t, os.Chtimes("s.zarr/v/0.0", time.Time{}, time.Now().Add(-time.Hour)))
	wantBatch(t, [4]int{3, 0, 0, 0}, line)
}

func TestBatchRepairsItsENVIOutputs(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	const line = "--out-dir out --format ENVI a.tif "
	wantBatch(t, [4]int{1, 0, 0, 0}, line)
	for _, damage := range []func() error{
		func() error { return os.Remove("out/a.dat") },
		func() error { return os.Truncate("out/a.dat", 0) },
		func() error { return os.Truncate("out/a.hdr", 0) },
	} {
		noError(t, damage())
		wantBatch(t, [4]int{1, 0, 0, 0}, line)
		wantAsAlone(t, "out/a.dat", "a.tif")
	}
	noError(t, os.WriteFile("out/b.hdr", []byte("another file's"), 0o666))
	for range 2 {
		wantBatch(t, [4]int{0, 1, 0, 1}, line+"b.tif")
	}
}

func TestMergeWaitsForEveryShard(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	const merge = "merge --overwrite parts basis.json"
	for _, flags := range []string{"", " --nodata 30"} {
		fit := "--fit-only --out-dir parts a.tif b.tif" + flags
		wantBatch(t, [4]int{1, 0, 0, 0}, fit+" --shard 1/2")
		if _, stderr := command(t, 1, merge); !strings.Contains(stderr, "1 left, such as b.tif") {
			t.Error(stderr)
		}
		wantBatch(t, [4]int{1, 0, 0, 0}, fit+" --shard 2/2")
		if _, stderr := command(t, 0, merge); strings.Contains(stderr, "warning") {
			t.Error(stderr)
		}
	}
	command(t, 0, "batch --fit-only --out-dir parts --nodata 30 a.tif")
	if _, stderr := command(t, 0, merge); !strings.Contains(stderr, "only earlier batches") {
		t.Error(stderr)
	}
	command(t, 0, "batch --fit-only --out-dir parts a.tif")
	if _, stderr := command(t, 1, merge); !strings.Contains(stderr, "b.tif with other flags") {
		t.Error(stderr)
	}
}

func TestBatchSeesTheMaskOfAnySourceOfAVRT(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	const source = `<SimpleSource><SourceFilename relativeToVRT="1">%s</SourceFilename></SimpleSource>`
	noError(t, os.WriteFile("mosaic.vrt", fmt.Appendf(nil, `<VRTDataset rasterXSize="45" rasterYSize="31"><VRTRasterBand dataType="UInt16" band="1">`+
		source+source+`</VRTRasterBand></VRTDataset>`, "a.tif", "b.tif"), 0o666))
	wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir out mosaic.vrt")
	noError(t, os.WriteFile("b.tif.msk", bytesOf(t, "a.tif"), 0o666))
	wantBatch(t, [4]int{1, 0, 0, 0}, "--out-dir out mosaic.vrt")
	wantBatch(t, [4]int{0, 1, 0, 0}, "--out-dir out mosaic.vrt")
}

func TestSharedBasisSparesAFileThatCameLater(t *testing.T) {
	withChips(t, "a.tif")
	const line = "--out-dir out --basis shared a.tif"
	wantBatch(t, [4]int{1, 0, 0, 0}, line)
	noError(t, os.WriteFile("out/shared.txt", []byte("my notes"), 0o666))
	command(t, 1, "batch "+line+" --report .txt")
	if string(bytesOf(t, "out/shared.txt")) != "my notes" {
		t.Fatal("the file was replaced")
	}
	wantBatch(t, [4]int{1, 0, 0, 0}, line+" --report .txt --overwrite") // the scene gets a report too
	wantBatch(t, [4]int{0, 1, 0, 0}, line+" --report .txt")
}

func TestBatchGivesClassesTheirOverviews(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "a.tif", synthetic.Correlated(300, 20, 3, pixel.Uint8, 1))
	command(t, 0, "cluster --classes 3 a.tif bands.tif")
	// The first labels in the scan that rotates, and the second in one of its own.
	for _, flags := range []string{"--basis shared --classes 3", "--stats out/shared.stats.json --signatures bands.signatures.json"} {
		wantBatch(t, [4]int{1, 0, 0, 0}, flags+" --out-dir out a.tif")
		plain := len(bytesOf(t, "out/a.classes.tif"))
		if wantBatch(t, [4]int{1, 0, 0, 0}, flags+" --overviews --out-dir out a.tif"); len(bytesOf(t, "out/a.classes.tif")) <= plain {
			t.Errorf("%s: the classes got no overviews", flags)
		}
	}
}

func TestBatchReadsPriorsOnlyFromAFile(t *testing.T) {
	withChips(t, "sample/a.tif")
	wantBatch(t, [4]int{1, 0, 0, 0}, "--classes 3 --priors sample --out-dir out sample/a.tif")
	if stdout, stderr := command(t, 1, "batch --classes 3 --priors gone.csv --out-dir out sample/a.tif"); stdout != "" || !strings.Contains(stderr, "gone.csv") {
		t.Errorf("it did not fail once, at the start: %s%s", stdout, stderr)
	}
}

func TestSharedBasisSaysHowToKeepASceneWithAnEmptyBand(t *testing.T) {
	withChips(t, "a.tif", "b.tif")
	put(t, "c.tif", chip(5).Map(func(b, _, _ int, v float64) float64 { return v * float64(min(1, b)) }).WithNoData(0))
	const line = "--basis shared --out-dir out a.tif b.tif c.tif"
	if stderr := wantBatch(t, [4]int{2, 0, 1, 0}, line); !strings.Contains(stderr, "left out of the basis") || !strings.Contains(stderr, "--bands 2-4") {
		t.Error(stderr)
	}
	if stderr := wantBatch(t, [4]int{3, 0, 0, 0}, line+" --bands 2-4"); strings.Contains(stderr, "left out") {
		t.Error(stderr)
	}
}
