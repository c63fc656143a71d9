package pipeline

import (
	"os"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/transform"
)

// NoteStale is the kind of the warning about files that an earlier run left beside an output.
const NoteStale = "stale"

// noteStaleClasses warns if the classes beside new components are those of others. It removes
// nothing: signatures may have been edited or be in use for other scenes, and the map is a result of its own.
func (r *run) noteStaleClasses(components string, model *transform.Model) {
	names, classes := withEnding(components, SignaturesEnding), withEnding(components, ClassesEnding)
	if s, err := ReadSignatures(names); err != nil || !isOfAnotherBasis(s, model) {
		return
	}
	if _, err := os.Stat(classes); err == nil {
		names = classes + " and " + names
	}
	r.warn(NoteStale, "left from an earlier run, and of other components than those now in %s: %s; renew with --classes, or delete", components, names)
}

// isOfAnotherBasis reports whether classes were measured in components, and in none of that rotation.
func isOfAnotherBasis(s *cluster.Signatures, model *transform.Model) bool {
	if s.Rotation != nil {
		return !InBasis(s, model)
	}
	id := model.ID()
	return slices.ContainsFunc(s.Bands, func(b bands.Band) bool { return b.Basis != "" }) &&
		!slices.ContainsFunc(s.Bands, func(b bands.Band) bool { return b.Basis == id })
}
