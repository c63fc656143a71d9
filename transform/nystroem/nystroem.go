// Package nystroem lets a few pixels, the landmarks, stand for all in the feature space of a Gaussian kernel.
// So a pixel's cost does not grow with the sample.
package nystroem

import (
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// MostLandmarks bounds the cost of a pixel.
const MostLandmarks = 256

// Kernel gives a pixel's likeness to each landmark: exp(−Gamma·d²), where d is their distance
// once each band is divided by its divisor. Values are after scale and offset.
type Kernel struct {
	Gamma     float64     `json:"gamma"`
	Divisors  []float64   `json:"divisors"`
	Landmarks [][]float64 `json:"landmarks"`
	// Mean is the sample's mean likeness to each landmark.
	Mean []float64 `json:"mean"`
}

// Check finds what would make a kernel from outside, for so many bands, give a wrong result or a panic.
func (k *Kernel) Check(bands int) error {
	isOtherLength := func(row []float64) bool { return len(row) != bands }
	switch {
	case len(k.Landmarks) == 0 || len(k.Landmarks) > MostLandmarks || len(k.Mean) != len(k.Landmarks):
		return errors.New("its kernel has no landmarks, too many, or not a mean for each")
	case isOtherLength(k.Divisors) || slices.ContainsFunc(k.Landmarks, isOtherLength):
		return errors.New("its kernel's landmarks and divisors do not fit its bands")
	case !(k.Gamma > 0) || !(slices.Min(k.Divisors) > 0):
		return errors.New("its kernel's gamma and divisors must be above 0")
	}
	return nil
}

// A block is so few pixels that their likenesses stay in the cache. A spare line keeps its planes out of each other's sets.
const (
	blockPixels = kernel.Word
	blockStride = blockPixels + kernel.Line
)

// likeness computes the kernel for stored values. With z a pixel and l a landmark, both scaled so that
// the likeness is 2^−|z − l|², the power is 2·l·z − |z|² − |l|²: linear in z and one more plane.
type likeness struct {
	factors, centre []float64 // z is factor·(stored − centre)
	weights, biases []float64 // of the powers
	blocks          sync.Pool // of *block
}

type block struct{ scaled, likenesses, scores []float64 }

var (
	noBound = slices.Repeat([]float64{math.Inf(1)}, pixel.MaxCapacity)
	zeros   = make([]float64, 1<<16+1) // for the most bands that a file may have
)

// onStored takes stored values, where x = stored·scale + offset.
func (k *Kernel) onStored(scale, offset []float64) *likeness {
	l, origin := &likeness{}, k.Landmarks[0]
	unit := math.Sqrt(k.Gamma * math.Log2E)
	for b, divisor := range k.Divisors {
		l.factors = append(l.factors, unit/divisor*scale[b])
		l.centre = append(l.centre, (origin[b]-offset[b])/scale[b])
	}
	for _, landmark := range k.Landmarks {
		squares := 0.0
		for b, v := range landmark {
			z := unit / k.Divisors[b] * (v - origin[b])
			l.weights, squares = append(l.weights, 2*z), squares+z*z
		}
		l.weights, l.biases = append(l.weights, -1), append(l.biases, -squares)
	}
	return l
}

// eachBlock calls use with the likenesses of each block of src that has a valid pixel.
func (l *likeness) eachBlock(src *pixel.Chunk, use func(first int, b *block)) {
	n := len(l.centre)
	b, _ := l.blocks.Get().(*block)
	if b == nil {
		size := kernel.Words(len(l.biases)*blockStride) * kernel.Word
		b = &block{kernel.Aligned[float64]((n + 1) * blockStride), kernel.Aligned[float64](size), kernel.Aligned[float64](size)}
	}
	defer l.blocks.Put(b)
	for word, valid := range src.Valid {
		if valid == 0 {
			continue
		}
		first := word * blockPixels
		for band := range n {
			to, from := b.scaled[band*blockStride:], src.Plane(band)[first:]
			kernel.Affine(to, from, 0, blockPixels, l.factors[band:band+1], l.centre[band:band+1], zeros[:1])
		}
		kernel.Nearer(b.scaled[n*blockStride:][:blockPixels], noBound, b.scaled, blockStride, zeros[:n])
		kernel.Affine(b.likenesses, b.scaled, blockStride, blockPixels, l.weights, zeros[:n+1], l.biases)
		kernel.PowerOfTwo(b.likenesses)
		use(first, b)
	}
}

// copyPlanes copies the first planes of a block to those of a chunk, from a pixel on.
func copyPlanes(dst *pixel.Chunk, first int, from []float64, planes int) {
	for p := range planes {
		copy(dst.Plane(p)[first:], from[p*blockStride:][:blockPixels])
	}
}

// Scores returns the map from stored values to each row of weights times the likenesses less their mean.
func (k *Kernel) Scores(weights [][]float64, scale, offset []float64) pixel.Op {
	s := scores{likeness: k.onStored(scale, offset), weights: slices.Concat(weights...)}
	for _, row := range weights {
		s.biases = append(s.biases, -floats.Dot(row, k.Mean))
	}
	return s
}

type scores struct {
	likeness        *likeness
	weights, biases []float64
}

func (s scores) Outputs() int { return len(s.biases) }

func (s scores) Apply(dst, src *pixel.Chunk) {
	centre := zeros[:len(s.likeness.biases)]
	s.likeness.eachBlock(src, func(first int, b *block) {
		kernel.Affine(b.scores, b.likenesses, blockStride, blockPixels, s.weights, centre, s.biases)
		copyPlanes(dst, first, b.scores, len(s.biases))
	})
}
