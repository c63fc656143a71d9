package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// The metadata items of a component raster. They are in GDAL's default domain,
// the only one that survives a copy to another format.
const (
	basisKey = "PCRASTER_BASIS"     // on the file: a transform.Basis
	markKey  = "PCRASTER_COMPONENT" // on each band: a transform.Mark
)

// markBytes is the memory for each band of each component: its mark holds two numbers as text, of which GDAL makes several copies.
const markBytes = 240

// componentSpec describes a component raster, all but its bands' identities.
func (r *run) componentSpec(out Output, count int) output.Spec {
	t := cmp.Or(out.Type, pixel.Float32)
	return output.Spec{
		Grid: r.stack.Grid(), Type: t, NoData: spareValue(t),
		Bands: slices.Repeat([]output.Band{{Band: bands.Band{Scale: 1}}}, count),
	}
}

func (r *run) claimComponents(ctx context.Context, out Output, keep transform.Keep, most int) (*output.Raster, error) {
	count := 1 // where only the scan will tell
	if keep.IsFixed() {
		count = most
	}
	if keep.IsFixed() || keep.IsZero() {
		r.needs.Late += markBytes * int64(most) * int64(len(r.stack.Candidates()))
	}
	sample := r.componentSpec(out, count)
	sample.Metadata = []string{basisKey + "={}"} // it tells an earlier output from one more input
	return r.claimRaster(ctx, out, sample, most)
}

// addComponents adds to the writing scan the scores of the stack, whose bands are the model's.
func (r *run) addComponents(ctx context.Context, target *output.Raster, out Output, model *transform.Model, numbers []int) error {
	spec, basis, shares := r.componentSpec(out, len(numbers)), model.Basis(), model.Shares()
	text, err := json.Marshal(basis)
	if err != nil {
		return err
	}
	spec.Metadata = []string{basisKey + "=" + string(text)}
	for i, number := range numbers {
		if text, err = json.Marshal(transform.Mark{Basis: basis.ID, Component: model.Component(number)}); err != nil {
			return err
		}
		spec.Bands[i].Name = fmt.Sprintf("%s (%.1f%%)", model.Name(number), 100*shares[number-1])
		if r.orientedBy > 0 {
			spec.Bands[i].Name += fmt.Sprint(orientLabel, r.orientedBy)
		}
		spec.Bands[i].Metadata = []string{markKey + "=" + string(text)}
	}
	return r.addRaster(ctx, target, rasterPlan{spec: spec, values: scores(model, numbers), fitToType: !spec.Type.IsFloat()})
}

// scores returns the map from the stored values of the model's bands to those components.
func scores(model *transform.Model, numbers []int) transform.Affine {
	return model.Forward(model.Pick(numbers)).FromStored(bands.Scaling(model.Used(), model.Raw))
}
