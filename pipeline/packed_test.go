package pipeline_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

// gzipInPlace replaces a file's content by its gzipped first bytes.
func gzipInPlace(t *testing.T, name string, share float64) string {
	var packed bytes.Buffer
	zipper, plain := gzip.NewWriter(&packed), must(os.ReadFile(name))(t)
	must(zipper.Write(plain[:int(share*float64(len(plain)))]))(t)
	check(t, zipper.Close())
	return write(t, name, packed.String())
}

func gzippedENVI(t *testing.T, r *synthetic.Raster, share float64) string {
	name := gzipInPlace(t, saveAs(t, r, "cube.bil", "ENVI", "INTERLEAVE=BIL"), share)
	header := filepath.Join(filepath.Dir(name), "cube.hdr")
	write(t, header, string(must(os.ReadFile(header))(t))+"file compression = 1\n")
	return name
}

// Each must give the very components of the plain file. The nodata of ENVI lies in a side file.
func TestPackedFilesAreUnpackedOnce(t *testing.T) {
	r := synthetic.Correlated(150, 90, 3, pixel.Uint16, 1)
	r = r.WithNoData(r.Bands[0].Values[7])
	packed := func(archive, name, driver string, options ...string) string {
		return pack(t, filepath.Dir(saveAs(t, r, name, driver, options...)), archive)
	}
	apart := t.TempDir()
	for b, name := range []string{"a.tif", "b.tif", "c.tif"} {
		put(t, r.Pick(b), filepath.Join(apart, name), "GTiff")
	}
	for layout, name := range map[string]string{
		"BSQ":          packed("in.zip", "cube.bsq", "ENVI"),
		"BIL":          packed("in.zip", "cube.bil", "ENVI", "INTERLEAVE=BIL"),
		"BIP":          packed("in.tar.gz", "cube.bip", "ENVI", "INTERLEAVE=BIP"),
		"strips":       "/vsizip/" + packed("in.zip", "in.tif", "GTiff", "INTERLEAVE=BAND") + "/in.tif",
		"LZW tiles":    packed("in.zip", "in.tif", "GTiff", "COMPRESS=LZW", "TILED=YES"),
		"ERDAS":        packed("in.zip", "in.img", "HFA"),
		"band files":   pack(t, apart, "in.tar.gz"),
		"gzipped TIFF": gzipInPlace(t, saveAs(t, r, "in.tif.gz", "GTiff"), 1),
		"gzipped ENVI": gzippedENVI(t, r, 1),
	} {
		t.Run(layout, func(t *testing.T) {
			if stages := stagesOf(t, r, name); !stages["Unpacking"] {
				t.Errorf("the stages were %v", stages)
			}
		})
	}
}

func TestStoredMembersAreReadInPlace(t *testing.T) {
	r := scene(3, pixel.Int16)
	var packed bytes.Buffer
	archive, file := zip.NewWriter(&packed), save(t, r)
	member := must(archive.CreateHeader(&zip.FileHeader{Name: "in.tif", Method: zip.Store}))(t)
	must(member.Write(must(os.ReadFile(file))(t)))(t)
	check(t, archive.Close())
	for _, name := range []string{write(t, temp(t, "in.zip"), packed.String()), pack(t, filepath.Dir(file), "in.tar")} {
		if stagesOf(t, r, name)["Unpacking"] {
			t.Errorf("%s was unpacked", name)
		}
	}
}

func TestDamagedPackedFilesAreRefused(t *testing.T) {
	r := synthetic.Correlated(150, 90, 3, pixel.Uint16, 1)
	flipped := pack(t, filepath.Dir(saveAs(t, r, "cube.bsq", "ENVI")), "in.zip")
	content := must(os.ReadFile(flipped))(t)
	content[len(content)/2] ^= 1
	cut := gzipInPlace(t, saveAs(t, r, "in.tif.gz", "GTiff"), 1)
	check(t, os.Truncate(cut, must(os.Stat(cut))(t).Size()/2))
	cutENVI := gzippedENVI(t, r, 1)
	check(t, os.Truncate(cutENVI, must(os.Stat(cutENVI))(t).Size()/2))
	for _, name := range []string{write(t, flipped, string(content)), cut, cutENVI, gzippedENVI(t, r, 0.9)} {
		_, err := tryRotate(t, pipeline.RotateJob{}, name)
		wantError(t, err, filepath.Base(name), "truncated or corrupt")
	}
}
