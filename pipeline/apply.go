package pipeline

import (
	"context"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/raster"
	"pcraster/transform"
)

// ApplyJob rotates a scene with saved statistics.
type ApplyJob struct {
	// Stats is the statistics file to read. It also decides the bands, and whether they are raw.
	Stats string
	Input Input
	Keep  transform.Keep
	// Orient names a band of the fit whose weight is to be positive in every component.
	Orient bands.Selection
	// Gaps are by default filled if the fit filled them.
	Gaps   Gaps
	Output Output
	// Signatures, if set, is a file of classes measured in components of this basis. The
	// same scan then labels the scene by Labelling, into the output's stem + ".classes.tif".
	Signatures string
	Labelling  Labelling
	// Reporting shows the saved rotation, with this scene's pictures, pixel counts and notes.
	Reporting Reporting
	Settings
}

// Apply writes a scene's components in a saved basis. It estimates nothing.
func Apply(ctx context.Context, job ApplyJob) (*Result, error) {
	if err := job.Input.checkSaved(); err != nil {
		return nil, err
	}
	model, err := job.readStats(ctx, job.Stats)
	if err != nil {
		return nil, err
	}
	numbers, err := model.Choose(job.Keep)
	if err != nil {
		return nil, err
	}
	if orient, err := orientation(model.Source, job.Orient); err != nil {
		return nil, err
	} else if orient > 0 {
		model.Reorient(orient)
	}
	r, err := start(job.Settings, job.Input, job.Output.File, job.Stats, job.Signatures, job.Labelling.priorsFile())
	if err != nil {
		return nil, err
	}
	defer r.close()
	signatures, err := r.readClassesOf(model, job)
	if err != nil {
		return nil, err
	}
	if err = r.selectFitted(model, job.Input.NoData); err != nil {
		return nil, fmt.Errorf("%s does not fit the input: %w", job.Stats, err)
	}
	if err = r.fillAsFitted(model, job.Gaps); err != nil {
		return nil, err
	}
	if err = r.claimSavedReports(job.Reporting); err != nil {
		return nil, err
	}
	target, err := r.claimComponents(ctx, job.Output, transform.First(len(numbers)), len(numbers))
	if err != nil {
		return nil, err
	}
	if err = r.addComponents(ctx, target, job.Output, model, numbers); err != nil {
		return nil, err
	}
	describeClasses, err := r.addSavedClasses(ctx, job, signatures)
	if err != nil {
		return nil, err
	}
	shown := keeping(model, numbers)
	r.addScorePictures(shown)
	if err = r.scanOutputs(ctx); err != nil {
		return nil, err
	}
	r.noteStack(job.Input.NoData, model.Raw)
	r.notePixels()
	result := &Result{Model: model, Components: numbers, Classes: describeClasses(), Raster: job.Output.File}
	if err = r.writeReports(shown, result.Classes); err != nil {
		return nil, err
	}
	if signatures == nil {
		r.noteStaleClasses(job.Output.File, model)
	}
	return r.commit(ctx, result)
}

// selectFitted makes the stack of the bands that correspond to the model's, and
// puts them in its place, so that inverting gives this scene's type and scale.
func (r *run) selectFitted(model *transform.Model, noData raster.NoData) error {
	fitted, size := model.Used(), model.StackSize
	if slices.ContainsFunc(model.Notes, func(n transform.Note) bool { return n.Kind == noteAlphaMask }) && len(r.inputs.Bands) == size-1 {
		size-- // this scene lacks the fit's alpha band
	}
	r.forNoise = model.Method == transform.MNF
	if err := r.selectMatching(fitted, size, model.Raw, noData); err != nil {
		return err
	}
	if !noData.Replace && slices.ContainsFunc(model.Notes, func(n transform.Note) bool { return n.Kind == noteNoDataFlag }) {
		r.warn(noteNoDataFlag, "the fit was given --nodata %v, and this run was not", fitted[0].NoData)
	}
	model.StackSize = max(model.StackSize, len(r.inputs.Bands))
	for i, b := range r.stack.Bands() {
		model.Bands[i].Band = b
	}
	for i := range model.Dropped {
		model.Dropped[i].Value = bands.Optional{} // it need not be constant in this scene
	}
	return nil
}

// selectMatching makes the stack of the bands that correspond to those fitted, out of a stack of that size.
func (r *run) selectMatching(fitted []bands.Band, stackSize int, raw bool, noData raster.NoData) error {
	have := r.inputs.Bands
	size := len(have)
	if have[size-1].Colour == "alpha" && size == stackSize+1 {
		size--
	}
	pairs, err := bands.Match(fitted, stackSize, have, size)
	if err != nil {
		return err
	}
	selection := raster.Selection{NoData: noData, Fixed: true}
	for _, pair := range pairs {
		selection.Bands = append(selection.Bands, bands.Choice{Index: pair.Index, Named: true})
	}
	if err = r.selectStack(selection); err != nil {
		return err
	}
	r.noteMatching(fitted, r.stack.Bands(), pairs)
	for i, b := range r.stack.Bands() {
		if was := fitted[i]; b.Type.Size() != was.Type.Size() && !b.IsScaled() && !was.IsScaled() {
			r.warn("matched", "%v is %v, and was %v in the fit: check that their values are in the same unit", b, b.Type, was.Type)
			break
		}
	}
	if raw {
		return nil
	}
	return bands.CheckScaling(fitted, r.stack.Bands())
}
