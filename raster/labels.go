package raster

import (
	"slices"

	"pcraster/internal/gdal"
)

// PlaneLabels is what an extra plane's file says about its values.
type PlaneLabels struct {
	IsPolygons bool
	// Attributes are those that polygons have, and Values those that they burn, ascending.
	Attributes []string
	Values     []float64
	// Names has the name of each value from 0, where the file gives any.
	Names []string
	// Legend is that of a class raster of ours.
	Legend []gdal.Category
}

// LabelsOf describes an extra plane.
func (in *Inputs) LabelsOf(plane int) PlaneLabels {
	f := in.planes[plane]
	if f.polygons == nil {
		band := f.source.dataset.Band(f.band)
		return PlaneLabels{Names: band.CategoryNames(), Legend: band.Legend()}
	}
	l := PlaneLabels{IsPolygons: true, Attributes: f.polygons.Fields, Names: append([]string{""}, f.labels...)}
	for _, p := range f.polygons.Polygons {
		l.Values = append(l.Values, p.Value)
	}
	slices.Sort(l.Values)
	l.Values = slices.Compact(l.Values)
	return l
}
