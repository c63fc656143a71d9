package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// TestMain lets a test run this binary as the real program.
func TestMain(m *testing.M) {
	if os.Getenv("PCRASTER_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// inFolder moves to an empty folder with in.tif, a six-band landscape.
func inFolder(t *testing.T) *synthetic.Raster {
	t.Chdir(t.TempDir())
	return put(t, "in.tif", synthetic.Landscape(90, 70, synthetic.Multispectral, 1))
}

func put(t *testing.T, name string, r *synthetic.Raster) *synthetic.Raster {
	t.Helper()
	if err := r.Write(name, "GTiff"); err != nil {
		t.Fatal(err)
	}
	return r
}

func reopen(t *testing.T, name string) *synthetic.Raster {
	t.Helper()
	r, err := synthetic.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// command runs a line and checks its exit code.
func command(t *testing.T, wantCode int, line string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	if code := run(t.Context(), strings.Fields(line), &out, &errs); code != wantCode {
		t.Fatalf("pcraster %s: exit %d, want %d\n%s", line, code, wantCode, &errs)
	}
	return out.String(), errs.String()
}

func wantFiles(t *testing.T, want ...string) {
	t.Helper()
	if got, _ := filepath.Glob("*"); !slices.Equal(got, want) {
		t.Fatalf("the folder holds %v, want %v", got, want)
	}
}

// wantUsageErrors checks that each command line exits with 2, prints only an error with its phrase, and writes nothing.
func wantUsageErrors(t *testing.T, phrases map[string]string) {
	t.Helper()
	inFolder(t)
	for line, want := range phrases {
		if stdout, stderr := command(t, 2, line); stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("pcraster %s printed %q and %q, want only an error with %q", line, stdout, stderr, want)
		}
	}
	wantFiles(t, "in.tif")
}

func TestFlagsStandAnywhere(t *testing.T) {
	inFolder(t)
	command(t, 0, "--components 2 in.tif --nodata -9999 out.tif --type=int16 --co COMPRESS=LZW --quiet")
	command(t, 0, "--threads 01 inverse out.tif --pick 1 -- -back.tif")
	if got, back := reopen(t, "out.tif"), reopen(t, "-back.tif"); len(got.Bands) != 2 || got.Type != pixel.Int16 || len(back.Bands) != 6 {
		t.Errorf("got %d bands of %v, and %d back", len(got.Bands), got.Type, len(back.Bands))
	}
	wantFiles(t, "-back.tif", "in.tif", "out.stats.json", "out.tif")
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	wantUsageErrors(t, map[string]string{
		"":                                     "IN is missing",
		"in.tif":                               "OUT is missing",
		"info":                                 "IN is missing",
		"invers in.tif out.tif":                `"inverse"`,
		"--component 3 in.tif out.tif":         "no flag --component",
		"in.tif out.tif --bands":               "needs a value",
		"--bands 0-3 in.tif out.tif":           "--bands",
		"--components 0.9 in.tif out.tif":      "99%",
		"--components 2 --pick 1 in.tif o.tif": "not both",
		"--matrix both in.tif out.tif":         "--matrix",
		"--type int3 in.tif out.tif":           "--type",
		"--threads 0 in.tif out.tif":           "--threads",
		"--memory lots in.tif out.tif":         "--memory",
		"--nodata x in.tif out.tif":            "--nodata",
		"--whiten=maybe in.tif out.tif":        "whiten",
		"--format Nonesuch in.tif out.tif":     "--format",
		"--co LZW in.tif out.tif":              "KEY=VALUE",
		"fit --type uint8 in.tif s.json":       "does not apply",
		"apply --whiten --stats s in.tif o":    "does not apply",
		"fit in.tif out.TIF":                   "a raster's name",
		"--bands 1 2 3 in.tif out.tif":         "commas and no spaces",
		"-o out.tif in.tif":                    "no flag -o;",
		"change in.tif in.tif in.tif out.tif":  "too many files",
		"apply in.tif out.tif":                 "--stats",
	})
}

func TestFailureExitsWithOne(t *testing.T) {
	inFolder(t)
	for _, line := range []string{"absent.tif out.tif", "--bands 7 in.tif out.tif", "apply --stats in.tif in.tif out.tif", "merge absent.json out.json"} {
		if stdout, _ := command(t, 1, line); stdout != "" {
			t.Errorf("pcraster %s printed %q", line, stdout)
		}
	}
	wantFiles(t, "in.tif")
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"--help": "--components N", "help fit": "pcraster fit in.tif", "inverse x -h": "pcraster inverse out.tif", "--version": "(GDAL 3.",
	} {
		if stdout, _ := command(t, 0, line); !strings.Contains(stdout, want) {
			t.Errorf("pcraster %s printed %q, without %q", line, stdout, want)
		}
	}
}

func TestJSONIsOneDocumentAndQuietIsSilent(t *testing.T) {
	inFolder(t)
	put(t, "other.tif", synthetic.Landscape(90, 70, synthetic.Multispectral, 2))
	for _, line := range []string{
		"in.tif out.tif", "info in.tif", "fit other.tif other.json", "apply --stats other.json in.tif applied.tif",
		"inverse out.tif back.tif", "merge out.stats.json other.json merged.json",
	} {
		var document struct{ Bands []struct{ Name string } }
		stdout, _ := command(t, 0, line+" --json")
		if err := json.Unmarshal([]byte(stdout), &document); err != nil || len(document.Bands) != 6 || document.Bands[3].Name != "nir" {
			t.Errorf("pcraster %s printed %q: %v", line, stdout, err)
		}
		if !strings.HasPrefix(line, "info") {
			line += " --overwrite"
		}
		if stdout, stderr := command(t, 0, line+" --quiet"); stdout+stderr != "" {
			t.Errorf("pcraster %s --quiet printed %q", line, stdout+stderr)
		}
		if stdout, stderr := command(t, 0, line); stdout == "" || strings.ContainsAny(stderr, "\r\x1b") {
			t.Errorf("pcraster %s printed %q and, to a log, %q", line, stdout, stderr)
		}
	}
}

func TestAPixelCanBeRecomputedFromThePrintedTables(t *testing.T) {
	source := inFolder(t)
	stdout, _ := command(t, 0, "in.tif out.tif")
	numbersAfter := func(label string) (values []float64) {
		_, rest, _ := strings.Cut(stdout, " "+label+" ")
		line, _, _ := strings.Cut(rest, "\n")
		for _, field := range strings.Fields(line) {
			v, _ := strconv.ParseFloat(field, 64)
			values = append(values, v)
		}
		return values
	}
	const at = 40*90 + 50
	score := 0.0
	for b, band := range source.Bands {
		mean := numbersAfter(band.Description)[1]
		score += numbersAfter("PC2")[3+b] * (band.Values[at] - mean)
	}
	if got := reopen(t, "out.tif").Bands[1].Values[at]; math.Abs(got-score) > 0.01 {
		t.Errorf("the raster has %v, and by hand it is %v from\n%s", got, score, stdout)
	}
}

func TestManyBandsPrintOneScreen(t *testing.T) {
	t.Chdir(t.TempDir())
	r := synthetic.Correlated(30, 20, 200, pixel.Int16, 1)
	r.Bands[0].Description = "\x1b[2Jclear"
	put(t, "in.tif", r)
	stdout, _ := command(t, 0, "in.tif out.tif")
	lines := strings.Split(stdout, "\n")
	if longest := slices.MaxFunc(lines, func(a, b string) int { return len(a) - len(b) }); len(lines) > 55 || len(longest) > 100 || strings.Contains(stdout, "\x1b") {
		t.Errorf("printed\n%s", stdout)
	}
}

// program is the real program under a shell, which first runs setup.
func program(t *testing.T, setup, line string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", setup + `; exec "$0" "$@"`, self}, strings.Fields(line)...)...)
	cmd.Env = append(os.Environ(), "PCRASTER_TEST_MAIN=1")
	return cmd
}

// HDF5 prints its own errors on every thread but the first, and the netCDF library causes some in opening any file.
func TestNetCDF4IsReadInSilence(t *testing.T) {
	r := inFolder(t)
	line := "fit --quiet --threads 4"
	for b := range 6 {
		name := fmt.Sprint("day", b, ".nc")
		line += " " + name
		if err := r.Pick(b%len(r.Bands)).Write(name, "netCDF", "FORMAT=NC4"); err != nil {
			t.Fatal(err)
		}
	}
	if printed, err := program(t, ":", line+" out.json").CombinedOutput(); err != nil || len(printed) > 0 {
		t.Errorf("%v: %.200s", err, printed)
	}
}

func TestAFailedWriteLeavesTheOldOutput(t *testing.T) {
	inFolder(t)
	command(t, 0, "--components 1 in.tif out.tif")
	old, _ := os.ReadFile("out.tif")
	// The limits are in blocks of 512 bytes. The pixels take 360, and metadata follows them.
	for _, blocks := range []int{0, 100, 362} {
		cmd := program(t, fmt.Sprint("ulimit -f ", blocks), "--overwrite in.tif out.tif")
		message, _ := cmd.CombinedOutput()
		if now, _ := os.ReadFile("out.tif"); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(message, []byte("cannot write out.tif")) || !bytes.Equal(now, old) {
			t.Errorf("with %d blocks: %v, %s", blocks, cmd.ProcessState, message)
		}
		wantFiles(t, "in.tif", "out.stats.json", "out.tif")
	}
}

func TestSignalsStopARunCleanly(t *testing.T) {
	inFolder(t)
	// Far too large to finish, and its one source is in a corner.
	band := `<VRTRasterBand dataType="UInt16"><SimpleSource><SourceFilename>in.tif</SourceFilename></SimpleSource></VRTRasterBand>`
	if err := os.WriteFile("huge.vrt", []byte(`<VRTDataset rasterXSize="300000" rasterYSize="300000">`+band+band+`</VRTDataset>`), 0o600); err != nil {
		t.Fatal(err)
	}
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		cmd := program(t, ":", "huge.vrt out.tif")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			if private, _ := filepath.Glob(".pcraster-*"); len(private) > 0 {
				break
			}
		}
		_ = cmd.Process.Signal(signal)
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != want {
			t.Errorf("%v: %v, want exit %d", signal, err, want)
		}
		wantFiles(t, "huge.vrt", "in.tif")
	}
}

// The server ignores the query, as many do.
func TestRemoteCubesAreReadInSilenceWithAQuery(t *testing.T) {
	inFolder(t)
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	for _, format := range []string{"NC", "NC4"} {
		noError(t, synthetic.Correlated(9, 7, 1, pixel.Float32, 1).Write(format+".nc", "netCDF", "FORMAT="+format))
		printed, err := program(t, ":", "info "+server.URL+"/"+format+".nc?token=a").CombinedOutput()
		isForbidden := format == "NC" && strings.Contains(string(printed), "userfaultfd") // as in Docker
		if strings.Contains(string(printed), "HDF5-DIAG") || err != nil && !isForbidden {
			t.Errorf("%s: %v: %.200s", format, err, printed)
		}
	}
}

func TestACutRemoteCubeIsCalledTruncated(t *testing.T) {
	inFolder(t)
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	noError(t, synthetic.Correlated(90, 70, 1, pixel.Float32, 1).Write("cut.nc", "netCDF", "FORMAT=NC4"))
	noError(t, os.Truncate("cut.nc", 3000))
	printed, err := program(t, ":", "info "+server.URL+"/cut.nc").CombinedOutput()
	if err == nil || !strings.Contains(string(printed), "it is truncated") || strings.Contains(string(printed), "HDF5-DIAG") {
		t.Errorf("%v: %.200s", err, printed)
	}
}

// GDAL prints its trace of requests, with whole URLs, while it reads an .aux.xml.
func TestARemoteSideFileIsReadInSilence(t *testing.T) {
	inFolder(t)
	noError(t, os.WriteFile("in.tif.aux.xml", []byte("<PAMDataset/>"), 0o600))
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	printed, err := program(t, ":", "fit --quiet "+server.URL+"/in.tif out.json").CombinedOutput()
	if err != nil || len(printed) > 0 {
		t.Errorf("%v: %.200s", err, printed)
	}
}

func TestAnUnknownFormatNamesTheFileOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	noError(t, os.WriteFile("text.tif", []byte("hello"), 0o666))
	_, stderr := command(t, 1, "text.tif out.tif")
	if !strings.Contains(stderr, "cannot open text.tif: it is not recognized") || strings.Count(stderr, "text.tif") != 1 {
		t.Errorf("the error is %q", stderr)
	}
}
