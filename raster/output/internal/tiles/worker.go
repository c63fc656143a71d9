package tiles

import (
	"context"
	"image"
)

// worker holds the buffers of one goroutine.
type worker struct {
	*Pyramid
	encoder *encoder
	reducer *reducer
	tile    []byte
	piece   []byte // on its way to the waiting tiles, or from them
}

func newWorker(p *Pyramid) *worker {
	return &worker{
		Pyramid: p, encoder: newEncoder(&p.Layout), reducer: newReducer(&p.Layout),
		tile: make([]byte, p.TileBytes()), piece: make([]byte, p.slotBytes()),
	}
}

// cut shares a patch of the raster out among the tiles that it touches.
func (w *worker) cut(level, group int, p patch) error {
	end, columns := divideUp(p.Max, w.Tile), w.across(level).X
	for row := p.Min.Y / w.Tile.Y; row < end.Y; row++ {
		for column := p.Min.X / w.Tile.X; column < end.X; column++ {
			k := Key{level, group, row*columns + column}
			whole, _ := w.bounds(k)
			place := w.finish
			if !whole.In(p.Rectangle) {
				place = w.setAside
			}
			if err := place(k, p.part(whole)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) setAside(k Key, piece patch) error {
	w.dense(piece.Rectangle).paste(piece)
	return w.setAsideDense(k, piece.Rectangle)
}

// dense returns a patch on the worker's piece buffer.
func (w *worker) dense(r image.Rectangle) patch {
	return denseOn(w.piece, r, w.sizes)
}

// setAsideDense adds what the piece buffer holds to the waiting tiles.
func (w *worker) setAsideDense(k Key, place image.Rectangle) error {
	_, within := w.bounds(k)
	return w.waiting.add(k, area(within.Size()), place, w.piece[:area(place.Size())*w.pixelBytes()])
}

// finishWaiting finishes the tiles that have all their pieces, until none is left.
func (w *worker) finishWaiting(ctx context.Context) error {
	for ctx.Err() == nil {
		pieces := w.waiting.take()
		if pieces == nil {
			return nil
		}
		tile, err := w.assemble(pieces)
		if err != nil {
			return err
		}
		w.waiting.release(pieces)
		if err := w.finish(pieces.key, tile); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// assemble returns a whole tile, with zeros beyond the raster's edge.
func (w *worker) assemble(p *pieces) (patch, error) {
	whole, within := w.bounds(p.key)
	pixelBytes := w.pixelBytes()
	if whole != within {
		clear(w.tile)
	}
	data, err := p.slot.read(p.used, w.piece)
	if err != nil {
		return patch{}, err
	}
	tile := denseOn(w.tile, whole, w.sizes)
	for _, place := range p.places {
		tile.paste(denseOn(data, place, w.sizes))
		data = data[area(place.Size())*pixelBytes:]
	}
	return tile, nil
}

// finish encodes a whole tile, and gives its quarter to the tile above it.
func (w *worker) finish(k Key, tile patch) error {
	_, within := w.bounds(k)
	isBlank := tile.part(within).equals(w.blankOn(within))
	encoded, err := w.encodeOrReuse(k, tile, isBlank)
	if err != nil {
		return err
	}
	*w.entry(k) = encoded.bands
	if k.Group == 0 {
		*w.entry(Key{k.Level, w.MaskGroup(), k.Index}) = encoded.mask
	}
	if k.Level == w.Overviews {
		return nil
	}
	half := w.dense(image.Rectangle{within.Min.Div(2), divideUp(within.Max, image.Pt(2, 2))})
	if isBlank {
		half.paste(w.blankOn(half.Rectangle))
	} else {
		w.reducer.halve(half, tile.part(within))
	}
	above := half.Min.Y/w.Tile.Y*w.across(k.Level+1).X + half.Min.X/w.Tile.X
	return w.setAsideDense(Key{k.Level + 1, k.Group, above}, half.Rectangle)
}

func (w *worker) blankOn(r image.Rectangle) patch { return patch{r, w.blank, w.sizes} }

type encodedTile struct{ bands, mask extent }

// encodeOrReuse encodes the tile without a valid pixel only once: it makes a third of a Landsat scene.
func (w *worker) encodeOrReuse(k Key, tile patch, isBlank bool) (encodedTile, error) {
	if !isBlank {
		return w.encode(tile, k.Group == 0)
	}
	w.blankOnce.Do(func() { w.blankTiles, w.blankErr = w.encode(w.blankOn(tile.Rectangle), true) })
	return w.blankTiles, w.blankErr
}

func (w *worker) encode(tile patch, withMask bool) (e encodedTile, err error) {
	e.bands, err = w.finished.keep(w.encoder.bands(tile))
	if err == nil && w.Masked && withMask {
		e.mask, err = w.finished.keep(w.encoder.mask(tile))
	}
	return e, err
}
