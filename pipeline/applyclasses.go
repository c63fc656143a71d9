package pipeline

import (
	"context"
	"fmt"
	"os"
	"slices"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/transform"
)

// InBasis reports whether classes were measured in components of that rotation, as [ApplyJob] needs.
func InBasis(s *cluster.Signatures, model *transform.Model) bool {
	return s.Rotation != nil && s.Rotation.ID == model.ID() && len(s.Rotation.Bands) == len(model.Bands)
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

// NoteStale is the kind of the warning about files that an earlier run left beside an output.
const NoteStale = "stale"

// noteStaleClasses warns if the classes beside new components are those of others. It removes
// nothing: signatures may have been edited or be in use for other scenes, and the map is a result of its own.
func (r *run) noteStaleClasses(components string, model *transform.Model) {
	names, classes := withEnding(components, signaturesEnding), withEnding(components, ".classes.tif")
	if s, err := ReadSignatures(names); err != nil || !isOfAnotherBasis(s, model) {
		return
	}
	if _, err := os.Stat(classes); err == nil {
		names = classes + " and " + names
	}
	r.warn(NoteStale, "left from an earlier run, and of other components than those now in %s: %s; renew with --classes, or delete", components, names)
}

// readClassesOf returns the job's signatures, or nil if it has none.
func (r *run) readClassesOf(model *transform.Model, job ApplyJob) (*cluster.Signatures, error) {
	if job.Signatures == "" {
		return nil, nil
	}
	s, err := ReadSignatures(job.Signatures)
	if err != nil {
		return nil, err
	}
	if !InBasis(s, model) {
		return nil, fmt.Errorf("the signatures in %s were not measured in components of %s", job.Signatures, job.Stats)
	}
	if job.Labelling.Probability != "" {
		r.outputBytes = 4*len(model.Bands) + r.classBytes(job.Labelling, len(s.Classes))
	}
	return s, nil
}

// addSavedClasses is [run.addClasses] for those signatures, once the stack's rules are settled.
func (r *run) addSavedClasses(ctx context.Context, job ApplyJob, s *cluster.Signatures) (func() *ClassMap, error) {
	if s == nil {
		return func() *ClassMap { return nil }, nil
	}
	out := Output{File: withEnding(job.Output.File, ".classes.tif")}
	outputs, err := r.claimClasses(ctx, out, job.Labelling, s.HighestID(), len(s.Classes), s.Dimensions())
	if err != nil {
		return nil, err
	}
	return r.addClasses(outputs, s, s.Rotation.Forward(s.Rotation.Components).FromStored(bands.Scaling(r.stack.Bands(), s.Rotation.Raw)))
}
