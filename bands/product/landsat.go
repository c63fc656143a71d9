package product

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"pcraster/bands"
)

var landsat = sensor{marks: landsatID, manifest: true, read: readLandsat, identify: identifyLandsat}

// The reflective bands of each instrument. The extra ones come last, so that the others keep their numbers.
var (
	oli = []Identity{{"B1", "coastal", 443, false}, {"B2", "blue", 482, false}, {"B3", "green", 561, false}, {"B4", "red", 655, false},
		{"B5", "nir", 865, false}, {"B6", "swir1", 1609, false}, {"B7", "swir2", 2201, false}, {"B8", "pan", 590, true},
		{"B9", "cirrus", 1373, true}}
	tm = []Identity{{"B1", "blue", 485, false}, {"B2", "green", 560, false}, {"B3", "red", 660, false}, {"B4", "nir", 830, false},
		{"B5", "swir1", 1650, false}, {"B7", "swir2", 2215, false}, {"B8", "pan", 710, true}}
	mss = []Identity{{"B1", "green", 550, false}, {"B2", "red", 650, false}, {"B3", "nir", 750, false}, {"B4", "nir2", 950, false}}
	// The same instrument on Landsat 1 to 3 came after a camera with three bands.
	earlyMSS = []Identity{{"B4", "green", 550, false}, {"B5", "red", 650, false},
		{"B6", "nir", 750, false}, {"B7", "nir2", 950, false}}

	thermal = []Identity{{"B6", "thermal", 11450, true}, {"B6_VCID_1", "thermal", 11450, true}, {"B6_VCID_2", "thermal", 11450, true},
		{"B10", "thermal", 10895, true}, {"B11", "thermal2", 12005, true}}
)

func landsatBands(mission byte, isMSS bool) []Identity {
	switch {
	case mission == '8' || mission == '9':
		return oli
	case mission >= '1' && mission <= '3':
		return earlyMSS
	case isMSS && (mission == '4' || mission == '5'):
		return mss
	case mission == '4' || mission == '5' || mission == '7':
		return tm
	}
	return nil
}

var (
	mtlName     = regexp.MustCompile(`(?i)^((?:.*_)?MTL)\.(?:txt|xml|json)$`)
	landsatName = regexp.MustCompile(`(?i)^(L([COTEM])(?:0(\d)_L\w{3}_\d{6}_(\d{8})_\d{8}_\d\d_\w\w|(\d)\d{6}(\d{7})[A-Z]{3}\d\d))` +
		`_(?:S[RT]_)?(\w+)\.[\w.]+$`)
	// landsatLayer is what comes with a scene besides bands. Any other ending is the user's own file.
	landsatLayer = regexp.MustCompile(`(?i)^(B\d+|GM_B\w+|B?QA\w*|\w+_QA|MTL|ANG|GCP|VER|` +
		`[SV][AZ]A|[TUD]RAD|ATRAN|EMIS|EMSD|CDIST|ATMOS_OPACITY|thumb\w*|stac)$`)
)

func landsatID(name string) string {
	if m := mtlName.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	return ""
}

func identifyLandsat(name string) (File, bool) {
	m := landsatName.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	date, table := fromOrdinal(m[6]), landsatBands((m[3] + m[5])[0], strings.EqualFold(m[2], "M"))
	if m[4] != "" {
		date = dashed(m[4])
	}
	f := loose(m[1], date, m[7], name, slices.Concat(table, thermal))
	f.Quality = []string{m[1] + "_QA_PIXEL.TIF"}
	return f, table != nil && (!f.Ancillary || landsatLayer.MatchString(m[7]))
}

func qaPixel(file string) []Quality {
	clouds := Rule{Meaning: "fill, cloud, cirrus and shadow", Bits: 0b11111}
	return []Quality{{Files: []string{file}, Clouds: clouds, Fill: Rule{Meaning: "fill", Bits: 1}}}
}

func readLandsat(folder fs.FS, name string) (*Product, error) {
	mtl, err := readFields(folder, name)
	if err != nil {
		return nil, err
	}
	craft := mtl.get("", "SPACECRAFT_ID")
	if craft == "" {
		return nil, errors.New("it has no SPACECRAFT_ID, so it is no Landsat metadata")
	}
	mission := craft[len(craft)-1]
	table := landsatBands(mission, strings.EqualFold(mtl.get("", "SENSOR_ID"), "MSS"))
	if table == nil {
		return nil, fmt.Errorf("%s is not Landsat 1 to 9; give its band files instead", craft)
	}
	// A Level-2 file repeats the names and factors of its Level-1 source, in other groups.
	files, factors, level := "PRODUCT_CONTENTS", "LEVEL1_RADIOMETRIC_RESCALING", mtl.get("PRODUCT_CONTENTS", "PROCESSING_LEVEL")
	p := &Product{Kind: fmt.Sprintf("Landsat %c %s", mission, cmp.Or(level, "Level 1")),
		Date: mtl.get("", "DATE_ACQUIRED", "ACQUISITION_DATE")}
	isOld := level == ""
	if strings.HasPrefix(strings.ToUpper(level), "L2") {
		factors = "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS"
	} else if isOld {
		files, factors = "PRODUCT_METADATA", "RADIOMETRIC_RESCALING"
	}
	scaled := !isOld || mtl.get(factors, "REFLECTANCE_MULT_BAND_"+table[0].Name[1:]) != ""
	for _, identity := range table {
		n := identity.Name[1:]
		file := mtl.get(files, "FILE_NAME_BAND_"+n, "BAND"+n+"_FILE_NAME")
		b := Band{Identity: identity, File: file, Scale: 1, Fill: bands.Some(0)}
		if b.File == "" && b.Extra {
			continue
		} else if b.File == "" {
			return nil, fmt.Errorf("it names no file for band %s", n)
		}
		if scaled {
			err = b.readFactors(mtl, factors, "REFLECTANCE", n)
		}
		if err = cmp.Or(err, checkInside(b.File)); err != nil {
			return nil, err
		} else if b.Scale <= 0 {
			return nil, fmt.Errorf("the scale of band %s is %g", n, b.Scale)
		}
		p.Bands = append(p.Bands, b)
	}
	if !scaled {
		p.Remarks = append(p.Remarks, "it has no reflectance factors, so the values are digital numbers")
	} else if !strings.HasPrefix(factors, "LEVEL2") {
		p.Remarks = append(p.Remarks, "the values are top-of-atmosphere reflectance, not corrected for the sun's elevation")
	}
	if isOld {
		p.Remarks = append(p.Remarks, "it predates Collection 2 and has no QA_PIXEL layer, so clouds are not masked")
		return p, nil
	}
	if p.Temperature, err = readTemperature(mtl); err != nil {
		return nil, err
	}
	qa := mtl.get(files, "FILE_NAME_QUALITY_L1_PIXEL")
	p.Quality = qaPixel(qa)
	if qa == "" {
		return nil, errors.New("it names no QA_PIXEL file")
	}
	if mission < '8' {
		err = flagSaturation(p, mtl.get(files, "FILE_NAME_QUALITY_L1_RADIOMETRIC_SATURATION"))
	}
	return p, cmp.Or(err, checkInside(qa))
}

// readFactors takes the scale and offset that turn a band into a quantity, from that group of the metadata.
func (b *Band) readFactors(mtl fields, group, quantity, band string) error {
	var scaleErr, offsetErr error
	gain, bias := quantity+"_MULT_BAND_"+band, quantity+"_ADD_BAND_"+band
	b.Scale, scaleErr = parseFactor(gain, mtl.get(group, gain))
	b.Offset, offsetErr = parseFactor(bias, mtl.get(group, bias))
	return cmp.Or(scaleErr, offsetErr)
}

// readTemperature returns the surface temperature band of a Level-2 product, or nil.
func readTemperature(mtl fields) (*Band, error) {
	const factors = "LEVEL2_SURFACE_TEMPERATURE_PARAMETERS"
	for _, identity := range thermal {
		identity.Name = "ST_" + identity.Name
		b := &Band{Identity: identity, File: mtl.get("PRODUCT_CONTENTS", "FILE_NAME_BAND_"+identity.Name), Fill: bands.Some(0)}
		if b.File != "" && mtl.get(factors, "TEMPERATURE_MULT_BAND_"+identity.Name) != "" {
			return b, cmp.Or(b.readFactors(mtl, factors, "TEMPERATURE", identity.Name), checkInside(b.File))
		}
	}
	return nil, nil
}

// flagSaturation names the QA_RADSAT file of Landsat 4 to 7, whose 8-bit sensors saturate over snow, sand and cloud.
// Band n has bit n-1, and the panchromatic band has none.
func flagSaturation(p *Product, file string) error {
	for i, b := range p.Bands {
		if !b.Extra {
			p.Bands[i].SaturationBits = 1 << (b.Name[1] - '1')
		}
	}
	p.SaturationFile = file
	if file == "" {
		return nil
	}
	return checkInside(file)
}
