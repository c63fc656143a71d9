package product

import (
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pcraster/internal/cf"
	"pcraster/raster/pixel"
)

// USGS numbers the MSS bands of Landsat 1 to 3 from 4.
func TestEarlyLandsat(t *testing.T) {
	text := strings.NewReplacer("LANDSAT_5", "LANDSAT_2", `"TM"`, `"MSS"`, "L2SP", "L1TP", "BAND_3", "BAND_6", "SR_B3", "SR_B6").Replace(mtlText)
	p, err := readText("x_MTL.txt", text)
	if err != nil {
		t.Fatal(err)
	}
	if b := p.Bands[2]; len(p.Bands) != 4 || p.Bands[0].Name != "B4" || b.File != "SR_B6.TIF" || b.Wavelength != 750 || b.Scale != 2e-5 {
		t.Fatalf("got %+v", p)
	}
}

func TestARD(t *testing.T) {
	const tile = "LT05_CU_029005_19981208_20210503_02_"
	names := []string{tile + "QA_PIXEL.TIF", tile + "SR_B3.TIF", tile + "SR_B7.TIF", tile + "ST_B6.TIF", tile + "SR_CLOUD_QA.TIF"}
	found := Find(names)
	p, err := readText(found[0], "", names...)
	if err != nil || len(found) != 1 {
		t.Fatal(found, err)
	}
	if b := p.Bands[5]; b.Common != "swir2" || b.Scale != 2.75e-5 || b.Offset != -0.2 || b.Extra || !p.Bands[0].Extra || p.Date != "1998-12-08" {
		t.Fatalf("got %+v", p)
	}
}

func TestSentinel2InGeoTIFF(t *testing.T) {
	for _, file := range []string{granule + "B04.tif", "T33UUU_20240601T100000_B04.tif"} {
		p, err := readText("MTD_MSIL1C.xml", mtdL1C, file)
		if err != nil || p.Bands[0].File != file {
			t.Errorf("got %+v, %v", p, err)
		}
	}
}

func TestNamesOfMoreSensors(t *testing.T) {
	const planet, aster = "20220429_073052_09_2439_3B_", "AST_L1T_00305152002062311_20150805061316_"
	for name, want := range map[string]string{
		"LE07_L1TP_107068_20220310_20220405_02_T1_GM_B6_VCID_1.TIF": "ancillary", "LM02_L1TP_042034_19750611_20200908_02_T2_B5.TIF": "red 1975-06-11",
		"LC08_CU_029005_20181208_20210503_02_TOA_B4.TIF": "red 2018-12-08", "LC08_CU_029005_20181208_20210503_02_QA_LINEAGE.TIF": "ancillary",
		planet + "AnalyticMS_SR_8b.tif": " 2022-04-29", planet + "udm2.tif": "ancillary", planet + "ndvi.tif": "unknown",
		aster + "VNIR_B03N.tif": "nir 2002-05-15", aster + "VNIR.tif": "ancillary", aster + "ratio.tif": "unknown",
		"EMIT_L2A_RFLUNCERT_001_20230801T120000_2321308_001.nc": "ancillary", "ENMAP01-____L2A-DT1_20251129T112021Z-QL_VNIR.TIF": "ancillary",
	} {
		if got := identityOf(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

// checkSound is checkUsable for products whose bands may lack a wavelength, or have a negative scale.
func checkSound(t *testing.T, p *Product, err error) {
	if err != nil {
		return
	}
	if len(p.Bands) == 0 {
		t.Fatal("no bands")
	}
	for _, b := range p.Bands {
		if !fs.ValidPath(b.File) || b.Name == "" || b.Layer > b.Layers || math.IsNaN(0*(b.Offset+b.Scale+b.Wavelength+b.FWHM)) {
			t.Fatalf("accepted %+v", b)
		}
	}
}

func FuzzManifests(f *testing.F) {
	names := []string{"ENMAP01-L2A-x-METADATA.XML", "a.dim", "S2A_x_L2A.json"}
	f.Add(uint8(0), `<a><bandID number="1"><wavelengthCenterOfBand>420</wavelengthCenterOfBand><GainOfBand>1e-4</GainOfBand></bandID></a>`)
	f.Add(uint8(1), `<a><Data_File><DATA_FILE_PATH href="a.data/b.hdr"/><BAND_INDEX>0</BAND_INDEX></Data_File>`+
		`<Spectral_Band_Info><BAND_INDEX>0</BAND_INDEX><NO_DATA_VALUE_USED>true</NO_DATA_VALUE_USED><NO_DATA_VALUE>NaN</NO_DATA_VALUE></Spectral_Band_Info></a>`)
	f.Add(uint8(2), `{"properties": {"s2:processing_baseline": "05.00"}, "assets": {"red": {"href": "B04.tif", "raster:bands": [{"offset": -0.1}]}}}`)
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		p, err := readText(names[int(kind)%len(names)], text, "B04.tif")
		checkSound(t, p, err)
	})
}

// oneFile is a folder whose every file holds the same arrays.
type oneFile struct {
	fstest.MapFS
	file cf.File
}

func (o *oneFile) WithArrays(_ string, use func(*cf.File) error) error { return use(&o.file) }

func FuzzPRISMA(f *testing.F) {
	f.Add("0 800 500", "0", "1", "500015", uint8(3))
	f.Fuzz(func(t *testing.T, centres, least, most, corner string, bands uint8) {
		folder := &oneFile{}
		for _, key := range []string{"Product_ULcorner_easting", "Product_ULcorner_northing", "Epsg_Code"} {
			folder.file.Attributes = append(folder.file.Attributes, cf.Text(key, corner))
		}
		for _, detector := range []string{"Vnir", "Swir"} {
			folder.file.Attributes = append(folder.file.Attributes, cf.Text("List_Cw_"+detector, centres), cf.Text("List_Fwhm_"+detector, centres),
				cf.Text("L2Scale"+detector+"Min", least), cf.Text("L2Scale"+detector+"Max", most))
			folder.file.Variables = append(folder.file.Variables, &cf.Variable{
				Path: "/HDFEOS/SWATHS/PRS_L2D_HCO/Data Fields/" + strings.ToUpper(detector) + "_Cube", Type: pixel.Uint16,
				Dimensions: []cf.Dimension{{Size: 9}, {Size: int(bands)}, {Size: 9}},
			})
		}
		p, err := Read(folder, "PRS_L2D_x.he5")
		checkSound(t, p, err)
	})
}

// repeated gives every array the same number, or the same text.
type repeated struct {
	number float64
	text   string
}

func (r repeated) Numbers(v *cf.Variable) ([]float64, error) {
	return slices.Repeat([]float64{r.number}, v.Dimensions[0].Size), nil
}

func (r repeated) Texts(*cf.Variable) ([]string, error) { return []string{r.text}, nil }

func FuzzEMIT(f *testing.F) {
	f.Add("10 0.5 0 50 0 -0.5", "nm", 500.0, uint8(3), uint8(3), "Cloud flag")
	f.Fuzz(func(t *testing.T, transform, unit string, centre float64, layers, centres uint8, flag string) {
		const scene = "_001_20230801T120000_2321308_001.nc"
		folder := &oneFile{MapFS: fstest.MapFS{"EMIT_L2A_MASK" + scene: {}}}
		axes := []cf.Dimension{{Name: "downtrack", Size: 2}, {Name: "crosstrack", Size: 2}, {Name: "bands", Size: int(layers)}}
		listed := []cf.Dimension{{Name: "bands", Size: int(centres)}}
		folder.file.Attributes, folder.file.Values = cf.Attributes{cf.Text("geotransform", transform)}, repeated{centre, flag}
		folder.file.Variables = []*cf.Variable{
			{Path: "/reflectance", Type: pixel.Float32, Dimensions: axes},
			{Path: "/mask", Type: pixel.Float32, Dimensions: axes},
			{Path: "/location/glt_x", Type: pixel.Int32, Dimensions: axes[:2]},
			{Path: "/location/glt_y", Type: pixel.Int32, Dimensions: axes[:2]},
			{Path: "/sensor_band_parameters/mask_bands", IsText: true, Dimensions: []cf.Dimension{{Name: "flags", Size: 1}}},
			{
				Path: "/sensor_band_parameters/wavelengths", Type: pixel.Float32, Dimensions: listed,
				Attributes: cf.Attributes{cf.Text("units", unit)},
			},
		}
		p, err := Read(folder, "EMIT_L2A_RFL"+scene)
		if flag == "Cloud flag" && transform == "10 0.5 0 50 0 -0.5" && centre == 500 && unit == "nm" && layers == 3 && centres == 3 && err != nil {
			t.Error(err)
		}
		checkSound(t, p, err)
	})
}
