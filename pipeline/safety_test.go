package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

var overwriting = pipeline.Settings{Overwrite: true}

// refused checks that a job fails with those phrases and changes nothing in its output's folder.
func refused(t *testing.T, job pipeline.RotateJob, files []string, phrases ...string) {
	t.Helper()
	folder := filepath.Dir(job.Output.File)
	before := contents(t, folder)
	_, err := tryRotate(t, job, files...)
	wantError(t, err, phrases...)
	if after := contents(t, folder); !maps.Equal(before, after) {
		t.Fatalf("the folder held %v and now holds %v", slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	}
}

// replacing returns a job whose outputs exist from an earlier run.
func replacing(t *testing.T) pipeline.RotateJob {
	return pipeline.RotateJob{Output: pipeline.Output{File: rotate(t, defaults, save(t, scene(2, pixel.Uint8))).Raster}, Settings: overwriting}
}

func write(t *testing.T, name, text string) string {
	check(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

func cut(t *testing.T, name string) string {
	check(t, os.Truncate(name, must(os.Stat(name))(t).Size()*4/5))
	return name
}

func vrt(t *testing.T, size int, dataType, source string) string {
	band := fmt.Sprintf(`<VRTRasterBand dataType="%s"><SimpleSource><SourceFilename>%s</SourceFilename></SimpleSource></VRTRasterBand>`, dataType, source)
	return write(t, temp(t, "in.vrt"), fmt.Sprintf(`<VRTDataset rasterXSize="%d" rasterYSize="%[1]d">%s</VRTDataset>`, size, band))
}

func TestBadInputLeavesAnOldOutputAlone(t *testing.T) {
	r := synthetic.Correlated(300, 280, 3, pixel.Uint8, 1)
	good, corrupt := save(t, r), save(t, r, "COMPRESS=DEFLATE")
	data := must(os.ReadFile(corrupt))(t)
	write(t, corrupt, string(data[:20000])+strings.Repeat("\xff", 20000)+string(data[40000:]))
	elsewhere, here := *r, *r
	here.Location, elsewhere.Location.Transform = synthetic.UTM33, &[6]float64{9e6, 30, 0, 5900000, 0, -30}
	for name, c := range map[string]struct {
		files []string
		want  []string
	}{
		"missing":           {[]string{temp(t, "absent.tif")}, []string{"absent.tif", "does not exist"}},
		"not a raster":      {[]string{write(t, temp(t, "text.tif"), "hello")}, []string{"text.tif", "not recognized"}},
		"cut strips":        {[]string{cut(t, save(t, r))}, []string{"in.tif", "truncated"}},
		"cut tiles":         {[]string{cut(t, save(t, r, "TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=32"))}, []string{"in.tif", "truncated"}},
		"cut deflate":       {[]string{cut(t, save(t, r, "COMPRESS=DEFLATE"))}, []string{"in.tif", "truncated"}},
		"corrupt deflate":   {[]string{corrupt}, []string{"in.tif", "corrupt"}},
		"cut ENVI":          {[]string{cut(t, saveAs(t, r, "in.bsq", "ENVI"))}, []string{"in.bsq", "truncated"}},
		"cut ENVI in a VRT": {[]string{vrt(t, 280, "Byte", cut(t, saveAs(t, r, "in.bsq", "ENVI")))}, []string{"in.bsq", "truncated"}},
		"cut EHdr":          {[]string{cut(t, saveAs(t, r, "in.bil", "EHdr"))}, []string{"in.bil", "truncated"}},
		"cut netCDF":        {[]string{cut(t, saveAs(t, r.Pick(0), "in.nc", "netCDF"))}, []string{"in.nc", "truncated"}},
		"cut PCIDSK":        {[]string{cut(t, saveAs(t, r, "in.pix", "PCIDSK"))}, []string{"in.pix", "truncated"}},
		"cut JPEG":          {[]string{cut(t, saveAs(t, r, "in.jpg", "JPEG"))}, []string{"in.jpg", "truncated"}},
		"cut HFA":           {[]string{cut(t, saveAs(t, r, "in.img", "HFA"))}, []string{"in.img"}},
		"complex":           {[]string{vrt(t, 280, "CFloat32", good)}, []string{"band 1", "complex"}},
		"beyond the limit":  {[]string{vrt(t, 2_000_000_000, "Byte", good)}, []string{"limit"}},
		"another size":      {[]string{good, save(t, scene(1, pixel.Uint8))}, []string{"83 x 57, not 300 x 280"}},
		"far apart":         {[]string{save(t, &here), save(t, &elsewhere)}, []string{"do not overlap"}},
	} {
		t.Run(name, func(t *testing.T) { refused(t, replacing(t), c.files, c.want...) })
	}
}

func TestMistakesAreFoundBeforeAnyPixelIsRead(t *testing.T) {
	file := save(t, scene(3, pixel.Uint8))
	for want, change := range map[string]func(*pipeline.RotateJob){
		"band 4 is out of range":    func(j *pipeline.RotateJob) { j.Input.Bands = selection(t, "2-4") },
		"4 components":              func(j *pipeline.RotateJob) { j.Rotation.Keep = transform.First(4) },
		"--orient":                  func(j *pipeline.RotateJob) { j.Rotation.Orient = selection(t, "nir") },
		"--overwrite":               func(j *pipeline.RotateJob) { j.Overwrite = false },
		"--scratch":                 func(j *pipeline.RotateJob) { j.Scratch = file },
		"no such file or directory": func(j *pipeline.RotateJob) { j.Stats = temp(t, "absent/s.json") },
		"this run reads it":         func(j *pipeline.RotateJob) { j.Stats = file },
		"not a JSON file":           func(j *pipeline.RotateJob) { j.Stats = save(t, scene(1, pixel.Uint8)) },
		"two outputs":               func(j *pipeline.RotateJob) { j.Stats = j.Output.File + ".aux.xml"; j.Output.Format.Driver = "ENVI" },
		"--format":                  func(j *pipeline.RotateJob) { j.Output.Format.Driver = "Nonesuch" },
		"COMPRES":                   func(j *pipeline.RotateJob) { j.Output.Format.Options = []string{"COMPRES=LZW"} },
		"PNG cannot hold float32":   func(j *pipeline.RotateJob) { j.Output.Format.Driver = "PNG" },
	} {
		t.Run(want, func(t *testing.T) {
			job := replacing(t)
			job.Progress = func(stage string, _, _ int) { t.Errorf("%s began", stage) }
			change(&job)
			refused(t, job, []string{file}, want)
		})
	}
}

func TestInputsAreNeverOverwritten(t *testing.T) {
	folder, r := t.TempDir(), scene(3, pixel.Uint8)
	at := func(name string) string { return filepath.Join(folder, name) }
	to := func(name string) pipeline.RotateJob {
		return pipeline.RotateJob{Output: pipeline.Output{File: at(name)}, Settings: overwriting}
	}
	for b := range r.Bands {
		check(t, r.Pick(b).Write(at(fmt.Sprintf("B%d.tif", b+1)), "GTiff"))
	}
	check(t, r.Write(at("scene.bil"), "ENVI"))
	check(t, os.Symlink("B1.tif", at("link.tif")))
	check(t, r.Write(at("pc.tif.ovr"), "GTiff"))

	refused(t, to("B3.tif"), []string{at("B1.tif"), at("B2.tif")}, "one more band")
	refused(t, to("B2.tif"), []string{at("B1.tif")}, "one more band")
	refused(t, to("scene.bil"), []string{at("scene.bil")}, "this run reads it")
	refused(t, to("B1.tif"), []string{vrt(t, 50, "Byte", vrt(t, 50, "Byte", at("link.tif")))}, "this run reads it")
	refused(t, to("scene.dat"), []string{at("scene.bil")}, "scene.hdr", "this run reads it")
	refused(t, to("scene.dat"), []string{at("B1.tif")}, "scene.hdr", "belongs to another file")
	refused(t, to("pc.tif"), []string{at("pc.tif.ovr")}, "this run reads it")
	refused(t, to("B1.tif"), []string{vrt(t, 50, "Byte", "GTIFF_DIR:1:"+at("B1.tif"))}, "this run reads it")
	write(t, at("notes.md"), "field notes")
	refused(t, to("notes.md"), []string{at("B1.tif"), at("B2.tif")}, "one more band")
	check(t, load(t, rotate(t, defaults, at("scene.bil")).Raster).Pick(2).Write(at("split.tif"), "GTiff")) // keeps our metadata
	refused(t, to("split.tif"), []string{at("B1.tif"), at("B2.tif")}, "one more band")
	for range 2 { // what we wrote ourselves may be replaced
		rotate(t, to("out.tif"), at("B1.tif"), at("B2.tif"))
		rotate(t, to("envi.dat"), at("B1.tif"), at("B2.tif"))
	}
	if header := contents(t, folder)["envi.hdr"]; strings.Contains(header, ".pcraster-") {
		t.Errorf("the header names the private folder:\n%s", header)
	}
}

func TestStaleSideFilesGoWithTheOldOutput(t *testing.T) {
	job := replacing(t)
	folder := filepath.Dir(job.Output.File)
	write(t, job.Output.File+".aux.xml", "<PAMDataset/>")
	check(t, scene(2, pixel.Float32).Write(job.Output.File+".ovr", "GTiff"))
	write(t, filepath.Join(folder, "out_MTL.txt"), "GROUP = L1_METADATA_FILE\nEND")
	rotate(t, job, save(t, scene(3, pixel.Uint8)))
	if got := slices.Sorted(maps.Keys(contents(t, folder))); !slices.Equal(got, []string{"out.stats.json", "out.tif", "out_MTL.txt"}) {
		t.Errorf("the folder holds %v", got)
	}
}

func TestCancellingAtEachStageLeavesAnOldOutputAlone(t *testing.T) {
	file := save(t, tall(3))
	for _, stop := range []string{"Statistics", "Range", "Writing"} {
		job := replacing(t)
		before := contents(t, filepath.Dir(job.Output.File))
		ctx, cancel := context.WithCancel(t.Context())
		job.Input.Files, job.Output.Type, job.Output.Format = []string{file}, pixel.Int16, output.Format{Driver: "COG"}
		job.Progress = func(stage string, _, _ int) {
			if stage == stop {
				cancel()
			}
		}
		if _, err := pipeline.Rotate(ctx, job); !errors.Is(err, context.Canceled) || !maps.Equal(before, contents(t, filepath.Dir(job.Output.File))) {
			t.Errorf("cancelled in %s: error %v, or the folder changed", stop, err)
		}
		cancel()
	}
}

func TestAnInputThatIsReplacedMeanwhileIsRefused(t *testing.T) {
	file, other, job := save(t, scene(3, pixel.Uint8)), save(t, scene(3, pixel.Uint16)), replacing(t)
	job.Progress = func(string, int, int) { _ = os.Rename(other, file) }
	refused(t, job, []string{file}, "in.tif changed while it was read")
}

func TestOfTwoRunsOnOneOutputOneWins(t *testing.T) {
	out, errs := temp(t, "out.tif"), make([]error, 2)
	var started, finished sync.WaitGroup
	started.Add(2)
	for i := range errs {
		file, once := save(t, synthetic.Correlated(width, height, 3, pixel.Uint8, uint64(i))), sync.OnceFunc(started.Done)
		finished.Go(func() {
			job := pipeline.RotateJob{Output: pipeline.Output{File: out}}
			job.Progress = func(string, int, int) { once(); started.Wait() } // both are past their first check
			_, errs[i] = tryRotate(t, job, file)
			once()
		})
	}
	if finished.Wait(); (errs[0] == nil) == (errs[1] == nil) {
		t.Fatalf("the errors are %v", errs)
	}
	invert(t, pipeline.InverseJob{Stats: strings.TrimSuffix(out, "tif") + "stats.json"}, out) // refused if the pair is mixed
}

func TestCredentialsInURLsReachNoFileOrMessage(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(save(t, scene(3, pixel.Uint8))))))
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	url := func(name string) string {
		return "/vsicurl/" + strings.Replace(server.URL, "//", "//user:SECRET@", 1) + "/" + name + "?token=SECRET"
	}
	for name, text := range contents(t, filepath.Dir(rotate(t, defaults, url("in.tif"), url("in.tif")).Raster)) {
		if strings.Contains(text, "SECRET") || !strings.Contains(text, "/in.tif") {
			t.Errorf("%s holds the secret, or lacks the source", name)
		}
	}
	_, err := tryRotate(t, defaults, url("absent.tif"))
	if wantError(t, err, "absent.tif"); strings.Contains(err.Error(), "SECRET") {
		t.Error(err)
	}
}
