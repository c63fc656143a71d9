package bands

import (
	"math"
	"strconv"
	"strings"
)

// nanometresPer returns the size of a unit of wavelength. Anything else that
// files put on their spectral axis, such as a date, is taken as it stands.
func nanometresPer(unit string) float64 {
	switch unit = strings.ToLower(unit); {
	case strings.HasPrefix(unit, "micro"), unit == "um", unit == "µm", unit == "μm":
		return 1e3
	case strings.HasPrefix(unit, "milli"), unit == "mm":
		return 1e6
	}
	return 1
}

// rareUnit is one of ENVI's other units. A value v lies at size·v nanometres, or at size/v if it is a frequency.
type rareUnit struct {
	size        float64
	isFrequency bool
}

const lightSpeed = 299792458 // in metres a second, or nanometres times gigahertz

var rareUnits = map[string]rareUnit{
	"angstroms": {0.1, false}, "angstrom": {0.1, false},
	"centimeters": {1e7, false}, "centimetres": {1e7, false}, "cm": {1e7, false},
	"meters": {1e9, false}, "metres": {1e9, false}, "m": {1e9, false},
	"wavenumber": {1e7, true}, "wavenumbers": {1e7, true}, "cm-1": {1e7, true},
	"ghz": {lightSpeed, true}, "mhz": {1e3 * lightSpeed, true},
}

func (u rareUnit) nanometres(v float64) float64 {
	if u.isFrequency {
		return tidy(u.size / v)
	}
	return tidy(u.size * v)
}

// centre returns the wavelength in nanometres, also of a band that release 0.1.0 saved in a rare unit, unconverted.
func (b *Band) centre() Optional {
	switch b.WavelengthUnit {
	case "", "Nanometers", "Micrometers", "nm": // saves most bands the search
		return b.Wavelength
	}
	unit := strings.ToLower(b.WavelengthUnit)
	if rare, ok := rareUnits[unit]; ok && b.Wavelength.Set {
		return Some(rare.nanometres(b.Wavelength.Value))
	}
	if unit == "index" {
		return Optional{}
	}
	return b.Wavelength
}

// SetWavelength records a centre and width as a file gives them, or in nanometres if its unit is rare.
// Text that is not a number is ignored, and so is an index.
func (b *Band) SetWavelength(centre, fwhm, unit string) {
	parse := func(text string) Optional {
		v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || !(v > 0) || math.IsInf(v*1e6, 0) {
			return Optional{}
		}
		return Some(tidy(v * nanometresPer(unit)))
	}
	if unit == "" || strings.EqualFold(unit, "unknown") {
		const longestMicrometres = 30 // no imager works below 30 nm
		if guess := parse(centre); guess.Set && guess.Value < longestMicrometres {
			unit = "Micrometers"
		}
	}
	if b.Wavelength = parse(centre); !b.Wavelength.Set || strings.EqualFold(unit, "index") {
		b.Wavelength = Optional{}
		return
	}
	b.FWHM, b.WavelengthUnit = parse(fwhm), unit
	if rare, ok := rareUnits[strings.ToLower(unit)]; ok {
		nanometres := rare.nanometres(b.Wavelength.Value)
		// A narrow band is the same share of its centre in any unit.
		b.FWHM.Value = tidy(b.FWHM.Value / b.Wavelength.Value * nanometres)
		b.Wavelength.Value, b.WavelengthUnit = nanometres, "Nanometers"
	}
}

// InFileUnit formats nanometres in the unit that the band's file used.
func (b Band) InFileUnit(nanometres float64) string {
	return strconv.FormatFloat(tidy(nanometres/nanometresPer(b.WavelengthUnit)), 'f', -1, 64)
}

// tidy removes the binary noise of a change of unit.
func tidy(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64)
	return v
}

// sameBandTolerance is how far two centres of one band may differ. The sister
// instruments Sentinel-2A and 2B differ by up to 0.8%.
const sameBandTolerance = 0.01

// nearest returns the indexes of the bands closest to a wavelength, within tolerance nanometres.
func nearest(list []Band, wavelength, tolerance float64) (found []int) {
	for i := range list {
		centre := list[i].centre()
		distance := math.Abs(centre.Value - wavelength)
		if !centre.Set || distance > tolerance {
			continue
		}
		if distance < tolerance {
			found, tolerance = nil, distance
		}
		found = append(found, i)
	}
	return found
}
