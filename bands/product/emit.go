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
	"pcraster/internal/cf"
)

var emit = sensor{marks: emitID, manifest: true, read: readEMIT, identify: identifyEMIT}

var emitName = regexp.MustCompile(`^EMIT_L2A_(RFL|RFLUNCERT|MASK)_(\d{3})_((\d{8})T\d{6}\w*)\.(nc|png)$`)

func emitID(name string) string {
	if f, known := identifyEMIT(name); known && !f.Ancillary {
		return name
	}
	return ""
}

func identifyEMIT(name string) (File, bool) {
	m := emitName.FindStringSubmatch(name)
	if m == nil {
		return File{}, false
	}
	return File{Scene: m[3], Date: dashed(m[4]), Ancillary: m[1] != "RFL" || m[5] != "nc"}, true
}

func readEMIT(folder fs.FS, name string) (*Product, error) {
	m := emitName.FindStringSubmatch(name)
	p := &Product{Kind: "EMIT L2A", Date: dashed(m[4])}
	if err := withArrays(folder, name, func(f *cf.File) error { return p.addEMITBands(f, name) }); err != nil {
		return nil, err
	}
	// The masks have had later versions than the reflectance.
	var names []string
	for _, version := range []string{m[2], "002", "003"} {
		names = append(names, fmt.Sprintf("EMIT_L2A_MASK_%s_%s.nc", version, m[3]))
	}
	mask, found := firstPresent(folder, names...)
	if !found {
		p.Remarks = append(p.Remarks, "clouds are not masked, since "+mask+" is not beside it")
		return p, nil
	}
	if err := withArrays(folder, mask, func(f *cf.File) error { return p.addEMITMask(f, mask) }); err != nil {
		return nil, fmt.Errorf("its mask %s: %w", mask, err)
	}
	return p, nil
}

// needArrays returns the variables at those paths, or an error that names one which is missing.
func needArrays(f *cf.File, paths ...string) (found []*cf.Variable, err error) {
	for _, at := range paths {
		v := f.Variable(at)
		if v == nil || v.Err != nil {
			return nil, fmt.Errorf("it lacks the array %s", at)
		}
		found = append(found, v)
	}
	return found, nil
}

func (p *Product) addEMITBands(f *cf.File, name string) error {
	const columns, rows = "/location/glt_x", "/location/glt_y"
	found, err := needArrays(f, "/reflectance", "/sensor_band_parameters/wavelengths", columns, rows)
	if err != nil {
		return err
	}
	cube, err := f.Cube(found[0], "3")
	if err != nil {
		return err
	}
	transform := f.Attributes.Numbers("geotransform")
	if len(transform) != 6 || transform[1]*transform[5] == transform[2]*transform[4] {
		return errors.New("it has no usable geotransform for its map")
	}
	array := &Array{
		Path: found[0].Path, BandAxis: "3", Columns: columns, Rows: rows,
		Transform: [6]float64(transform), CRS: cmp.Or(f.Attributes.CRS(), "EPSG:4326"),
	}
	// Half of the map is empty, and a mask spares the scans that half.
	table := &Array{Path: columns, Transform: array.Transform, CRS: array.CRS}
	beyond := Rule{Meaning: "no swath", Values: []int64{0}}
	p.Quality = []Quality{{Files: []string{name}, Array: table, Clouds: beyond, Fill: beyond}}
	for i, b := range cube.Bands {
		if !b.Wavelength.Set {
			return fmt.Errorf("its wavelengths contradict its reflectance: band %d of %d has none", i+1, len(cube.Bands))
		}
		p.Bands = append(p.Bands, Band{
			Identity: atWavelength(b.Wavelength.Value), File: name, Array: array, Layer: i + 1, Layers: len(cube.Bands),
			FWHM: b.FWHM.Value, Bad: b.Bad, Scale: b.Scale, Offset: b.Offset, Fill: bands.Some(-9999),
		})
	}
	return nil
}

// emitFlags are the layers of the mask that drop a pixel, by their names in the file and their places in its first version.
var emitFlags = []struct {
	name, meaning string
	place         int
}{
	{"cloud flag", "cloud", 0}, {"cirrus flag", "cirrus", 1}, {"spacecraft flag", "the space station", 3},
	{"dilated cloud flag", "the surroundings of cloud", 4},
}

func (p *Product) addEMITMask(f *cf.File, name string) error {
	found, err := needArrays(f, "/mask")
	if err != nil {
		return err
	}
	array := *p.Bands[0].Array
	array.Path = found[0].Path
	var names []string
	v := f.Variable("/sensor_band_parameters/mask_bands")
	if v != nil && v.IsText && len(v.Dimensions) == 1 && v.Dimensions[0].Size < cf.MaxBands {
		if names, err = f.Values.Texts(v); err != nil {
			return err
		}
	}
	for _, flag := range emitFlags {
		if names != nil {
			flag.place = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, flag.name) })
		}
		if flag.place >= 0 {
			rule := Rule{Meaning: flag.meaning, Values: []int64{1}}
			p.Quality = append(p.Quality, Quality{Files: []string{name}, Array: &array, Band: flag.place + 1, Clouds: rule})
		}
	}
	if len(p.Quality) == 1 {
		return errors.New("none of its layers is a cloud flag")
	}
	return nil
}
