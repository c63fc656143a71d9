package pipeline

import (
	"context"
	"fmt"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/transform"
)

// InBasis reports whether classes were measured in components of that rotation, as [ApplyJob] needs.
func InBasis(s *cluster.Signatures, model *transform.Model) bool {
	return s.Rotation != nil && s.Rotation.ID == model.ID() && len(s.Rotation.Bands) == len(model.Bands)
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
func (r *run) addSavedClasses(ctx context.Context, job ApplyJob, s *cluster.Signatures) error {
	outputs, err := r.claimSavedClasses(ctx, job, s)
	if err != nil {
		return err
	}
	return r.addClassesInBasis(outputs, s)
}

// claimSavedClasses claims the class raster beside the job's output, and those of its labelling.
func (r *run) claimSavedClasses(ctx context.Context, job ApplyJob, s *cluster.Signatures) (*classOutputs, error) {
	out := job.Output.Beside(withEnding(job.Output.File, ClassesEnding))
	return r.claimClasses(ctx, out, job.Labelling, s.HighestID(), len(s.Classes), s.Dimensions())
}

// addClassesInBasis is [run.addClasses] for a stack whose bands are those of the signatures' rotation.
func (r *run) addClassesInBasis(outputs *classOutputs, s *cluster.Signatures) error {
	scale, offset := bands.Scaling(r.stack.Bands(), s.Rotation.Raw)
	return r.addClasses(outputs, s, s.Rotation.Forward(s.Rotation.Components).FromStored(scale, offset))
}
