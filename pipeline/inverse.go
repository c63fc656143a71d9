package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// InverseJob turns components back into bands.
type InverseJob struct {
	// Input holds the components, in any order, edited or not.
	Input Input
	// Stats is a statistics file, needed only for components that have lost their metadata.
	Stats string
	// Orient is that of the [ApplyJob] that made such components, if they have lost their names too.
	Orient bands.Selection
	// Keep chooses among the components; by default all that the input holds are used.
	Keep   transform.Keep
	Output Output
	Settings
}

// InverseResult is what [Inverse] did.
type InverseResult struct {
	Bands      []bands.Band // the used bands of the fit
	Components []int        // the numbers of those that went in
	// RMSError and BandRMSErrors say how far the fitted pixels are from their
	// reconstruction, after scale and offset. They are 0 with all components.
	RMSError      float64
	BandRMSErrors []float64
	Pixels        pixel.Census
	Notes         []note.Note
	Raster        string
}

// Inverse writes the best reconstruction of the original bands from their components.
func Inverse(ctx context.Context, job InverseJob) (*InverseResult, error) {
	return untilSettled(ctx, job.Settings, job.attempt)
}

func (job InverseJob) attempt(ctx context.Context, settings Settings) (*InverseResult, error) {
	var model *transform.Model
	err := job.Input.checkSaved()
	if err != nil {
		return nil, err
	}
	if job.Stats != "" {
		asApplied := ApplyJob{Stats: job.Stats, Orient: job.Orient, Settings: job.Settings}
		if model, _, err = asApplied.readBasis(ctx); err != nil {
			return nil, err
		}
	} else if !job.Orient.IsZero() {
		return nil, OptionError("--orient applies only with --stats: the components' own metadata has their signs")
	}
	r, err := start(settings, job.Input, job.Output.File, job.Stats)
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.inputKey = basisKey
	basis, found, err := r.identifyComponents(model)
	if err != nil {
		return nil, err
	}
	if found, err = keepComponents(found, job.Keep, basis); err != nil {
		return nil, err
	}
	result := &InverseResult{Bands: basis.Used(), Raster: job.Output.File}
	var chosen []bands.Choice
	var components []transform.Component
	for _, c := range found {
		chosen = append(chosen, bands.Choice{Index: c.band.Number - 1, Named: true})
		components, result.Components = append(components, c.Component), append(result.Components, c.Number)
	}
	p := restoration(basis.Source, components, job.Output.Type)
	r.outputBytes = len(p.spec.Bands) * max(4, p.spec.Type.Size())
	if err = r.selectStack(chosen, true); err != nil {
		return nil, err
	}
	p.spec.Grid = r.stack.Grid()
	p.values = p.values.FromStored(r.scaling())
	target, err := r.claimRaster(ctx, job.Output, p.spec, len(p.spec.Bands))
	if err != nil {
		return nil, err
	}
	if err = r.addRaster(ctx, target, p); err != nil {
		return nil, err
	}
	if err = r.scanOutputs(ctx); err != nil {
		return nil, err
	}
	if err = r.outputs.Commit(ctx); err != nil {
		return nil, err
	}
	if len(basis.Dropped) > 0 {
		r.note("restored", "%s that the fit dropped: put back in place, as nodata or as the constant they held",
			counted(int64(len(basis.Dropped)), "band", "bands"))
	}
	r.noteInputs()
	r.notePixels()
	result.BandRMSErrors, result.RMSError = basis.RMSError(components)
	result.Pixels, result.Notes = r.stack.Census(), r.notes
	return result, nil
}

// componentBand is an input band and the component that it holds.
type componentBand struct {
	band bands.Band
	transform.Component
}

// identifyComponents says which component each input band is, from its mark or else from the model, which may be nil.
func (r *run) identifyComponents(model *transform.Model) (basis *transform.Basis, found []componentBand, err error) {
	if basis, err = r.findBasis(model); err != nil {
		return nil, nil, err
	}
	holders := slices.DeleteFunc(slices.Clone(r.inputs.Bands), func(b bands.Band) bool { return b.Colour == "alpha" })
	for i, b := range holders {
		var c transform.Component
		switch mark, marked := r.markOf(b); {
		case marked:
			c, err = mark.Component, basis.Accept(mark)
		case model == nil:
			err = errNeedsStats
		default:
			c, err = r.presumeComponent(model, b, i, len(holders))
		}
		if err == nil {
			err = r.checkScores(b, c)
		}
		if err == nil && slices.ContainsFunc(found, func(other componentBand) bool { return other.Number == c.Number }) {
			err = fmt.Errorf("it is %s a second time", basis.Method.Name(c.Number))
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot invert band %d of %s: %w", b.SourceBand, b.Source, err)
		}
		found = append(found, componentBand{b, c})
	}
	return basis, found, nil
}

// presumeComponent identifies the i-th of count bands, which has no mark: by a
// name such as PC4, else as the fitting run wrote it, else by position.
func (r *run) presumeComponent(model *transform.Model, b bands.Band, i, count int) (transform.Component, error) {
	number := i + 1
	if n, named := numberInName(b); named {
		number = n
	} else if count == len(model.Components) {
		number = model.Components[i]
	}
	if number < 1 || number > len(model.Bands) {
		return transform.Component{}, fmt.Errorf("it would be %s, and the statistics have %d components", model.Name(number), len(model.Bands))
	}
	if number != i+1 {
		r.note("unmarked", "band %d of %s is taken as %s", b.SourceBand, b.Source, model.Name(number))
	}
	c := model.Component(number)
	if isNamedAsFlipped(b, c) {
		floats.Scale(-1, c.Weights)
		floats.Scale(-1, c.Loadings)
		c.Centre = -c.Centre
	}
	return c, nil
}

func keepComponents(found []componentBand, keep transform.Keep, basis *transform.Basis) (kept []componentBand, err error) {
	if len(found) == 0 {
		return nil, errors.New("the input has only alpha bands")
	}
	if keep.IsZero() {
		return found, nil
	}
	numbers, err := keep.Numbers(basis.Method.Explained(basis.Eigenvalues))
	var held []int
	for _, c := range found {
		held = append(held, c.Number)
	}
	for _, number := range numbers {
		i := slices.Index(held, number)
		if i < 0 {
			return nil, fmt.Errorf("%s is not in the input, which holds %s", basis.Method.Name(number), bands.FormatNumbers(held))
		}
		kept = append(kept, found[i])
	}
	return kept, err
}
