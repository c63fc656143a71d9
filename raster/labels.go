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
		band := f.source.Dataset.Band(f.band)
		return PlaneLabels{Names: band.CategoryNames(), Legend: band.Legend()}
	}
	l := PlaneLabels{IsPolygons: true, Attributes: f.polygons.Fields, Names: append([]string{""}, f.polygons.Names...)}
	for _, p := range f.polygons.Polygons {
		l.Values = append(l.Values, p.Value)
	}
	slices.Sort(l.Values)
	l.Values = slices.Compact(l.Values)
	return l
}

// SkippedFeatures says which features of the masks and extra planes gave no polygon, and why.
func (in *Inputs) SkippedFeatures() (texts []string) {
	files := slices.Clone(in.planes)
	for _, m := range in.masks {
		files = append(files, m.file)
	}
	for _, f := range files {
		if f.polygons != nil {
			texts = append(texts, f.polygons.Skipped(f.label)...)
		}
	}
	return texts
}
