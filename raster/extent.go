package raster

import (
	"image"
	"math"

	"pcraster/internal/gdal"
)

// extent is a rectangle with real corners, in columns and rows or in a CRS.
type extent struct{ min, max gdal.Point }

func extentOf(r image.Rectangle) extent {
	return extent{gdal.Point{X: float64(r.Min.X), Y: float64(r.Min.Y)}, gdal.Point{X: float64(r.Max.X), Y: float64(r.Max.Y)}}
}

// around returns the extent of the points, NaN aside.
func around(points []gdal.Point) extent {
	e := extent{gdal.Point{X: math.Inf(1), Y: math.Inf(1)}, gdal.Point{X: math.Inf(-1), Y: math.Inf(-1)}}
	for _, p := range points {
		if !math.IsNaN(p.X + p.Y) {
			e = extent{gdal.Point{X: min(e.min.X, p.X), Y: min(e.min.Y, p.Y)}, gdal.Point{X: max(e.max.X, p.X), Y: max(e.max.Y, p.Y)}}
		}
	}
	return e
}

func (e extent) isEmpty() bool { return !(e.min.X < e.max.X && e.min.Y < e.max.Y) }

func (e extent) width() float64 { return e.max.X - e.min.X }

func (e extent) height() float64 { return e.max.Y - e.min.Y }

func (e extent) area() float64 { return e.width() * e.height() }

func (e extent) intersect(o extent) extent {
	return extent{gdal.Point{X: max(e.min.X, o.min.X), Y: max(e.min.Y, o.min.Y)}, gdal.Point{X: min(e.max.X, o.max.X), Y: min(e.max.Y, o.max.Y)}}
}

func (e extent) grow(by float64) extent {
	return extent{gdal.Point{X: e.min.X - by, Y: e.min.Y - by}, gdal.Point{X: e.max.X + by, Y: e.max.Y + by}}
}

func (e extent) centre() gdal.Point { return halfway(e.min, e.max) }

func (e extent) moved(by gdal.Point) extent { return extent{plus(e.min, by), plus(e.max, by)} }

// union returns the extent of both, of which e may be empty.
func (e extent) union(o extent) extent {
	if e.isEmpty() {
		return o
	}
	return around([]gdal.Point{e.min, e.max, o.min, o.max})
}

func plus(a, b gdal.Point) gdal.Point { return gdal.Point{X: a.X + b.X, Y: a.Y + b.Y} }

func halfway(a, b gdal.Point) gdal.Point { return gdal.Point{X: (a.X + b.X) / 2, Y: (a.Y + b.Y) / 2} }

func distance(a, b gdal.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// through returns the extent of e's image. It maps a lattice, since edges bend and some points may have no image.
func (e extent) through(mapPoints func([]gdal.Point)) extent {
	const steps = 20
	var points []gdal.Point
	for i := range (steps + 1) * (steps + 1) {
		points = append(points, gdal.Point{X: e.min.X + e.width()*float64(i%(steps+1))/steps, Y: e.min.Y + e.height()*float64(i/(steps+1))/steps})
	}
	mapPoints(points)
	return around(points)
}

// maxSide is GDAL's limit on a raster's width and height.
const maxSide = math.MaxInt32

// centres returns the pixels whose centres lie in e.
func (e extent) centres() image.Rectangle {
	whole := func(v float64) int { return int(math.Ceil(max(-maxSide, min(maxSide, v-0.5)))) }
	if e.isEmpty() {
		return image.Rectangle{}
	}
	return image.Rect(whole(e.min.X), whole(e.min.Y), whole(e.max.X), whole(e.max.Y))
}

// touched returns the pixels that e reaches into.
func (e extent) touched() image.Rectangle {
	if e.isEmpty() {
		return image.Rectangle{}
	}
	return e.grow(0.5 - 1e-6).centres()
}

// clip returns the part of a ring that lies in e, by Sutherland and Hodgman's method.
func (e extent) clip(ring []gdal.Point) []gdal.Point {
	for _, side := range [4]struct{ x, y, limit float64 }{{1, 0, e.min.X}, {-1, 0, -e.max.X}, {0, 1, e.min.Y}, {0, -1, -e.max.Y}} {
		if len(ring) == 0 {
			break
		}
		var kept []gdal.Point
		from := ring[len(ring)-1]
		for _, to := range ring {
			a, b := side.x*from.X+side.y*from.Y-side.limit, side.x*to.X+side.y*to.Y-side.limit // depths inside
			if (a < 0) != (b < 0) {
				kept = append(kept, gdal.Point{X: from.X + (to.X-from.X)*a/(a-b), Y: from.Y + (to.Y-from.Y)*a/(a-b)})
			}
			if from = to; b >= 0 {
				kept = append(kept, to)
			}
		}
		ring = kept
	}
	return ring
}
