package saved

import (
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/transform"
)

// InBasis reports whether classes were measured in components of that rotation.
func InBasis(s *cluster.Signatures, model *transform.Model) bool {
	return s.Rotation != nil && s.Rotation.ID == model.ID() && len(s.Rotation.Bands) == len(model.Bands)
}

// IsOfAnotherBasis reports whether classes were measured in components, and in none of that rotation.
func IsOfAnotherBasis(s *cluster.Signatures, model *transform.Model) bool {
	if s.Rotation != nil {
		return !InBasis(s, model)
	}
	id := model.ID()
	return slices.ContainsFunc(s.Bands, func(b bands.Band) bool { return b.Basis != "" }) &&
		!slices.ContainsFunc(s.Bands, func(b bands.Band) bool { return b.Basis == id })
}

// NoteStale is the kind of the warning about files that an earlier run left beside an output.
const NoteStale = "stale"
