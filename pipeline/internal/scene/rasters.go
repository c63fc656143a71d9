package scene

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/internal/fileset"
	"pcraster/internal/lists"
	"pcraster/internal/vfs"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/raster/output"
	"pcraster/raster/pixel"
	"pcraster/stats"
	"pcraster/transform"
)

// Output is pipeline.Output.
type Output struct {
	File   string
	Type   pixel.Type
	Format output.Format
}

// Beside describes a further raster of a job, in the format that [output.Format.Beside] gives.
func (out Output) Beside(name string) Output {
	return Output{File: name, Format: out.Format.Beside(name)}
}

// ClaimRaster checks the output's name and format, and sets disk space and memory aside for the most bands that it may have.
// Like every claim, it leaves its error to [Scene.Refuse].
func (sc *Scene) ClaimRaster(ctx context.Context, out Output, sample output.Spec, most int) *output.Raster {
	if sc.Refuse(sc.refuseForgottenOutput(out, sample)) {
		return nil
	}
	target, err := sc.Outputs.ClaimRaster(ctx, out.File, out.Format, sample)
	if sc.Refuse(err) {
		return nil
	}
	if target.IsLossy() {
		sc.Notes.Add("lossy", "%s is written with lossy compression, as asked, so its values are not exact", out.File)
	}
	sc.DeclareWriting(target.Needs(sc.engine, sample, most))
	return target
}

// DeclareWriting is [Scene.Declare] for an output, which tells that the job will call [Scene.Write].
func (sc *Scene) DeclareWriting(needs raster.Needs) {
	sc.writes = true
	sc.Declare(needs)
}

// RestoredKey is the metadata item that marks a reconstruction, which is a scene like any other to the jobs that read one.
const RestoredKey = "PCRASTER_RESTORED"

// refuseForgottenOutput spares a file that was meant as the last input.
func (sc *Scene) refuseForgottenOutput(out Output, sample output.Spec) error {
	if _, err := os.Stat(out.File); err == nil && raster.StandsForScene(out.File) {
		return fmt.Errorf("%s looks like one more input; add the name of the output at the end", out.File)
	}
	if sc.Outputs.Reads(out.File) {
		return nil // claiming refuses it, and names the cause
	}
	// A batch makes up its outputs' names, and keeps a record of which files are its own.
	if sc.admit != nil && !fileset.LiesBeside(out.File, sc.Input.Files) {
		return nil
	}
	writes := func(key string) bool {
		return slices.ContainsFunc(sample.Metadata, func(item string) bool { return strings.HasPrefix(item, key+"=") })
	}
	isInputKind := func(tag func(key string) string) bool {
		holdsComponents := tag(transform.BasisKey) != ""
		if tag(RestoredKey) != "" && !writes(RestoredKey) {
			return true
		}
		return holdsComponents != writes(transform.BasisKey) && slices.ContainsFunc(sc.Inputs.Bands, func(b bands.Band) bool {
			return sc.Inputs.FileTag(b, vfs.OutputTag) != "" &&
				(sc.Inputs.FileTag(b, transform.BasisKey) != "") == holdsComponents
		})
	}
	job := output.Replacing{Inputs: sc.Input.Files, Format: out.Format, IsInputKind: isInputKind}
	return job.RefuseForgottenOutput(out.File)
}

// Mapping is a raster to be made from the stack by an affine map.
type Mapping struct {
	Spec output.Spec
	// First, if set, maps the stack's stored values before Values does.
	First pixel.Op
	// Values gives the bands that are not empty, after scale and offset, from the stack's stored values.
	Values transform.Affine
	// FitToType replaces the scales and offsets in Spec with ones that spread each band over an integer type.
	FitToType bool
	// Raw says that Values gives stored values already.
	Raw bool
}

// NewMapping describes so many unnamed bands of that type, or of Float32, that we scale ourselves.
func (sc *Scene) NewMapping(t pixel.Type, count int) Mapping {
	t = cmp.Or(t, pixel.Float32)
	spec := output.Spec{Grid: sc.Stack.Grid(), Type: t, NoData: SpareValue(t)}
	spec.Bands = slices.Repeat([]output.Band{{Band: bands.Band{Scale: 1}}}, count)
	return Mapping{Spec: spec, FitToType: !t.IsFloat()}
}

// SetValues makes the bands the outputs of any operation.
func (p *Mapping) SetValues(op pixel.Op) {
	var isAffine bool
	if p.Values, isAffine = op.(transform.Affine); !isAffine {
		p.First, p.Values = op, transform.Identity(op.Outputs())
	}
}

// through returns the sink that passes to next what First and then that map make of the stack.
func (p Mapping) through(values transform.Affine, next pixel.Sink) pixel.Sink {
	if p.First == nil {
		return pixel.Through(values, next)
	}
	return pixel.Through(p.First, transform.Before(values, next))
}

// SpareValue is the nodata of a raster whose values we scale ourselves.
func SpareValue(t pixel.Type) bands.Optional {
	if t.IsFloat() {
		return bands.Some(math.NaN())
	}
	lowest, _ := t.Range()
	return bands.Some(lowest)
}

// AddRaster adds the raster to the writing scan, after another scan if its range must be found first.
// The further sinks get its stored values too. It leaves its error to [Scene.Refuse].
func (sc *Scene) AddRaster(ctx context.Context, target *output.Raster, p Mapping, further ...pixel.Sink) {
	var written []*output.Band
	for i := range p.Spec.Bands {
		if !p.Spec.Bands[i].Empty {
			written = append(written, &p.Spec.Bands[i])
		}
	}
	err := sc.prepare(ctx, p.FitToType)
	if err == nil && p.FitToType {
		err = sc.scaleBands(ctx, p, written)
	}
	if sc.Refuse(err) {
		return
	}
	declared := lists.Map(written, func(b *output.Band) bands.Band { return b.Band })
	stored := p.Values.ToStored(bands.Scaling(declared, p.Raw && !p.FitToType))
	for i, b := range written {
		b.Typical = stored.Bias[i]
	}
	sink := pixel.Join(sc.Create(target, p.Spec), further...)
	if _, isShared := p.First.(*shared); isShared {
		sc.FeedThrough(p.First, stored, sink)
	} else {
		sc.Feed(p.through(stored, sink))
	}
}

// scaleBands scans for the range of each written band, and spreads that over the type.
func (sc *Scene) scaleBands(ctx context.Context, p Mapping, written []*output.Band) error {
	var extremes *stats.Extremes
	err := sc.scanSettled(ctx, sc.engine.Scan, "Range", func() pixel.Sink {
		extremes = stats.NewExtremes(p.Values.Outputs())
		return p.through(p.Values, extremes)
	})
	if err != nil {
		return err
	}
	for i, b := range written {
		b.Scale, b.Offset = scaleToFit(extremes.Min[i], extremes.Max[i], p.Spec.Type)
	}
	sc.Notes.Add("scaled", "values are scaled to fit %v; each band declares its scale and offset", p.Spec.Type)
	return sc.requireValid(1)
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

// Create starts a raster that [Scene.Write] will finish, or else refuse. The caller adds a sink that feeds it.
func (sc *Scene) Create(target *output.Raster, spec output.Spec) *output.Writer {
	writer, err := sc.CreateInWindows(target, spec, sc.Stack.Window())
	sc.Refuse(err)
	return writer
}

// CreateInWindows starts a raster in a step of [Scene.Then], for a source with windows of that size.
func (sc *Scene) CreateInWindows(target *output.Raster, spec output.Spec, window image.Point) (*output.Writer, error) {
	writer, err := target.Create(spec, window)
	if err == nil {
		sc.writers = append(sc.writers, writer)
	}
	return writer, err
}

func (sc *Scene) noteWritten(writer *output.Writer) {
	spec := writer.Spec()
	if moved := writer.Moved(); moved > 0 {
		sc.Notes.Add("moved", "%s out of range for %v or on the nodata value, and moved to the nearest valid one",
			note.Counted(moved, "value was", "values were"), spec.Type)
	}
	if writer.HasMask() {
		sc.Notes.Add("output-mask", "%v has no value to spare for nodata, so the output has a mask", spec.Type)
	}
	if !spec.NoData.Set && slices.ContainsFunc(spec.Bands, func(b output.Band) bool { return b.Empty }) {
		sc.Notes.Warn("output-mask", "%v has no value to spare for nodata, "+
			"so the dropped bands hold 0 and are flagged as bad", spec.Type)
	}
}
