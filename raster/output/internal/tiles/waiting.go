package tiles

import (
	"image"
	"sync"
)

// waiting holds the pieces of tiles until they are whole, and then until a worker takes them.
type waiting struct {
	scratch   scratch
	slotBytes int

	lock    sync.Mutex
	partial map[Key]*pieces
	whole   []*pieces
	free    []extent
}

// pieces are what has come of one tile. They lie in a slot one after another, each as a dense patch.
type pieces struct {
	key     Key
	slot    extent
	places  []image.Rectangle
	used    int // bytes of the slot that have been promised to pieces
	missing int // pixels that have not been written
}

// add stores the bytes of the piece at that place, of a tile with so many pixels.
func (w *waiting) add(k Key, pixels int, place image.Rectangle, data []byte) error {
	tile, at, err := w.promise(k, pixels, place, len(data))
	if err != nil {
		return err
	}
	if err := tile.slot.write(data, at); err != nil {
		return err
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	tile.missing -= area(place.Size())
	if tile.missing == 0 {
		delete(w.partial, k)
		w.whole = append(w.whole, tile)
	}
	return nil
}

// promise finds room for a piece, so that it can be written without the lock.
func (w *waiting) promise(k Key, pixels int, place image.Rectangle, length int) (tile *pieces, at int, err error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	tile = w.partial[k]
	if tile == nil {
		tile = &pieces{key: k, missing: pixels}
		if last := len(w.free) - 1; last >= 0 {
			tile.slot, w.free = w.free[last], w.free[:last]
		} else if tile.slot, err = w.scratch.reserve(w.slotBytes); err != nil {
			return nil, 0, err
		}
		w.partial[k] = tile
	}
	tile.places = append(tile.places, place)
	tile.used += length
	return tile, tile.used - length, nil
}

// take returns a whole tile, or nil if there is none. Release it once its pieces are read.
func (w *waiting) take() (tile *pieces) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if last := len(w.whole) - 1; last >= 0 {
		tile, w.whole = w.whole[last], w.whole[:last]
	}
	return tile
}

func (w *waiting) release(tile *pieces) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.free = append(w.free, tile.slot)
}
