package raster

import (
	"path"
	"regexp"
	"slices"

	"pcraster/bands"
	"pcraster/internal/gdal"
)

var (
	// dividingProduct matches the surface reflectance and vegetation indices of MODIS and VIIRS. Others, such as MOD16, do multiply by 10000.
	dividingProduct = regexp.MustCompile(`(?i)(^|[^a-z])(M[OYC]D|VNP|VJ\d)(09|13)`)
	smallQuantity   = regexp.MustCompile(`(?i)reflectance|sur_refl|(^|[^a-z])(ndvi|evi)([^a-z]|$)`)
)

// declaresDivisor reports whether a band's scale is one that its values are to be divided by.
// Copies keep that scale and lose the rest, so any trace of the product or the quantity counts.
func (s *source) declaresDivisor(b bands.Band, tags gdal.Metadata) bool {
	if b.Offset != 0 || b.ScaleFrom != bands.AsDeclared || !slices.Contains([]float64{10, 100, 1000, 10000}, b.Scale) {
		return false
	}
	traces := []string{s.tags.Get("SHORTNAME"), s.tags.Get("LOCALGRANULEID")}
	for _, file := range s.files {
		traces = append(traces, path.Base(file))
	}
	if slices.ContainsFunc(traces, dividingProduct.MatchString) {
		return true
	}
	traces = append(traces, b.Name, b.Unit, tags.Get("long_name"), tags.Get("units"), s.tags.Get("long_name"), s.tags.Get("units"))
	return b.Scale == 10000 && slices.ContainsFunc(traces, smallQuantity.MatchString)
}

// nonMeasurementsIn says what a band holds if its values are only labels, or returns "".
func nonMeasurementsIn(band gdal.Band, b bands.Band) string {
	hasNames := slices.ContainsFunc(band.CategoryNames(), func(name string) bool { return name != "" })
	hasFlags := !b.Type.IsFloat() && !b.IsScaled() && (b.Unit == "" || b.Unit == "1") && band.Metadata("").Get("flag_meanings") != ""
	switch {
	case hasNames || hasFlags || band.HasNamedRows():
		return "categories"
	case band.HasColourPalette():
		return "palette indices"
	}
	return ""
}

// noteNonMeasurements says which inputs are left out for what they hold.
func (in *Inputs) noteNonMeasurements() {
	var previous bands.Band
	for _, b := range in.Bands {
		if b.Holds != "" && (b.Holds != previous.Holds || b.Input != previous.Input) {
			in.notes.Add("not-bands", "%s holds %s, which are used only if --bands names them", b.Source, b.Holds)
		}
		previous = b
	}
}
