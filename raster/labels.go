package raster

import (
	"slices"

	"pcraster/internal/gdal"
	"pcraster/raster/grid"
)

// PlaneLabels is what an extra plane's file says about its values.
type PlaneLabels struct {
	IsVector bool
	// Attributes are those that features have, and Values those that they burn, ascending.
	Attributes []string
	Values     []float64
	// Names has the name of each value from 0, where the file gives any.
	Names []string
	// ByName says that the features' attribute holds names. Companion is another attribute that gave their values or,
	// if it holds numbers, their names; or "".
	ByName    bool
	Companion string
	// Legend is that of a class raster of ours.
	Legend []gdal.Category
}

// LabelsOf describes an extra plane.
func (in *Inputs) LabelsOf(plane int) PlaneLabels {
	f := in.planes[plane]
	if f.polygons == nil {
		if f.source.Cube != nil {
			return PlaneLabels{}
		}
		band := f.source.Dataset.Band(f.band)
		return PlaneLabels{Names: band.CategoryNames(), Legend: band.Legend()}
	}
	layer := f.polygons
	l := PlaneLabels{
		IsVector: true, Attributes: layer.Fields, Names: layer.Names, ByName: layer.ByName, Companion: layer.Companion,
	}
	for _, label := range layer.Labels {
		l.Values = append(l.Values, label.Value)
	}
	slices.Sort(l.Values)
	l.Values = slices.Compact(l.Values)
	return l
}

// SkippedFeatures says which features of the masks and extra planes gave no shape, and why.
func (in *Inputs) SkippedFeatures() (texts []string) {
	files := slices.Clone(in.planes)
	for _, m := range in.masks {
		files = append(files, m.file)
	}
	for _, f := range files {
		if f.polygons != nil && !f.numbered {
			texts = append(texts, f.polygons.Skipped(f.label)...)
		}
	}
	return texts
}

// notePoints tells of the points that label no pixel.
func (p *planner) notePoints(label string, shapes *grid.Shapes) {
	if shapes.PointsOutside > 0 {
		p.notes.Add("points", "left out of %s, for lying outside the scene: %d of its points", label, shapes.PointsOutside)
	}
	if shapes.PointsCovered > 0 {
		p.notes.Warn("points", "left out of %s, for lying in the pixel of a later one: %d of its points",
			label, shapes.PointsCovered)
	}
}
