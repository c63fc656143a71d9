package grid

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// Shapes are polygons and points in the columns and rows of a grid.
type Shapes struct {
	// PointsOutside lie beyond the grid, and PointsCovered in the pixel of a later one.
	PointsOutside, PointsCovered int

	polygons []gdal.Polygon
	extents  []extent
	dots     []dot // in scan order
	valueOf  func(feature int) float64
}

// Shapes places a layer on the grid, to be burned with each feature's value.
// It projects the layer for the whole grid, so that it falls alike in every part.
func (f *Frame) Shapes(layer *gdal.VectorLayer, valueOf func(feature int) float64) (*Shapes, error) {
	if f.Whole.Transform == nil && layer.CRS.WKT != "" {
		return nil, errors.New("the scene has no geotransform by which to place polygons or points")
	}
	to, err := newProjection(layer.CRS, f.Whole)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	s, part := &Shapes{valueOf: valueOf}, extentOf(f.Part)
	for _, p := range layer.Polygons {
		p.Value = valueOf(int(p.Value))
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
	s.placePoints(layer.Points, to, f.Part)
	switch {
	case s.polygons != nil || s.dots != nil:
		return s, nil
	case layer.CRS.WKT == "" && f.Whole.CRS.WKT != "":
		return s, fmt.Errorf("%w. It has no CRS, so it was taken to be in the scene's, %s; "+
			"give it its own, or in a table of degrees name the columns lon and lat", ErrNoOverlap, f.Whole.CRS.Name)
	}
	return s, ErrNoOverlap
}

func outline(p gdal.Polygon) extent { return around(slices.Concat(p.Rings...)) }

// moved returns a copy of p that lies so much further on.
func moved(p gdal.Polygon, by gdal.Point) gdal.Polygon {
	p.Rings = lists.Map(p.Rings, func(ring []gdal.Point) []gdal.Point { return movedRing(ring, by) })
	return p
}

func movedRing(ring []gdal.Point, by gdal.Point) []gdal.Point {
	return lists.Map(ring, func(p gdal.Point) gdal.Point { return plus(p, by) })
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

// Burn rasterizes a window, points over polygons: as bytes on a ground of 0, or as floats on a ground of NaN.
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
	err := gdal.Rasterize(buffer, window, t, ground, parts)
	s.burnPoints(buffer, window)
	return err
}

// projection brings polygons from their CRS, in which their edges are straight, to a grid's columns and rows.
type projection struct {
	*gdal.Mapping
	bends  bool   // the systems differ
	bounds extent // of the grid
	// near is the grid and a margin, in the polygons' CRS. The rest is cut off first: the grid's CRS may not hold it.
	near extent
	// The wraps of the grid and, if that has none, of the polygons' CRS.
	wrap, ownWrap wrap
}

func newProjection(from gdal.CRS, grid Grid) (*projection, error) {
	m, err := gdal.NewMapping(gdal.Location{CRS: from}, grid.Location)
	if err != nil {
		return nil, err
	}
	p := &projection{Mapping: m, bends: from.Differs(grid.CRS), bounds: extentOf(grid.Bounds())}
	p.wrap, p.near = wrapOf(grid, from), p.bounds.mapped(m.Back)
	switch circle := fullCircle(from); {
	case p.wrap.exists() && (circle > 0 || !p.bends): // any longitude may lie on the grid
		p.near = p.near.grow(p.near.height())
		p.near.min.X, p.near.max.X = math.Inf(-1), math.Inf(1)
	case circle > 0 && p.bends:
		e, within := longitudesOf(p.bounds, m.Back, circle)
		margin := pt(e.width()/4, e.height()/4)
		p.near = e.moved(margin).union(e.moved(pt(-margin.X, -margin.Y))).intersect(within)
		p.ownWrap = wrap{gdal.Point{X: circle}, gdal.Point{X: 1 / circle}}
	default:
		p.near = p.near.grow(max(p.near.width(), p.near.height()))
	}
	return p, nil
}

// pieces returns what lies near the grid of a polygon, and of its copies a turn away.
func (p *projection) pieces(polygon gdal.Polygon) (pieces []gdal.Polygon, err error) {
	e := outline(polygon)
	for _, shift := range p.ownWrap.shifts(e, p.near) {
		if e.moved(shift).intersect(p.near).isEmpty() {
			continue
		}
		piece := clipped(moved(polygon, shift), p.near)
		for i, ring := range piece.Rings {
			if ring, err = p.ring(ring); err != nil {
				return nil, err
			}
			if i > 0 && p.bends { // a hole must be in the same turn as its outer ring
				by := p.wrap.times(p.wrap.between(around(ring).centre(), around(piece.Rings[0]).centre()))
				ring = movedRing(ring, by)
			}
			piece.Rings[i] = ring
		}
		placed := outline(piece)
		for _, by := range p.wrap.shifts(placed, p.bounds) {
			if !placed.moved(by).intersect(p.bounds).isEmpty() {
				pieces = append(pieces, moved(piece, by))
			}
		}
	}
	return pieces, nil
}

// A projected edge may stray maxStray pixels at its middle, and be maxEdge long: an S-shape strays only elsewhere.
const maxStray, maxEdge = 0.001, 64

// ring projects a ring, and halves its edges until they follow their curves. It may overwrite the ring.
func (p *projection) ring(ring []gdal.Point) ([]gdal.Point, error) {
	if !p.bends {
		p.Forward(ring)
		return ring, nil
	}
	type vertex struct {
		from, to gdal.Point
		settled  bool // the edge that starts here
	}
	ring = append(ring, ring[0])
	vertices, own := make([]vertex, len(ring)), slices.Clone(ring)
	p.Forward(ring)
	for i := range ring {
		vertices[i] = vertex{from: own[i], to: ring[i], settled: i == len(ring)-1}
	}
	const maxHalvings = 40
	for range maxHalvings {
		var middles []gdal.Point
		for i, v := range vertices {
			if !v.settled {
				middles = append(middles, halfway(v.from, vertices[i+1].from))
			}
		}
		if middles == nil {
			ring = ring[:1]
			for _, v := range vertices[1:] {
				ring = append(ring, p.wrap.nearest(v.to, ring[len(ring)-1]))
			}
			if p.wrap.between(ring[0], ring[len(ring)-1]) != 0 {
				return nil, errors.New("it surrounds a pole; give it in longitude and latitude")
			}
			return ring, nil
		}
		p.Forward(middles)
		finer := make([]vertex, 0, len(vertices)+len(middles))
		for i, v := range vertices {
			finer = append(finer, v)
			if v.settled {
				continue
			}
			middle, end := middles[0], vertices[i+1]
			middles = middles[1:]
			if math.IsNaN(v.to.X + middle.X + end.to.X) {
				return nil, errors.New("some of it has no place there")
			}
			endsAtPole := p.atPole(v.from) && p.atPole(end.from) && distance(v.from, end.from) < 1e-6
			if endsAtPole || p.follows(v.to, middle, end.to) {
				finer[len(finer)-1].settled = true
			} else {
				finer = append(finer, vertex{from: halfway(v.from, end.from), to: middle})
			}
		}
		vertices = finer
	}
	return nil, errors.New("it crosses the edge of that map; split it there")
}

// follows reports whether a straight edge will do for a curve through middle. Away from the grid, a rougher one does.
func (p *projection) follows(start, middle, end gdal.Point) bool {
	middle, end = p.wrap.nearest(middle, start), p.wrap.nearest(end, start)
	e := around([]gdal.Point{start, middle, end})
	gap := e.moved(p.wrap.times(p.wrap.between(e.centre(), p.bounds.centre()))).intersect(p.bounds)
	away := max(0, -gap.width(), -gap.height())
	return distance(middle, halfway(start, end)) <= maxStray+away/4 && distance(start, end) <= maxEdge+away
}

// atPole reports whether a point of the polygons' CRS is a pole, where Mercator's curve goes to infinity.
func (p *projection) atPole(point gdal.Point) bool {
	return p.ownWrap.exists() && math.Abs(point.Y) > p.ownWrap.step.X/4-1e-6
}
