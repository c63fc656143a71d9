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
	"pcraster/internal/lists"
)

var enmap = sensor{marks: enmapID, manifest: true, read: readEnMAP, identify: identifyEnMAP}

var (
	enmapName = regexp.MustCompile(`(?i)^(ENMAP.*L2A.*)-(METADATA|SPECTRAL_IMAGE|QL_\w+?|HISTORY|THUMBNAIL)((?:_COG)?\.[\w.]+)$`)
	enmapDate = regexp.MustCompile(`_(\d{8})T\d{6}Z`)
	// enmapEndings are those of the formats that can be ordered, and of the archive's cloud-optimised copies.
	enmapEndings = []string{".TIF", ".tif", "_COG.TIF", "_COG.tiff", "_COG.tif", ".BSQ", ".BIL", ".BIP", ".JP2", ".GEOTIFF"}
)

func enmapID(name string) string {
	if m := enmapName.FindStringSubmatch(name); m != nil && strings.EqualFold(m[2]+m[3], "METADATA.XML") {
		return m[1]
	}
	return ""
}

func identifyEnMAP(name string) (File, bool) {
	m := enmapName.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	isImage := strings.EqualFold(m[2], "SPECTRAL_IMAGE") && slices.Contains(enmapEndings, m[3])
	f := File{Scene: m[1], Ancillary: !isImage, Quality: enmapFiles(m[1], "QL_QUALITY_CLOUD")}
	if date := enmapDate.FindStringSubmatch(m[1]); date != nil {
		f.Date = dashed(date[1])
	}
	return f, true
}

func enmapFiles(scene, layer string) []string {
	return lists.Map(enmapEndings, func(ending string) string { return scene + "-" + layer + ending })
}

func readEnMAP(folder fs.FS, name string) (*Product, error) {
	metadata, err := readFields(folder, name)
	if err != nil {
		return nil, err
	}
	own, _ := identifyEnMAP(name)
	p := &Product{Kind: "EnMAP L2A", Date: own.Date}
	image, _ := firstPresent(folder, enmapFiles(own.Scene, "SPECTRAL_IMAGE")...)
	// Other lists of bands, such as their statistics, have no wavelengths.
	const centreKey = "wavelengthCenterOfBand"
	listed := slices.DeleteFunc(metadata.records("bandID"), func(r fields) bool { return r.get("", centreKey) == "" })
	if len(listed) == 0 {
		return nil, errors.New("it lists no band with a wavelength")
	}
	for i, record := range listed {
		centre, centreErr := record.number(centreKey, 0)
		width, widthErr := record.number("FWHMOfBand", 0)
		gain, gainErr := record.number("GainOfBand", 0)
		offset, offsetErr := record.number("OffsetOfBand", 0)
		if err := cmp.Or(centreErr, widthErr, gainErr, offsetErr); err != nil {
			return nil, err
		} else if centre <= 0 || gain <= 0 {
			return nil, fmt.Errorf("band %d has a wavelength of %g and a gain of %g", i+1, centre, gain)
		}
		p.Bands = append(p.Bands, Band{
			Identity: atWavelength(centre), File: image, Layer: i + 1, Layers: len(listed),
			FWHM: width, Scale: gain, Offset: offset, Fill: bands.Some(-32768),
		})
	}
	for _, layer := range []struct {
		name string
		rule Rule
	}{
		{"CLOUD", Rule{Meaning: "cloud", Values: []int64{1}}},
		{"CLOUDSHADOW", Rule{Meaning: "cloud shadow", Values: []int64{1}}},
		{"CIRRUS", Rule{Meaning: "cirrus", Values: []int64{1, 2, 3}}},
	} {
		file, found := firstPresent(folder, enmapFiles(own.Scene, "QL_QUALITY_"+layer.name)...)
		if found || layer.name == "CLOUD" {
			p.Quality = append(p.Quality, Quality{Files: []string{file}, Clouds: layer.rule})
		} else {
			p.Remarks = append(p.Remarks, layer.rule.Meaning+" is not masked, since its layer is missing")
		}
	}
	return p, nil
}
