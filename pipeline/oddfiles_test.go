package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// ArcGIS records a TIFF's storage in the .aux.xml, which outlives the file that it was written for.
func TestAStaleAuxXMLDoesNotChangeHowATIFFIsDecoded(t *testing.T) {
	r := scene(4, pixel.Int16)
	for options, claim := range map[string]string{
		"INTERLEAVE=PIXEL":         `"INTERLEAVE">BAND`,
		"INTERLEAVE=BAND":          `"INTERLEAVE">PIXEL`,
		"COMPRESS=LZW":             `"PREDICTOR">2`,
		"COMPRESS=DEFLATE":         `"PREDICTOR">2`,
		"COMPRESS=LZW PREDICTOR=2": `"PREDICTOR">1`,
	} {
		t.Run(options, func(t *testing.T) {
			file := save(t, r, strings.Fields(options)...)
			write(t, file+".aux.xml", `<PAMDataset><Metadata domain="IMAGE_STRUCTURE"><MDI key=`+claim+`</MDI></Metadata></PAMDataset>`)
			checkFit(t, fit(t, file).Model, r, nil)
		})
	}
}

// GDAL cannot write FillOrder 2, so the file is laid out here, after TIFF 6.0.
func TestATIFFWithItsBitsReversed(t *testing.T) {
	r := scene(1, pixel.Uint8)
	const short, start = 3, 8 + 2 + 9*12 + 4
	tags := [9][2]uint16{{256, width}, {257, height}, {258, 8}, {259, 1}, {262, 1}, {266, 2}, {273, start}, {278, height}, {279, width * height}}
	file := bytes.NewBufferString("II*\x00\x08\x00\x00\x00\x09\x00")
	for _, tag := range tags {
		check(t, binary.Write(file, binary.LittleEndian, [6]uint16{tag[0], short, 1, 0, tag[1], 0}))
	}
	file.Write(make([]byte, 4))
	for _, value := range r.Bands[0].Values {
		file.WriteByte(bits.Reverse8(uint8(value)))
	}
	checkFit(t, fit(t, write(t, temp(t, "reversed.tif"), file.String())).Model, r, nil)
}

// GDAL's reading of such a VRT gives nodata for floats that differ from it in the last place.
func TestAVRTTakesNearlyNoDataForNoData(t *testing.T) {
	r := punch(scene(1, pixel.Float32), 0, float64(math.Nextafter32(-9999, 0)), left)
	file := write(t, filepath.Join(filepath.Dir(save(t, r)), "in.vrt"), fmt.Sprintf(`<VRTDataset rasterXSize="%d" rasterYSize="%d">`+
		`<VRTRasterBand dataType="Float32"><NoDataValue>-9999</NoDataValue><ComplexSource><SourceFilename relativeToVRT="1">in.tif</SourceFilename>`+
		`<SourceBand>1</SourceBand><NODATA>-9999</NODATA></ComplexSource></VRTRasterBand></VRTDataset>`, width, height))
	read := load(t, file).Bands[0].Values
	checkFit(t, fit(t, file).Model, r, func(x, y int) bool { return read[y*width+x] != -9999 })
}

func TestENVIHeadersThatOthersOpen(t *testing.T) {
	r := scene(3, pixel.Int16)
	file := saveAs(t, r, "in.dat", "ENVI")
	header := strings.TrimSuffix(file, ".dat") + ".hdr"
	whole := string(must(os.ReadFile(header))(t))
	for _, ending := range []string{"sensor type = ", "# by hand", "; a {\n", "history = {\ninterleave = changed\n}\n"} {
		write(t, header, whole+ending)
		checkFit(t, fit(t, file).Model, r, nil)
	}
	write(t, header, whole+"data ignore value =")
	_, err := tryRotate(t, defaults, file)
	wantError(t, err, "in.hdr is truncated")

	write(t, header, strings.Replace(whole, "byte order = 0\n", "", 1))
	model := fit(t, file).Model
	checkFit(t, model, r, nil)
	wantNote(t, model.Notes, "byte-order", "no byte order")
}

func TestAnotherProgramsMskIsNoDamagedMask(t *testing.T) {
	r := scene(3, pixel.Int16)
	file := saveAs(t, r, "cube", "ENVI")
	check(t, synthetic.Correlated(width, height, 1, pixel.Uint8, 2).Write(file+".msk", "ENVI", "SUFFIX=ADD"))
	checkFit(t, fit(t, file).Model, r, nil)
}
