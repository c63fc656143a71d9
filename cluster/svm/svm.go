// Package svm trains linear support vector machines, one class against one, and labels pixels with them.
package svm

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// MaxClasses bounds the pairs of classes, which every pixel pays for.
const MaxClasses = 100

// Machine has a plane between each pair of classes, as it is saved. The pairs run (1, 2), (1, 3), ..., (2, 3), ...
// A pair votes for its first class where weights·(x − Centre) + bias is at least 0, and else for its second.
type Machine struct {
	Centre  []float64   `json:"centre"`
	Weights [][]float64 `json:"weights"`
	Biases  []float64   `json:"biases"`
}

// Check finds what would make a machine from outside give a wrong result or a panic.
func (m *Machine) Check(bands, classes int) error {
	if classes > MaxClasses {
		return fmt.Errorf("it has %d classes, and the limit is %d", classes, MaxClasses)
	}
	if pairs := classes * (classes - 1) / 2; len(m.Weights) != pairs || len(m.Biases) != pairs {
		return fmt.Errorf("it does not have weights and a bias for each of the %d pairs of its classes", pairs)
	}
	if len(m.Centre) != bands || slices.ContainsFunc(m.Weights, func(w []float64) bool { return len(w) != bands }) {
		return fmt.Errorf("its centre and weights are not all for %d bands", bands)
	}
	for _, v := range slices.Concat(slices.Concat(m.Weights...), m.Centre, m.Biases) {
		if !(math.Abs(v) < 1e100) {
			return fmt.Errorf("it has the value %v, which is beyond 1e100", v)
		}
	}
	return nil
}

// Dissent returns the operation that gives, for each class, the number of pairs that it loses.
// The machine must have passed Check with so many classes.
func (m *Machine) Dissent(classes int) pixel.Op {
	return &voting{Machine: m, classes: classes, weights: slices.Concat(m.Weights...)}
}

type voting struct {
	*Machine
	classes int
	weights []float64
	ballots sync.Pool
}

// ballot is scratch for one chunk.
type ballot struct {
	wins   [pixel.MaxCapacity / kernel.Word]uint64
	losses [][pixel.MaxCapacity]uint8 // by class
}

func (v *voting) Outputs() int { return v.classes }

func (v *voting) Apply(dst, src *pixel.Chunk) {
	b, _ := v.ballots.Get().(*ballot)
	if b == nil {
		b = &ballot{losses: make([][pixel.MaxCapacity]uint8, v.classes)}
	}
	defer v.ballots.Put(b)
	n, wins := src.Padded(), pixel.Mask(b.wins[:len(src.Valid)])
	for i := range n {
		b.losses[0][i] = uint8(v.classes - 1)
	}
	for class := range b.losses {
		copy(b.losses[class][:n], b.losses[0][:])
	}
	// The planes of dst serve for the margins of a few pairs at a time.
	first, second := 0, 1
	for done := 0; done < len(v.Biases); done += v.classes {
		biases := v.Biases[done:min(done+v.classes, len(v.Biases))]
		weights := v.weights[done*len(v.Centre):][:len(biases)*len(v.Centre)]
		kernel.Affine(dst.Values, src.Values, src.Stride, n, weights, v.Centre, biases)
		for i := range biases {
			kernel.Within(wins, dst.Plane(i), 0, math.Inf(1))
			kernel.CountDown(b.losses[first][:], wins)
			kernel.CountDown(b.losses[second][:], wins.Invert())
			if second++; second == v.classes {
				first, second = first+1, first+2
			}
		}
	}
	for class := range b.losses {
		kernel.Widen(dst.Plane(class), b.losses[class][:n])
	}
}
