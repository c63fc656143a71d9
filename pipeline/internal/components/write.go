// Package components describes rasters of components, recognises them in an input, and turns them back into bands.
package components

import (
	"context"
	"encoding/json"
	"fmt"

	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

// markBytes is the memory for each band of each component: two numbers as text, of which GDAL makes several copies.
const markBytes = 240

// Claim claims a raster of at most so many components.
func Claim(ctx context.Context, sc *scene.Scene, out scene.Output, keep transform.Keep, most int) *output.Raster {
	count := 1 // where only the scan will tell
	if keep.IsFixed() {
		count = most
	}
	if keep.IsFixed() || keep.IsZero() {
		sc.Declare(raster.Needs{Late: markBytes * int64(most) * int64(len(sc.Stack.Candidates()))})
	}
	sample := sc.NewMapping(out.Type, count).Spec
	sample.Metadata = []string{transform.BasisKey + "={}"} // it tells an earlier output from one more input
	return sc.ClaimRaster(ctx, out, sample, most)
}

// Add adds to the writing scan the components that the model keeps. The stack's bands are the model's.
// isReoriented says that their signs may differ from those in the statistics file.
// It returns the map from stored values to the scores, for other outputs to share.
func Add(
	ctx context.Context, sc *scene.Scene, target *output.Raster, t pixel.Type, model *transform.Model, isReoriented bool,
) (pixel.Op, error) {
	p, basis, shares := sc.NewMapping(t, len(model.Components)), model.Basis(), model.Shares()
	text, err := json.Marshal(basis)
	if err != nil {
		return nil, err
	}
	p.Spec.Metadata = []string{transform.BasisKey + "=" + string(text)}
	for i, number := range model.Components {
		if text, err = json.Marshal(transform.Mark{Basis: basis.ID, Component: model.Component(number)}); err != nil {
			return nil, err
		}
		b := &p.Spec.Bands[i]
		b.Name = fmt.Sprintf("%s (%.1f%%)", model.Name(number), 100*shares[number-1])
		if model.Method.IsMeanMap(number, len(model.Bands)) {
			b.Name = model.Name(number)
		}
		if isReoriented {
			b.Name += fmt.Sprint(orientLabel, model.Orient)
		}
		b.Metadata = []string{transform.MarkKey + "=" + string(text)}
	}
	scores := scene.Share(model.Scores(model.Components))
	p.SetValues(scores)
	sc.AddRaster(ctx, target, p)
	return scores, sc.Refusal
}
