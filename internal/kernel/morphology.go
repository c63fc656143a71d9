package kernel

import (
	"math"
	"slices"
)

// Direction says which of two values is the extreme one.
type Direction int

// The directions.
const (
	Lowest Direction = iota
	Highest
)

// Opposite returns the other direction.
func (d Direction) Opposite() Direction { return 1 - d }

// Start is the value that no other is less extreme than.
func (d Direction) Start() float32 { return float32(math.Inf(1 - 2*int(d))) }

// pick returns the more extreme value, or kept if either is NaN.
func (d Direction) pick(candidate, kept float32) float32 {
	if d == Lowest && candidate < kept || d == Highest && candidate > kept {
		return candidate
	}
	return kept
}

// morphologyStep is how many values the assembly takes at a time. Go does the rest.
const morphologyStep = 32

// Extreme sets dst[i] to the most extreme of start[i] and src[offset+i] for each offset. It passes over NaN in src,
// and keeps NaN in start. dst may be start.
func Extreme(d Direction, dst, start, src []float32, offsets []int) {
	start, _ = start[:len(dst)], src[slices.Min(offsets):slices.Max(offsets)+len(dst)]
	done := 0
	if simd := active.extreme[d]; simd != nil && len(dst) >= morphologyStep {
		done = len(dst) &^ (morphologyStep - 1)
		simd(&dst[0], &start[0], &src[0], done, &offsets[0], len(offsets))
	}
	dst = dst[done:]
	copy(dst, start[done:])
	for _, offset := range offsets {
		for i, v := range src[offset+done:][:len(dst)] {
			dst[i] = d.pick(v, dst[i])
		}
	}
}

// Spread is a step of reconstruction. It sets dst[i] to the most extreme of the 3 x 3 values that start at src[i], in
// rows stride apart, but to no more extreme a value than limit[i]. It passes over NaN in src, and keeps NaN in limit.
func Spread(d Direction, dst, limit, src []float32, stride int) {
	limit, _ = limit[:len(dst)], src[2*stride+1+len(dst)]
	done := 0
	if simd := active.spread[d]; simd != nil && len(dst) >= morphologyStep {
		done = len(dst) &^ (morphologyStep - 1)
		simd(&dst[0], &limit[0], &src[0], done, 4*stride, d.Start())
	}
	start := d.Start()
	column := func(i int) float32 { return d.pick(src[i], d.pick(src[i+stride], d.pick(src[i+2*stride], start))) }
	left, middle := column(done), column(done+1)
	for i := done; i < len(dst); i++ {
		right := column(i + 2)
		dst[i] = d.Opposite().pick(d.pick(left, d.pick(middle, right)), limit[i])
		left, middle = middle, right
	}
}
