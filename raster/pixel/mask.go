package pixel

import (
	"iter"
	"math/bits"

	"pcraster/internal/kernel"
)

// Mask is a set of a chunk's pixels, a bit each, lowest bit first.
type Mask []uint64

// NewMask returns an empty set with room for n pixels.
func NewMask(n int) Mask { return make(Mask, kernel.Words(n)) }

// Fill resizes m to hold n pixels and puts them all in it.
func (m *Mask) Fill(n int) {
	*m = (*m)[:kernel.Words(n)]
	for i := range *m {
		(*m)[i] = ^uint64(0)
	}
	(*m)[len(*m)-1] >>= len(*m)*kernel.Word - n
}

// Has reports whether pixel i is in the set.
func (m Mask) Has(i int) bool { return m[i/kernel.Word]>>(i%kernel.Word)&1 != 0 }

// Set puts pixel i in the set.
func (m Mask) Set(i int) { m[i/kernel.Word] |= 1 << (i % kernel.Word) }

// Clear takes pixel i out of the set.
func (m Mask) Clear(i int) { m[i/kernel.Word] &^= 1 << (i % kernel.Word) }

// Count returns the size of the set.
func (m Mask) Count() (n int) {
	for _, word := range m {
		if word == ^uint64(0) {
			n += kernel.Word
		} else {
			n += bits.OnesCount64(word)
		}
	}
	return n
}

// Keep removes the pixels that are not in other.
func (m Mask) Keep(other Mask) {
	for i, word := range other[:len(m)] {
		m[i] &= word
	}
}

// Remove removes the pixels that are in other.
func (m Mask) Remove(other Mask) {
	for i, word := range other[:len(m)] {
		m[i] &^= word
	}
}

// First returns the lowest pixel in the set, or -1.
func (m Mask) First() int {
	for i := range m.All() {
		return i
	}
	return -1
}

// All yields the pixels in the set, in order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(i*kernel.Word + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// IsEmpty reports whether the set has no pixel.
func (m Mask) IsEmpty() bool {
	var union uint64
	for _, word := range m {
		union |= word
	}
	return union == 0
}

// Covers reports whether all pixels of other are in the set.
func (m Mask) Covers(other Mask) bool {
	var missing uint64
	for i, word := range other[:len(m)] {
		missing |= word &^ m[i]
	}
	return missing == 0
}

// Invert turns m into its complement, padding included, and returns it.
func (m Mask) Invert() Mask {
	for i := range m {
		m[i] = ^m[i]
	}
	return m
}
