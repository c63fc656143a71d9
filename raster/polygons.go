package raster

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// layerOption follows a file's name to choose one of its layers, as in QGIS.
const layerOption = "|layername="

func chooseLayer(layers []gdal.VectorLayer, name, attribute string) (*gdal.VectorLayer, error) {
	var names []string
	for _, l := range layers {
		names = append(names, l.Name)
	}
	i := slices.Index(names, name)
	switch {
	case len(layers) == 0:
		return nil, errors.New("it has no polygons (those of a CSV file are in a column that its first line names WKT)")
	case name == "" && len(layers) == 1:
		i = 0
	case i < 0:
		return nil, fmt.Errorf("its layers of polygons are %s; choose one as 'FILE%s%s'", strings.Join(names, ", "), layerOption, names[0])
	}
	if attribute != "" && !layers[i].HasField {
		return nil, fmt.Errorf("it has no attribute %q, but: %s", attribute, strings.Join(layers[i].Fields, ", "))
	}
	if layers[i].Polygons == nil {
		return nil, fmt.Errorf("its attribute %q is empty for every polygon", attribute)
	}
	return &layers[i], nil
}

// shapes are polygons in the columns and rows of a grid.
type shapes struct {
	polygons []gdal.Polygon
	extents  []extent
}

// shapesOn places polygons on a part of a grid. It projects them for the whole, so that the part has no say in where they fall.
func shapesOn(grid Grid, part image.Rectangle, layer *gdal.VectorLayer) (*shapes, error) {
	if grid.Transform == nil && layer.CRS.WKT != "" {
		return nil, errors.New("the scene has no geotransform by which to place polygons")
	}
	to, err := newProjection(layer.CRS, grid)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	s, corner := &shapes{}, extentOf(part).min
	for _, p := range layer.Polygons {
		pieces, err := to.pieces(p)
		if err != nil {
			return nil, fmt.Errorf("a polygon cannot be brought from %s to %s: %w", layer.CRS.Name, grid.CRS.Name, err)
		}
		for _, piece := range pieces {
			if !outline(piece).intersect(extentOf(part)).isEmpty() {
				piece = moved(piece, gdal.Point{X: -corner.X, Y: -corner.Y})
				s.polygons, s.extents = append(s.polygons, piece), append(s.extents, outline(piece))
			}
		}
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

// burn rasterizes a window: as bytes on a ground of 0, or as floats on a ground of NaN.
// GDAL tries every edge on every row, so it gets only those near the window.
func (s *shapes) burn(buffer []byte, window image.Rectangle, t pixel.Type) error {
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
