package direct

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/kernel"
	"pcraster/internal/synthetic"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

// Wherever both we and GDAL read a damaged TIFF, we must get its values.
func FuzzTIFF(f *testing.F) {
	name := filepath.Join(f.TempDir(), "in.tif")
	var files [][]byte
	for i, options := range []string{
		"INTERLEAVE=BAND ENDIANNESS=BIG BLOCKYSIZE=4", "BIGTIFF=YES TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=16",
		"COMPRESS=LZW BLOCKYSIZE=4", "COMPRESS=DEFLATE PREDICTOR=2 INTERLEAVE=BAND", "COMPRESS=ZSTD PREDICTOR=2",
	} {
		err := synthetic.Correlated(18, 6, 2, pixel.Uint16, 1).Write(name, "GTiff", strings.Fields(options)...)
		data, readErr := os.ReadFile(name)
		if err != nil || readErr != nil {
			f.Fatal(err, readErr)
		}
		files = append(files, data)
		f.Add(uint8(i), uint16(0), []byte{})
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, patch []byte) {
		data := bytes.Clone(files[int(which)%len(files)])
		copy(data[int(at)%len(data):], patch)
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, want := readBothWays(name); !bytes.Equal(got, want) {
			t.Error("the values differ from GDAL's")
		}
	})
}

// readBothWays returns nothing unless both ways succeed.
func readBothWays(name string) (ours, theirs []byte) {
	const mostPixels = 1 << 16
	dataset, err := vfs.Open(name)
	if err != nil {
		return nil, nil
	}
	defer func() { _ = dataset.Close() }()
	stored, err := dataset.Band(1).Type()
	bounds, block := image.Rectangle{Max: dataset.Size()}, dataset.Band(1).BlockSize()
	if err != nil || dataset.BandCount() != 2 || max(bounds.Dx()*bounds.Dy(), block.X*block.Y) > mostPixels {
		return nil, nil
	}
	access, bands, length := OpenTIFF(name, dataset, false), []int{1, 2}, 2*bounds.Dx()*bounds.Dy()*stored.Size()
	ours, theirs = kernel.Aligned[byte](length), kernel.Aligned[byte](length)
	var r Reader
	defer r.Close(name)
	done := access.Compressed != nil && r.ReadCompressed(ours, access.Compressed, dataset, bands, bounds)
	if access.Flat != nil {
		access.Flat.Release()
		done, err = r.ReadFlat(ours, access.Flat, dataset, bands, bounds)
	}
	if !done || err != nil || dataset.Read(theirs, bounds, bands, stored, access.Flat != nil && access.Interleaved) != nil {
		return nil, nil
	}
	return ours, theirs
}
