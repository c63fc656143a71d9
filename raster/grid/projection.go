package grid

import (
	"errors"
	"math"

	"pcraster/internal/gdal"
)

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
			if piece.Rings[i] = ring; i > 0 && p.bends { // a hole must be in the same turn as its outer ring
				by := p.wrap.times(p.wrap.between(around(ring).centre(), around(piece.Rings[0]).centre()))
				piece.Rings[i] = moved(gdal.Polygon{Rings: piece.Rings[i : i+1]}, by).Rings[0]
			}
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
	vertices := make([]vertex, len(ring))
	for i, point := range ring {
		vertices[i] = vertex{from: point, settled: i == len(ring)-1}
	}
	p.Forward(ring)
	for i, point := range ring {
		vertices[i].to = point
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
			if finer = append(finer, v); v.settled {
				continue
			}
			middle, end := middles[0], vertices[i+1]
			if middles = middles[1:]; math.IsNaN(v.to.X + middle.X + end.to.X) {
				return nil, errors.New("some of it has no place there")
			}
			if p.follows(v.to, middle, end.to) || p.atPole(v.from) && p.atPole(end.from) && distance(v.from, end.from) < 1e-6 {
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
