package pipeline

import (
	"pcraster/bands"
	"pcraster/internal/batching"
	"pcraster/raster"
	"pcraster/transform"
)

// selectBands makes the stack of the bands that the user chose; if fixed, even empty ones.
func (r *run) selectBands(fixed bool) error {
	chosen, err := bands.Choose(r.inputs.Bands, r.input.Bands, r.input.Exclude)
	if err != nil {
		return err
	}
	return r.selectStack(chosen, fixed)
}

// selectStack makes the stack of those bands, and asks whether the job is to go on.
func (r *run) selectStack(chosen []bands.Choice, fixed bool) (err error) {
	r.recordGivenNoData(chosen)
	selection := raster.Selection{Bands: chosen, Fixed: fixed, NoData: r.input.NoData, OutputBytes: r.outputBytes, ForNoise: r.forNoise, Inherited: r.inherited}
	selection.Findings = r.settings.findings
	if r.stack, err = r.inputs.Select(selection); err != nil || r.settings.Admit == nil || selection.Findings != nil {
		return err
	}
	return r.settings.Admit(batching.Workload{Files: r.inputs.Files(), Pixels: r.stack.Grid().Pixels(), Bands: len(chosen)})
}

// addPlane makes the chunks of the stack that is selected next carry an overlay's values.
func (r *run) addPlane(o raster.Overlay) error {
	err := r.inputs.AddPlane(o)
	r.outputs.Protect(r.inputs.Files())
	return err
}

// scaling returns the scale and offset of each band of the stack.
func (r *run) scaling() (scale, offset []float64) { return bands.Scaling(r.stack.Bands(), r.raw) }

// unscaling returns the map from the stack's stored values to its values.
func (r *run) unscaling() transform.Affine {
	return transform.Identity(len(r.stack.Bands())).FromStored(r.scaling())
}
