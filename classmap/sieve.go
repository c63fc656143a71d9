package classmap

import (
	"image"
	"iter"
	"slices"
	"sync"

	"pcraster/raster/focal"
	"pcraster/raster/pixel"
)

// Sieve removes small patches. In each round, every small patch takes the class that its largest neighbour ends up
// with, if that neighbour is larger than itself. Rounds go on until the only small patches left have no neighbour.
//
// It works on tiles, and remembers only the patches on their borders.
type Sieve struct {
	// Least is the size of the smallest patch that stays, and Weight the size of a pixel in each row.
	Least  float64
	Weight func(row int) float64
	// Expect, if set, hears how many bytes a round will need, before it takes most of them. Its error ends the round.
	Expect func(bytes int64) error
}

// Scanner passes a source to a sink.
type Scanner func(pixel.Source, pixel.Sink) error

// Round sieves a spool once. It returns the result, or changed = false if there is nothing left to do.
func (s Sieve) Round(spool *focal.Spool[uint16], scan Scanner) (result pixel.Source, changed bool, err error) {
	r := &round{Sieve: s, borders: map[image.Point]*border{}}
	measuring := spool.Through(step{r, r.measure, nil})
	r.grid = measuring
	if err = scan(measuring, pixel.Tee{}); err != nil {
		return result, false, err
	}
	nodes := 0
	for _, b := range r.borders {
		nodes += len(b.patches)
	}
	if s.Expect != nil {
		if err = s.Expect(int64(nodes*nodeBytes + 2*measuring.FeederBytes)); err != nil {
			return result, false, err
		}
	}
	r.joinTiles(nodes)
	hasSmallNodes := func(b *border) bool { return b.hasSmallNodes }
	if err = scan(spool.Through(step{r, r.nominate, hasSmallNodes}), pixel.Tee{}); err != nil {
		return result, false, err
	}
	mayChange := func(b *border) bool { return b.hasSmallNodes || b.hasJoinsWithin }
	return spool.Through(step{r, r.paint, mayChange}), r.changes, nil
}

// round holds the nodes: the parts of patches that lie on a tile's border.
type round struct {
	Sieve
	grid pixel.Source

	lock    sync.Mutex
	borders map[image.Point]*border // by the tile's corner
	roots   sets                    // of the nodes
	nodes   []node                  // a root stands for its whole patch
	changes bool
}

type border struct {
	patches            []patch    // of its nodes, until the tiles are joined
	sides              [4][]int16 // each pixel's node, counted from 1, until then
	firstNode, endNode int32
	// A tile that has neither of these stays as it is.
	hasSmallNodes, hasJoinsWithin bool
}

type node struct {
	patch
	// largest is the largest neighbour yet that outranks a small patch, and fate is that neighbour's.
	largest patch
	fate    fate
}

// nodeBytes is the memory of a node, with its root and the patch that it is made from.
const nodeBytes = 85

// fate is the class that a patch ends up with or, if that is 0, the node whose fate it shares.
type fate struct {
	class uint16
	node  int32
}

// step is a [focal.Op] that copies each tile, labels it, and hands it on.
type step struct {
	*round
	use func(w *worker, dst *focal.Block[uint16])
	// wants, if set, chooses the tiles to label.
	wants func(*border) bool
}

// worker is a tile and what is known about each of its patches.
type worker struct {
	tile
	nodeOf  []int32 // within the tile, or -1
	largest []int32 // the largest patch among itself and, if it is small, its neighbours
	nodes   []int32 // the patch of each node
}

func (step) Margin() int  { return 1 }
func (step) Outputs() int { return 1 }

// WorkBytes allows for a patch in every pixel.
func (step) WorkBytes() int { return 72 }

func (s step) NewWorker() func(dst, src *focal.Block[uint16]) {
	w := &worker{}
	return func(dst, src *focal.Block[uint16]) {
		for y := range dst.Window.Dy() {
			copy(dst.Row(0, y), src.Row(0, y))
		}
		if s.wants != nil && !s.wants(s.borders[src.Window.Min]) {
			return
		}
		w.label(src, s.grid.Size.X, s.Weight)
		w.nodeOf, w.largest, w.nodes = w.nodeOf[:0], w.largest[:0], w.nodes[:0]
		for p := range int32(len(w.patches)) {
			w.nodeOf, w.largest = append(w.nodeOf, -1), append(w.largest, p)
		}
		w.eachOnBorder(func(_, _ int, p int32) {
			if w.nodeOf[p] < 0 {
				w.nodeOf[p], w.nodes = int32(len(w.nodes)), append(w.nodes, p)
			}
		})
		s.use(w, dst)
	}
}

// measure records a tile's nodes.
func (r *round) measure(w *worker, _ *focal.Block[uint16]) {
	b, size := &border{patches: make([]patch, len(w.nodes))}, w.window.Size()
	for i, p := range w.nodes {
		b.patches[i] = w.patches[p]
	}
	b.hasJoinsWithin = r.anyJoinsWithin(w)
	for side, length := range [4]int{top: size.X, left: size.Y, bottom: size.X, right: size.Y} {
		b.sides[side] = make([]int16, length+1)
	}
	w.eachOnBorder(func(side, along int, p int32) { b.sides[side][along] = int16(w.nodeOf[p] + 1) })
	r.lock.Lock()
	defer r.lock.Unlock()
	r.borders[w.window.Min] = b
	r.changes = r.changes || b.hasJoinsWithin
}

// joinTiles joins the nodes that share a pixel, and sums each patch in its root.
func (r *round) joinTiles(count int) {
	r.roots, r.nodes = slices.Grow(r.roots, count), slices.Grow(r.nodes, count)
	for i := range r.grid.Count() {
		corner := r.grid.Bounds(i).Min
		b := r.borders[corner]
		b.firstNode = int32(len(r.nodes))
		for _, p := range b.patches {
			r.roots, r.nodes = append(r.roots, int32(len(r.nodes))), append(r.nodes, node{patch: p})
		}
		r.joinSides(b, top, r.borders[corner.Sub(image.Pt(0, r.grid.Window.Y))], bottom)
		r.joinSides(b, left, r.borders[corner.Sub(image.Pt(r.grid.Window.X, 0))], right)
		b.patches, b.endNode = nil, int32(len(r.nodes))
	}
	for i := range int32(len(r.nodes)) {
		if r.roots[i] = r.roots.root(i); r.roots[i] != i {
			whole := &r.nodes[r.roots[i]]
			whole.size, whole.first = whole.size+r.nodes[i].size, min(whole.first, r.nodes[i].first)
		}
	}
	isSmall := func(root int32) bool { return r.isSmall(r.nodes[root].patch) }
	for _, b := range r.borders {
		b.hasSmallNodes = slices.ContainsFunc(r.roots[b.firstNode:b.endNode], isSmall)
	}
}

func (r *round) joinSides(b *border, side int, earlier *border, itsSide int) {
	if earlier != nil {
		for along, n := range b.sides[side] {
			if n > 0 {
				r.roots.join(b.firstNode+int32(n)-1, earlier.firstNode+int32(earlier.sides[itsSide][along])-1)
			}
		}
		earlier.sides[itsSide] = nil
	}
	b.sides[side] = nil
}

// weighNodes gives a tile's nodes their whole sizes, and returns the root of each.
func (r *round) weighNodes(w *worker) []int32 {
	roots := r.roots[r.borders[w.window.Min].firstNode:]
	for i, p := range w.nodes {
		w.patches[p] = r.nodes[roots[i]].patch
	}
	return roots
}

func (s Sieve) isSmall(p patch) bool { return p.size < s.Least && p.class != 0 }

// eachSmallRun yields the runs of a tile's small patches, with their rows.
func (s Sieve) eachSmallRun(w *worker) iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		for y := range w.window.Dy() + 1 {
			first, end := w.row(y)
			for i := first; i < end; i++ {
				if s.isSmall(w.patches[w.patchOf[i]]) && !yield(i, y) {
					return
				}
			}
		}
	}
}

// findLargest finds each small patch's largest neighbour in the tile.
func (s Sieve) findLargest(w *worker) {
	for i, y := range s.eachSmallRun(w) {
		largest := &w.largest[w.patchOf[i]]
		w.eachTouching(i, y, func(q int32) {
			if neighbour := w.patches[q]; neighbour.class != 0 && neighbour.outranks(w.patches[*largest]) {
				*largest = q
			}
		})
	}
}

// anyJoinsWithin reports whether a small patch that is no node has a neighbour. One of the two then joins another.
func (s Sieve) anyJoinsWithin(w *worker) (found bool) {
	for i, y := range s.eachSmallRun(w) {
		if p := w.patchOf[i]; w.nodeOf[p] < 0 {
			w.eachTouching(i, y, func(q int32) { found = found || q != p && w.patches[q].class != 0 })
		}
		if found {
			break
		}
	}
	return found
}

// fateOf follows ever larger neighbours, to a patch that stays or to the tile's border.
func (w *worker) fateOf(p int32, roots []int32) fate {
	for w.nodeOf[p] < 0 && w.largest[p] != p {
		p = w.largest[p]
	}
	if w.nodeOf[p] >= 0 {
		return fate{node: roots[w.nodeOf[p]]}
	}
	return fate{class: w.patches[p].class}
}

// nominate offers each small patch on a tile's border its largest neighbour in that tile.
func (r *round) nominate(w *worker, _ *focal.Block[uint16]) {
	roots := r.weighNodes(w)
	r.findLargest(w)
	r.lock.Lock()
	defer r.lock.Unlock()
	for i, p := range w.nodes {
		whole, largest := &r.nodes[roots[i]], w.largest[p]
		if largest != p && w.patches[largest].outranks(whole.largest) {
			whole.largest, whole.fate = w.patches[largest], w.fateOf(largest, roots)
			r.changes = true
		}
	}
}

func (r *round) paint(w *worker, dst *focal.Block[uint16]) {
	roots := r.weighNodes(w)
	r.findLargest(w)
	for i, y := range r.eachSmallRun(w) {
		w.paint(dst, i, y, r.classOf(w.fateOf(w.patchOf[i], roots)))
	}
}

// classOf follows a fate across tiles.
func (r *round) classOf(f fate) uint16 {
	for f.class == 0 {
		whole := &r.nodes[f.node]
		if whole.largest.size == 0 {
			return whole.class
		}
		f = whole.fate
	}
	return f.class
}
