package pixel

import (
	"cmp"
	"context"
	"image"

	"pcraster/internal/ints"
)

// Windows cut a grid into rectangles, in row order. Those at its right and lower edges may be smaller.
type Windows struct {
	Size, Window image.Point // of the grid, and of a window
}

func (w Windows) columns() int { return ints.CeilDiv(w.Size.X, w.Window.X) }

// Count returns the number of windows.
func (w Windows) Count() int { return w.columns() * ints.CeilDiv(w.Size.Y, w.Window.Y) }

// Bounds returns the window of that index.
func (w Windows) Bounds(index int) image.Rectangle {
	corner := image.Pt(index%w.columns()*w.Window.X, index/w.columns()*w.Window.Y)
	return image.Rectangle{corner, corner.Add(w.Window)}.Intersect(image.Rectangle{Max: w.Size})
}

// IndexAt returns the index of the window that holds a pixel.
func (w Windows) IndexAt(p image.Point) int { return p.Y/w.Window.Y*w.columns() + p.X/w.Window.X }

// Each visits the windows until one fails or the context ends.
func (w Windows) Each(ctx context.Context, visit func(image.Rectangle) error) error {
	for i := range w.Count() {
		if err := cmp.Or(context.Cause(ctx), visit(w.Bounds(i))); err != nil {
			return err
		}
	}
	return nil
}
