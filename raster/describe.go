package raster

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// describeBands reads what the file says about its bands, all but their place in the stack.
func (s *source) describeBands() ([]bands.Band, error) {
	list := make([]bands.Band, s.dataset.BandCount())
	header := s.header.bandLists(len(list))
	for i := range list {
		band := s.dataset.Band(i + 1)
		t, err := band.Type()
		if err != nil {
			return nil, fmt.Errorf("band %d of %s %w; take its amplitude, or its real and imaginary parts, first", i+1, s.label, err)
		}
		p, tags := band.Properties(), band.Metadata("")
		b := valuesOf(p, i+1, t)
		b.Source, b.Name = s.label, p.Description
		if colour := strings.ToLower(p.Colour); slices.Contains([]string{"red", "green", "blue", "alpha"}, colour) {
			b.Colour, b.ColourIsDisplay = colour, s.header.Get("default_bands") != ""
		}
		if flag, err := strconv.ParseFloat(strings.TrimSpace(header.item("bbl", i, tags)), 64); err == nil {
			b.Bad = flag == 0
		}
		b.SetWavelength(header.item("wavelength", i, tags), header.item("fwhm", i, tags),
			cmp.Or(strings.TrimSpace(s.header.Get("wavelength_units")), tags.Get("wavelength_units"), s.tags.Get("wavelength_units")))
		if !b.Wavelength.Set && s.header.Get("wavelength") == "" { // GDAL derives these from the header's
			setStandardWavelength(&b, band.Metadata("IMAGERY"))
		}
		// GDAL appends the wavelength to an ENVI band's name.
		if name := header.item("band_names", i, nil); name != "" && s.header.Get("wavelength") != "" && strings.HasPrefix(b.Name, name+" (") {
			b.Name = name
		}
		if variable := tags.Get("NETCDF_VARNAME"); b.Name == "" && len(list) == 1 {
			b.Name = variable
		}
		b.Named = b.Name != "" && b.Name != bands.DefaultName(i+1) && b.Name != "Layer_"+strconv.Itoa(i+1)
		if b.Holds = nonMeasurementsIn(band, b); b.Holds != "" {
			b.Extra = true
		}
		b.Unclear = header.unclear(s.label)
		header.rescale(&b)
		if s.declaresDivisor(b, tags) {
			b.Rescale(1/b.Scale, 0, bands.FromDivisor)
		}
		list[i] = b
	}
	return list, nil
}

// valuesOf describes how a band stores its values.
func valuesOf(p gdal.Properties, number int, t pixel.Type) bands.Band {
	b := bands.Band{SourceBand: number, Type: t, Scale: 1, ScaleFrom: bands.AsDeclared, Unit: p.Unit}
	if p.NoData != nil {
		b.NoData = bands.Some(*p.NoData)
	}
	if p.Scale != 0 && isFinite(p.Scale) && isFinite(p.Offset) {
		b.Scale, b.Offset = p.Scale, p.Offset
	}
	return b
}

func setStandardWavelength(b *bands.Band, imagery gdal.Metadata) {
	b.SetWavelength(imagery.Get("CENTRAL_WAVELENGTH_UM"), imagery.Get("FWHM_UM"), "Micrometers")
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// nameFor makes up a name for a band that its file does not name. place is its number in that file, or 0 if it is alone there.
func (s *source) nameFor(b bands.Band, place int, severalInputs bool) string {
	stem := strings.TrimSuffix(path.Base(s.label), path.Ext(s.label))
	stem = cmp.Or(s.dataset.Band(1).Metadata("").Get("NETCDF_VARNAME"), stem)
	switch {
	case !severalInputs:
		return bands.DefaultName(b.Number)
	case place == 0:
		return stem
	}
	return fmt.Sprintf("%s band %d", stem, place)
}
