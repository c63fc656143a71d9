//go:build linux && !race && !purego

package stress

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// An open netCDF-4 file takes a megabyte, so these would pass the promise if all were open. The expected covariances are gonum's.
// It is not parallel: a process that another test started would inherit HDF5's lock on the file being written.
func TestALongSeriesOfNetCDFFiles(t *testing.T) {
	const promise, days = 256 << 20, 260
	folder, scene := t.TempDir(), synthetic.Correlated(24, 20, days, pixel.Int16, *seed)
	for b := range scene.Bands {
		check(t, scene.Pick(b).Write(fmt.Sprintf("%s/%03d.nc", folder, b), "netCDF", "FORMAT=NC4", "COMPRESS=DEFLATE"))
	}
	for _, line := range []string{"pcraster info *.nc", "pcraster fit *.nc s.json"} {
		p := start(t, folder, "GOMAXPROCS=2 exec "+line)
		peak := watchPeak(p)
		if o := p.wait(t); o.code != 0 || o.says("warning") {
			t.Fatal(o)
		}
		if peak == 0 || peak > promise {
			t.Errorf("%s took %d MiB", line, peak>>20)
		}
	}
	got := loadStatistics(t, folder).Covariance[0]
	for b, band := range scene.Bands {
		if want := stat.Covariance(scene.Bands[0].Values, band.Values, nil); !(math.Abs(got[b]-want) <= 1e-10*got[0]) {
			t.Fatalf("the covariance of bands 1 and %d is %v, want %v", b+1, got[b], want)
		}
	}
}

// watchPeak returns the most memory that a process has until it ends. Its resource usage would count its parent's too.
func watchPeak(p *process) (bytes int64) {
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		_, rest, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			return bytes
		}
		kibibytes, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
		bytes = kibibytes << 10
		time.Sleep(5 * time.Millisecond)
	}
}
