package forest

import (
	"slices"
	"sync"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Dissent returns the operation that gives, for each class, the number of trees that vote for another.
// The forest must have passed Check with so many classes.
func (f *Forest) Dissent(classes int) pixel.Op {
	v := &voting{classes: classes}
	var places []int32 // of each cut's set. Every band has one more set, for the values above its last cut.
	for _, cuts := range f.Cuts {
		v.bands = append(v.bands, newRanker(cuts))
		for i := range cuts {
			places = append(places, int32(v.sets+i))
		}
		v.sets += len(cuts) + 1
	}
	for _, tree := range f.Trees {
		v.trees = append(v.trees, forksOf(tree, places))
	}
	return v
}

// forksOf links a tree's forks, and lays them out breadth first, as they are visited.
func forksOf(tree, places []int32) []kernel.Fork {
	if len(tree) == 1 {
		return []kernel.Fork{{Sides: [2]int32{tree[0], tree[0]}}}
	}
	ends := make([]int32, len(tree)) // of the nodes' subtrees
	for i := len(tree) - 1; i >= 0; i-- {
		if ends[i] = int32(i + 1); tree[i] >= 0 {
			ends[i] = ends[ends[i+1]]
		}
	}
	forks, nodes := make([]kernel.Fork, len(tree)/2), make([]int32, 1, len(tree)/2)
	for i := range forks {
		forks[i].Cut = places[tree[nodes[i]]]
		for side, child := range [2]int32{nodes[i] + 1, ends[nodes[i]+1]} {
			if forks[i].Sides[side] = tree[child]; tree[child] >= 0 {
				forks[i].Sides[side], nodes = int32(len(nodes)), append(nodes, child)
			}
		}
	}
	return forks
}

// voting first finds, for every cut, the set of pixels that lie at or below it. The trees then need only those sets.
type voting struct {
	classes, sets int
	bands         []ranker
	trees         [][]kernel.Fork
	ballots       sync.Pool
}

// ballot is scratch for one set of pixels.
type ballot struct {
	below   []kernel.Set
	descent *kernel.Descent
	dissent [][kernel.SetPixels]uint8 // by class
}

func (v *voting) Outputs() int { return v.classes }

func (v *voting) Apply(dst, src *pixel.Chunk) {
	b, _ := v.ballots.Get().(*ballot)
	if b == nil {
		b = &ballot{kernel.NewSets(v.sets), kernel.NewDescent(v.classes), make([][kernel.SetPixels]uint8, v.classes)}
	}
	defer v.ballots.Put(b)
	for first := 0; first < src.Padded(); first += kernel.SetPixels {
		var valid kernel.Set
		n := kernel.Word * copy(valid[:], src.Valid[first/kernel.Word:])
		below := b.below
		for band, r := range v.bands {
			r.fill(below[:len(r.cuts)+1], src.Plane(band)[first:][:n])
			below = below[len(r.cuts)+1:]
		}
		v.count(b, &valid)
		for class := range b.dissent {
			kernel.Widen(dst.Plane(class)[first:], b.dissent[class][:n])
		}
	}
}

func (v *voting) count(b *ballot, pixels *kernel.Set) {
	for i := range b.dissent[0] {
		b.dissent[0][i] = uint8(len(v.trees))
	}
	for class := range b.dissent {
		b.dissent[class] = b.dissent[0]
	}
	for _, forks := range v.trees {
		b.descent.Run(pixels, forks, b.below)
		for class := range b.dissent {
			if reached := b.descent.Reached(class); *reached != (kernel.Set{}) {
				kernel.CountDown(b.dissent[class][:], reached[:])
				*reached = kernel.Set{}
			}
		}
	}
}

// cellsPerCut makes it rare that a value shares its cell with a cut.
const cellsPerCut = 32

// ranker counts the cuts of a band that lie below a value. A table over equal cells mostly spares it the search.
type ranker struct {
	cuts          []float64
	origin, scale float64
	last          float64  // cell
	before        []uint16 // for each cell, the cuts in earlier ones
}

func newRanker(cuts []float64) ranker {
	cells := cellsPerCut*len(cuts) + 3
	r := ranker{cuts: cuts, last: float64(cells - 1), before: make([]uint16, cells+1)}
	if len(cuts) > 1 { // the first and last cells are left for the values beyond the cuts
		r.scale = min(float64(cells-4)/(cuts[len(cuts)-1]-cuts[0]), 1e100)
		r.origin = cuts[0] - 1.5/r.scale
	}
	for _, cut := range cuts {
		r.before[r.cell(cut)+1]++
	}
	for cell := range cells {
		r.before[cell+1] += r.before[cell]
	}
	return r
}

// cell never falls as the value rises, which is all that makes ranks exact. NaN gets the first.
func (r *ranker) cell(value float64) int {
	place := (value - r.origin) * r.scale
	if !(place > 0) {
		return 0
	}
	if place > r.last {
		return int(r.last)
	}
	return int(place)
}

func (r *ranker) rank(value float64) int {
	cell := r.cell(value)
	from, to := int(r.before[cell]), int(r.before[cell+1])
	if from == to {
		return from
	}
	more, _ := slices.BinarySearch(r.cuts[from:to], value)
	return from + more
}

// fill sets below[i] to the pixels whose values are at most cut i.
func (r *ranker) fill(below []kernel.Set, values []float64) {
	if len(r.cuts) == 0 {
		return
	}
	clear(below)
	for i, value := range values {
		below[r.rank(value)][uint(i)/kernel.Word] |= 1 << (uint(i) % kernel.Word)
	}
	kernel.Accumulate(below)
}
