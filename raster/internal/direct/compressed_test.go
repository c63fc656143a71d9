package direct

import (
	"bytes"
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/kernel"
	"pcraster/internal/synthetic"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

// The expected pixels are GDAL's own reading of the same file.
func TestEveryCodecPredictorAndTypeGivesWhatGDALGives(t *testing.T) {
	layouts := []string{
		"COMPRESS=DEFLATE INTERLEAVE=PIXEL TILED=YES BLOCKXSIZE=48 BLOCKYSIZE=16",
		"COMPRESS=ZSTD INTERLEAVE=BAND TILED=YES BLOCKXSIZE=64 BLOCKYSIZE=32",
		"COMPRESS=ZSTD INTERLEAVE=PIXEL BLOCKYSIZE=7",
		"COMPRESS=LZW INTERLEAVE=BAND BLOCKYSIZE=7",
	}
	bands, bounds := []int{10, 2, 2, 1, 9}, image.Rect(0, 0, 75, 50)
	for _, stored := range []pixel.Type{pixel.Uint8, pixel.Int16, pixel.Int32, pixel.Float32, pixel.Float64} {
		scene := synthetic.Correlated(bounds.Dx(), bounds.Dy(), 10, stored, 1)
		for p := noPredictor; p <= horizontal || p == floatingPoint && stored.IsFloat(); p++ {
			for _, layout := range layouts {
				name, options := filepath.Join(t.TempDir(), "in.tif"), fmt.Sprint(layout, " PREDICTOR=", p)
				if err := scene.Write(name, "GTiff", strings.Fields(options)...); err != nil {
					t.Fatal(options, err)
				}
				if err := compareWithGDAL(name, stored, bands, bounds); err != nil {
					t.Errorf("%v with %s: %v", stored, options, err)
				}
			}
		}
	}
}

func compareWithGDAL(name string, stored pixel.Type, bands []int, bounds image.Rectangle) error {
	dataset, err := vfs.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = dataset.Close() }()
	length := len(bands) * bounds.Dx() * bounds.Dy() * stored.Size()
	got, want := kernel.Aligned[byte](length), kernel.Aligned[byte](length)
	if err = dataset.Read(want, bounds, bands, stored, false); err != nil {
		return err
	}
	var r Reader
	defer r.Close(name)
	c := OpenTIFF(name, dataset, false).Compressed
	if done := c != nil && r.ReadCompressed(got, c, dataset, bands, bounds); !done || !bytes.Equal(got, want) {
		return fmt.Errorf("read directly: %v; equal: %v", done, bytes.Equal(got, want))
	}
	return nil
}
