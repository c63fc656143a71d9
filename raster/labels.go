package raster

import (
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/raster/grid"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/vector"
)

// PlaneLabels is what an extra plane's file says about its values.
type PlaneLabels struct {
	IsVector bool
	// Attributes are those that features have, and Values those that they burn, ascending.
	Attributes []string
	Values     []float64
	vector.Classes
	// Legend has the values to which a raster gives a name or a colour.
	Legend []gdal.Category
}

// LabelsOf describes an extra plane.
func (in *Inputs) LabelsOf(plane int) PlaneLabels {
	f := in.planes[plane]
	if f.polygons == nil {
		return rasterLabels(legendOf(f.source, f.band))
	}
	layer := f.polygons
	l := PlaneLabels{IsVector: true, Attributes: layer.Fields, Classes: layer.Classes}
	values := lists.Map(layer.Labels, func(label gdal.Label) float64 { return label.Value })
	slices.Sort(values)
	l.Values = slices.Compact(values)
	return l
}

func rasterLabels(legend []gdal.Category) PlaneLabels {
	l := PlaneLabels{Legend: legend}
	for _, c := range legend {
		if c.Name != "" && c.Value >= 0 && c.Value <= math.MaxUint16 {
			l.Names = append(append(l.Names, make([]string, c.Value-len(l.Names))...), c.Name)
		}
	}
	return l
}

// LegendOf returns the values to which a band gives a name or a colour.
func (in *Inputs) LegendOf(b bands.Band) []gdal.Category {
	return legendOf(in.origins[b.Number-1].source, b.SourceBand)
}

func legendOf(s *source.Source, band int) []gdal.Category {
	if s.Cube != nil {
		return s.TagsOf(band).Classes()
	}
	return s.Dataset.Band(band).Classes()
}

// SkippedFeatures says which features of the masks and extra planes gave no shape, and why.
func (in *Inputs) SkippedFeatures() (texts []string) {
	masks := lists.Map(in.masks, func(m *openMask) *overlayFile { return m.file })
	for _, f := range slices.Concat(in.planes, masks) {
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
