package output

import (
	"context"
	"fmt"
	"image"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// What is encoded here must read, through GDAL, as the same raster does when GDAL encodes it and builds its overviews.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func specOf(t pixel.Type, count int, noData bands.Optional) Spec {
	spec := Spec{Type: t, NoData: noData, Metadata: []string{"KEY=a value"}}
	spec.Grid.Size = image.Pt(328, 72)
	for i := range count {
		spec.Bands = append(spec.Bands, Band{Band: bands.Band{Name: fmt.Sprint("b", i), Scale: 0.5}})
	}
	return spec
}

// write makes a raster in strips. A corner and some specks are invalid.
func write(t *testing.T, f Format, spec Spec, value func(band, x, y int) float64) string {
	t.Helper()
	name, set := filepath.Join(t.TempDir(), "out.tif"), NewSet(nil, false)
	defer set.Close()
	target, err := set.ClaimRaster(context.Background(), name, f, spec)
	check(t, err)
	size := spec.Grid.Size
	w, err := target.Create(spec, image.Pt(size.X, 3))
	check(t, err)
	defer w.Close()
	part, c := w.NewPart(), pixel.NewChunk(len(spec.Bands), ints.RoundUp(3*size.X, kernel.Word))
	for top := 0; top < size.Y; top += 3 {
		c.Window, c.Len = image.Rect(0, top, size.X, top+3), 3*size.X
		c.Valid.Fill(c.Len)
		for i := range c.Len {
			x, y := i%size.X, top+i/size.X
			for band := range spec.Bands {
				c.Plane(band)[i] = value(band, x, y)
			}
			if x+y < 140 || y%9 == 0 && x%5 == 0 {
				c.Valid.Clear(i)
			}
		}
		c.Count = c.Valid.Count()
		part.Add(c)
		check(t, part.Commit(c.Window))
	}
	check(t, w.Finish(context.Background(), &raster.Engine{}))
	check(t, set.Commit(context.Background()))
	return name
}

func open(t *testing.T, name string) *gdal.Dataset {
	t.Helper()
	d, err := gdal.Open(name, nil)
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// readLevel returns a band, such as "1" or "mask,1", of the raster or of its first overview.
func readLevel(t *testing.T, name, band string, size image.Point, level int) []float64 {
	t.Helper()
	size, option := size.Div(1<<level), ""
	if level > 0 {
		option = `<OpenOptions><OOI key="OVERVIEW_LEVEL">0</OOI></OpenOptions>`
	}
	view := open(t, fmt.Sprintf(`<VRTDataset rasterXSize="%d" rasterYSize="%d"><VRTRasterBand dataType="Float64"><SimpleSource>`+
		`<SourceFilename>%s</SourceFilename>%s<SourceBand>%s</SourceBand></SimpleSource></VRTRasterBand></VRTDataset>`,
		size.X, size.Y, name, option, band))
	values := kernel.Aligned[byte](8 * size.X * size.Y)
	check(t, view.Band(1).Read(values, image.Rectangle{Max: size}, pixel.Float64))
	return kernel.View[float64](values)
}

func wantSame(t *testing.T, own, byGDAL string, spec Spec) {
	t.Helper()
	describe := func(d *gdal.Dataset) string {
		last, structure := d.Band(d.BandCount()), d.Metadata("IMAGE_STRUCTURE")
		p := last.Properties()
		return fmt.Sprint(d.Metadata("").Get("KEY"), structure.Get("COMPRESSION"), len(d.Files()),
			last.Metadata("").Get("STATISTICS_MEAN"), last.BlockSize(), last.MaskKind(), p.Description, p.Scale, p.Colour)
	}
	if got, want := describe(open(t, own)), describe(open(t, byGDAL)); got != want {
		t.Errorf("it is %s, want %s", got, want)
	}
	// GDAL rounds halves up, and sums floats as float32.
	slack := 1.0
	if spec.Type.IsFloat() || spec.Legend != nil {
		slack = 1e-4
	}
	for level, tolerance := range []float64{0, slack} {
		for _, band := range []string{"1", fmt.Sprint(len(spec.Bands)), "mask,1"} {
			want := readLevel(t, byGDAL, band, spec.Grid.Size, level)
			for i, got := range readLevel(t, own, band, spec.Grid.Size, level) {
				if math.IsNaN(got) != math.IsNaN(want[i]) || math.Abs(got-want[i]) > tolerance {
					t.Fatalf("band %s of level %d has %v at pixel %d, want %v", band, level, got, i, want[i])
				}
			}
		}
	}
}

func TestOwnTilesReadLikeGDALs(t *testing.T) {
	nan, classes := bands.Some(math.NaN()), specOf(pixel.Uint8, 1, bands.Some(0))
	classes.Legend = []Category{{Value: 1, Name: "low"}, {Value: 100, Name: "high"}}
	var cogs []string
	for _, c := range []struct {
		spec            Spec
		driver, options string
	}{
		{specOf(pixel.Float32, 3, nan), "COG", "BLOCKSIZE=128"},
		{specOf(pixel.Float64, 2, bands.Some(-9999)), "COG", "BLOCKSIZE=128 COMPRESS=ZSTD PREDICTOR=YES BIGTIFF=YES"},
		{specOf(pixel.Uint8, 3, bands.Optional{}), "COG", "BLOCKSIZE=128"},
		{classes, "COG", "BLOCKSIZE=128"},
		{specOf(pixel.Float32, 2, nan), "GTiff", "COMPRESS=DEFLATE PREDICTOR=3"},
		{specOf(pixel.Float32, 2, nan), "GTiff", "COMPRESS=LZW"},
		{specOf(pixel.Uint16, 3, bands.Optional{}), "COG", "BLOCKSIZE=128 COMPRESS=LZW PREDICTOR=YES"},
		{specOf(pixel.Float32, 2, nan), "GTiff", ""},
		{specOf(pixel.Int16, 5, bands.Some(-32768)), "GTiff", "compress=zstd PREDICTOR=2 INTERLEAVE=PIXEL BLOCKXSIZE=48"},
		{specOf(pixel.Uint16, 2, bands.Optional{}), "GTiff", "BIGTIFF=YES"},
		{classes, "GTiff", ""},
	} {
		value := func(band, x, y int) float64 {
			if c.spec.Legend != nil {
				return float64(1 + x*y%3/2*99)
			}
			return 100 + 90*math.Sin(float64(band+x*x+y))
		}
		f := Format{Driver: c.driver, Options: strings.Fields(c.options), Overviews: true}
		own := write(t, f, c.spec, value)
		if c.driver == "COG" {
			cogs = append(cogs, own)
			if layout := open(t, own).Metadata("IMAGE_STRUCTURE").Get("LAYOUT"); layout != "COG" {
				t.Errorf("GDAL finds the layout %q", layout)
			}
		}
		t.Run(fmt.Sprint(c.spec.Type, c.driver, c.options), func(t *testing.T) {
			isOwn := func() bool {
				resolved, err := f.resolve(own)
				return err == nil && resolved.tilingFor(c.spec) != nil
			}
			wasOwn := isOwn()
			f.Options = append(f.Options, "SPARSE_OK=NO")
			if !wasOwn || isOwn() {
				t.Fatal("the two files would be encoded alike")
			}
			wantSame(t, own, write(t, f, c.spec, value), c.spec)
		})
	}
	t.Run("validator", func(t *testing.T) { validate(t, cogs) })
}

// validate runs GDAL's validator of COGs, with its check of every tile.
func validate(t *testing.T, cogs []string) {
	const script = `import sys
try:
    from osgeo_utils.samples.validate_cloud_optimized_geotiff import validate
except ImportError:
    sys.exit("absent")
for name in sys.argv[1:]:
    print(validate(name, full_check=True)[:2])`
	python := exec.Command("/usr/bin/python3", append([]string{"-c", script}, cogs...)...)
	python.Env = []string{"PATH=/usr/bin"} // it has the system's GDAL, whichever is under test
	said, err := python.CombinedOutput()
	if string(said) == "absent\n" || len(said) == 0 {
		t.Skip("it needs Debian's python3-gdal")
	}
	if err != nil || string(said) != strings.Repeat("([], [])\n", len(cogs)) {
		t.Errorf("%v; its warnings and errors are %s", err, said)
	}
}

func TestAMeanThatFallsOnNodataStaysValid(t *testing.T) {
	spec := specOf(pixel.Int16, 1, bands.Some(0))
	name := write(t, Format{Overviews: true}, spec, func(_, x, _ int) float64 { return float64(x%2*2 - 1) })
	means := readLevel(t, name, "1", spec.Grid.Size, 1)
	if lastRow := means[len(means)-100:]; slices.ContainsFunc(lastRow, func(v float64) bool { return math.Abs(v) != 1 }) {
		t.Errorf("the means of -1 and 1 are %v", lastRow)
	}
}

func TestAFurtherRasterFollowsACOGUnlessItsNameSaysOtherwise(t *testing.T) {
	cog := Format{Driver: "cog", Options: []string{"PREDICTOR=FLOATING_POINT"}}
	if f := cog.Beside("a.classes.tif"); f.Driver != "COG" || f.Options != nil || cog.Beside("sure.img").Driver != "" {
		t.Errorf("got %+v and %+v", f, cog.Beside("sure.img"))
	}
}
