package kernel

import (
	"encoding/binary"
	"unsafe"
)

// SetPixels is how many pixels go down a decision tree together.
const SetPixels = 512

// Set is some of SetPixels pixels, a bit each, lowest bit first.
type Set [SetPixels / Word]uint64

// NewSets returns n empty sets, each on a cache line.
func NewSets(n int) []Set {
	return unsafe.Slice((*Set)(unsafe.Pointer(unsafe.SliceData(Aligned[uint64](n*len(Set{}))))), n)
}

// Fork is a test in a decision tree.
type Fork struct {
	// Cut is the index of the set of pixels that take the first side.
	Cut int32
	// Sides are the indexes of later forks or, for leaves, the complements of their classes.
	Sides [2]int32
}

// queueLen is a power of two beyond SetPixels. No more than that many sets wait at once, as no pixel is in two.
const queueLen = 2 * SetPixels

// Descent sends pixels down decision trees. It parts whole sets of them at each fork, and visits only the forks that
// some pixel reaches, breadth first. So there is no branch to mispredict, and like pixels share their work.
type Descent struct {
	classes int
	// sets has the classes in reverse, so that a leaf's side is its index from the queue's start; then the queue,
	// which is a ring; then a set that stays empty.
	sets  []Set
	forks [queueLen]int32 // at which the sets of the queue wait
}

// NewDescent returns a descent for trees with so many classes.
func NewDescent(classes int) *Descent {
	return &Descent{classes: classes, sets: NewSets(classes + queueLen + 1)}
}

// Reached returns the pixels that have reached a leaf of the class. The caller empties it.
func (d *Descent) Reached(class int) *Set { return &d.sets[d.classes+^class] }

// Run sends pixels down from the first fork. The indexes in forks must be in range: the assembly does not check them.
func (d *Descent) Run(pixels *Set, forks []Fork, cuts []Set) {
	queue := d.sets[d.classes:]
	queue[0], d.forks[0] = *pixels, 0
	if active.descend != nil {
		active.descend(&queue[0][0], &d.forks[0], &forks[0].Cut, &cuts[0][0])
		return
	}
	for head, tail := uint(0), uint(1); head < tail; head++ {
		fork, here := &forks[d.forks[head%queueLen]], &queue[head%queueLen]
		cut, flip := &cuts[fork.Cut], uint64(0)
		for _, side := range fork.Sides {
			if side < 0 {
				reached := d.Reached(int(^side))
				for w := range here {
					reached[w] |= here[w] & (cut[w] ^ flip)
				}
			} else {
				next, union := &queue[tail%queueLen], uint64(0)
				for w := range here {
					next[w] = here[w] & (cut[w] ^ flip)
					union |= next[w]
				}
				d.forks[tail%queueLen] = side
				tail += uint(min(union, 1))
			}
			flip = ^flip
		}
	}
}

// Accumulate adds to each set the pixels of all before it.
func Accumulate(sets []Set) {
	var union Set
	for i := range sets {
		s := &sets[i]
		union = Set{
			union[0] | s[0], union[1] | s[1], union[2] | s[2], union[3] | s[3],
			union[4] | s[4], union[5] | s[5], union[6] | s[6], union[7] | s[7],
		}
		*s = union
	}
}

// bitsAsBytes has, for each byte, its bits as the lowest bits of eight bytes.
var bitsAsBytes = func() (table [256]uint64) {
	for i := range table {
		table[i] = table[i/2]<<8 | uint64(i%2)
	}
	return table
}()

// CountDown takes 1 from counts[i], which must be above 0, where bit i of mask is set.
func CountDown(counts []uint8, mask []uint64) {
	counts = counts[:len(mask)*Word]
	if active.countDown != nil {
		active.countDown(&counts[0], &mask[0], len(counts))
		return
	}
	for w, word := range mask {
		for eight := counts[w*Word:]; word != 0; eight, word = eight[8:], word>>8 {
			binary.LittleEndian.PutUint64(eight, binary.LittleEndian.Uint64(eight)-bitsAsBytes[uint8(word)])
		}
	}
}
