package pipeline

import (
	"os"

	"pcraster/internal/saved"
	"pcraster/transform"
)

// noteStaleClasses warns if the classes beside new components are those of others. It removes
// nothing: signatures may have been edited or be in use for other scenes, and the map is a result of its own.
func (r *run) noteStaleClasses(components string, model *transform.Model) {
	names, classes := saved.WithEnding(components, saved.SignaturesEnding), saved.WithEnding(components, saved.ClassesEnding)
	if s, err := ReadSignatures(names); err != nil || !saved.IsOfAnotherBasis(s, model) {
		return
	}
	if _, err := os.Stat(classes); err == nil {
		names = classes + " and " + names
	}
	r.warn(saved.NoteStale, "left from an earlier run, and of other components than those now in %s: %s; renew with --classes, or delete", components, names)
}
