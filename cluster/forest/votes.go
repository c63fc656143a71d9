package forest

import (
	"sync"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Dissent returns the operation that gives, for each class, the number of trees that vote for another.
// The forest must have passed Check with so many classes.
func (f *Forest) Dissent(classes int) pixel.Op { return dissent{f.newVoting(classes)} }

// Winner returns the operation that gives the label of the first class with the least dissent, in about two thirds of
// the time. It shares its tables with all, which must come from [Forest.Dissent].
func Winner(all pixel.Op, labels []float64) pixel.Op {
	d, _ := all.(dissent)
	return winner{d.voting, labels}
}

func (f *Forest) newVoting(classes int) *voting {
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
		v.trees = append(v.trees, forksOf(tree.Nodes, places))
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
	widened []float64                 // the same, and a spare plane
}

// eachSet counts the votes on a chunk, set by set, and tells use where each set starts and how long it is.
// If onlyWinner is true, a pixel's count stops soon after one class has most of the trees.
func (v *voting) eachSet(src *pixel.Chunk, onlyWinner bool, use func(b *ballot, first, n int)) {
	b, _ := v.ballots.Get().(*ballot)
	if b == nil {
		b = &ballot{
			below: kernel.NewSets(v.sets), descent: kernel.NewDescent(v.classes),
			dissent: make([][kernel.SetPixels]uint8, v.classes),
			widened: kernel.Aligned[float64]((v.classes + 1) * kernel.SetPixels),
		}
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
		v.count(b, valid, onlyWinner)
		use(b, first, n)
	}
}

func (v *voting) count(b *ballot, open kernel.Set, onlyWinner bool) {
	for i := range b.dissent[0] {
		b.dissent[0][i] = uint8(len(v.trees))
	}
	for class := range b.dissent {
		b.dissent[class] = b.dissent[0]
	}
	const treesBetweenChecks = 5
	majority := len(v.trees)/2 + 1
	for done := 0; done < len(v.trees) && open != (kernel.Set{}); done++ {
		b.descent.Run(&open, v.trees[done], b.below)
		for class := range b.dissent {
			if reached := b.descent.Reached(class); *reached != (kernel.Set{}) {
				kernel.CountDown(b.dissent[class][:], reached[:])
				*reached = kernel.Set{}
			}
		}
		if beyond := done + 1 - majority; onlyWinner && beyond >= 0 && beyond%treesBetweenChecks == 0 {
			b.removeDecided(&open, len(v.trees)-majority)
		}
	}
}

// widen returns a class's dissent as a plane of widened.
func (b *ballot) widen(class int) []float64 {
	plane := b.widened[class*kernel.SetPixels:][:kernel.SetPixels]
	kernel.Widen(plane, b.dissent[class][:])
	return plane
}

// removeDecided removes the pixels in which some class has no more dissent than that.
func (b *ballot) removeDecided(open *kernel.Set, most int) {
	var decided kernel.Set
	for class := range b.dissent {
		kernel.Within(decided[:], b.widen(class), 0, float64(most))
		pixel.Mask(open[:]).Remove(decided[:])
	}
}

type dissent struct{ *voting }

func (d dissent) Outputs() int { return d.classes }

func (d dissent) Apply(dst, src *pixel.Chunk) {
	d.eachSet(src, false, func(b *ballot, first, n int) {
		for class := range b.dissent {
			kernel.Widen(dst.Plane(class)[first:], b.dissent[class][:n])
		}
	})
}

type winner struct {
	*voting
	labels []float64
}

func (w winner) Outputs() int { return 1 }

func (w winner) Apply(dst, src *pixel.Chunk) {
	w.eachSet(src, true, func(b *ballot, first, n int) {
		for class := range b.dissent {
			b.widen(class)
		}
		spare := b.widened[w.classes*kernel.SetPixels:]
		kernel.ArgMin(dst.Plane(0)[first:][:n], spare, b.widened, kernel.SetPixels, w.labels)
	})
}
