package components

import (
	"pcraster/bands"
	"pcraster/pipeline/internal/scene"
)

// derivedKey names the basis of the component that a band was made from, as a profile's bands are.
const derivedKey = "PCRASTER_FROM_BASIS"

// BasisBehind returns the ID of the basis that a band is a component of or was made from, or "".
func BasisBehind(sc *scene.Scene, b bands.Band) string {
	if mark, marked := MarkOf(sc, b); marked {
		return mark.Basis
	}
	return sc.Inputs.BandTag(b, derivedKey)
}

// MadeFrom returns the metadata of a band that is made from b. Classes of one basis are then refused for another.
func MadeFrom(sc *scene.Scene, b bands.Band) []string {
	if basis := BasisBehind(sc, b); basis != "" {
		return []string{derivedKey + "=" + basis}
	}
	return nil
}
