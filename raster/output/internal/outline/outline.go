// Package outline traces the patches of a class raster, row by row.
//
// A patch is pixels of one value that are joined along their sides. Only the patches that reach the current row
// are held, as their horizontal edges. The vertical ones follow from those.
package outline

import (
	"cmp"
	"image"
	"slices"
)

// Patch is the rings round a patch, by the corners of its pixels, each closed and with the patch to its left.
// The first is the outer one. Rings may touch each other at a corner, but never themselves.
type Patch struct {
	Value uint16
	Rings [][]image.Point
}

// Tracer takes the rows of a raster from the top.
type Tracer struct {
	NoData uint16

	y            int32
	above, below []run
	ends         []end
	next         []int32
}

// run is a stretch of a row that has one value.
type run struct {
	end   int32
	value uint16
	patch *openPatch // nil for nodata
}

// edge lies on the line above row y. It runs left along a patch's top, and right along its bottom.
type edge struct{ from, to, y int32 }

type openPatch struct {
	joined  *openPatch // that took this one in, or nil
	edges   []edge
	lastRow int32
}

func (p *openPatch) whole() *openPatch {
	for p.joined != nil {
		p = p.joined
	}
	return p
}

// join returns the one patch that p, which may be nil, and q become. The larger takes in the other.
func join(p, q *openPatch) *openPatch {
	q = q.whole()
	if p == nil || p.whole() == q {
		return q
	}
	if p = p.whole(); len(p.edges) < len(q.edges) {
		p, q = q, p
	}
	p.edges, q.edges, q.joined = append(p.edges, q.edges...), nil, p
	return p
}

// add joins an edge to the last one if they are in line.
func (p *openPatch) add(e edge) {
	if len(p.edges) > 0 {
		switch last := &p.edges[len(p.edges)-1]; {
		case last.y != e.y:
		case last.from < last.to && e.from < e.to && last.to == e.from:
			last.to = e.to
			return
		case last.from > last.to && e.from > e.to && last.from == e.to:
			last.from = e.from
			return
		}
	}
	p.edges = append(p.edges, e)
}

// Add takes the next row, and returns the patches that ended above it.
func (t *Tracer) Add(row []uint16) []Patch {
	t.above, t.below = t.below, t.above[:0]
	if t.y == 0 {
		t.above = append(t.above, run{end: int32(len(row))})
	}
	for x, value := range row {
		if x+1 == len(row) || row[x+1] != value {
			t.below = append(t.below, run{end: int32(x + 1), value: value})
		}
	}
	t.eachPair(func(upper, lower *run, _, _ int32) {
		if upper.patch != nil && upper.value == lower.value {
			lower.patch = join(lower.patch, upper.patch)
		}
	})
	for i := range t.below {
		r := &t.below[i]
		if r.value == t.NoData {
			continue
		}
		if r.patch == nil {
			r.patch = &openPatch{}
		}
		r.patch = r.patch.whole()
		r.patch.lastRow = t.y
	}
	return t.closeRowAbove()
}

// Finish follows the last row, and returns the patches that reach it.
func (t *Tracer) Finish() []Patch {
	t.above, t.below = t.below, []run{{end: t.below[len(t.below)-1].end}}
	return t.closeRowAbove()
}

// eachPair visits the runs of the two rows that share columns, with those columns.
func (t *Tracer) eachPair(visit func(upper, lower *run, start, end int32)) {
	for i, j, start := 0, 0, int32(0); i < len(t.above); {
		upper, lower := &t.above[i], &t.below[j]
		end := min(upper.end, lower.end)
		visit(upper, lower, start, end)
		if upper.end == end {
			i++
		}
		if lower.end == end {
			j++
		}
		start = end
	}
}

// closeRowAbove adds the edges between the two rows, and returns the patches that do not reach the lower.
func (t *Tracer) closeRowAbove() (ended []Patch) {
	t.eachPair(func(upper, lower *run, start, end int32) {
		if upper.patch != nil {
			upper.patch = upper.patch.whole()
		}
		if upper.patch != nil && upper.patch != lower.patch {
			upper.patch.add(edge{start, end, t.y})
		}
		if lower.patch != nil && upper.patch != lower.patch {
			lower.patch.add(edge{end, start, t.y})
		}
	})
	for _, r := range t.above {
		if p := r.patch; p != nil && p.lastRow < t.y && p.edges != nil {
			ended, p.edges = append(ended, Patch{r.value, t.rings(p.edges)}), nil
		}
	}
	t.y++
	return ended
}

// end is one end of an edge.
type end struct {
	order  uint64
	edge   int32
	isLast bool
}

// rings links a patch's edges. Down each column of corners, a vertical edge joins the first two ends, the next two,
// and so on. Where a patch meets itself at a corner, the end of its top comes first, which keeps the rings apart.
func (t *Tracer) rings(edges []edge) (rings [][]image.Point) {
	t.ends, t.next = t.ends[:0], slices.Grow(t.next[:0], len(edges))[:len(edges)]
	for i, e := range edges {
		down := uint64(e.y) << 1
		if e.from < e.to {
			down++
		}
		t.ends = append(t.ends, end{uint64(e.from)<<32 | down, int32(i), false}, end{uint64(e.to)<<32 | down, int32(i), true})
	}
	slices.SortFunc(t.ends, func(a, b end) int { return cmp.Compare(a.order, b.order) })
	for i, e := range t.ends {
		if e.isLast {
			t.next[e.edge] = t.ends[i^1].edge
		}
	}
	const used = -1
	for _, first := range t.ends { // the leftmost is on the outer ring
		var ring []image.Point
		for i := first.edge; t.next[i] != used; i, t.next[i] = t.next[i], used {
			e := edges[i]
			ring = append(ring, image.Pt(int(e.from), int(e.y)), image.Pt(int(e.to), int(e.y)))
		}
		if ring != nil {
			rings = append(rings, append(ring, ring[0]))
		}
	}
	return rings
}
