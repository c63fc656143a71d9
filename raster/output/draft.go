package output

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"

	"pcraster/internal/gdal"
	"pcraster/internal/ints"
	"pcraster/raster"
	"pcraster/raster/grid"
)

// draftStore writes an uncompressed GeoTIFF, which is either the output or what GDAL converts to it.
type draftStore struct {
	w       *Writer
	pixels  *blockFile
	mask    *gdal.Band        // made at the first invalid pixel, if there is no nodata value
	visible []image.Rectangle // the windows before that
}

// createPlain starts a draft whose blocks fit the windows, so that workers fill whole blocks
// and GDAL's cache stays out of it.
func (r *Raster) createPlain(spec Spec, window image.Point) (*Writer, error) {
	block, tiled := blockFor(window, spec.Grid.Size)
	options := []string{"INTERLEAVE=BAND", "BIGTIFF=IF_SAFER", fmt.Sprint("BLOCKYSIZE=", block.Y)}
	if tiled {
		options = append(options, "TILED=YES", fmt.Sprint("BLOCKXSIZE=", block.X))
	}
	dataset, err := r.createDraft(spec, options)
	if err != nil {
		// GDAL does not say why it could not make the file that long; the system does.
		bytes := spec.Grid.Pixels() * int64(len(spec.Bands)*spec.Type.Size())
		if cause := os.Truncate(r.target.Draft(), bytes+bytes/4); cause != nil && !errors.Is(cause, fs.ErrNotExist) {
			err = cause
		}
		return nil, err
	}
	pixels, err := openBlockFile(r.target.Draft(), dataset, spec.Type.Size())
	if err != nil {
		_ = dataset.Close()
		return nil, err
	}
	w := newWriter(r, dataset, spec, window, dataset.Band(1).BlockSize())
	w.store = &draftStore{w: w, pixels: pixels}
	return w, nil
}

// blockFor returns tiles that divide the window, or a strip where its height allows none.
func blockFor(window, size image.Point) (block image.Point, tiled bool) {
	if window.Y%grid.TileStep != 0 && window.Y < size.Y {
		return window, false
	}
	const side = 512
	return image.Pt(tileSide(window.X, size.X, side), tileSide(window.Y, size.Y, side)), true
}

// tileSide returns a multiple of TileStep near preferred that divides the window's side, or nearly where that spans the grid.
func tileSide(window, size, preferred int) int {
	steps := ints.CeilDiv(window, grid.TileStep)
	count := ints.CeilDiv(window, preferred)
	for window < size && steps%count != 0 {
		count--
	}
	return ints.CeilDiv(steps, count) * grid.TileStep
}

// eachBlock visits a window's blocks with their place in the file and their index in the window.
func (d *draftStore) eachBlock(window image.Rectangle, visit func(place image.Point, index int) error) error {
	w := d.w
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

func (d *draftStore) put(window image.Rectangle, packed, shown []byte) error {
	w := d.w
	w.clearMargins(packed, window, w.spec.Type.Size())
	w.clearMargins(shown, window, 1)
	length := ints.CeilDiv(window.Dx(), w.block.X) * d.pixels.blockBytes
	for i, b := range w.spec.Bands {
		for row := range ints.CeilDiv(window.Dy(), w.block.Y) {
			blocks := w.blank
			if !b.Empty && packed != nil {
				blocks = packed[row*len(w.blank):]
			}
			place := image.Pt(window.Min.X/w.block.X, window.Min.Y/w.block.Y+row)
			if err := d.pixels.write(i, place, blocks[:length]); err != nil {
				return err
			}
		}
		if !b.Empty && packed != nil {
			packed = packed[w.planeBytes():]
		}
	}
	return nil
}

// commitMask gives the file a mask only once a pixel needs it.
func (d *draftStore) commitMask(window image.Rectangle, shown []byte, allValid bool) error {
	w := d.w
	if d.mask == nil && allValid {
		d.visible = append(d.visible, window)
		return nil
	}
	size := w.block.X * w.block.Y
	if d.mask == nil {
		if err := w.dataset.CreateMask(); err != nil {
			return err
		}
		mask, opaque := w.dataset.Band(1).Mask(), bytes.Repeat([]byte{255}, size)
		d.mask = &mask
		if mask.BlockSize() != w.block {
			return fmt.Errorf("its mask has blocks of %v, not %v", mask.BlockSize(), w.block)
		}
		show := func(place image.Point, _ int) error { return mask.WriteBlock(opaque, place) }
		for _, earlier := range d.visible {
			if err := d.eachBlock(earlier, show); err != nil {
				return err
			}
		}
	}
	return d.eachBlock(window, func(place image.Point, index int) error {
		return d.mask.WriteBlock(shown[index*size:], place)
	})
}

// clearMargins zeroes what blocks hold beyond the raster's edge, so that the
// file's bytes do not depend on which window the part held before.
func (w *Writer) clearMargins(planes []byte, window image.Rectangle, size int) {
	columns, rows := window.Dx()%w.block.X, window.Dy()%w.block.Y
	rowBytes, blockBytes := w.block.X*size, w.block.X*w.block.Y*size
	for index := 0; index*blockBytes < len(planes); index++ {
		block := planes[index*blockBytes:][:blockBytes]
		if index/w.blocks.X%w.blocks.Y == window.Dy()/w.block.Y {
			clear(block[rows*rowBytes:])
		}
		for y := 0; y < w.block.Y && index%w.blocks.X == window.Dx()/w.block.X; y++ {
			clear(block[y*rowBytes:][columns*size : rowBytes])
		}
	}
}

func (d *draftStore) hasMask() bool { return d.mask != nil }

func (d *draftStore) finish(ctx context.Context, engine *raster.Engine) error {
	t, f, spec := d.w.raster.target, d.w.raster.format, d.w.spec
	if err := d.pixels.file.Close(); err != nil {
		return err
	}
	if v := d.w.raster.vector; v != nil {
		return v.writePatches(ctx, spec, stage(engine, "Tracing"))
	}
	if f.isNative() {
		return cmp.Or(promoteAuxiliary(t), os.Rename(t.Draft(), t.Path()))
	}
	err := buildOverviews(ctx, gdal.Edit, t.Draft(), spec, f.draftOverviews(spec), stage(engine, "Overviews"))
	if err != nil {
		return err
	}
	err = f.convert(ctx, t.Path(), t.Draft(), spec, engine.Compressors(), stage(engine, "Converting"))
	if err = cmp.Or(err, t.CheckRoom(), os.Remove(t.Draft())); err != nil || !f.overviews {
		return err
	}
	return cmp.Or(f.addOverviews(ctx, t.Path(), spec, stage(engine, "Overviews")), t.CheckRoom())
}

func (d *draftStore) close() { _ = d.pixels.file.Close() }
