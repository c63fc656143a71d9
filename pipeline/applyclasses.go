package pipeline

import (
	"context"
	"fmt"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/transform"
)

// readClassesOf returns the job's signatures, or nil if it has none.
func (r *run) readClassesOf(model *transform.Model, job ApplyJob) (*cluster.Signatures, error) {
	if job.Signatures == "" {
		return nil, nil
	}
	s, err := ReadSignatures(job.Signatures)
	if err != nil {
		return nil, err
	}
	if !saved.InBasis(s, model) {
		return nil, fmt.Errorf("the signatures in %s were not measured in components of %s", job.Signatures, job.Stats)
	}
	if job.Labelling.Probability != "" {
		r.outputBytes = 4*len(model.Bands) + r.classBytes(job.Labelling, len(s.Classes))
	}
	return s, nil
}

// claimSavedClasses claims the class raster beside the job's output, and those of its labelling.
func (r *run) claimSavedClasses(ctx context.Context, job ApplyJob, s *cluster.Signatures) (*classOutputs, error) {
	out := job.Output.Beside(saved.WithEnding(job.Output.File, saved.ClassesEnding))
	return r.claimClasses(ctx, out, job.Labelling, s.HighestID(), len(s.Classes), s.Dimensions())
}

// addClassesInBasis is [run.addClasses] for a stack whose bands are those of the signatures' rotation.
func (r *run) addClassesInBasis(outputs *classOutputs, s *cluster.Signatures) error {
	scale, offset := bands.Scaling(r.stack.Bands(), s.Rotation.Raw)
	return r.addClasses(outputs, s, s.Rotation.Forward(s.Rotation.Components).FromStored(scale, offset))
}
