package forest

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"pcraster/internal/parallel"
)

// Trees is how many trees [Train] grows.
const Trees = 100

// Train grows a forest on the band values of each class's pixels. Every tree takes a bootstrap sample, tries √bands
// bands at each fork by Gini impurity, and grows until its leaves are pure. Threads do not change the result.
func Train(ctx context.Context, byClass [][][]float64, seed uint64, threads int) (*Forest, error) {
	s := newSample(byClass, threads)
	f := &Forest{Cuts: s.cuts, Trees: make([]Tree, Trees)}
	parallel.Each(Trees, threads, func(i int) {
		if ctx.Err() == nil {
			f.Trees[i].Nodes = s.growTree(rand.New(rand.NewPCG(seed, uint64(i))))
		}
	})
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	f.dropUnusedCuts()
	return f, nil
}

// sample is training pixels whose values are replaced by bins: the number of the band's cuts below them.
type sample struct {
	classes  int
	classOf  []uint16
	bins     [][]uint16 // by band
	cuts     [][]float64
	firstCut []int // the number of each band's
}

func newSample(byClass [][][]float64, threads int) *sample {
	pixels := slices.Concat(byClass...)
	bands := len(pixels[0])
	s := &sample{classes: len(byClass), bins: make([][]uint16, bands), cuts: make([][]float64, bands)}
	for class, own := range byClass {
		s.classOf = append(s.classOf, slices.Repeat([]uint16{uint16(class)}, len(own))...)
	}
	// Few bands need finer cuts, as no other band makes up for a coarse one.
	mostBins := max(256, 2048/bands)
	parallel.Each(bands, threads, func(band int) {
		values := make([]float64, len(pixels))
		for i, p := range pixels {
			values[i] = p[band]
		}
		s.cuts[band], s.bins[band] = chooseCuts(values, s.classOf, mostBins), make([]uint16, len(pixels))
		r := newRanker(s.cuts[band])
		for i, v := range values {
			s.bins[band][i] = uint16(r.rank(v))
		}
	})
	count := 0
	for _, cuts := range s.cuts {
		s.firstCut, count = append(s.firstCut, count), count+len(cuts)
	}
	return s
}

// chooseCuts returns cuts halfway between neighbouring values. Where there are too many of those, it spreads the cuts
// so that every class has an equal say, and adds those beside each class's extremes, which alone can part it cleanly.
func chooseCuts(values []float64, classOf []uint16, mostBins int) []float64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	cutAfter := make([]bool, len(distinct))
	classes := int(classOf[len(classOf)-1]) + 1
	weights := make([]float64, len(distinct))
	for from := 0; from < len(values); {
		to, _ := slices.BinarySearch(classOf, classOf[from]+1)
		lowest, highest := len(distinct), 0
		for _, v := range values[from:to] {
			i, _ := slices.BinarySearch(distinct, v)
			weights[i] += float64(mostBins) / float64(classes*(to-from))
			lowest, highest = min(lowest, i), max(highest, i)
		}
		cutAfter[max(0, lowest-1)], cutAfter[highest], from = true, true, to
	}
	cuts, weight := []float64{}, 0.0
	for i, v := range distinct[:len(distinct)-1] {
		if weight += weights[i]; weight >= 1 || cutAfter[i] || len(distinct) <= mostBins {
			cut := v + (distinct[i+1]-v)/2
			if cut == distinct[i+1] { // they are neighbours among floats
				cut = v
			}
			cuts, weight = append(cuts, cut), 0
		}
	}
	return cuts
}

// member is a pixel of a bootstrap sample, with the number of times that it was drawn.
type member struct {
	pixel         int32
	class, weight uint16
}

// grower grows one tree.
type grower struct {
	*sample
	rng   *rand.Rand
	bands []int // in the order of the last draw
	tree  []int32

	total, left []int64 // weights by class, in the node and before a cut
	// The members of the node in each bin, as linked lists. Both hold a member's index plus 1.
	firstInBin, nextInBin []int32
	occupied              []uint64 // a bit for each bin
}

func (s *sample) newGrower(rng *rand.Rand) *grower {
	return &grower{
		sample: s, rng: rng, bands: rng.Perm(len(s.bins)),
		total: make([]int64, s.classes), left: make([]int64, s.classes),
		firstInBin: make([]int32, MaxCuts+1), nextInBin: make([]int32, len(s.classOf)),
		occupied: make([]uint64, MaxCuts/64+1),
	}
}

func (s *sample) growTree(rng *rand.Rand) []int32 {
	draws := make([]uint16, len(s.classOf))
	for range draws {
		draws[rng.IntN(len(draws))]++
	}
	members := make([]member, 0, len(draws))
	for i, weight := range draws {
		if weight > 0 {
			members = append(members, member{int32(i), s.classOf[i], weight})
		}
	}
	g := s.newGrower(rng)
	g.grow(members)
	return slices.Clone(g.tree)
}

// grow appends the subtree of these members.
func (g *grower) grow(members []member) {
	clear(g.total)
	for _, m := range members {
		g.total[m.class] += int64(m.weight)
	}
	best := g.bestSplit(members)
	if best.score == 0 {
		g.tree = append(g.tree, ^int32(g.commonest()))
		return
	}
	g.tree = append(g.tree, int32(g.firstCut[best.band]+best.cut))
	bins, below := g.bins[best.band], 0
	for i, m := range members {
		members[i], members[below] = members[below], m
		if int(bins[m.pixel]) <= best.cut {
			below++
		}
	}
	g.grow(members[:below])
	g.grow(members[below:])
}

// commonest returns the node's class. A tie is drawn by lot, so that no class is favoured in every tree.
func (g *grower) commonest() (chosen int) {
	most, ties := slices.Max(g.total), 0
	for class, weight := range g.total {
		if weight == most {
			if ties++; g.rng.IntN(ties) == 0 {
				chosen = class
			}
		}
	}
	return chosen
}

// dropUnusedCuts spares the labelling their sets.
func (f *Forest) dropUnusedCuts() {
	used, numbers := make([]bool, f.cutCount()), make([]int32, f.cutCount())
	for _, tree := range f.Trees {
		for _, node := range tree.Nodes {
			if node >= 0 {
				used[node] = true
			}
		}
	}
	old, kept := 0, int32(0)
	for band, cuts := range f.Cuts {
		f.Cuts[band] = []float64{}
		for _, cut := range cuts {
			if used[old] {
				f.Cuts[band], numbers[old] = append(f.Cuts[band], cut), kept
				kept++
			}
			old++
		}
	}
	for _, tree := range f.Trees {
		for i, node := range tree.Nodes {
			if node >= 0 {
				tree.Nodes[i] = numbers[node]
			}
		}
	}
}

// tries is how many bands a fork compares.
func (s *sample) tries() int { return int(math.Sqrt(float64(len(s.bins)))) }
