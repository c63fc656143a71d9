package output

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"os"

	"pcraster/internal/fileset"
	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/sidefile"
	"pcraster/raster"
	"pcraster/raster/pixel"
)

// Writer is a [pixel.Sink] that stores each chunk's planes, which are in stored
// units, as the bands of a raster. Call Finish after the scan, and always Close.
type Writer struct {
	raster  *Raster
	dataset *gdal.Dataset
	pixels  *blockFile
	spec    Spec
	limits  limits
	planes  []int // the index in spec.Bands of each plane

	block, blocks image.Point // the size of a block, and how many a window has
	blank         []byte      // a row of those, all nodata

	area    func(row int) float64 // of a pixel, for a legend
	counts  counts
	mask    *gdal.Band        // made at the first invalid pixel, if there is no nodata value
	visible []image.Rectangle // the windows before that
}

func newWriter(r *Raster, dataset *gdal.Dataset, spec Spec, window, block image.Point) *Writer {
	w := &Writer{
		raster: r, dataset: dataset, spec: spec, limits: limitsOf(spec.Type, spec.NoData),
		block: block, blocks: image.Pt(ints.CeilDiv(window.X, block.X), ints.CeilDiv(window.Y, block.Y)),
	}
	for i, b := range spec.Bands {
		if !b.Empty {
			w.planes = append(w.planes, i)
		}
	}
	if spec.Legend != nil {
		w.area = spec.Grid.PixelArea()
	}
	value := kernel.Aligned[byte](spec.Type.Size())
	spec.Type.Pack(value, []float64{spec.NoData.Value})
	w.blank, w.counts = bytes.Repeat(value, w.blocks.X*block.X*block.Y), newCounts(len(w.planes))
	return w
}

// planeBytes is the size of one band of a window, as whole blocks.
func (w *Writer) planeBytes() int { return w.blocks.Y * len(w.blank) }

// PartBytes implements [pixel.Sink].
func (w *Writer) PartBytes(int, int) int { return len(w.planes) * w.planeBytes() }

// NewPart implements [pixel.Sink].
func (w *Writer) NewPart() pixel.Part { return &part{w: w, counts: newCounts(len(w.planes))} }

// eachBlock visits a window's blocks with their place in the file and their index in the window.
func (w *Writer) eachBlock(window image.Rectangle, visit func(place image.Point, index int) error) error {
	first := image.Pt(window.Min.X/w.block.X, window.Min.Y/w.block.Y)
	for row := range ints.CeilDiv(window.Dy(), w.block.Y) {
		for column := range ints.CeilDiv(window.Dx(), w.block.X) {
			if err := visit(first.Add(image.Pt(column, row)), row*w.blocks.X+column); err != nil {
				return err
			}
		}
	}
	return nil
}

// write stores a window's packed planes; nil stands for all nodata.
func (w *Writer) write(window image.Rectangle, packed []byte) error {
	length := ints.CeilDiv(window.Dx(), w.block.X) * w.pixels.blockBytes
	for i, b := range w.spec.Bands {
		for row := range ints.CeilDiv(window.Dy(), w.block.Y) {
			blocks := w.blank
			if !b.Empty && packed != nil {
				blocks = packed[row*len(w.blank):]
			}
			if err := w.pixels.write(i, image.Pt(window.Min.X/w.block.X, window.Min.Y/w.block.Y+row), blocks[:length]); err != nil {
				return err
			}
		}
		if !b.Empty && packed != nil {
			packed = packed[w.planeBytes():]
		}
	}
	return nil
}

// writeMask stores a window's mask, a byte a pixel. The file gets a mask only once a pixel needs it.
func (w *Writer) writeMask(window image.Rectangle, shown []byte, allValid bool) error {
	if w.mask == nil && allValid {
		w.visible = append(w.visible, window)
		return nil
	}
	size := w.block.X * w.block.Y
	if w.mask == nil {
		if err := w.dataset.CreateMask(); err != nil {
			return err
		}
		mask, opaque := w.dataset.Band(1).Mask(), bytes.Repeat([]byte{255}, size)
		w.mask = &mask
		if mask.BlockSize() != w.block {
			return fmt.Errorf("its mask has blocks of %v, not %v", mask.BlockSize(), w.block)
		}
		for _, earlier := range w.visible {
			if err := w.eachBlock(earlier, func(place image.Point, _ int) error { return mask.WriteBlock(opaque, place) }); err != nil {
				return err
			}
		}
	}
	return w.eachBlock(window, func(place image.Point, index int) error { return w.mask.WriteBlock(shown[index*size:], place) })
}

// Moved counts the values that were out of range or on the nodata value, and became the nearest valid one.
func (w *Writer) Moved() int64 { return w.counts.moved }

// Spec returns what is being written.
func (w *Writer) Spec() Spec { return w.spec }

// HasMask reports whether the raster has been given a mask.
func (w *Writer) HasMask() bool { return w.mask != nil }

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
	if err = cmp.Or(err, w.pixels.file.Close(), w.dataset.Close()); err != nil {
		return t.WriteError(err)
	}
	progress := func(stage string) func(int) {
		return func(permille int) {
			if engine.Progress != nil {
				engine.Progress(stage, permille, 1000)
			}
		}
	}
	f := w.raster.format
	err = buildOverviews(ctx, gdal.Edit, t.Draft(), w.spec, f.draftOverviews(w.spec), progress("Overviews"))
	if err == nil && f.isNative() {
		err = promoteDraft(t)
	} else if err == nil {
		err = f.convert(ctx, t.Path(), t.Draft(), w.spec, engine.Compressors(), progress("Converting"))
		err = cmp.Or(err, t.CheckRoom(), os.Remove(t.Draft()))
	}
	if err == nil {
		err = cmp.Or(f.addOverviews(ctx, t.Path(), w.spec, progress("Overviews")), writeStyle(t, w.spec))
	}
	if err == nil && f.overviews {
		err = t.CheckRoom()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return t.WriteError(err)
}

// promoteDraft makes the draft the finished file. GDAL adds a .aux.xml for what a TIFF cannot hold.
func promoteDraft(t *fileset.Target) error {
	const side = sidefile.Auxiliary
	if fileset.Exists(t.Draft() + side) {
		if err := os.Rename(t.Draft()+side, t.Path()+side); err != nil {
			return err
		}
	}
	return os.Rename(t.Draft(), t.Path())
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
	if w.pixels != nil {
		_ = w.pixels.file.Close()
	}
	_ = w.dataset.Close()
}
