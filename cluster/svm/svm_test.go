package svm

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pcraster/cluster/internal/clustertest"
	"pcraster/raster/pixel"
)

func blobs(classes, each, bands int, spread float64) (byClass [][][]float64) {
	rng := rand.New(rand.NewPCG(1, 2))
	return clustertest.Blobs(rng, rng, classes, each, bands, spread)
}

func trained(t testing.TB, byClass [][][]float64, threads int) *Machine {
	m, err := Train(t.Context(), byClass, threads)
	if err == nil {
		err = m.Check(len(byClass[0][0]), len(byClass))
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *Machine) margin(pair int, x []float64) float64 {
	return floats.Dot(m.Weights[pair], floats.SubTo(make([]float64, len(x)), x, m.Centre)) + m.Biases[pair]
}

// The widest margin between these runs from 1000 to 1010 in the first band. The constant band has no say.
func TestThePlaneHasTheWidestMargin(t *testing.T) {
	first := [][]float64{{1000, 0, 0.1}, {1000, 4, 0.1}, {998, 2, 0.1}}
	second := [][]float64{{1010, 0, 0.1}, {1010, 4, 0.1}, {1012, 2, 0.1}}
	m := trained(t, [][][]float64{first, second}, 1)
	for x, want := range map[float64]float64{1000: 1, 1005: 0, 1010: -1} {
		if got := m.margin(0, []float64{x, 1, 99}); math.Abs(got-want) > 2*tolerance {
			t.Errorf("the margin at %v is %v, want %v", x, got, want)
		}
	}
}

// The objective is convex, so the optimum is the plane that no small move improves.
func TestOverlappingClassesGetTheLeastObjective(t *testing.T) {
	byClass := blobs(2, 300, 3, 1)
	weights, bias := separate(t.Context(), byClass[0], byClass[1])
	objective := func(w []float64) float64 {
		sum := floats.Dot(w[:3], w[:3]) / 2
		for side, pixels := range byClass {
			for _, x := range pixels {
				sum += cost * max(0, 1-float64(1-2*side)*(floats.Dot(w[:3], x)+w[3]))
			}
		}
		return sum
	}
	found, rng := append(weights, bias), rand.New(rand.NewPCG(3, 4))
	for range 300 {
		moved := slices.Clone(found)
		for i := range moved {
			moved[i] += 0.03 * rng.NormFloat64()
		}
		if objective(moved) < 0.999*objective(found) {
			t.Fatalf("%v gives %v, and %v gives %v", found, objective(found), moved, objective(moved))
		}
	}
}

func TestDissentCountsThePairsLost(t *testing.T) {
	for _, classes := range []int{1, 2, 3, 8} {
		m, pixels := trained(t, blobs(classes, 20, 4, 1), 2), slices.Concat(blobs(classes, 50, 4, 1)...)
		chunks := pixel.Gather(4, len(pixels), func(i, band int) float64 { return pixels[i][band] })
		got := pixel.Map(m.Dissent(classes), chunks)[0]
		for i, x := range pixels {
			want, pair := make([]float64, classes), 0
			for first := range classes {
				for second := first + 1; second < classes; second, pair = second+1, pair+1 {
					if m.margin(pair, x) >= 0 {
						want[second]++
					} else {
						want[first]++
					}
				}
			}
			for class := range want {
				if got.Plane(class)[i] != want[class] {
					t.Fatalf("pixel %d loses %v pairs of class %d, want %v", i, got.Plane(class)[i], class, want)
				}
			}
		}
	}
}

func TestThreadsChangeNothingAndCancellingFails(t *testing.T) {
	if !reflect.DeepEqual(trained(t, blobs(5, 20, 3, 1), 1), trained(t, blobs(5, 20, 3, 1), 4)) {
		t.Error("threads changed the machine")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Train(ctx, blobs(2, 5, 1, 1), 1); err == nil {
		t.Error("cancelling gave no error")
	}
}

func TestDamage(t *testing.T) {
	one := []float64{1}
	for want, m := range map[string]Machine{
		"each of the 1 pairs": {one, nil, one},
		"not all for 1 bands": {one, [][]float64{{1, 2}}, one},
		"beyond 1e100":        {one, [][]float64{{1e200}}, one},
	} {
		if err := m.Check(1, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	for b.Loop() {
		trained(b, blobs(12, 4000, 6, 1.6), 1)
	}
}
