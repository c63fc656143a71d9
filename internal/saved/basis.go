package saved

import (
	"os"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/note"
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

// StaleClasses warns if the classes beside new components are those of others. It removes nothing:
// signatures may have been edited or be in use for other scenes, and the map is a result of its own.
func StaleClasses(components string, model *transform.Model) []note.Note {
	names, classes := WithEnding(components, SignaturesEnding), WithEnding(components, ClassesEnding)
	if s, err := readFile("signatures", names, cluster.Read); err != nil || !IsOfAnotherBasis(s, model) {
		return nil
	}
	if _, err := os.Stat(classes); err == nil {
		names = classes + " and " + names
	}
	return []note.Note{note.Warning(NoteStale, "left from an earlier run, and of other components than those now in %s: "+
		"%s; renew with --classes, or delete", components, names)}
}
