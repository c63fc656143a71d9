package direct

import (
	"bytes"
	"image"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/kernel"
	"pcraster/internal/synthetic"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/envi"
	"pcraster/raster/pixel"
)

// The expected pixels are GDAL's own reading of the same file.
func TestDirectReadsGiveWhatGDALGives(t *testing.T) {
	const tiles = " TILED=YES BLOCKXSIZE=32 BLOCKYSIZE=16"
	for options, wantWay := range map[string]string{
		"ENVI INTERLEAVE=BSQ":                                        "flat",
		"ENVI INTERLEAVE=BIL":                                        "flat",
		"ENVI INTERLEAVE=BIP":                                        "flat",
		"GTiff INTERLEAVE=BAND ENDIANNESS=BIG":                       "flat",
		"GTiff INTERLEAVE=PIXEL BIGTIFF=YES" + tiles:                 "flat",
		"GTiff INTERLEAVE=PIXEL COMPRESS=LZW" + tiles:                "compressed",
		"GTiff INTERLEAVE=BAND COMPRESS=DEFLATE PREDICTOR=2" + tiles: "compressed",
		"GTiff COMPRESS=LZW ENDIANNESS=BIG":                          "GDAL",
		"GTiff NBITS=12":                                             "GDAL",
	} {
		t.Run(options, func(t *testing.T) {
			name, words := filepath.Join(t.TempDir(), "in.img"), strings.Fields(options)
			err := synthetic.Correlated(75, 50, 3, pixel.Uint16, 1).Write(name, words[0], words[1:]...)
			dataset, openErr := vfs.Open(name)
			if err != nil || openErr != nil {
				t.Fatal(err, openErr)
			}
			defer func() { _ = dataset.Close() }()
			var access Access
			if words[0] == "ENVI" {
				access = OpenENVI(name, dataset, envi.HeaderOf(dataset), false)
			} else {
				access = OpenTIFF(name, dataset, false)
			}
			bands, bounds := []int{1, 2, 3}, image.Rect(32, 16, 75, 50)
			got, want := kernel.Aligned[byte](6*43*34), kernel.Aligned[byte](6*43*34)
			if err = dataset.Read(want, bounds, bands, pixel.Uint16, access.Flat != nil && access.Interleaved); err != nil {
				t.Fatal(err)
			}
			var r Reader
			defer r.Close(name)
			way, done := "GDAL", false
			if access.Flat != nil {
				way = "flat"
				access.Flat.Release()
				done, err = r.ReadFlat(got, access.Flat, dataset, bands, bounds)
			} else if access.Compressed != nil {
				way, done = "compressed", r.ReadCompressed(got, access.Compressed, dataset, bands, bounds)
			}
			if way != wantWay || way != "GDAL" && (!done || err != nil || !bytes.Equal(got, want)) {
				t.Errorf("the way is %s, want %s; done: %v; error: %v; equal: %v", way, wantWay, done, err, bytes.Equal(got, want))
			}
		})
	}
}
