package output

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"os"
	"runtime/debug"
	"slices"

	"pcraster/internal/fileset"
	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/internal/sidefile"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// Writer is a [pixel.Sink] that stores each chunk's planes, which are in stored
// units, as the bands of a raster. Call Finish after the scan, and always Close.
type Writer struct {
	raster  *Raster
	dataset *gdal.Dataset
	store   store
	spec    Spec
	limits  limits
	planes  []int // the index in spec.Bands of each plane

	block, blocks image.Point // the size of a block, and how many a window has
	blank         []byte      // a row of those, all nodata

	area     func(row int) float64 // of a pixel, for a legend
	counts   counts
	tagBytes int // of the bands' own metadata
}

// store is where a writer's pixels go.
type store interface {
	// put takes a window's packed planes, or nil if it has no valid pixel, and its mask, a byte a pixel, or nil
	// if there is a nodata value. Workers call it side by side.
	put(window image.Rectangle, packed, shown []byte) error
	// commitMask follows in the order of the grid, for a raster without a nodata value.
	commitMask(window image.Rectangle, shown []byte, allValid bool) error
	hasMask() bool
	// finish makes the output, once GDAL has closed the draft.
	finish(ctx context.Context, engine *raster.Engine) error
	close()
}

func newWriter(r *Raster, dataset *gdal.Dataset, spec Spec, window, block image.Point) *Writer {
	w := &Writer{
		raster: r, dataset: dataset, spec: spec, limits: limitsOf(spec.Type, spec.NoData),
		block: block, blocks: image.Pt(ints.CeilDiv(window.X, block.X), ints.CeilDiv(window.Y, block.Y)),
	}
	w.planes = lists.Places(spec.Bands, func(b Band) bool { return !b.Empty })
	if spec.Legend != nil {
		w.area = spec.Grid.PixelArea()
	}
	value := kernel.Aligned[byte](spec.Type.Size())
	spec.Type.Pack(value, []float64{spec.NoData.Value})
	w.blank, w.counts = bytes.Repeat(value, w.blocks.X*block.X*block.Y), newCounts(len(w.planes))
	return w
}

// dropTags lets go of the bands' metadata once GDAL has it. That of hundreds of components takes many MiB.
func (w *Writer) dropTags() {
	w.spec.Bands = slices.Clone(w.spec.Bands)
	for i, b := range w.spec.Bands {
		for _, item := range b.Metadata {
			w.tagBytes += len(item)
		}
		if w.raster.format.is("GTiff") || w.raster.format.is("COG") { // others may be written from the spec
			w.spec.Bands[i].Metadata = nil
		}
	}
}

// makeRoomForTags returns unused memory to the system, as GDAL makes three more copies of the tags to write them.
func (w *Writer) makeRoomForTags() {
	const largeTags = 8 << 20
	if w.tagBytes > largeTags {
		debug.FreeOSMemory()
		gdal.ReturnFreedMemory()
	}
}

// planeBytes is the size of one band of a window, as whole blocks.
func (w *Writer) planeBytes() int { return w.blocks.Y * len(w.blank) }

// PartBytes implements [pixel.Sink].
func (w *Writer) PartBytes(int, int) int { return len(w.planes) * w.planeBytes() }

// NewPart implements [pixel.Sink].
func (w *Writer) NewPart() pixel.Part { return &part{w: w, counts: newCounts(len(w.planes))} }

// Moved counts the values that were out of range or on the nodata value, and became the nearest valid one.
func (w *Writer) Moved() int64 { return w.counts.moved }

// Spec returns what is being written.
func (w *Writer) Spec() Spec { return w.spec }

// HasMask reports whether the raster has been given a mask.
func (w *Writer) HasMask() bool { return w.store.hasMask() }

// Finish records each band's statistics and completes the file in its format, with the engine's threads and progress.
func (w *Writer) Finish(ctx context.Context, engine *raster.Engine) error {
	t := w.raster.target
	var err error
	for plane, band := range w.planes {
		if w.counts.valid > 0 {
			err = cmp.Or(err, w.dataset.Band(band+1).AddMetadata("", w.statistics(plane)...))
		}
	}
	if w.spec.Legend != nil {
		err = cmp.Or(err, w.dataset.Band(1).SetLegend(w.tableRows(), w.area != nil))
	}
	w.makeRoomForTags()
	if err = cmp.Or(err, w.dataset.Close()); err != nil {
		return t.WriteError(err)
	}
	if err = w.store.finish(ctx, engine); err == nil && w.raster.vector == nil {
		err = cmp.Or(writeStyle(t, w.spec), w.raster.format.addGeolocation(ctx, t.Path(), w.spec))
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return t.WriteError(err)
}

// stage returns what reports the progress of a step after the scan.
func stage(engine *raster.Engine, name string) func(permille int) {
	return func(permille int) {
		if engine.Progress != nil {
			engine.Progress(name, permille, 1000)
		}
	}
}

// promoteAuxiliary gives the finished file the draft's .aux.xml, which GDAL adds for what a TIFF cannot hold.
func promoteAuxiliary(t *fileset.Target) error {
	const side = sidefile.Auxiliary
	if !fileset.Exists(t.Draft() + side) {
		return nil
	}
	return os.Rename(t.Draft()+side, t.Path()+side)
}

// statistics returns the items with which GIS software draws a band without reading it first.
func (w *Writer) statistics(plane int) []string {
	s, n := w.counts.bands[plane], float64(w.counts.valid)
	stored, extremes := kernel.Aligned[byte](2*w.spec.Type.Size()), []float64{s.Min, s.Max}
	w.spec.Type.Pack(stored, extremes)
	w.spec.Type.Unpack(extremes, stored)
	mean := s.Sum / n
	return []string{
		fmt.Sprint("STATISTICS_MINIMUM=", extremes[0]), fmt.Sprint("STATISTICS_MAXIMUM=", extremes[1]),
		fmt.Sprint("STATISTICS_MEAN=", w.spec.Bands[w.planes[plane]].Typical+mean),
		fmt.Sprint("STATISTICS_STDDEV=", math.Sqrt(max(0, s.Squares/n-mean*mean))),
		fmt.Sprintf("STATISTICS_VALID_PERCENT=%.4g", 100*n/float64(w.spec.Grid.Pixels())),
	}
}

// Close abandons the raster if it was not finished.
func (w *Writer) Close() {
	w.store.close()
	_ = w.dataset.Close()
}
