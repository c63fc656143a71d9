package grid

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// Shapes are polygons in the columns and rows of a grid.
type Shapes struct {
	polygons []gdal.Polygon
	extents  []extent
}

// Shapes places polygons on the grid. It projects them for the whole, so that they fall alike in every part.
func (f *Frame) Shapes(layer *gdal.VectorLayer) (*Shapes, error) {
	if f.Whole.Transform == nil && layer.CRS.WKT != "" {
		return nil, errors.New("the scene has no geotransform by which to place polygons")
	}
	to, err := newProjection(layer.CRS, f.Whole)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	s, part := &Shapes{}, extentOf(f.Part)
	for _, p := range layer.Polygons {
		pieces, err := to.pieces(p)
		if err != nil {
			return nil, fmt.Errorf("a polygon cannot be brought from %s to %s: %w", layer.CRS.Name, f.Whole.CRS.Name, err)
		}
		for _, piece := range pieces {
			if !outline(piece).intersect(part).isEmpty() {
				piece = moved(piece, pt(-part.min.X, -part.min.Y))
				s.polygons, s.extents = append(s.polygons, piece), append(s.extents, outline(piece))
			}
		}
	}
	if s.polygons == nil {
		return s, ErrNoOverlap
	}
	return s, nil
}

func outline(p gdal.Polygon) extent { return around(slices.Concat(p.Rings...)) }

// moved returns a copy of p that lies so much further on.
func moved(p gdal.Polygon, by gdal.Point) gdal.Polygon {
	rings := make([][]gdal.Point, len(p.Rings))
	for i, ring := range p.Rings {
		rings[i] = make([]gdal.Point, len(ring))
		for j, point := range ring {
			rings[i][j] = plus(point, by)
		}
	}
	return gdal.Polygon{Rings: rings, Value: p.Value}
}

// clipped returns a copy of the part of p that lies in e.
func clipped(p gdal.Polygon, e extent) gdal.Polygon {
	part := gdal.Polygon{Value: p.Value}
	for _, ring := range p.Rings {
		if ring = e.clip(ring); len(ring) > 2 {
			part.Rings = append(part.Rings, ring)
		}
	}
	return part
}

// Burn rasterizes a window: as bytes on a ground of 0, or as floats on a ground of NaN.
// GDAL tries every edge on every row, so it gets only those near the window.
func (s *Shapes) Burn(buffer []byte, window image.Rectangle, t pixel.Type) error {
	near, ground := extentOf(window).grow(1), 0.0
	if t.IsFloat() {
		ground = math.NaN()
	}
	var parts []gdal.Polygon
	for i, e := range s.extents {
		if !e.intersect(near).isEmpty() {
			if part := clipped(s.polygons[i], near); part.Rings != nil {
				parts = append(parts, part)
			}
		}
	}
	return gdal.Rasterize(buffer, window, t, ground, parts)
}
