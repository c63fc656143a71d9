package product

import (
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// The manifests here are synthetic, in the providers' layout. The factors are those that USGS and ESA publish.

// mtl writes a Level-2 manifest of Landsat 5 with the given syntax for a file, a group and a value.
func mtl(file, group, value, comma string) string {
	var groups []string
	add := func(name string, perBand map[string]string, pairs ...string) {
		var values []string
		for i := 0; i < len(pairs); i += 2 {
			values = append(values, fmt.Sprintf(value, pairs[i], pairs[i+1]))
		}
		for key, text := range perBand {
			for _, n := range "123457" {
				values = append(values, fmt.Sprintf(value, key+string(n), strings.ReplaceAll(text, "#", string(n))))
			}
		}
		groups = append(groups, fmt.Sprintf(group, name, strings.Join(values, comma)))
	}
	add("LEVEL1_PROCESSING_RECORD", map[string]string{"FILE_NAME_BAND_": "L1_B#.TIF"}, "PROCESSING_LEVEL", "L1TP")
	add("LEVEL1_RADIOMETRIC_RESCALING", map[string]string{"REFLECTANCE_MULT_BAND_": "2.0E-05", "REFLECTANCE_ADD_BAND_": "-0.1"})
	add("PRODUCT_CONTENTS", map[string]string{"FILE_NAME_BAND_": "SR_B#.TIF"}, "PROCESSING_LEVEL", "L2SP", "FILE_NAME_QUALITY_L1_PIXEL", "QA.TIF")
	add("IMAGE_ATTRIBUTES", nil, "SPACECRAFT_ID", "LANDSAT_5", "SENSOR_ID", "TM", "DATE_ACQUIRED", "1999-02-03")
	add("LEVEL2_SURFACE_REFLECTANCE_PARAMETERS", map[string]string{"REFLECTANCE_MULT_BAND_": "2.75e-05", "REFLECTANCE_ADD_BAND_": "-0.2"})
	return fmt.Sprintf(file, "LANDSAT_METADATA_FILE", strings.Join(groups, comma))
}

const (
	odlGroup   = "GROUP = %[1]s\n%[2]sEND_GROUP = %[1]s\n"
	xmlElement = "<%[1]s>%[2]s</%[1]s>"
)

var (
	mtlText = mtl(odlGroup+"END\n", odlGroup, "  %s = %q\n", "")
	mtlXML  = mtl(xmlElement, xmlElement, xmlElement, "")
	mtlJSON = mtl("{%q: {%s}}", "%q: {%s}", "%q: %q", ",")
)

func readText(name, text string, others ...string) (*Product, error) {
	folder := fstest.MapFS{name: {Data: []byte(text)}}
	for _, other := range others {
		folder[other] = &fstest.MapFile{Data: []byte("<eop:MaskFeature/>")}
	}
	return Read(folder, name)
}

func TestLandsatInEveryForm(t *testing.T) {
	want, err := readText("x_MTL.txt", mtlText)
	if err != nil {
		t.Fatal(err)
	}
	if b := want.Bands[5]; len(want.Bands) != 6 || b.File != "SR_B7.TIF" || b.Common != "swir2" || b.Scale != 2.75e-5 || b.Offset != -0.2 || want.Date != "1999-02-03" {
		t.Fatalf("got %+v", want)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mtlText)
	for name, text := range map[string]string{
		"x_MTL.xml": mtlXML, "x_MTL.json": "\ufeff" + mtlJSON, "crlf_mtl.TXT": "\ufeff" + strings.ReplaceAll(mtlText, "\n", "\r\n\r\n"),
		"padded_MTL.txt": mtlText + "\x00\x00\x00", "wide_MTL.txt": wide,
	} {
		if got, err := readText(name, text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestLandsatLevel1AndOlder(t *testing.T) {
	level1, err := readText("x_MTL.txt", strings.Replace(mtlText, "L2SP", "L1GT", 1))
	if err != nil || level1.Bands[0].Scale != 2e-5 || level1.Bands[0].Offset != -0.1 || level1.Quality == nil {
		t.Fatalf("got %+v, %v", level1, err)
	}
	text := "GROUP = PRODUCT_METADATA\nSPACECRAFT_ID = \"Landsat7\"\nACQUISITION_DATE = 2001-01-01\n"
	for n := 1; n <= 8; n++ {
		text += fmt.Sprintf("BAND%d_FILE_NAME = \"B%[1]d0.TIF\"\n", n)
	}
	old, err := readText("x_MTL.txt", text+"END_GROUP = PRODUCT_METADATA")
	if err != nil || old.Bands[5].File != "B70.TIF" || !old.Bands[6].Extra || old.Bands[0].Scale != 1 || old.Quality != nil || len(old.Remarks) != 2 {
		t.Fatalf("got %+v, %v", old, err)
	}
}

func TestBadManifests(t *testing.T) {
	for text, phrase := range map[string]string{
		"": "empty", "hello": "SPACECRAFT_ID", mtlText[:900]: "cut short", mtlXML[:900]: "cut short", mtlJSON[:900]: "cut short",
		strings.Replace(mtlText, "2.75e-05", "2,75e-05", 1):      "not a number",
		strings.Replace(mtlText, "SR_B3", "../B3", 1):            "no file inside",
		strings.Replace(mtlText, "LANDSAT_5", "LANDSAT_6", 1):    "not Landsat 1 to 9",
		strings.ReplaceAll(mtlText, "FILE_NAME_BAND_4", "OTHER"): "no file for band 4",
		strings.Repeat(" ", maxManifestBytes+1):                  "limit",
	} {
		if _, err := readText("x_MTL.txt", text); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

const (
	granule = "GRANULE/G/IMG_DATA/T33UUU_20240601T100000_"
	mtdL1C  = `<n1:Level-1C_User_Product><IMAGE_FILE>` + granule + `B8A</IMAGE_FILE><IMAGE_FILE>` + granule + `B04</IMAGE_FILE>
<QUANTIFICATION_VALUE unit="none">10000</QUANTIFICATION_VALUE><RADIO_ADD_OFFSET band_id="8">-1000</RADIO_ADD_OFFSET>
<Spectral_Information bandId="3"><Wavelength><CENTRAL>664.9</CENTRAL></Wavelength></Spectral_Information></n1:Level-1C_User_Product>`
)

func TestSentinel2Level1C(t *testing.T) {
	const polygons = "GRANULE/G/QI_DATA/MSK_CLOUDS_B00.gml"
	for extra, want := range map[string]string{"none": "GRANULE/G/QI_DATA/MSK_CLASSI_B00.jp2", polygons: polygons} {
		p, err := readText("MTD_MSIL1C.xml", mtdL1C, granule+"B04.jp2", granule+"B8A.jp2", extra)
		if err != nil {
			t.Fatal(err)
		}
		red, nir := p.Bands[0], p.Bands[1]
		if red.Name != "B04" || red.Wavelength != 664.9 || red.Offset != 0 || nir.Offset != -0.1 || nir.Scale != 1e-4 || p.Quality[0].Files[0] != want {
			t.Errorf("got %+v", p)
		}
	}
}

func identityOf(name string) string {
	switch f, known := Identify(name); {
	case !known:
		return "unknown"
	case f.Ancillary:
		return "ancillary"
	default:
		return f.Common + " " + f.Date
	}
}

func TestIdentify(t *testing.T) {
	const l8, l7, l30 = "LC08_L2SP_008059_20191201_20200825_02_T1_", "LE07_L1TP_008059_20011201_20200825_02_T1_", "HLS.L30.T10SEG.2020032T184512.v2.0."
	for name, want := range map[string]string{
		l8 + "SR_B4.TIF": "red 2019-12-01", l7 + "B4.TIF": "nir 2001-12-01", l8 + "ST_B10.TIF": "thermal 2019-12-01", "LT52240631988227CUB02_B1.TIF": "blue 1988-08-14",
		l30 + "B05.tif": "nir 2020-02-01", strings.Replace(l30, "L30", "S30", 1) + "B05.tif": "rededge1 2020-02-01", "T29UNU_20221005T115411_B8A_60m.jp2": "nir08 2022-10-05",
		l8 + "QA_PIXEL.TIF": "ancillary", l8 + "ST_QA.TIF": "ancillary", l8 + "SZA.TIF": "ancillary", l8 + "thumb_large.jpeg": "ancillary", l8 + "SR_B4.TIF.aux.xml": "ancillary",
		l30 + "Fmask.tif": "ancillary", "T29UNU_20221005T115411_TCI_10m.jp2": "ancillary", "SCL.tif": "ancillary",
		l8 + "NDVI.TIF": "unknown", "B04.tif": "unknown",
	} {
		if got := identityOf(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

// checkUsable holds for whatever a parser accepts.
func checkUsable(t *testing.T, p *Product, err error) {
	if err != nil {
		return
	}
	if len(p.Bands) == 0 {
		t.Fatal("no bands")
	}
	for _, b := range p.Bands {
		if !fs.ValidPath(b.File) || !(b.Scale > 0) || !(b.Wavelength > 0) || math.IsNaN(b.Offset*0+b.Scale*0) {
			t.Fatalf("accepted %+v", b)
		}
	}
	for _, q := range p.Quality {
		if len(q.Files) == 0 || !fs.ValidPath(q.Files[0]) {
			t.Fatalf("accepted %+v", q)
		}
	}
}

func FuzzLandsat(f *testing.F) {
	for _, seed := range []string{mtlText, mtlXML, mtlJSON} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := readText("x_MTL.txt", text)
		checkUsable(t, p, err)
	})
}

func FuzzSentinel2(f *testing.F) {
	f.Add(mtdL1C, "MTD_MSIL1C.xml")
	f.Add(strings.NewReplacer("RADIO", "BOA", "B04", "SCL_20m").Replace(mtdL1C), "MTD_MSIL2A.xml")
	f.Fuzz(func(t *testing.T, text, name string) {
		p, err := readText(name, text, granule+"B8A.jp2")
		checkUsable(t, p, err)
	})
}

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"LC08_L2SP_008059_20191201_20200825_02_T1_SR_B4.TIF", "LM52240631988227CUB02_B1.TIF", "HLS.S30.T10SEG.2020032T184512.v2.0.B8A.tif", "T29UNU_20221005T115411_B02.jp2"} {
		f.Add(seed)
	}
	f.Add("LC08_CU_029005_20181208_20210503_02_SR_B1.TIF")
	f.Add("20220429_073052_09_2439_3B_AnalyticMS_SR_8b_clip.tif")
	f.Add("AST_07_00305152002062311_20150805061316_SRF_VNIR_B01.tif")
	f.Fuzz(func(t *testing.T, name string) {
		if file, known := Identify(name); known && file.Ancillary && file.Name != "" {
			t.Fatalf("%+v is both a band and ancillary", file)
		}
		if found := Find([]string{name}); found != nil && !IsManifest(name) {
			p, err := Read(fstest.MapFS{name: {}}, name)
			checkSound(t, p, err)
		}
	})
}
