package composite

import (
	"image"
	"math"

	"pcraster/internal/ints"
)

// Tile is where an input lies in the mosaic, and the size there of the blocks in which it is decoded.
type Tile struct {
	Place image.Rectangle
	Block image.Point
}

// ChooseWindow returns the size of window, of at most so many pixels, that decodes the tiles with the least waste.
func ChooseWindow(size image.Point, tiles []Tile, most int) (best image.Point) {
	const (
		step, widest = 16, 8192
		// A visit to a tile, which may have to be opened again, costs as much as decoding so many pixels.
		visit = 20_000
		// Beyond this a window no longer stays in the cache, so a larger one must save a tenth.
		preferred, penalty = 512 * 512, 1.1
	)
	var shapes []image.Point
	for height := 1; height < 2*size.Y && height <= widest; height *= 2 {
		shapes = append(shapes, image.Pt(size.X, min(height, size.Y)))
		for width := step; width < size.X && width <= widest && height >= step; width *= 2 {
			shapes = append(shapes, image.Pt(width, min(height, size.Y)))
		}
	}
	best, least := image.Pt(min(step, size.X), min(step, size.Y)), math.Inf(1)
	for _, w := range shapes {
		if w.X*w.Y > most {
			continue
		}
		cost := 0.0
		for _, t := range tiles {
			columns, width := cut(t.Place.Min.X, t.Place.Dx(), t.Block.X, w.X)
			rows, height := cut(t.Place.Min.Y, t.Place.Dy(), t.Block.Y, w.Y)
			// A window that is mostly empty still has to be screened and written.
			cost += width*height + columns*rows*(visit+float64(w.X*w.Y)/50)
		}
		if w.X*w.Y > preferred {
			cost *= penalty
		}
		if cost < least {
			best, least = w, cost
		}
	}
	return best
}

// cut returns into how many pieces windows cut one side of a tile, and what length is then decoded.
func cut(start, length, block, window int) (pieces, decoded float64) {
	first := max(0, start)
	count := ints.CeilDiv(start+length, window) - first/window
	if block = min(block, length); window%block == 0 && start%block == 0 {
		return float64(count), float64(length)
	}
	return float64(count), float64(length + (count-1)*block)
}
