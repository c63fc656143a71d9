package pipeline

import (
	"context"
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// rasterPlan is a raster to be made from the stack by an affine map.
type rasterPlan struct {
	spec output.Spec
	// first, if set, maps the stack's stored values before values does.
	first pixel.Op
	// values gives the bands that are not empty, after scale and offset, from the stack's stored values.
	values transform.Affine
	// fitToType replaces the scales and offsets in spec with ones that spread each band over an integer type.
	fitToType bool
	// raw says that values gives stored values already.
	raw bool
}

// through returns the sink that passes to next what first and then that map make of the stack.
func (p rasterPlan) through(values transform.Affine, next pixel.Sink) pixel.Sink {
	if p.first == nil || !values.IsIdentity() {
		next = pixel.Through(values, next)
	}
	if p.first == nil {
		return next
	}
	return pixel.Through(p.first, next)
}

// spareValue is the nodata of a raster whose values we scale ourselves.
func spareValue(t pixel.Type) bands.Optional {
	if t.IsFloat() {
		return bands.Some(math.NaN())
	}
	lowest, _ := t.Range()
	return bands.Some(lowest)
}

// addRaster adds the raster to the writing scan, after another scan if its range must be found first.
func (r *run) addRaster(ctx context.Context, target *output.Raster, p rasterPlan) error {
	var written []*output.Band
	for i := range p.spec.Bands {
		if !p.spec.Bands[i].Empty {
			written = append(written, &p.spec.Bands[i])
		}
	}
	r.needs.Rescans = r.needs.Rescans || p.fitToType
	if err := r.prepare(ctx); err != nil {
		return err
	}
	if p.fitToType {
		var extremes *stats.Extremes
		err := r.scanSettled(ctx, "Range", 1, func() pixel.Sink {
			extremes = stats.NewExtremes(p.values.Outputs())
			return p.through(p.values, extremes)
		})
		if err != nil {
			return err
		}
		for i, b := range written {
			b.Scale, b.Offset = scaleToFit(extremes.Min[i], extremes.Max[i], p.spec.Type)
		}
		r.note("scaled", "values are scaled to fit %v; each band declares its scale and offset", p.spec.Type)
	}
	declared := make([]bands.Band, len(written))
	for i, b := range written {
		declared[i] = b.Band
	}
	stored := p.values.ToStored(bands.Scaling(declared, p.raw && !p.fitToType))
	for i, b := range written {
		b.Typical = stored.Bias[i]
	}
	writer, err := r.create(target, p.spec)
	if err != nil {
		return err
	}
	r.sinks = append(r.sinks, p.through(stored, r.alsoProduct(writer)))
	return nil
}

// scaleToFit maps lo..hi to all of an integer type but its lowest value, which is nodata.
func scaleToFit(lo, hi float64, t pixel.Type) (scale, offset float64) {
	first, last := t.Range()
	first++
	if scale = (hi - lo) / (last - first); !(scale > 0) {
		scale = 1
	}
	return scale, lo - first*scale
}

// create starts a raster that [run.scanOutputs] will finish. The caller adds a sink that feeds it.
func (r *run) create(target *output.Raster, spec output.Spec) (*output.Writer, error) {
	writer, err := target.Create(spec, r.stack.Window())
	if err == nil {
		r.writers = append(r.writers, writer)
	}
	return writer, err
}

func (r *run) noteWritten(writer *output.Writer) {
	spec := writer.Spec()
	if moved := writer.Moved(); moved > 0 {
		r.note("moved", "%s out of range for %v or on the nodata value, and moved to the nearest valid one", counted(moved, "value was", "values were"), spec.Type)
	}
	if writer.HasMask() {
		r.note("output-mask", "%v has no value to spare for nodata, so the output has a mask", spec.Type)
	}
	if !spec.NoData.Set && slices.ContainsFunc(spec.Bands, func(b output.Band) bool { return b.Empty }) {
		r.warn("output-mask", "%v has no value to spare for nodata, so the dropped bands hold 0 and are flagged as bad", spec.Type)
	}
}
