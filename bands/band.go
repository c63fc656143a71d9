// Package bands says what a band is, which bands a user means, and which bands
// of one scene correspond to those of another.
package bands

import (
	"fmt"
	"strings"

	"pcraster/raster/pixel"
)

// Band is the identity of one band of a stack and what it declares about its values.
type Band struct {
	Name string `json:"name"`
	// Named is true if the file itself gives the name; else it is made up from the file's name or the band's number.
	Named bool `json:"named"`
	// Common is the name that a product's band shares with other sensors: "red", "nir", "swir1".
	Common string `json:"common_name,omitempty"`
	// Scene tells apart the bands of several products, by their dates.
	Scene string `json:"scene,omitempty"`
	// Extra is true for a band that is used only when it is named.
	Extra bool `json:"-"`
	// Holds says what an extra band has in place of measurements, such as "categories".
	Holds string `json:"-"`
	// Unclear is why the band is refused unless it is named or excluded.
	Unclear string `json:"-"`

	Colour string `json:"colour,omitempty"` // "red", "green", "blue" or "alpha", if tagged so
	// ColourIsDisplay is true where the tag says only how to draw the band, as ENVI's default bands do.
	ColourIsDisplay bool `json:"colour_is_display,omitempty"`

	Number     int    `json:"number"` // from 1, across the stack
	Input      int    `json:"input"`  // which file, from 1
	Source     string `json:"source"` // that file's name, without credentials
	SourceBand int    `json:"source_band"`
	Page       int    `json:"page,omitempty"` // of a TIFF, from 2; 0 for the first

	Wavelength     Optional `json:"wavelength"`                // of the centre, in nanometres
	FWHM           Optional `json:"fwhm,omitzero"`             // in nanometres
	WavelengthUnit string   `json:"wavelength_unit,omitempty"` // in which the file gives both
	Bad            bool     `json:"bad,omitempty"`             // flagged in the file's bad band list

	// Variable is the array of a cube that the band is a layer of.
	Variable string `json:"variable,omitempty"`
	// Date is in ISO 8601, as 2020-02-01 or 2020-02-01T06:00:00.
	Date string `json:"date,omitempty"`
	// Calendar is CF's name for that of Date, or "" for the usual one. Climate models have others, some with a 30th of February.
	Calendar string `json:"calendar,omitempty"`
	Level    Level  `json:"level,omitzero"`

	Computed *Computed `json:"computed,omitempty"` // nil for a band that is stored

	// Basis is the ID of the rotation that the band is a component of or was made from, where signatures record it.
	Basis string `json:"basis,omitempty"`

	Type   pixel.Type `json:"type"`
	NoData Optional   `json:"nodata"`
	Scale  float64    `json:"scale"` // a value is stored·Scale + Offset
	Offset float64    `json:"offset"`
	Unit   string     `json:"unit,omitempty"`

	// GivenNoData is the --nodata that held for the band: a number, "none", or "" if there was none.
	GivenNoData string `json:"given_nodata,omitempty"`
	// ScaleFrom is empty in files of release 0.1.0, which took every scale as GDAL reports it.
	ScaleFrom ScaleOrigin `json:"scale_from,omitempty"`
	// reported is GDAL's scale and offset, where [Band.Rescale] has replaced them.
	reported struct{ scale, offset float64 }
}

// IsScaled reports whether the band declares a scale or an offset.
func (b Band) IsScaled() bool { return b.Scale != 1 || b.Offset != 0 }

// String names the band for a message: "band 3", "band 4 (B04)", or "band B7" where its number would mislead.
func (b Band) String() string {
	if b.isMisnumbered() {
		return "band " + b.Label()
	}
	if b.Name == DefaultName(b.Number) {
		return fmt.Sprintf("band %d", b.Number)
	}
	return fmt.Sprintf("band %d (%s)", b.Number, b.Label())
}

// Label is the name for people to read, with the scene if there are several.
func (b Band) Label() string { return strings.TrimSpace(b.Name + " " + b.Scene) }

// DefaultName is the name of a band that has no other.
func DefaultName(number int) string { return fmt.Sprintf("Band %d", number) }

// Scaling returns the scale and offset of each band, or ones and zeros if raw.
func Scaling(list []Band, raw bool) (scale, offset []float64) {
	for _, b := range list {
		if raw {
			b.Scale, b.Offset = 1, 0
		}
		scale, offset = append(scale, b.Scale), append(offset, b.Offset)
	}
	return scale, offset
}

// Reason is why a band that was asked for is not used.
type Reason string

// The reasons for dropping a band.
const (
	Empty    Reason = "empty"    // it has no valid pixel
	Flagged  Reason = "bad"      // the file flags it as bad
	Constant Reason = "constant" // the method would divide by its variance
)

// Dropped is a band that a rule left out.
type Dropped struct {
	Band
	Reason Reason `json:"reason"`
	// Position is its place, from 1, among the used and dropped bands together.
	Position int      `json:"position"`
	Value    Optional `json:"value,omitzero"` // of a constant band, after scale and offset
}

// CountWithoutAlpha is the size of a stack, less an alpha band at its end, which another copy of the scene may lack.
func CountWithoutAlpha(list []Band) int {
	if list[len(list)-1].Colour == "alpha" {
		return len(list) - 1
	}
	return len(list)
}
