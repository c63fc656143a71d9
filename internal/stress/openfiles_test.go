//go:build linux && !race && !purego

package stress

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

const tooManyFiles = "too many open files"

func TestOpenFileLimit(t *testing.T) {
	var limits []int
	for limit := 8; limit <= 48; limit += 2 {
		limits = append(limits, limit)
	}
	each(t, some(t, 4, jobs), func(t *testing.T, j *job) {
		wasEnough := false
		for _, limit := range append(some(t, 1, limits), 64) {
			if wasEnough && limit%8 != 0 { // every step at which a job can fail has been tried
				continue
			}
			j.old.replace(t, j.out())
			o := run(t, j.folder(), fmt.Sprintf("ulimit -n %d; exec %s", limit, j.command()))
			if j.wantAllOrNothing(t, j.old, o, 1, tooManyFiles); limit == 64 && o.code != 0 {
				t.Errorf("that should be enough: %v", o)
			}
			wasEnough = o.code == 0
		}
	})
}

func TestTwoHundredFilesWithFewHandles(t *testing.T) {
	t.Parallel()
	for _, options := range some(t, 1, [][]string{{"TILED=NO"}, {"COMPRESS=DEFLATE", "PREDICTOR=2"}, {"COMPRESS=LZW", "TILED=YES"}}) {
		folder, scene := t.TempDir(), synthetic.Correlated(128, 128, 200, pixel.Uint16, *seed)
		in, out := filepath.Join(folder, "in"), filepath.Join(folder, "out")
		files{}.replace(t, in)
		for b := range scene.Bands {
			check(t, scene.Pick(b).Write(filepath.Join(in, fmt.Sprintf("%03d.tif", b)), "GTiff", options...))
		}
		within := func(limit int) (outcome, files) {
			files{}.replace(t, out)
			o := run(t, folder, fmt.Sprintf("ulimit -n %d; exec pcraster --threads 4 --components 3 in/*.tif out/pc.tif # %v", limit, options))
			return o, read(t, out)
		}
		files{}.replace(t, out)
		succeed(t, folder, "--components 3 in/*.tif out/pc.tif")
		want := read(t, out)
		for _, limit := range append(some(t, 0, []int{240, 300, 430, 450, 512, 640, 850, 1024}), 256) {
			if o, got := within(limit); o.code != 0 || !maps.Equal(got, want) {
				t.Errorf("the outputs differ after %v", o)
			}
		}
		if o, got := within(128); o.code != 1 || !o.says(tooManyFiles+".*ulimit -n") || len(got) > 0 {
			t.Errorf("%v are left after %v", got.names(), o)
		}
	}
}

// The files of the first VRTs must leave GDAL the handles that it needs for the rest.
func TestManyVRTsWithFewHandles(t *testing.T) {
	t.Parallel()
	folder, scene := t.TempDir(), synthetic.Correlated(32, 32, 90, pixel.Uint16, *seed)
	for v := range 30 {
		var bands string
		for b := 3 * v; b < 3*v+3; b++ {
			check(t, scene.Pick(b).Write(fmt.Sprintf("%s/%d.tif", folder, b), "GTiff"))
			bands += fmt.Sprintf(`<VRTRasterBand dataType="UInt16"><SimpleSource><SourceFilename relativeToVRT="1">%d.tif</SourceFilename></SimpleSource></VRTRasterBand>`, b)
		}
		write(t, fmt.Sprintf("%s/%02d.vrt", folder, v), `<VRTDataset rasterXSize="32" rasterYSize="32">`+bands+`</VRTDataset>`)
	}
	if o := run(t, folder, "ulimit -n 100; exec pcraster --components 3 *.vrt out.tif"); o.code != 0 {
		t.Error(o)
	}
}
