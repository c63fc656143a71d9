// Package index adds computed bands to a stack: spectral indices by their usual names, and users' formulas.
package index

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pcraster/bands"
)

// builtIn is a row of the table of indices.
type builtIn struct {
	name, formula, source string
	// sensor, if set, limits the row to that instrument.
	sensor sensor
	// needs says what the operands must be, and returns an error if they are not. It is nil for a user's formula.
	needs func(operands []bands.Band) error
	// ofReflectance takes the place of needs where the formula has constants that suit reflectance alone.
	ofReflectance bool
}

// sensor is known by the centre of its red band in nanometres, as package product gives it, and that band's name.
type sensor struct {
	red        float64
	name, band string
}

var (
	tm  = sensor{660, "Landsat 4, 5 and 7", "B3"}
	oli = sensor{655, "Landsat 8 and 9, and HLS", ""}
	msi = sensor{665, "Sentinel-2", "B04"}
)

func (s sensor) made(red bands.Band) bool {
	const leeway = 2 // a Sentinel-2 manifest gives each satellite's own centre, from 664.6 to 666.5 nm
	return red.Common == "red" && math.Abs(red.Wavelength.Value-s.red) <= leeway && (s.band == "" || red.Name == s.band)
}

var table = []builtIn{
	{name: "ndvi", formula: difference("nir", "red"), source: "Rouse and others 1974", needs: noOffset},
	{name: "evi", formula: "2.5 * (nir - red) / (nir + 6 * red - 7.5 * blue + 1)", source: "Huete and others 2002", ofReflectance: true},
	{name: "savi", formula: "1.5 * (nir - red) / (nir + red + 0.5)", source: "Huete 1988", ofReflectance: true},
	{name: "ndwi", formula: difference("green", "nir"), source: "McFeeters 1996", needs: noOffset},
	{name: "mndwi", formula: difference("green", "swir1"), source: "Xu 2006", needs: noOffset},
	{name: "ndmi", formula: difference("nir", "swir1"), source: "Wilson and Sader 2002", needs: noOffset},
	{name: "nbr", formula: difference("nir", "swir2"), source: "Key and Benson 2006", needs: noOffset},
	{name: "ndbi", formula: difference("swir1", "nir"), source: "Zha, Gao and Ni 2003", needs: noOffset},
	{name: "ndbsi", source: "Xu 2013", needs: noOffset, formula: fmt.Sprintf("(%s + %s) / 2",
		difference("(swir1 + red)", "(nir + blue)"),
		difference("2 * swir1 / (swir1 + nir)", "(nir / (nir + red) + green / (green + swir1))"))},

	tasselledCap("brightness", tm, "Crist 1985", 0.2043, 0.4158, 0.5524, 0.5741, 0.3124, 0.2303),
	tasselledCap("greenness", tm, "Crist 1985", -0.1603, -0.2819, -0.4934, 0.7940, -0.0002, -0.1446),
	tasselledCap("wetness", tm, "Crist 1985", 0.0315, 0.2021, 0.3102, 0.1594, -0.6806, -0.6109),
	tasselledCap("brightness", oli, "Baig and others 2014", 0.3029, 0.2786, 0.4733, 0.5599, 0.5080, 0.1872),
	tasselledCap("greenness", oli, "Baig and others 2014", -0.2941, -0.2430, -0.5424, 0.7276, 0.0713, -0.1608),
	tasselledCap("wetness", oli, "Baig and others 2014", 0.1511, 0.1973, 0.3283, 0.3407, -0.7117, -0.4559),
	tasselledCap("brightness", msi, "Shi and Xu 2019", 0.3510, 0.3813, 0.3437, 0.7196, 0.2396, 0.1949),
	tasselledCap("greenness", msi, "Shi and Xu 2019", -0.3599, -0.3533, -0.4734, 0.6633, 0.0087, -0.2856),
	tasselledCap("wetness", msi, "Shi and Xu 2019", 0.2578, 0.2305, 0.0883, 0.1071, -0.7611, -0.5308),

	{name: "lst", formula: "thermal", source: "USGS Landsat Collection 2 Level 2", needs: kelvin},
}

func difference(a, b string) string { return fmt.Sprintf("(%s - %s) / (%s + %s)", a, b, a, b) }

func tasselledCap(name string, of sensor, source string, weights ...float64) builtIn {
	var terms []string
	for i, band := range []string{"blue", "green", "red", "nir", "swir1", "swir2"} {
		terms = append(terms, fmt.Sprintf("%g * %s", weights[i], band))
	}
	formula := strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "- ")
	return builtIn{name: name, formula: formula, source: source, sensor: of, ofReflectance: true}
}

// Names lists the built-in indices.
func Names() (names []string) {
	for _, row := range table {
		if !slices.Contains(names, row.name) {
			names = append(names, row.name)
		}
	}
	return names
}

// NeedsReflectance reports whether a formula is that of a built-in index which means nothing for other values.
func NeedsReflectance(formula string) bool {
	return slices.ContainsFunc(table, func(row builtIn) bool { return row.ofReflectance && row.formula == formula })
}

// reflectance refuses digital numbers, beside which an index's constants and weights would mean nothing.
func reflectance(operands []bands.Band) error {
	for _, b := range operands {
		if holdsDigitalNumbers(b) {
			return fmt.Errorf("it needs reflectance from 0 to 1, and %v of %s holds whole numbers with no scale; "+
				"give the product's folder, or a formula of your own that scales them", b, b.Source)
		}
	}
	return nil
}

// noOffset refuses a known sensor's digital numbers. A scale would cancel out of a ratio, but their offset does not.
func noOffset(operands []bands.Band) error {
	for _, b := range operands {
		if b.Common != "" && holdsDigitalNumbers(b) {
			return fmt.Errorf("%v of %s holds digital numbers whose offset is not known, so the index would be wrong; "+
				"give the product's folder with its metadata, or write a formula, such as "+
				"--index \"ndvi=(nir-red)/(nir+red)\" for the numbers as they are", b, b.Source)
		}
	}
	return nil
}

func holdsDigitalNumbers(b bands.Band) bool { return !b.Type.IsFloat() && !b.IsScaled() }

func kelvin(operands []bands.Band) error {
	if b := operands[0]; b.Unit != "K" {
		return fmt.Errorf("%v of %s is not known to be in kelvin; give the folder of a Landsat Level-2 product", b, b.Source)
	}
	return nil
}

// wavelengths find the usual bands, in nanometres, where a file gives wavelengths and no common names.
var wavelengths = map[string]float64{"blue": 475, "green": 560, "red": 660, "nir": 840, "swir1": 1620, "swir2": 2200}

// wavelengthTolerance takes in the near infrared of every usual sensor, and no red edge.
const wavelengthTolerance = 0.06
