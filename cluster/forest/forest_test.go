package forest

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pcraster/cluster/internal/clustertest"
	"pcraster/raster/pixel"
)

// blobs has the same classes for every seed.
func blobs(classes, each, bands int, spread float64, seed uint64) (byClass [][][]float64) {
	return clustertest.Blobs(rand.New(rand.NewPCG(0, 0)), rand.New(rand.NewPCG(seed, 1)), classes, each, bands, spread)
}

func trained(t testing.TB, byClass [][][]float64, seed uint64, threads int) *Forest {
	f, err := Train(t.Context(), byClass, seed, threads)
	if err == nil {
		err = f.Check(len(byClass[0][0]), len(byClass))
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// dissents runs the operation on chunks that are not whole sets of pixels.
func dissents(f *Forest, classes int, pixels [][]float64) (all [][]float64) {
	op := f.Dissent(classes)
	for some := range slices.Chunk(pixels, 700) {
		c := pixel.NewChunk(len(f.Cuts), 704)
		c.Len, c.Count = len(some), len(some)
		c.Valid.Fill(c.Len)
		for i, p := range some {
			for b, v := range p {
				c.Plane(b)[i] = v
			}
		}
		out := pixel.Map(op, []*pixel.Chunk{c})[0]
		for i := range some {
			own := make([]float64, classes)
			for class := range own {
				own[class] = out.Plane(class)[i]
			}
			all = append(all, own)
		}
	}
	return all
}

// walk reads a tree as the file's format defines it.
func walk(f *Forest, tree []int32, p []float64) (class int) {
	for ; tree[0] >= 0; tree = tree[1:] {
		band, cut := 0, int(tree[0])
		for ; cut >= len(f.Cuts[band]); band++ {
			cut -= len(f.Cuts[band])
		}
		for open := 1; p[band] > f.Cuts[band][cut] && open > 0; {
			if tree = tree[1:]; tree[0] >= 0 {
				open++
			} else {
				open--
			}
		}
	}
	return int(-1 - tree[0])
}

func TestVotesEqualAWalkDownEachTree(t *testing.T) {
	training := blobs(4, 40, 3, 1, 1)
	training[0][0][0], training[1][0][1] = 1e30, -1e30 // these crowd all other cuts into a cell
	f := trained(t, training, 0, 2)
	f.Trees = append(f.Trees[:20], Tree{[]int32{-2}})
	pixels := append(slices.Concat(blobs(4, 200, 3, 1, 2)...), []float64{math.Inf(1), math.Inf(-1), 1e300})
	for i := range 30 { // on a cut, and just above it
		on := []float64{f.Cuts[0][i], f.Cuts[1][2*i], f.Cuts[2][3*i]}
		pixels = append(pixels, on, []float64{on[0], on[1], math.Nextafter(on[2], 1e9)})
	}
	for i, got := range dissents(f, 4, pixels) {
		want := slices.Repeat([]float64{21}, 4)
		for _, tree := range f.Trees {
			want[walk(f, tree.Nodes, pixels[i])]--
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%v has the dissent %v, want %v", pixels[i], got, want)
		}
	}
}

func accuracy(f *Forest, byClass [][][]float64) (share float64) {
	for class, pixels := range byClass {
		for _, d := range dissents(f, len(byClass), pixels) {
			if slices.Index(d, slices.Min(d)) == class {
				share += 1 / float64(len(byClass)*len(pixels))
			}
		}
	}
	return share
}

func TestItLearnsWhatNoPlaneParts(t *testing.T) {
	chequers := func(seed uint64) [][][]float64 {
		rng, byClass := rand.New(rand.NewPCG(seed, 0)), make([][][]float64, 2)
		for range 1500 {
			x, y := 3*rng.Float64(), 3*rng.Float64()
			class := (int(x) + int(y)) % 2
			byClass[class] = append(byClass[class], []float64{1e9 + x, 7, y * 1e-9})
		}
		return byClass
	}
	f := trained(t, chequers(1), 0, 2)
	if own, other := accuracy(f, chequers(1)), accuracy(f, chequers(2)); own < 0.999 || other < 0.96 {
		t.Errorf("the accuracy is %v on its own pixels, and %v on others", own, other)
	}
}

func TestTheFirstForkHasTheLeastGiniImpurity(t *testing.T) {
	// Parting {1, 2, 3 | 4, 5, 9} leaves 3·0 + 3·4/9, and every other cut more.
	s := newSample([][][]float64{{{1}, {2}, {3}, {5}}, {{4}, {9}}}, 1)
	g, members := s.newGrower(rand.New(rand.NewPCG(0, 0))), []member{}
	for i, class := range s.classOf {
		members = append(members, member{int32(i), class, 1})
	}
	if g.grow(members); s.cuts[0][g.tree[0]] != 3.5 || len(g.tree) != 7 {
		t.Errorf("the tree is %v, with the cuts %v", g.tree, s.cuts)
	}
}

func TestOnlyTheSeedChangesAForest(t *testing.T) {
	byClass := blobs(3, 30, 5, 1, 1)
	f := trained(t, byClass, 0, 1)
	if !reflect.DeepEqual(f, trained(t, byClass, 0, 4)) || reflect.DeepEqual(f, trained(t, byClass, 1, 1)) {
		t.Error("threads changed the forest, or the seed did not")
	}
}

func TestClassesThatAreAlikeOrAlone(t *testing.T) {
	if d := dissents(trained(t, [][][]float64{{{1}}}, 0, 1), 1, [][]float64{{5}}); d[0][0] != 0 {
		t.Errorf("the only class has the dissent %v", d)
	}
	if d := dissents(trained(t, [][][]float64{{{1}}, {{1}}}, 0, 1), 2, [][]float64{{1}}); math.Abs(d[0][0]-50) > 15 {
		t.Errorf("equal classes have the dissent %v", d)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, blobs(2, 5, 1, 1, 1), 0, 1); err == nil {
		t.Error("no error")
	}
}

func TestDamage(t *testing.T) {
	cuts := [][]float64{{1, 2}}
	for want, f := range map[string]Forest{
		"for 0 bands":   {nil, []Tree{{[]int32{-1}}}},
		"do not ascend": {[][]float64{{2, 2}}, []Tree{{[]int32{-1}}}},
		"0 trees":       {cuts, nil},
		"cut short":     {cuts, []Tree{{[]int32{0, -1}}}},
		"goes on":       {cuts, []Tree{{[]int32{-1, -1}}}},
		"uses cut 2":    {cuts, []Tree{{[]int32{2, -1, -2}}}},
		"leaf -3":       {cuts, []Tree{{[]int32{1, -1, -3}}}},
	} {
		if err := f.Check(1, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkDissent labels unrelated pixels, which is the worst case: a scene's neighbours share more of their paths.
func BenchmarkDissent(b *testing.B) {
	for _, c := range []struct{ each, bands int }{{100, 6}, {4000, 6}, {100, 90}} {
		b.Run(fmt.Sprint(c.each, "x", c.bands), func(b *testing.B) {
			spread := 4 / math.Sqrt(float64(c.bands))
			op := trained(b, blobs(12, c.each, c.bands, spread, 1), 0, 2).Dissent(12)
			pixels := blobs(12, 1024, c.bands, spread, 2)
			chunks := pixel.Gather(c.bands, 12*1024, func(i, band int) float64 { return pixels[i%12][i/12][band] })
			out := pixel.NewChunk(12, pixel.GatherCapacity)
			for i := 0; b.Loop(); i++ {
				out.From(op, chunks[i%len(chunks)])
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*pixel.GatherCapacity), "ns/pixel")
		})
	}
}

func BenchmarkTrain(b *testing.B) {
	byClass := blobs(12, 4000, 6, 1.6, 1)
	for b.Loop() {
		trained(b, byClass, 0, 1)
	}
}

func TestStoppingEarlyChangesNoWinner(t *testing.T) {
	f, pixels := trained(t, blobs(3, 60, 2, 1, 1), 0, 2), slices.Concat(blobs(3, 500, 2, 1, 2)...)
	chunks := pixel.Gather(2, len(pixels), func(i, band int) float64 { return pixels[i][band] })
	for _, trees := range []int{100, 13, 12, 2, 1} { // few trees often tie
		f.Trees = f.Trees[:trees]
		got := pixel.Map(Winner(f.Dissent(3), []float64{10, 11, 12}), chunks)
		for i, d := range dissents(f, 3, pixels) {
			label := got[i/pixel.GatherCapacity].Plane(0)[i%pixel.GatherCapacity]
			if want := 10 + slices.Index(d, slices.Min(d)); label != float64(want) {
				t.Fatalf("of %d trees, the dissent is %v and the winner %v", trees, d, label)
			}
		}
	}
}
