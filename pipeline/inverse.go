package pipeline

import (
	"cmp"
	"context"
	"slices"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline/internal/components"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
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
func Inverse(ctx context.Context, job InverseJob) (_ *InverseResult, err error) {
	if err = job.Input.checkSaved(); err != nil {
		return nil, err
	}
	var model *transform.Model
	if job.Stats != "" {
		if model, _, err = readBasis(ctx, job.Stats, transform.Keep{}, job.Orient); err != nil {
			return nil, err
		}
	} else if !job.Orient.IsZero() {
		return nil, OptionError("--orient applies only with --stats: the components' own metadata has their signs")
	}
	setup := job.setup(job.Input, job.Output.File, job.Stats)
	return scene.Do(setup, func(sc *scene.Scene) (*InverseResult, error) { return job.on(ctx, sc, model) })
}

func (job InverseJob) on(ctx context.Context, sc *scene.Scene, model *transform.Model) (*InverseResult, error) {
	basis, found, err := components.Identify(sc, model)
	if err != nil {
		return nil, err
	}
	if found, err = components.Keep(found, job.Keep, basis); err != nil {
		return nil, err
	}
	result := &InverseResult{Bands: basis.Used(), Raster: job.Output.File}
	selection := raster.Selection{Fixed: true}
	var kept []transform.Component
	for _, c := range found {
		c.Weights = nil // half of the memory, and of no use on the way back
		selection.Bands = append(selection.Bands, bands.Choice{Index: c.Band.Number - 1, Named: true})
		kept, result.Components = append(kept, c.Component), append(result.Components, c.Number)
	}
	t := job.Output.Type
	if last := len(basis.Bands); basis.Method.IsMeanMap(last, last) && !slices.Contains(result.Components, last) {
		t = cmp.Or(t, pixel.Float32) // the source's own type may not hold them
		sc.Notes.Add("anomalies", "the result is anomalies, each pixel's departures from its own mean; "+
			"to get values back, keep the mean map too, as with --pick 1-3,%d", last)
	}
	p := components.Restoration(basis.Source, kept, t)
	selection.OutputBytes = len(p.Spec.Bands) * max(4, p.Spec.Type.Size())
	if err = sc.Select(selection, false); err != nil {
		return nil, err
	}
	sc.Declare(components.RestorationNeeds(len(kept), len(basis.Bands)))
	p.Spec.Grid, p.Values = sc.Stack.Grid(), p.Values.FromStored(sc.Scaling())
	p.Spec.Metadata = append(p.Spec.Metadata, scene.RestoredKey+"=yes")
	target := sc.ClaimRaster(ctx, scene.Output(job.Output), p.Spec, len(p.Spec.Bands))
	sc.AddRaster(ctx, target, p)
	if err = sc.Write(ctx); err != nil {
		return nil, err
	}
	if err = sc.Outputs.Commit(ctx); err != nil {
		return nil, err
	}
	if len(basis.Dropped) > 0 {
		sc.Notes.Add("restored", "%s that the fit dropped: put back in place, as nodata or as the constant they held",
			note.Counted(len(basis.Dropped), "band", "bands"))
	}
	sc.NoteInputs()
	sc.NotePixels()
	result.BandRMSErrors, result.RMSError = basis.RMSError(kept)
	result.Pixels, result.Notes = sc.Stack.Census(), sc.Notes
	return result, nil
}
