package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

// A VRT that only stacks files is read from them, and any other by GDAL. The expected values are GDAL's reading of each.
func TestEveryVRTGivesWhatGDALReads(t *testing.T) {
	r := punch(synthetic.Correlated(width, height, 3, pixel.Int16, 7), 1, -5, left).WithNoData(-5)
	folder := filepath.Dir(save(t, r))
	check(t, r.Pick(2).Write(filepath.Join(folder, "packed.tif"), "GTiff", "COMPRESS=DEFLATE", "PREDICTOR=2"))
	source := func(kind, file, band, extra string) string {
		return fmt.Sprintf(`<%s><SourceFilename relativeToVRT="1">%s</SourceFilename><SourceBand>%s</SourceBand>%s</%[1]s>`, kind, file, band, extra)
	}
	band := func(dataType string, parts ...string) string {
		return `<VRTRasterBand dataType="` + dataType + `">` + strings.Join(parts, "") + `</VRTRasterBand>`
	}
	rects := func(fromX, w int) string {
		return fmt.Sprintf(`<SrcRect xOff="%d" yOff="0" xSize="%d" ySize="%d"/><DstRect xOff="0" yOff="0" xSize="%[2]d" ySize="%[3]d"/>`, fromX, w, height)
	}
	const simple, complex = "SimpleSource", "ComplexSource"
	for name, last := range map[string]string{
		"a copy":            band("Int16", source(simple, "in.tif", "2", rects(0, width))),
		"the same nodata":   band("Int16", "<NoDataValue>-5</NoDataValue>", source(complex, "in.tif", "2", "<NODATA>-5</NODATA>")),
		"nodata made zero":  band("Int16", source(complex, "in.tif", "2", "<NODATA>-5</NODATA>")),
		"another nodata":    band("Int16", "<NoDataValue>-9</NoDataValue>", source(complex, "in.tif", "2", "<NODATA>-5</NODATA>")),
		"scaled":            band("Int16", source(complex, "in.tif", "2", "<ScaleOffset>3</ScaleOffset><ScaleRatio>2</ScaleRatio>")),
		"a look-up table":   band("Int16", source(complex, "in.tif", "2", "<LUT>0:500,300:0</LUT>")),
		"shifted":           band("Int16", source(simple, "in.tif", "2", rects(4, width))),
		"a part":            band("Int16", source(simple, "in.tif", "2", rects(0, 40))),
		"a mosaic":          band("Int16", source(simple, "in.tif", "2", ""), source(simple, "in.tif", "1", rects(0, 40))),
		"a mask":            band("Int16", source(simple, "in.tif", "mask,2", "")),
		"another type":      band("Byte", source(simple, "in.tif", "2", "")),
		"a pixel function":  band(`Int16" subClass="VRTDerivedRasterBand`, "<PixelFunctionType>intensity</PixelFunctionType>", source(simple, "in.tif", "2", "")),
		"a filtered source": band("Int16", source("KernelFilteredSource", "in.tif", "2", `<Kernel normalized="1"><Size>3</Size><Coefs>1 1 1 1 1 1 1 1 1</Coefs></Kernel>`)),
	} {
		t.Run(name, func(t *testing.T) {
			file := write(t, filepath.Join(folder, name+".vrt"), fmt.Sprintf(`<VRTDataset rasterXSize="%d" rasterYSize="%d">%s%s%s</VRTDataset>`,
				width, height, band("Int16", source(simple, "packed.tif", "1", "")), band("Int16", source(simple, "in.tif", "1", "")), last))
			want, valid := load(t, file), func(int, int) bool { return true }
			if strings.Contains(last, "NoDataValue") {
				valid = notLeft
			}
			checkFit(t, fit(t, file).Model, want, valid)
		})
	}
}

func TestALinkedVRTKeepsItsOwnSources(t *testing.T) {
	r := scene(1, pixel.Int16)
	const text = `<VRTDataset rasterXSize="83" rasterYSize="57"><VRTRasterBand dataType="Int16"><SimpleSource>` +
		`<SourceFilename relativeToVRT="1">in.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>`
	target := write(t, filepath.Join(filepath.Dir(save(t, r)), "in.vrt"), text)
	link := filepath.Join(filepath.Dir(save(t, synthetic.Correlated(width, height, 1, pixel.Int16, 9))), "in.vrt")
	check(t, os.Symlink(target, link))
	checkFit(t, fit(t, link).Model, r, nil)
}

// stagesOf checks that files give the components of r as a plain GeoTIFF, and returns the stages of that job.
func stagesOf(t *testing.T, r *synthetic.Raster, files ...string) map[string]bool {
	t.Helper()
	stages := map[string]bool{}
	job := pipeline.RotateJob{Settings: pipeline.Settings{Progress: func(stage string, _, _ int) { stages[stage] = true }}}
	samePixels(t, load(t, rotate(t, job, files...).Raster), load(t, rotate(t, defaults, save(t, r)).Raster), 0)
	return stages
}

// GDAL decodes such a strip from its start whenever the band changes, so windows would cost the square of its height.
func TestOneTallStripOfBytesIsDecodedOnce(t *testing.T) {
	r := synthetic.Correlated(820, 2100, 3, pixel.Uint8, 1)
	if stages := stagesOf(t, r, save(t, r, "INTERLEAVE=BAND", "BLOCKYSIZE=2100", "COMPRESS=LZW")); !stages["Decoding"] {
		t.Errorf("the stages were %v", stages)
	}
}

// Each worker's handle would decode it from its start.
func TestAPNGIsDecodedOnce(t *testing.T) {
	r := synthetic.Correlated(820, 2100, 3, pixel.Uint8, 1)
	if stages := stagesOf(t, r, saveAs(t, r, "in.png", "PNG", "ZLEVEL=1")); !stages["Decoding"] {
		t.Errorf("the stages were %v", stages)
	}
}

func TestASeriesOfNetCDFFilesIsDecodedOneAtATime(t *testing.T) {
	r := scene(6, pixel.Int16)
	var files []string
	for b := range r.Bands {
		files = append(files, saveAs(t, r.Pick(b), "in.nc", "netCDF", "FORMAT=NC4", "COMPRESS=DEFLATE"))
	}
	if stages := stagesOf(t, r, files...); !stages["Decoding"] {
		t.Errorf("the stages were %v", stages)
	}
}

func TestAVRTOfManyNetCDFFilesIsReadFromThem(t *testing.T) {
	r, folder := scene(36, pixel.Int16), t.TempDir()
	for b := range r.Bands {
		check(t, r.Pick(b).Write(filepath.Join(folder, fmt.Sprint(b, ".nc")), "netCDF", "FORMAT=NC4"))
	}
	for _, source := range []string{`"1">N.nc`, `"1">NETCDF:"N.nc":Band1`, `"1">NETCDF:"DIR/N.nc":Band1`, `"0">NETCDF:"DIR/N.nc":Band1`} {
		var text string
		for b := range r.Bands {
			name := strings.NewReplacer("N.nc", fmt.Sprint(b, ".nc"), "DIR", folder).Replace(source)
			text += `<VRTRasterBand dataType="Int16"><SimpleSource><SourceFilename relativeToVRT=` + name + `</SourceFilename></SimpleSource></VRTRasterBand>`
		}
		file := write(t, filepath.Join(folder, "in.vrt"), fmt.Sprintf(`<VRTDataset rasterXSize="%d" rasterYSize="%d">%s</VRTDataset>`, width, height, text))
		if stages := stagesOf(t, r, file); !stages["Decoding"] {
			t.Errorf("%s: the stages were %v", source, stages)
		}
	}
}

// We decode LZW ourselves, and leave other predictors to GDAL. The expected values are the rasters that GDAL compressed.
func TestLZWOfEveryTypeAndPredictor(t *testing.T) {
	for _, stored := range []pixel.Type{pixel.Uint8, pixel.Int16, pixel.Uint32, pixel.Float32, pixel.Float64} {
		r, predictors := scene(11, stored), []string{"PREDICTOR=1", "PREDICTOR=2"}
		if stored.IsFloat() {
			predictors[1] = "PREDICTOR=3"
		}
		for _, predictor := range predictors {
			for _, layout := range []string{"BLOCKYSIZE=5", "INTERLEAVE=BAND", "TILED=YES BLOCKXSIZE=32 BLOCKYSIZE=16"} {
				t.Run(fmt.Sprint(stored, predictor, layout), func(t *testing.T) {
					checkFit(t, fit(t, save(t, r, append(strings.Fields(layout), predictor, "COMPRESS=LZW")...)).Model, r, nil)
				})
			}
		}
	}
}

func TestAVRTThatTakesBandsFromTwoFilesInTurn(t *testing.T) {
	r := scene(6, pixel.Int16)
	files, text := []string{save(t, r.Pick(4, 2, 0)), save(t, r.Pick(5, 3, 1), "COMPRESS=LZW")}, ""
	for b := range r.Bands {
		text += fmt.Sprintf(`<VRTRasterBand dataType="Int16"><SimpleSource><SourceFilename>%s</SourceFilename><SourceBand>%d</SourceBand></SimpleSource></VRTRasterBand>`, files[b%2], 3-b/2)
	}
	file := write(t, temp(t, "in.vrt"), fmt.Sprintf(`<VRTDataset rasterXSize="%d" rasterYSize="%d">%s</VRTDataset>`, width, height, text))
	checkFit(t, fit(t, file).Model, r, nil)
}
