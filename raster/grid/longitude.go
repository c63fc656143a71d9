package grid

import (
	"cmp"
	"math"
	"slices"

	"pcraster/internal/gdal"
)

// wrap is one turn round the Earth on a grid of longitudes and latitudes, where places
// that lie a turn apart are the same. On any other grid it is zero, and moves nothing.
type wrap struct {
	step     gdal.Point // in columns and rows
	perPixel gdal.Point // the turns in a column and in a row
}

// fullCircle is 360 degrees in the units of a geographic system, and 0 in any other.
func fullCircle(crs gdal.CRS) float64 {
	if unit := crs.Measures().Radians; unit > 0 {
		return math.Round(2*math.Pi/unit*1e6) / 1e6
	}
	return 0
}

// wrapOf returns a grid's wrap. A grid without a CRS takes the other, if its corner could be in degrees.
func wrapOf(g Grid, other gdal.CRS) wrap {
	t, crs := g.Affine(), g.CRS
	if crs.WKT == "" && math.Abs(t[0]) <= 360 && math.Abs(t[3]) <= 95 {
		crs = other
	}
	circle, determinant := fullCircle(crs), t[1]*t[5]-t[2]*t[4]
	if circle == 0 || g.Transform == nil {
		return wrap{}
	}
	return wrap{pt(circle*t[5]/determinant, -circle*t[4]/determinant), pt(t[1]/circle, t[2]/circle)}
}

func (w wrap) exists() bool { return w != wrap{} }

func (w wrap) times(n float64) gdal.Point { return pt(n*w.step.X, n*w.step.Y) }

// between counts the whole turns that bring p nearest to goal.
func (w wrap) between(p, goal gdal.Point) float64 {
	return math.Round((goal.X-p.X)*w.perPixel.X + (goal.Y-p.Y)*w.perPixel.Y)
}

// nearest returns the copy of p that is nearest to goal.
func (w wrap) nearest(p, goal gdal.Point) gdal.Point { return plus(p, w.times(w.between(p, goal))) }

// keepingNear returns a mapping that takes, of the copies of each point's image, the nearest to goal.
func (w wrap) keepingNear(goal gdal.Point, mapPoints func([]gdal.Point)) func([]gdal.Point) {
	return func(points []gdal.Point) {
		mapPoints(points)
		for i, p := range points {
			points[i] = w.nearest(p, goal)
		}
	}
}

// shifts returns the moves by whole turns that may bring some of e onto bounds.
func (w wrap) shifts(e, bounds extent) []gdal.Point {
	if !w.exists() {
		return []gdal.Point{{}}
	}
	n := w.between(e.centre(), bounds.centre())
	return []gdal.Point{w.times(n), w.times(n - 1), w.times(n + 1)}
}

// turns returns how far round the Earth an extent starts and ends, from the grid's corner.
func (w wrap) turns(e extent) (start, end float64) {
	a, b := e.min.X*w.perPixel.X+e.min.Y*w.perPixel.Y, e.max.X*w.perPixel.X+e.max.Y*w.perPixel.Y
	return min(a, b), max(a, b)
}

// gather moves extents by whole turns if that brings them closer together, as it does on both sides of the
// antimeridian. The first stays where it is. It reports false if their union must hold some ground twice.
func (w wrap) gather(extents []extent) (ok bool) {
	type arc struct{ start, length float64 }
	var arcs []arc
	west, east, reach, longest := math.Inf(1), math.Inf(-1), math.Inf(-1), 0.0
	for _, e := range extents {
		start, end := w.turns(e)
		a := arc{start - math.Floor(start), end - start}
		arcs = append(arcs, a)
		west, east = min(west, start), max(east, end)
		reach, longest = max(reach, a.start+a.length-1), max(longest, a.length)
	}
	// The narrowest union starts after the widest gap.
	slices.SortFunc(arcs, func(a, b arc) int { return cmp.Compare(a.start, b.start) })
	narrowest := arc{length: math.Inf(1)}
	for _, a := range arcs {
		if length := 1 - (a.start - reach); length < narrowest.length {
			narrowest = arc{a.start, length}
		}
		reach = max(reach, a.start+a.length)
	}
	slack := 2 * math.Hypot(w.perPixel.X, w.perPixel.Y) // tiles often share their edge pixels
	if narrowest.length < east-west-slack {
		lap := func(e extent) float64 {
			start, _ := w.turns(e)
			return math.Floor(start - narrowest.start + slack/100)
		}
		firstLap := lap(extents[0])
		for i, e := range extents {
			extents[i] = e.moved(w.times(firstLap - lap(e)))
		}
	}
	return narrowest.length <= max(1, longest)+slack
}

// wrappedLocations returns the grid's location and, if it wraps, the same a turn further west and east.
func (g Grid) wrappedLocations(other gdal.CRS) []gdal.Location {
	list := []gdal.Location{g.Location}
	if globe := wrapOf(g, other); globe.exists() {
		for _, n := range []float64{-1, 1} {
			alias, t, by := g.Location, *g.Transform, globe.times(n)
			t[0] += by.X*t[1] + by.Y*t[2]
			alias.Transform = &t
			list = append(list, alias)
		}
	}
	return list
}

// joinedAtAntimeridian replaces a source's locations with one location if a projected grid reaches across 180 degrees.
// PROJ's longitudes would jump there, in the midst of the source, and the warper would miss the columns beside the jump.
func joinedAtAntimeridian(src, grid Grid, locations []gdal.Location) ([]gdal.Location, error) {
	m, err := gdal.NewMapping(gdal.Location{CRS: src.CRS}, grid.Location)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	circle, t, centre := fullCircle(src.CRS), src.Affine(), extentOf(src.Bounds()).centre()
	if extentOf(grid.Bounds()).mapped(m.Back).width() <= circle/2 {
		return locations, nil
	}
	src.CRS, err = src.CRS.CentredOn((t[0] + centre.X*t[1] + centre.Y*t[2]) * 360 / circle)
	return []gdal.Location{src.Location}, err
}

// longitudesOf returns the extent of a grid's bounds in a geographic system, and the range of
// longitudes that this is in: from -180 or, if that keeps the grid in one piece, from 0.
func longitudesOf(bounds extent, back func([]gdal.Point), circle float64) (e, within extent) {
	e = bounds.mapped(back)
	eastern := bounds.mapped(func(points []gdal.Point) {
		back(points)
		for i, p := range points {
			points[i].X = math.Mod(p.X+circle, circle)
		}
	})
	if e.width() > circle/2 && eastern.width() < circle*3/4 && eastern.width() < e.width()*0.99 {
		return eastern, extent{gdal.Point{Y: -circle}, pt(circle, circle)}
	}
	return e, extent{pt(-circle/2, -circle), pt(circle/2, circle)}
}
