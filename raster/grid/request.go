package grid

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/note"
)

// Request says which part of the inputs' common grid is wanted, and at what resolution.
type Request struct {
	Window     image.Rectangle // in the columns and rows of that grid; empty for all
	Box        *Box            // instead of Window
	Resolution Resolution
}

// Box is a region in map coordinates.
type Box struct {
	West, South, East, North float64
	// CRS is as GDAL takes it, such as "EPSG:4326"; "" for the grid's.
	CRS string
}

// Resolution is the pixel size of the grid. The zero value is the finest among the used bands, or for MNF the coarsest.
type Resolution struct {
	Finest   bool
	Coarsest bool
	Size     float64 // in the units of the CRS
}

func (r Request) partOf(whole Grid, notes *note.List) (image.Rectangle, error) {
	asked, flag, hint := r.Window, "--window", ""
	if r.Box != nil {
		var err error
		if asked, err = r.Box.pixelsOf(whole); err != nil {
			return asked, fmt.Errorf("--bbox: %w", err)
		}
		flag = "--bbox"
		if r.Box.CRS == "" {
			hint = " in " + cmp.Or(whole.CRS.Name, "no CRS") + "; the box is in that CRS unless --bbox-crs names another"
		}
	} else if asked.Empty() {
		return whole.Bounds(), nil
	}
	part := asked.Intersect(whole.Bounds())
	if part.Empty() {
		return part, fmt.Errorf("%s lies outside the scene, which has %d x %d pixels%s", flag, whole.Size.X, whole.Size.Y, hint)
	}
	var clipped string
	if part != asked {
		clipped = "; the rest of it lies outside"
	}
	notes.Add("window", "%s takes %d x %d of the %d x %d pixels, from column %d and row %d%s",
		flag, part.Dx(), part.Dy(), whole.Size.X, whole.Size.Y, part.Min.X, part.Min.Y, clipped)
	return part, nil
}

func (b Box) pixelsOf(g Grid) (pixels image.Rectangle, err error) {
	var from gdal.Location
	switch {
	case g.Transform == nil:
		return pixels, errors.New("the scene has no geotransform; use --window")
	case b.CRS != "" && g.CRS.WKT == "":
		return pixels, errors.New("the scene has no CRS to bring the box to; leave out --bbox-crs")
	case b.CRS != "":
		if from.CRS, err = gdal.ParseCRS(b.CRS); err != nil {
			return pixels, err
		}
	}
	to, err := newProjection(from.CRS, g)
	if err != nil {
		return pixels, err
	}
	defer to.Close()
	box := extent{pt(b.West, b.South), pt(b.East, b.North)}
	if to.wrap.exists() {
		return to.pixelsOnGlobe(box)
	}
	reach := to.bounds.grow(2).mapped(to.Back)
	if to.ownWrap.exists() {
		reach, _ = longitudesOf(to.bounds.grow(2), to.Back, to.ownWrap.step.X)
	}
	for _, by := range to.ownWrap.shifts(box, reach) {
		if near := reach.intersect(box.moved(by)); !near.isEmpty() {
			pixels = pixels.Union(near.mapped(to.Forward).touched())
		}
	}
	return pixels, nil
}

// pixelsOnGlobe returns the pixels that a box reaches into on a grid of longitudes and latitudes.
func (p *projection) pixelsOnGlobe(box extent) (pixels image.Rectangle, err error) {
	corners := []gdal.Point{box.min, {X: box.max.X, Y: box.min.Y}, box.max, {X: box.min.X, Y: box.max.Y}}
	pieces, err := p.pieces(gdal.Polygon{Rings: [][]gdal.Point{corners}})
	var parts []image.Rectangle
	for _, piece := range pieces {
		e := outline(piece)
		liesOnGrid := e.intersect(p.bounds.grow(1)) == e && e.touched().Overlaps(p.bounds.centres())
		if liesOnGrid && e.width() < p.bounds.width()-2 {
			return e.touched(), nil // less than a pixel of it lies across the seam
		}
		if part := e.intersect(p.bounds.grow(2)).touched(); part.Overlaps(p.bounds.centres()) {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
	for _, part := range parts {
		if !pixels.Empty() && !pixels.Inset(-1).Overlaps(part) {
			return pixels, errors.New("the box crosses the meridian at which the scene's longitudes start again, " +
				"so it lies at both ends of the grid; take one side at a time, or give the box as a polygon to --mask")
		}
		pixels = pixels.Union(part)
	}
	return pixels, err
}
