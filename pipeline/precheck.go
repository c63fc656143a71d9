package pipeline

import (
	"cmp"
	"context"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/saved"
	"pcraster/raster"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// Precheck returns an error that the job would meet whatever its input holds, for a caller that is to run it on many.
// It reads the files that options name, and no input. A job that is not prechecked finds the same errors itself.
func (job RotateJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	_, kept, err := precheckFit(job.Input, job.Rotation)
	if err == nil {
		err = job.Output.precheck(ctx, kept)
	}
	if err != nil || job.Clustering.most() == 0 {
		return err
	}
	most := &cluster.Signatures{} // a scene may have fewer classes, and no others
	for id := range job.Clustering.most() {
		most.Classes = append(most.Classes, cluster.Class{ID: id + 1})
	}
	return job.Labelling.precheck(ctx, most)
}

// Precheck is as [RotateJob.Precheck].
func (job FitJob) Precheck(context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	_, _, err := precheckFit(job.Input, job.Rotation)
	return err
}

// Precheck is as [RotateJob.Precheck], but for the signatures: see [ClassifyJob.Precheck].
func (job ApplyJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	model, numbers, err := job.readBasis(ctx)
	if err == nil {
		err = cmp.Or(checkFilling(model.Gaps, job.Gaps, "statistics"), job.Input.Precheck())
	}
	if err != nil {
		return err
	}
	return job.Output.precheck(ctx, len(numbers))
}

// Precheck is as [RotateJob.Precheck].
func (job ClassifyJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	signatures, err := job.readSignatures()
	switch {
	case err != nil:
	case !signatures.RecordsBands():
		_, err = job.Input.possibleBands()
	case signatures.Rotation == nil:
		err = cmp.Or(job.Input.checkRecorded(job.Signatures), checkFilling(signatures.Gaps, job.Gaps, "signatures"))
	default: // an input of components needs no filling
		err = job.Input.checkRecorded(job.Signatures)
	}
	if err == nil {
		err = job.Input.Precheck()
	}
	if err != nil {
		return err
	}
	return job.Labelling.precheck(ctx, signatures)
}

// Precheck is as [RotateJob.Precheck].
func (job StretchJob) Precheck(ctx context.Context) error {
	if err := job.Normalise(); err != nil {
		return err
	}
	model, count, err := job.background().precheck(ctx)
	if err != nil {
		return err
	}
	if model == nil { // a fit may drop any, and three allow the most
		count = min(count, 3)
	}
	isPicture, err := job.makesPicture(count)
	if err != nil || isPicture { // it is laid out as colours, and only if three bands prove usable
		return err
	}
	return job.Output.precheck(ctx, 0)
}

// Precheck is as [RotateJob.Precheck].
func (job AnomalyJob) Precheck(ctx context.Context) error {
	spectrum, err := job.readTarget()
	if err != nil {
		return err
	}
	model, _, err := job.background().precheck(ctx)
	switch {
	case err != nil || model == nil:
	case job.Score == Residual:
		_, err = residualComponents(model, job.Rotation.Keep)
	case job.Target != "" && len(spectrum.Values) < len(model.Bands): // a longer one may be for all of a scene's bands
		_, err = targetValues(job.Target, spectrum, model.Used(), model.StackSize)
	}
	if err != nil {
		return err
	}
	return job.Output.precheck(ctx, 1)
}

// isNumbered reports whether a list has only numbers, and none so high that it may be a band's name, as a year or a wavelength is.
func isNumbered(list bands.Selection) bool { return list.Highest() > 0 && list.Highest() < 100 }

// possibleBands returns stand-ins for the most bands that the options can leave of any input.
func (in Input) possibleBands() (possible []bands.Band, err error) {
	all := make([]bands.Band, raster.MaxBands)
	for i := range all {
		all[i].Number, all[i].Name = i+1, bands.DefaultName(i+1)
	}
	if !isNumbered(in.Bands) {
		return all, nil
	}
	if !isNumbered(in.Exclude) {
		in.Exclude = bands.Selection{}
	}
	chosen, err := bands.Choose(all, in.Bands, in.Exclude)
	for _, c := range chosen {
		possible = append(possible, all[c.Index])
	}
	return possible, err
}

// precheckFit returns the most bands that can be used, and the count of components if that is given, or else 0.
func precheckFit(in Input, rotation Rotation) (most, kept int, err error) {
	possible, err := in.possibleBands()
	if err != nil {
		return 0, 0, err
	}
	if !isNumbered(rotation.Orient) {
		rotation.Orient = bands.Selection{}
	}
	if kept, err = rotation.atMost(possible, raster.MaxBands); err != nil {
		return 0, 0, err
	}
	if !rotation.Keep.IsFixed() || rotation.Keep.IsPick() { // a pick may be open, as 2- is
		kept = 0
	}
	var planes []raster.Overlay
	if rotation.NoiseMask.File != "" {
		planes = append(planes, rotation.NoiseMask)
	}
	return len(possible), kept, in.Precheck(planes...)
}

// precheck returns the saved statistics, if any, and the most bands that can be used.
func (b *background) precheck(ctx context.Context) (model *transform.Model, most int, err error) {
	if b.stats == "" {
		most, _, err = precheckFit(b.input, b.rotation)
		return nil, most, err
	}
	if model, err = saved.ReadStats(ctx, b.stats); err != nil {
		return nil, 0, err
	}
	return model, len(model.Bands), cmp.Or(checkFilling(model.Gaps, b.rotation.Gaps, "statistics"), b.input.Precheck())
}

// precheck tries the format on so many bands, or 0 if that is not known.
func (out Output) precheck(ctx context.Context, count int) error {
	return out.Format.Precheck(ctx, out.File, cmp.Or(out.Type, pixel.Float32), count)
}

func (l Labelling) precheck(ctx context.Context, s *cluster.Signatures) error {
	c, err := l.newOutputs()
	if err == nil && c.priorList != nil {
		_, err = c.priors(s)
	}
	if err == nil && l.Probability != "" {
		err = Output{File: l.Probability}.precheck(ctx, 0)
	}
	return err
}
