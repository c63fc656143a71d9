package grid

import (
	"cmp"
	"image"
	"math"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/lists"
)

// dot is a point, as the pixel that holds it.
type dot struct {
	image.Point
	feature int
}

func inScanOrder(a, b dot) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) }

// placePoints keeps the points that lie in a part of the grid. Of several in one pixel, the last stays.
func (s *Shapes) placePoints(points []gdal.FeaturePoint, to *projection, part image.Rectangle) {
	places := lists.Map(points, func(p gdal.FeaturePoint) gdal.Point { return p.Point })
	to.Forward(places)
	// A point on an edge belongs to the later pixel, even if rounding has put it just before.
	const nudge = 1e-7
	for i, p := range slices.Backward(places) {
		if to.wrap.exists() {
			p = to.wrap.nearest(p, to.bounds.centre())
		}
		x, y := math.Floor(p.X+nudge)-float64(part.Min.X), math.Floor(p.Y+nudge)-float64(part.Min.Y)
		if x >= 0 && y >= 0 && x < float64(part.Dx()) && y < float64(part.Dy()) {
			s.dots = append(s.dots, dot{image.Pt(int(x), int(y)), points[i].Feature})
		}
	}
	inside := len(s.dots)
	slices.SortStableFunc(s.dots, inScanOrder)
	s.dots = slices.CompactFunc(s.dots, func(a, b dot) bool { return a.Point == b.Point })
	s.PointsOutside, s.PointsCovered = len(points)-inside, inside-len(s.dots)
}

// burnPoints writes the points of a window as float64. Only labels have points, and they are burned as that type.
func (s *Shapes) burnPoints(buffer []byte, window image.Rectangle) {
	first, _ := slices.BinarySearchFunc(s.dots, dot{Point: window.Min}, inScanOrder)
	for _, d := range s.dots[first:] {
		if d.Y >= window.Max.Y {
			return
		}
		if at := d.Sub(window.Min); d.In(window) {
			kernel.View[float64](buffer)[at.Y*window.Dx()+at.X] = s.valueOf(d.feature)
		}
	}
}
