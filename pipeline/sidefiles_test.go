package pipeline_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"os"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/raster/pixel"
)

// saveShapefile writes a rectangle of 10 m pixels after ESRI's technical description, with no .prj, and returns the files' stem.
func saveShapefile(t *testing.T, r image.Rectangle) string {
	const polygon, headerWords, recordWords = 5, 50, 64
	w, s, e, n := float64(west+10*r.Min.X), float64(north-10*r.Max.Y), float64(west+10*r.Max.X), float64(north-10*r.Min.Y)
	var file bytes.Buffer
	big := func(numbers ...int32) { check(t, binary.Write(&file, binary.BigEndian, numbers)) }
	little := func(numbers ...int32) { check(t, binary.Write(&file, binary.LittleEndian, numbers)) }
	doubles := func(numbers ...float64) { check(t, binary.Write(&file, binary.LittleEndian, numbers)) }
	header := func(words int32) {
		file.Reset()
		big(9994, 0, 0, 0, 0, 0, headerWords+words)
		little(1000, polygon)
		doubles(w, s, e, n, 0, 0, 0, 0)
	}
	header(4)
	big(headerWords, recordWords)
	stem := strings.TrimSuffix(write(t, temp(t, "area.shx"), file.String()), ".shx")
	header(4 + recordWords)
	big(1, recordWords)
	little(polygon)
	doubles(w, s, e, n)
	little(1, 5, 0)
	doubles(w, s, w, n, e, n, e, s, w, s)
	write(t, stem+".shp", file.String())
	return stem
}

func TestAShapefilesPrjIsWholeOrSaysNoCRS(t *testing.T) {
	r, inside := at(t, scene(3, pixel.Int16), 10, 0, 0), image.Rect(5, 8, 60, 40)
	file, stem := save(t, r), saveShapefile(t, inside)
	job := masking(maskOf(stem + ".shp"))
	const utm33 = `PROJCS["WGS_1984_UTM_Zone_33N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],` +
		`PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],` +
		`PARAMETER["False_Northing",0],PARAMETER["Central_Meridian",15],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0],UNIT["Meter",1]]`
	const arcGISUnknown = "{B286C06B-0879-11D2-AACA-00C04FA33C20}"
	for _, text := range []string{utm33, "", "\r\n", arcGISUnknown} {
		write(t, stem+".prj", text)
		checkFit(t, rotate(t, job, file).Model, r, func(x, y int) bool { return image.Pt(x, y).In(inside) })
	}
	for _, text := range []string{utm33[:4], utm33[:60], "\ufeff " + utm33[:7]} {
		write(t, stem+".prj", text)
		_, err := tryRotate(t, job, file)
		wantError(t, err, "area.prj is truncated")
	}
}

// That setting, common for remote data, makes GDAL look for no side file. So the mask hides nothing, and is not damaged.
func TestAMaskThatGDALIsToldToIgnore(t *testing.T) {
	r := scene(3, pixel.Int16)
	file := save(t, r)
	mask := synthetic.New(width, height, 1, pixel.Uint8, func(_, x, y int) float64 { return map[bool]float64{false: 255}[left(x, y)] })
	mask.Metadata = []string{"INTERNAL_MASK_FLAGS_1=2", "INTERNAL_MASK_FLAGS_2=2", "INTERNAL_MASK_FLAGS_3=2"}
	check(t, mask.Write(file+".msk", "GTiff"))
	checkFit(t, fit(t, file).Model, r, notLeft)

	t.Setenv("GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR")
	checkFit(t, fit(t, file).Model, r, nil)
	check(t, os.Truncate(file+".msk", 20))
	_, err := tryRotate(t, defaults, file)
	wantError(t, err, "in.tif.msk is truncated")
}
