package grid

import (
	"image"
	"math"

	"pcraster/internal/gdal"
)

// extent is a rectangle with real corners, in columns and rows or in a CRS.
type extent struct{ min, max gdal.Point }

func extentOf(r image.Rectangle) extent {
	return extent{pt(float64(r.Min.X), float64(r.Min.Y)), pt(float64(r.Max.X), float64(r.Max.Y))}
}

func pt(x, y float64) gdal.Point { return gdal.Point{X: x, Y: y} }

// around returns the extent of the points, NaN aside.
func around(points []gdal.Point) extent {
	e := extent{pt(math.Inf(1), math.Inf(1)), pt(math.Inf(-1), math.Inf(-1))}
	for _, p := range points {
		if !math.IsNaN(p.X + p.Y) {
			e = extent{pt(min(e.min.X, p.X), min(e.min.Y, p.Y)), pt(max(e.max.X, p.X), max(e.max.Y, p.Y))}
		}
	}
	return e
}

func (e extent) isEmpty() bool   { return !(e.min.X < e.max.X && e.min.Y < e.max.Y) }
func (e extent) width() float64  { return e.max.X - e.min.X }
func (e extent) height() float64 { return e.max.Y - e.min.Y }
func (e extent) area() float64   { return e.width() * e.height() }

func (e extent) intersect(o extent) extent {
	return extent{pt(max(e.min.X, o.min.X), max(e.min.Y, o.min.Y)), pt(min(e.max.X, o.max.X), min(e.max.Y, o.max.Y))}
}

func (e extent) grow(by float64) extent {
	return extent{pt(e.min.X-by, e.min.Y-by), pt(e.max.X+by, e.max.Y+by)}
}

func (e extent) centre() gdal.Point         { return halfway(e.min, e.max) }
func (e extent) moved(by gdal.Point) extent { return extent{plus(e.min, by), plus(e.max, by)} }

// union returns the extent of both, of which e may be empty.
func (e extent) union(o extent) extent {
	if e.isEmpty() {
		return o
	}
	return around([]gdal.Point{e.min, e.max, o.min, o.max})
}

func plus(a, b gdal.Point) gdal.Point    { return pt(a.X+b.X, a.Y+b.Y) }
func halfway(a, b gdal.Point) gdal.Point { return pt((a.X+b.X)/2, (a.Y+b.Y)/2) }
func distance(a, b gdal.Point) float64   { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// mapped returns the extent of e's image. It maps a lattice, since edges bend and some points may have no image.
func (e extent) mapped(mapPoints func([]gdal.Point)) extent {
	const steps = 20
	var points []gdal.Point
	for i := range (steps + 1) * (steps + 1) {
		column, row := float64(i%(steps+1)), float64(i/(steps+1))
		points = append(points, pt(e.min.X+e.width()*column/steps, e.min.Y+e.height()*row/steps))
	}
	mapPoints(points)
	return around(points)
}

// MaxSide is GDAL's limit on a raster's width and height.
const MaxSide = math.MaxInt32

// centres returns the pixels whose centres lie in e.
func (e extent) centres() image.Rectangle {
	whole := func(v float64) int { return int(math.Ceil(max(-MaxSide, min(MaxSide, v-0.5)))) }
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
	sides := [4]struct{ x, y, limit float64 }{{1, 0, e.min.X}, {-1, 0, -e.max.X}, {0, 1, e.min.Y}, {0, -1, -e.max.Y}}
	for _, side := range sides {
		if len(ring) == 0 {
			break
		}
		var kept []gdal.Point
		from := ring[len(ring)-1]
		for _, to := range ring {
			a, b := side.x*from.X+side.y*from.Y-side.limit, side.x*to.X+side.y*to.Y-side.limit // depths inside
			if (a < 0) != (b < 0) {
				kept = append(kept, pt(from.X+(to.X-from.X)*a/(a-b), from.Y+(to.Y-from.Y)*a/(a-b)))
			}
			if b >= 0 {
				kept = append(kept, to)
			}
			from = to
		}
		ring = kept
	}
	return ring
}
