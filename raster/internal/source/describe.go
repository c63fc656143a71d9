package source

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// DescribeBands reads what the file says about its bands, all but their place in the stack.
func (s *Source) DescribeBands() ([]bands.Band, error) {
	if s.Cube != nil {
		return s.describeCube(), nil
	}
	list := make([]bands.Band, s.Dataset.BandCount())
	header := s.Header.Lists(len(list))
	s.tagBytes = 0
	for i := range list {
		band := s.Dataset.Band(i + 1)
		t, err := band.Type()
		if err != nil {
			return nil, fmt.Errorf("band %d of %s %w; take its amplitude, or its real and imaginary parts, first",
				i+1, s.Label, err)
		}
		p, tags := band.Properties(), band.Metadata("")
		for _, item := range tags {
			s.tagBytes += int64(len(item))
		}
		b := valuesOf(p, i+1, t)
		b.Source, b.Name = s.Label, p.Description
		if colour := strings.ToLower(p.Colour); slices.Contains([]string{"red", "green", "blue", "alpha"}, colour) {
			b.Colour, b.ColourIsDisplay = colour, s.Header.Get("default_bands") != ""
		}
		if flag, err := strconv.ParseFloat(strings.TrimSpace(header.Item("bbl", i, tags)), 64); err == nil {
			b.Bad = flag == 0
		}
		const key = "wavelength_units"
		units := cmp.Or(strings.TrimSpace(s.Header.Get(key)), tags.Get(key), s.Tags.Get(key))
		b.SetWavelength(header.Item("wavelength", i, tags), header.Item("fwhm", i, tags), units)
		if !b.Wavelength.Set && s.Header.Get("wavelength") == "" { // GDAL derives these from the header's
			imagery := band.Metadata("IMAGERY")
			b.SetWavelength(imagery.Get("CENTRAL_WAVELENGTH_UM"), imagery.Get("FWHM_UM"), "Micrometers")
		}
		// GDAL appends the wavelength to an ENVI band's name.
		name := header.Item("band_names", i, nil)
		if name != "" && s.Header.Get("wavelength") != "" && strings.HasPrefix(b.Name, name+" (") {
			b.Name = name
		}
		if b.Name == "" && len(list) == 1 {
			b.Name = tags.Get("NETCDF_VARNAME")
		}
		b.Named = b.Name != "" && b.Name != bands.DefaultName(i+1) && b.Name != "Layer_"+strconv.Itoa(i+1)
		b.ReadCoordinateTags(tags.Get)
		b.Holds, b.Unclear = nonMeasurementsIn(band, b), header.Unclear(s.Label)
		b.Extra = b.Holds != ""
		header.Rescale(&b)
		if s.declaresDivisor(b, tags) {
			b.Rescale(1/b.Scale, 0, bands.FromDivisor)
		}
		list[i] = b
	}
	if s.SharesHandle() {
		gdal.ReturnFreedMemory() // of parsing the tags
	}
	return list, nil
}

// Values describes how the band of that number stores its values.
func (s *Source) Values(number int) (bands.Band, error) {
	if s.Cube != nil {
		return s.Cube.Bands[number-1], nil
	}
	t, err := s.TypeOf(number)
	return valuesOf(s.Dataset.Band(number).Properties(), number, t), err
}

func valuesOf(p gdal.Properties, number int, t pixel.Type) bands.Band {
	b := bands.Band{SourceBand: number, Type: t, Scale: 1, ScaleFrom: bands.AsDeclared, Unit: p.Unit}
	if p.NoData != nil {
		b.NoData = bands.Some(*p.NoData)
	}
	if p.Scale != 0 && pixel.IsFinite(p.Scale) && pixel.IsFinite(p.Offset) {
		b.Scale, b.Offset = p.Scale, p.Offset
	}
	return b
}

// NameFor makes up a name for an unnamed band. place is its number in its file, or 0 if it is alone there.
func (s *Source) NameFor(b bands.Band, place int, severalInputs bool) string {
	stem := strings.TrimSuffix(path.Base(s.Label), path.Ext(s.Label))
	stem = cmp.Or(b.Variable, s.TagsOf(1).Get("NETCDF_VARNAME"), stem)
	switch {
	case !severalInputs:
		return bands.DefaultName(b.Number)
	case place == 0:
		return stem
	}
	return fmt.Sprintf("%s band %d", stem, place)
}

var (
	// dividingProduct matches the reflectance and vegetation indices of MODIS and VIIRS. MOD16 and others do multiply.
	dividingProduct = regexp.MustCompile(`(?i)(^|[^a-z])(M[OYC]D|VNP|VJ\d)(09|13)`)
	smallQuantity   = regexp.MustCompile(`(?i)reflectance|sur_refl|(^|[^a-z])(ndvi|evi)([^a-z]|$)`)
)

// declaresDivisor reports whether a band's scale is one that its values are to be divided by.
// Copies keep that scale and lose the rest, so any trace of the product or the quantity counts.
func (s *Source) declaresDivisor(b bands.Band, tags gdal.Metadata) bool {
	if b.Offset != 0 || b.ScaleFrom != bands.AsDeclared || !slices.Contains([]float64{10, 100, 1000, 10000}, b.Scale) {
		return false
	}
	traces := append(lists.Map(s.files, path.Base), s.Tags.Get("SHORTNAME"), s.Tags.Get("LOCALGRANULEID"))
	if slices.ContainsFunc(traces, dividingProduct.MatchString) {
		return true
	}
	traces = append(traces, b.Name, b.Unit, tags.Get("long_name"), tags.Get("units"), s.Tags.Get("long_name"), s.Tags.Get("units"))
	return b.Scale == 10000 && slices.ContainsFunc(traces, smallQuantity.MatchString)
}

func holdsFlags(b bands.Band, tags gdal.Metadata) bool {
	return !b.Type.IsFloat() && !b.IsScaled() && (b.Unit == "" || b.Unit == "1") && tags.Get("flag_meanings") != ""
}

// nonMeasurementsIn says what a band holds if its values are only labels, or returns "".
func nonMeasurementsIn(band gdal.Band, b bands.Band) string {

	switch {
	case band.NamesItsValues() || holdsFlags(b, band.Metadata("")):
		return "categories"
	case band.HasColourPalette():
		return "palette indices"
	}
	return ""
}
