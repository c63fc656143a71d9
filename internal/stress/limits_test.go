//go:build linux && !race && !purego

package stress

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// claimedTIFF is a header of 16-bit bands in one DEFLATE strip, or in tiles, with 100 kB of zeros for pixels.
func claimedTIFF(width, height, bands, tileSide uint32) string {
	const dataAt, dataBytes = 8, 100_000
	tags := map[uint16]uint32{256: width, 257: height, 258: 16, 259: 8, 262: 1, 277: bands, 284: 1}
	if tileSide > 0 {
		maps.Copy(tags, map[uint16]uint32{322: tileSide, 323: tileSide, 324: dataAt, 325: dataBytes})
	} else {
		maps.Copy(tags, map[uint16]uint32{273: dataAt, 278: height, 279: dataBytes})
	}
	order := binary.LittleEndian
	data := append(order.AppendUint32([]byte("II*\x00"), dataAt+dataBytes), make([]byte, dataBytes)...)
	data = order.AppendUint16(data, uint16(len(tags)))
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		const oneLong = "\x04\x00\x01\x00\x00\x00"
		data = order.AppendUint32(append(order.AppendUint16(data, tag), oneLong...), tags[tag])
	}
	return string(order.AppendUint32(data, 0))
}

func claimedENVI(width, height, bands int) string {
	return fmt.Sprintf("ENVI\nsamples = %d\nlines = %d\nbands = %d\ndata type = 1\ninterleave = bsq\n", width, height, bands)
}

func claimedVRT(width, height, bands int) string {
	return fmt.Sprintf(`<VRTDataset rasterXSize="%d" rasterYSize="%d"><GeoTransform>0,30,0,0,0,-30</GeoTransform>%s</VRTDataset>`,
		width, height, strings.Repeat(`<VRTRasterBand dataType="Byte"/>`, bands))
}

func zipOfEmptyRasters(t *testing.T, count int) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for i := range count {
		_, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i, ".tif")})
		check(t, err)
	}
	check(t, archive.Close())
	return data.String()
}

func writeClaims(t *testing.T, folder string) {
	const huge = 2_000_000_000
	check(t, synthetic.Correlated(40, 30, 3, pixel.Uint8, 1).Write(folder+"/s.tif", "GTiff"))
	succeed(t, folder, "--classes 2 s.tif pc.tif")
	succeed(t, folder, "signatures create --model forest --sample 10 --training pc.classes.tif s.tif forest.json")
	succeed(t, folder, "fit --method kernel --sample 20 s.tif kernel.json")
	for _, count := range []int{101, 1025} {
		classes := synthetic.New(40, 30, 1, pixel.Uint16, func(_, x, y int) float64 { return float64(1 + (40*y+x)%count) })
		check(t, classes.Write(fmt.Sprint(folder, "/", count, ".tif"), "GTiff"))
	}
	saved := read(t, folder)
	with := func(name, keys, value string) string {
		return regexp.MustCompile(`"(`+keys+`)": ?\d+`).ReplaceAllString(saved[name], `"$1":`+value)
	}
	for name, text := range (files{
		"huge.tif": claimedTIFF(huge, huge, 3, 256), "bands.tif": claimedTIFF(10, 10, 60000, 0),
		"strip.tif": claimedTIFF(30000, 30000, 1, 0), "strips.tif": claimedTIFF(30000, 30000, 6, 0), "tile.tif": claimedTIFF(100, 100, 3, 16384),
		"empty.tif": claimedTIFF(200_000, 200_000, 1, 0),
		"huge.hdr":  claimedENVI(huge, huge, 3), "bands.hdr": claimedENVI(10, 10, huge), "most.hdr": claimedENVI(10, 10, 4096),
		"huge.vrt": claimedVRT(huge, huge, 3), "large.vrt": claimedVRT(500_000, 500_000, 3), "wide.vrt": claimedVRT(huge, 2, 3),
		"small.vrt": claimedVRT(100, 100, 3), "over.vrt": claimedVRT(10, 10, 4097), "broad.vrt": claimedVRT(10, 10, 425),
		"count.json":     with("pc.stats.json", "count|population", "9000000000000000000"),
		"stack.json":     with("pc.stats.json", "stack_size", "2000000000"),
		"class.json":     with("pc.signatures.json", "count", "9000000000000000000"),
		"classes.gsg":    "1 2000000000 3 3\n",
		"layers.gsg":     "1 2 2000000000 2000000000\n",
		"long.json":      "{",
		"longer.json":    "{",
		"long.txt":       "s.tif\n",
		"long.geojson":   "{",
		"lines.txt":      strings.Repeat("s\n", 1<<22+1),
		"formula.txt":    strings.Repeat("b1+", 1366),
		"trees.json":     regexp.MustCompile(`"trees":\s*\[`).ReplaceAllString(saved["forest.json"], "$0"+strings.Repeat(`{"nodes":[-1]},`, 156)),
		"landmarks.json": regexp.MustCompile(`"landmarks":\s*\[`).ReplaceAllString(saved["kernel.json"], "$0"+strings.Repeat("[1,2,3],", 256)),
		"many.zip":       zipOfEmptyRasters(t, 16385),
		"LC08_L2SP_193023_20240601_20240610_02_T1_MTL.txt": "GROUP = LANDSAT_METADATA_FILE\n",
	}) {
		write(t, filepath.Join(folder, name), text)
	}
	for name, size := range map[string]int64{
		"huge.bsq": 100, "bands.bsq": 100, "most.bsq": 409600, "long.json": 1 << 30, "longer.json": 5 << 30, "long.txt": 1 << 30, "long.geojson": 5 << 30,
		"LC08_L2SP_193023_20240601_20240610_02_T1_MTL.txt": 1 << 30,
	} {
		file, err := os.OpenFile(filepath.Join(folder, name), os.O_WRONLY|os.O_CREATE, 0o600)
		check(t, err)
		check(t, file.Truncate(size)) // as a hole
		check(t, file.Close())
	}
}

var claims = []struct{ arguments, cause string }{
	{"huge.tif out/o.tif", "huge.tif.*(overflow|too large|too many)"},
	{"huge.bsq out/o.tif", "huge.bsq.*(too small|truncated|overflow)"},
	{"huge.vrt out/o.tif", `limit of 2\^40 values`},
	{"bands.tif out/o.tif", "60000 bands.*limit of 4096"},
	{"over.vrt out/o.tif", "4097 bands.*limit of 4096"},
	{"bands.bsq out/o.tif", "bands.bsq.*2000000000"},
	{"--bands 1-3 bands.tif bands.tif out/o.tif", "120000 bands.*limit of 65536"},
	{"$(yes s.tif | head -n 16385) out/o.tif", "limit of 16384"},
	{"most.bsq out/o.tif", "needs about .* ulimit -v"},
	{"strip.tif out/o.tif", "block of strip.tif.* ulimit -v"},
	{"strips.tif out/o.tif", "block of strips.tif.*limit of 8 GiB"},
	{"empty.tif out/o.tif", "empty.tif.*too few bytes"},
	{"info strips.tif", "block of strips.tif.*limit of 8 GiB"},
	{"tile.tif out/o.tif", "block of tile.tif.* ulimit -v"},
	{"fit --method mnf wide.vrt out/s.json", "needs about"},
	{"--resolution 0.001 small.vrt out/o.tif", "limit of 1000 times finer"},
	{"--resolution 3e7 huge.vrt out/o.tif", "limit of 8 GiB.*--resolution"},
	{"--sample 2000000000 large.vrt out/o.tif", "needs about.*--sample"},
	{"cluster --classes 1024 broad.vrt out/o.tif", "needs about.*classes"},
	{"--classes 2000000000 s.tif out/o.tif", "from 1 to 1024"},
	{"merge count.json pc.stats.json out/s.json", `count.json.*limit of 2\^50`},
	{"apply --stats stack.json s.tif out/o.tif", "stack.json.*limit of 65536"},
	{"classify --signatures class.json s.tif out/o.tif", `class.json.*limit of 2\^50`},
	{"signatures show classes.gsg", "from 1 to 1024"},
	{"signatures show layers.gsg", "layers.gsg.*all layers"},
	{"report long.json", "long.json.* ulimit -v"},
	{"report longer.json", "longer.json.*limit of 4096 MiB"},
	{"batch --out-dir out --from long.txt", "long.txt.*limit of 256 MiB"},
	{"classify --signatures pc.signatures.json --priors long.txt s.tif out/o.tif", "long.txt"},
	{"--mask long.geojson s.tif out/o.tif", "long.geojson.*limit of 4 GiB"},
	{"batch --out-dir out --from lines.txt", "lines.txt.*limit of 4194304"},
	{"classes edit --legend lines.txt pc.classes.tif out/o.tif", "lines.txt.*limit of 4 MiB"},
	{"anomaly --target lines.txt s.tif out/o.tif", "lines.txt.*limit of 4 MiB"},
	{"anomaly $(yes -- --target lines.txt | head -n 4097) s.tif out/o.tif", "4097 targets.*limit of 4096"},
	{"many.zip out/o.tif", "many.zip.*16385 files.*limit of 16384"},
	{"--mosaic first $(yes small.vrt | head -n 16385) out/o.tif", "limit of 16384"},
	{"--mosaic median $(yes broad.vrt | head -n 309) out/o.tif", "limit of 131072"},
	{`--index "a=$(cat formula.txt)1" s.tif out/o.tif`, "limit of 4096"},
	{"$(seq -f --index=i%g=b1 257) s.tif out/o.tif", "257 indices.*limit of 256"},
	{"classes show 1025.tif", "1025.tif.*more than 1024"},
	{"classes assess --reference 1025.tif pc.classes.tif", "1025.tif.*more than 1024"},
	{"classes sample --points 1000001 pc.classes.tif out/p.csv", "1 to 1000000"},
	{"classes edit --name 1=$(seq -s _ 99) pc.classes.tif out/o.shp", "class 1.*limit of 254 bytes"},
	{"classes edit --majority 101 pc.classes.tif out/o.tif", "from 3 to 99"},
	{"signatures create --model svm --training 101.tif s.tif out/s.json", "up to 100 classes"},
	{"classify --signatures trees.json s.tif out/o.tif", "trees.json.*256 trees, not 1 to 255"},
	{"apply --stats landmarks.json s.tif out/o.tif", "landmarks.json.*landmarks, too many"},
	{"profile --radii 65 s.tif out/o.tif", "65.*64"},
	{"profile --radii 1-17 s.tif out/o.tif", "16"},
	{"profile --radii 1-5 broad.vrt out/o.tif", "4675.*4096"},
	{"*_MTL.txt out/o.tif", "limit of 8 MiB"},
}

// leastAddressSpace finds the KiB under which a small job runs; Go reserves most of that and never uses it.
// It searches from above, because Go makes do without a reservation that does not fit at all.
func leastAddressSpace(t *testing.T, folder string) int {
	const step, most = 128 << 10, 2304 << 10
	limit := most
	for start(t, folder, fmt.Sprintf(underLimit, limit, "--overwrite s.tif o.tif")).Wait() == nil {
		limit -= step
	}
	if limit == most {
		t.Fatalf("a small job does not run under ulimit -v %d", most)
	}
	return limit + step
}

// With one arena and two threads, what is reserved does not depend on the machine or on chance.
const underLimit = "ulimit -v %d; export MALLOC_ARENA_MAX=1 GOMAXPROCS=2 OPENBLAS_NUM_THREADS=1; exec pcraster %s"

func TestHugeClaimsAreRefusedAtOnce(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeClaims(t, folder)
	limit := leastAddressSpace(t, folder) + 256<<10
	t.Logf("under ulimit -v %d", limit)
	for _, c := range some(t, 12, claims) {
		files{}.replace(t, folder+"/out")
		o := run(t, folder, fmt.Sprintf(underLimit, limit, c.arguments))
		if o.code != 1 && o.code != 2 || !o.says(c.cause) || len(read(t, folder+"/out")) > 0 {
			t.Errorf("want %q and no output from %v", c.cause, o)
		}
		// Processor time, which a busy machine does not lengthen, tells a refusal from a scan.
		if used := time.Duration(o.usage.Utime.Nano()); used > 5*time.Second {
			t.Errorf("it took %v: %v", used, o)
		}
	}
}
