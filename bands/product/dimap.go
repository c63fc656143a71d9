package product

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcraster/bands"
)

// dimap is SNAP's BEAM-DIMAP: NAME.dim, and an ENVI file for each band in NAME.data.
var dimap = sensor{marks: dimapID, manifest: true, read: readDIMAP}

// dimapID leaves out SPOT's METADATA.DIM, which is another format that GDAL reads itself.
func dimapID(name string) string {
	if !strings.HasSuffix(name, ".dim") || strings.EqualFold(name, "metadata.dim") {
		return ""
	}
	return name
}

// dimapFields reads all but the metadata of the product's sources, which comes last and can be far larger than the rest.
func dimapFields(folder fs.FS, name string) (fields, error) {
	text, err := readManifest(folder, name)
	if own, _, found := strings.Cut(text, "<Dataset_Sources"); found && errors.Is(err, errTooLarge) {
		text, err = own+"</Dimap_Document>", nil
	}
	if err != nil {
		return nil, err
	}
	return parseXML(strings.ToValidUTF8(text, "?")) // it is in ISO 8859-1
}

func readDIMAP(folder fs.FS, name string) (*Product, error) {
	document, err := dimapFields(folder, name)
	if err != nil {
		return nil, err
	}
	files := map[string]string{} // by band index
	for _, record := range document.records("Data_File") {
		files[record.get("", "BAND_INDEX")] = strings.ReplaceAll(record.get("", "DATA_FILE_PATH@href"), `\`, "/")
	}
	p := &Product{Kind: "BEAM-DIMAP"}
	day, _, _ := strings.Cut(document.get("", "PRODUCT_SCENE_RASTER_START_TIME"), " ")
	if date, err := time.Parse("02-Jan-2006", day); err == nil {
		p.Date = date.Format(time.DateOnly)
	}
	for _, record := range document.records("Spectral_Band_Info") {
		header := files[record.get("", "BAND_INDEX")]
		if header == "" {
			continue // SNAP computes it when it is shown
		}
		b, err := dimapBand(record, header)
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(record.get("", "LOG10_SCALED"), "true") {
			p.Remarks = append(p.Remarks, b.Name+" is stored as its logarithm, and is used so")
		}
		p.Bands = append(p.Bands, b)
	}
	if p.Bands == nil {
		return nil, errors.New("it lists no stored band; in SNAP, convert its virtual bands and save it again")
	}
	if slices.ContainsFunc(p.Bands, func(b Band) bool { return b.Wavelength > 0 && !b.Extra }) {
		for i, b := range p.Bands { // beside a spectrum, the rest are angles and the like
			p.Bands[i].Extra = b.Extra || b.Wavelength == 0
		}
	}
	return p, nil
}

func dimapBand(record fields, header string) (b Band, err error) {
	b = Band{File: strings.TrimSuffix(header, ".hdr") + ".img"}
	b.Name = cmp.Or(record.get("", "BAND_NAME"), header)
	b.Extra = record.get("", "FLAG_CODING_NAME", "INDEX_CODING_NAME") != ""
	var errs [4]error
	b.Wavelength, errs[0] = record.number("BAND_WAVELEN", 0)
	b.FWHM, errs[1] = record.number("BANDWIDTH", 0)
	b.Scale, errs[2] = record.number("SCALING_FACTOR", 1)
	b.Offset, errs[3] = record.number("SCALING_OFFSET", 0)
	if err := cmp.Or(cmp.Or(errs[:]...), checkInside(b.File)); err != nil {
		return b, err
	} else if b.Scale == 0 {
		return b, fmt.Errorf("the scale of %s is 0", b.Name)
	}
	if text := record.get("", "NO_DATA_VALUE"); strings.EqualFold(record.get("", "NO_DATA_VALUE_USED"), "true") {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return b, fmt.Errorf("NO_DATA_VALUE is %q, not a number", text)
		}
		b.Fill = bands.Some(value)
	}
	return b, nil
}
