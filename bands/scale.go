package bands

import (
	"fmt"
	"math"
)

// ScaleOrigin says which declaration a band's scale and offset come from.
type ScaleOrigin string

// The origins of a scale.
const (
	AsDeclared            ScaleOrigin = "declared" // as GDAL or a product reports it, or none
	FromDivisor           ScaleOrigin = "divisor"  // MODIS declares the reciprocal
	FromDataGains         ScaleOrigin = "data-gains"
	FromReflectanceFactor ScaleOrigin = "reflectance-scale-factor"
	FromReflectanceGains  ScaleOrigin = "reflectance-gains"
	beforeScaleOrigin     ScaleOrigin = "" // saved by release 0.1.0
)

// Rescale replaces the scale and offset that GDAL reports with those that the file means.
func (b *Band) Rescale(scale, offset float64, origin ScaleOrigin) {
	b.reported.scale, b.reported.offset = b.Scale, b.Offset
	b.Scale, b.Offset, b.ScaleFrom = scale, offset, origin
}

// IsFromFirstRelease reports whether release 0.1.0 saved the band.
func (b Band) IsFromFirstRelease() bool { return b.ScaleFrom == beforeScaleOrigin }

func (b Band) isRescaled() bool { return b.ScaleFrom != AsDeclared && !b.IsFromFirstRelease() }

// ScaleAs takes [Band.Rescale] back if the fitted band was measured without it, and reports whether it did.
func (b *Band) ScaleAs(fitted Band) bool {
	if !fitted.IsFromFirstRelease() || b.reported.scale == 0 ||
		decadesApart(fitted.Scale, b.Scale) < decadesApart(fitted.Scale, b.reported.scale) {
		return false
	}
	b.Scale, b.Offset, b.ScaleFrom = b.reported.scale, b.reported.offset, beforeScaleOrigin
	return true
}

func decadesApart(a, b float64) float64 { return math.Abs(math.Log10(math.Abs(a / b))) }

// CheckScaling refuses to compare values in different units, band by band: stored ones with scaled ones,
// or those that release 0.1.0 scaled in another way.
func CheckScaling(fitted, have []Band) error {
	for i, want := range fitted {
		got := have[i]
		readDifferently := want.IsFromFirstRelease() && got.isRescaled() || got.IsFromFirstRelease() && want.isRescaled()
		var advice string
		switch {
		case readDifferently && decadesApart(want.Scale, got.Scale) >= 1:
			advice = "pcraster 0.1.0 did not read this kind of scale, so make its fits again"
		case want.IsScaled() != got.IsScaled():
			advice = "declare the missing scale, or fit with --raw"
		default:
			continue
		}
		return fmt.Errorf("the fit's %v has scale %g and offset %g, but %v of %s has scale %g and offset %g: %s",
			want, want.Scale, want.Offset, got, got.Source, got.Scale, got.Offset, advice)
	}
	return nil
}
