package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcraster/internal/cf"
	"pcraster/internal/synthetic"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

// The products here are imitations, in the layouts that their providers describe.

// isCloud marks every seventh diagonal.
func isCloud(x, y int) bool { return (x+y)%7 == 0 }

func isClear(x, y int) bool { return !isCloud(x, y) }

// flags is a layer of so many bands that has one value under clouds, and another elsewhere.
func flags(t *testing.T, bands int, cloud, clear float64) *synthetic.Raster {
	return at(t, synthetic.New(width, height, bands, pixel.Uint8, func(_, x, y int) float64 {
		if isCloud(x, y) {
			return cloud
		}
		return clear
	}), 30, 0, 0)
}

// emitFile is a swath that lies on its map turned by a quarter, after three empty columns.
func emitFile(variable string, count int, value func(band, x, y int) float64) *synthetic.Arrays {
	file := synthetic.NewArrays(cf.Number("geotransform", -115, 0.5, 0, 37, 0, -0.5))
	swath := []cf.Dimension{{Name: "downtrack", Size: width - 3}, {Name: "crosstrack", Size: height}, {Name: "bands", Size: count}}
	file.Add(variable, pixel.Float32, swath, func(i []int) float64 { return value(i[2], i[0]+3, i[1]) }, cf.Number("_FillValue", -9999))
	ortho := []cf.Dimension{{Name: "ortho_y", Size: height}, {Name: "ortho_x", Size: width}}
	file.Add("location/glt_x", pixel.Int32, ortho, func(i []int) float64 { return float64((i[0] + 1) * min(1, i[1]/3)) })
	file.Add("location/glt_y", pixel.Int32, ortho, func(i []int) float64 { return float64(max(0, i[1]-2)) })
	return file
}

func TestEMIT(t *testing.T) {
	r, folder := scene(4, pixel.Float32), t.TempDir()
	name := func(kind string) string {
		return filepath.Join(folder, "EMIT_L2A_"+kind+"_001_20230801T120000_2321308_001.nc")
	}
	file := emitFile("reflectance", 4, func(b, x, y int) float64 { return valueAt(r, b, x, y) })
	file.AddList("sensor_band_parameters/wavelengths", "bands", []float64{450, 900, 1400, 2200})
	file.AddList("sensor_band_parameters/fwhm", "bands", []float64{8, 8, 8, 9})
	file.AddList("sensor_band_parameters/good_wavelengths", "bands", []float64{1, 1, 0, 1})
	result := fit(t, saveArrays(t, file, name("RFL")))
	checkFit(t, result.Model, r.Pick(0, 1, 3), func(x, _ int) bool { return x >= 3 })
	wantNote(t, result.Notes, "product", "clouds are not masked")

	mask := emitFile("mask", 3, func(b, x, y int) float64 { return map[bool]float64{true: 1}[b == 1 || b == 2 && isCloud(x, y)] })
	mask.AddTexts("sensor_band_parameters/mask_bands", "bands", "Cloud flag", "Water flag", "Cirrus flag")
	saveArrays(t, mask, name("MASK"))
	saveArrays(t, emitFile("reflectance_uncertainty", 4, func(_, _, _ int) float64 { return 1 }), name("RFLUNCERT"))
	for _, names := range [][]string{{folder}, must(filepath.Glob(folder + "/*"))(t)} {
		result = rotate(t, defaults, names...)
		wantLabels(t, result, "450 nm,900 nm,2200 nm")
		checkScores(t, result, r.Pick(0, 1, 3), func(x, y int) bool { return x >= 3 && isClear(x, y) })
	}
	if got := load(t, result.Raster).Location; *got.Transform != [6]float64{-115, 0.5, 0, 37, 0, -0.5} || result.Model.Bands[2].FWHM.Value != 9 {
		t.Fatalf("it lies at %v, with the bands %+v", *got.Transform, result.Model.Bands)
	}
	refused(t, defaults, []string{saveArrays(t, mask, temp(t, filepath.Base(name("RFL"))))}, "lacks the array /reflectance")
}

func TestPRISMA(t *testing.T) {
	// A dark band has zeros in valid pixels too.
	r := scene(4, pixel.Uint16).Map(func(b, x, y int, v float64) float64 {
		if x < 9-y/8 || b == 3 && isCloud(x, y) {
			return 0
		}
		return v
	})
	save := func(swir ...float64) string {
		file := synthetic.NewArrays(cf.Number("List_Cw_Vnir", 0, 800, 500), cf.Number("List_Cw_Swir", swir...),
			cf.Number("L2ScaleVnirMin", 0), cf.Number("L2ScaleVnirMax", 65535.0/64), cf.Number("L2ScaleSwirMin", 0), cf.Number("L2ScaleSwirMax", 65535.0/64),
			cf.Number("Product_ULcorner_easting", 500015), cf.Number("Product_ULcorner_northing", 3999985), cf.Number("Epsg_Code", 32633))
		axes := []cf.Dimension{{Name: "p", Size: height}, {Name: "q", Size: 3}, {Name: "r", Size: width}}
		for detector, order := range map[string][]int{"VNIR": {0, 1, 0}, "SWIR": {3, 2, 0}} {
			file.Add("HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields/"+detector+"_Cube", pixel.Uint16, axes,
				func(i []int) float64 { return valueAt(r, order[i[1]], i[2], i[0]) })
		}
		return saveArrays(t, file, "PRS_L2D_STD_20201107101404_20201107101408_0001.he5")
	}
	result := rotate(t, defaults, save(2000, 1500, 0))
	wantLabels(t, result, "500 nm,800 nm,1500 nm,2000 nm")
	checkFit(t, result.Model, scaled(r, 1.0/64, 0), func(x, y int) bool { return x >= 9-y/8 })
	if got := load(t, result.Raster).Location; *got.Transform != [6]float64{500000, 30, 0, 4000000, 0, -30} || !strings.Contains(got.CRS.Name, "33N") {
		t.Fatalf("it lies at %v in %s", *got.Transform, got.CRS.Name)
	}
	refused(t, defaults, []string{save(2000, 1500)}, "List_Cw_Swir contradicts")
}

func TestEnMAP(t *testing.T) {
	order := t.TempDir()
	f := fixture{folder: order + "/ENMAP.HSI.L2A", id: "ENMAP01-____L2A-DT0000165944_20251129T112021Z_002_V010505_20251130T042131Z-"}
	r := at(t, scene(3, pixel.Int16), 30, 0, 0)
	r.Bands[1].Values[1] = -32768
	put(t, r, f.file("SPECTRAL_IMAGE.TIF"), "GTiff")
	put(t, flags(t, 1, 1, 0), f.file("QL_QUALITY_CLOUD.TIF"), "GTiff")
	put(t, flags(t, 3, 1, 0), f.file("QL_PIXELMASK.TIF"), "GTiff")
	write(t, order+"/readme.html", "")
	describe := func(count int) {
		var text string
		for n := range count {
			text += fmt.Sprintf(`<bandID number="%d"><wavelengthCenterOfBand>%d.5</wavelengthCenterOfBand><FWHMOfBand>7</FWHMOfBand>`+
				`<GainOfBand>0.0001</GainOfBand><OffsetOfBand>0</OffsetOfBand></bandID>`, n+1, 420+n)
		}
		write(t, f.file("METADATA.XML"), `<level_X><specific><bandCharacterisation>`+text+`</bandCharacterisation></specific>`+
			`<product><bandStatistics><bandID number="1"><mean>2</mean></bandID></bandStatistics></product></level_X>`)
	}
	describe(3)
	result := fit(t, order)
	wantLabels(t, result, "420.5 nm,421.5 nm,422.5 nm")
	checkFit(t, result.Model, scaled(r, 1e-4, 0), func(x, y int) bool { return isClear(x, y) && (x != 1 || y != 0) })
	wantNote(t, fit(t, f.file("SPECTRAL_IMAGE.TIF")).Notes, "clouds", "giving the folder '"+f.folder+"'")
	describe(4)
	refused(t, defaults, []string{f.folder}, "it has 3 bands, where EnMAP L2A has 4")
	check(t, os.Remove(f.file("SPECTRAL_IMAGE.TIF")))
	refused(t, defaults, []string{f.folder}, "image is missing")
}

func TestAFolderOfGranulesListsNamesThatOpen(t *testing.T) {
	r, folder := at(t, scene(4, pixel.Uint16), 30, 0, 0), t.TempDir()
	for _, id := range []string{"/20220429_073052_09_2439_3B_", "/20220501_073052_2439_3B_"} {
		put(t, r, folder+id+"AnalyticMS_SR_harmonized_clip.tif", "GTiff")
		put(t, flags(t, 8, 0, 1), folder+id+"udm2_clip.tif", "GTiff")
	}
	_, err := tryRotate(t, defaults, folder)
	wantError(t, err, "name one of these")
	for _, line := range strings.Split(err.Error(), "\n")[1:] {
		checkFit(t, rotate(t, choosing(t, "red,nir"), strings.Trim(line, " '")).Model, scaled(r, 1e-4, 0).Pick(2, 3), isClear)
	}
}

func TestSentinel2AsCOGs(t *testing.T) {
	r, folder := at(t, scene(2, pixel.Uint16), 30, 0, 0), t.TempDir()
	put(t, r.Pick(0), folder+"/B04.tif", "GTiff")
	put(t, r.Pick(1), folder+"/B8A.tif", "GTiff")
	put(t, flags(t, 1, 9, 4), folder+"/SCL.tif", "GTiff")
	put(t, flags(t, 3, 1, 2), folder+"/L2A_PVI.tif", "GTiff")
	loose := fit(t, folder)
	checkFit(t, loose.Model, r, nil)
	wantNote(t, loose.Notes, "clouds", "give it to --mask")

	const listed = `"assets": {"red": {"href": "x/B04.tif", "raster:bands": [{"scale": 0.0001, "offset": -0.1}]},
		"nir08": {"href": "x/B8A.tif", "raster:bands": [{"scale": 0.0001, "offset": -0.1}]}}`
	item := folder + "/S2B_10SGF_20250808_0_L2A.json"
	for text, offset := range map[string]float64{
		listed: -0.1, `"properties": {"earthsearch:boa_offset_applied": true}, ` + listed: 0,
		`"properties": {"s2:processing_baseline": "03.01"}`: 0, `"properties": {"s2:processing_baseline": "05.10"}`: -0.1,
	} {
		write(t, item, "{"+text+"}")
		checkFit(t, fit(t, folder).Model, scaled(r, 1e-4, offset), isClear)
	}
	refused(t, defaults, []string{write(t, item, "{}")}, "neither the bands' offset nor the processing baseline")
}

func TestBEAMDIMAP(t *testing.T) {
	r, folder := at(t, scene(3, pixel.Int16), 30, 0, 0), t.TempDir()
	r.Bands[0].Values[0] = 777
	var files, described string
	for i, name := range []string{"Oa17", "Oa08", "sun_zenith", "virtual"} {
		if i < 3 {
			put(t, r.Pick(i), folder+"/scene.data/"+name+".img", "ENVI")
			files += fmt.Sprintf(`<Data_File><DATA_FILE_PATH href="scene.data/%s.hdr"/><BAND_INDEX>%d</BAND_INDEX></Data_File>`, name, i)
		}
		described += fmt.Sprintf("<Spectral_Band_Info><BAND_INDEX>%d</BAND_INDEX><BAND_NAME>%s</BAND_NAME><PHYSICAL_UNIT>\xb0</PHYSICAL_UNIT>"+
			"<BAND_WAVELEN>%d</BAND_WAVELEN><SCALING_FACTOR>0.5</SCALING_FACTOR><NO_DATA_VALUE_USED>true</NO_DATA_VALUE_USED>"+
			"<NO_DATA_VALUE>777.0</NO_DATA_VALUE></Spectral_Band_Info>", i, name, []int{865, 665, 0, 1}[i])
	}
	write(t, folder+"/scene.dim", `<?xml version="1.0" encoding="ISO-8859-1"?><Dimap_Document>`+files+described+"</Dimap_Document>")
	for _, name := range []string{folder, folder + "/scene.dim", folder + "/scene.data"} {
		result := fit(t, name)
		wantLabels(t, result, "Oa17,Oa08")
		checkFit(t, result.Model, scaled(r, 0.5, 0).Pick(0, 1), func(x, y int) bool { return x+y > 0 })
	}
}

func TestASTERComesInTheOrderOfItsBands(t *testing.T) {
	r, f := at(t, scene(3, pixel.Uint16), 30, 0, 0), fixture{folder: t.TempDir(), id: "AST_07XT_00409282006074522_20250531042133_SRF_"}
	for i, band := range []string{"VNIR_B01", "VNIR_B03N", "SWIR_B04"} {
		put(t, r.Pick(i), f.file(band+".tif"), "GTiff")
	}
	put(t, flags(t, 1, 1, 0), f.file("VNIR_QA_DataPlane.tif"), "GTiff")
	wantLabels(t, fit(t, must(filepath.Glob(f.folder+"/*"))(t)...), "B01,B03N,B04")
	checkFit(t, fit(t, f.folder).Model, scaled(r, 0.001, 0), nil)
}

func TestUnlikeRastersAreNotStacked(t *testing.T) {
	r := at(t, scene(2, pixel.Uint16), 30, 0, 0)
	for name, other := range map[string]*synthetic.Raster{"usable.tif": flags(t, 1, 0, 1), "pair.tif": r, "x_qa.tif": r.Pick(0)} {
		folder := t.TempDir()
		put(t, r.Pick(0), folder+"/a.tif", "GTiff")
		put(t, r.Pick(1), folder+"/b.tif", "GTiff")
		put(t, other, folder+"/"+name, "GTiff")
		_, err := pipeline.Fit(t.Context(), pipeline.FitJob{Input: pipeline.Input{Files: []string{folder}}, Stats: temp(t, "fit.json")})
		wantError(t, err, "not alike", "one band: a.tif, b.tif", name)
	}
}
