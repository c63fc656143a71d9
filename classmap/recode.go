package classmap

import (
	"math"
	"sync"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// commonIDs is how many ids, from 0, are looked up in a table. The others are rare enough for a map.
const commonIDs = 1 << 16

// numbering gives ids positive numbers. An id without one has 0.
type numbering struct {
	common [commonIDs]uint16
	others map[int]uint16
}

func (n *numbering) of(id int) uint16 {
	if uint(id) < commonIDs {
		return n.common[id]
	}
	return n.others[id]
}

func (n *numbering) set(id int, number uint16) {
	if uint(id) < commonIDs {
		n.common[id] = number
		return
	}
	if n.others == nil {
		n.others = map[int]uint16{}
	}
	n.others[id] = number
}

// lookup is scratch for numbering the ids in a plane of a chunk.
type lookup struct {
	ids           [pixel.MaxCapacity]int16
	numbers, none [pixel.MaxCapacity]uint16
	found, test   [pixel.MaxCapacity / kernel.Word]uint64
}

// lookUp numbers most of a plane quickly. It leaves to the caller the values that have no number, or a large id.
func (s *lookup) lookUp(n *numbering, plane []float64) (numbers []uint16, left pixel.Mask) {
	ids, words := s.ids[:len(plane)], kernel.Words(len(plane))
	kernel.Narrow(ids, plane)
	numbers = s.numbers[:len(ids)]
	for i, id := range ids {
		numbers[i] = n.common[uint16(id)]
	}
	found, test := pixel.Mask(s.found[:words]), pixel.Mask(s.test[:words])
	kernel.Unequal(found, numbers, s.none[:])
	kernel.Within(test, plane, 0, math.MaxInt16)
	found.Keep(test)
	kernel.Differ(test, plane, ids)
	found.Remove(test)
	return numbers, found.Invert()
}

// ToPlaces returns the operation that gives the pixels of each class the place at its index.
// A place of 0 makes them invalid.
func (l Legend) ToPlaces(places []int) pixel.Op {
	op := &toPlaces{lookups: sync.Pool{New: func() any { return new(lookup) }}}
	for i, c := range l {
		op.set(c.ID, uint16(places[i]))
	}
	return op
}

type toPlaces struct {
	numbering
	lookups sync.Pool
}

func (*toPlaces) Outputs() int { return 1 }

func (op *toPlaces) Apply(dst, src *pixel.Chunk) {
	scratch, _ := op.lookups.Get().(*lookup)
	defer op.lookups.Put(scratch)
	ids := src.Plane(0)
	places, left := scratch.lookUp(&op.numbering, ids)
	left.Keep(dst.Valid)
	for i := range left.All() {
		places[i] = op.of(int(ids[i]))
		if places[i] == 0 {
			dst.Valid.Clear(i)
		}
	}
	kernel.Widen(dst.Plane(0), places)
	dst.Count = dst.Valid.Count()
}

// ToIDs returns the operation that turns places into ids.
func (l Legend) ToIDs() pixel.Op {
	ids := toIDs{math.NaN()}
	for _, c := range l {
		ids = append(ids, float64(c.ID))
	}
	return ids
}

type toIDs []float64

func (toIDs) Outputs() int { return 1 }

func (ids toIDs) Apply(dst, src *pixel.Chunk) {
	out := dst.Plane(0)
	for i, place := range src.Plane(0) {
		if place := uint(int(place)); place < uint(len(ids)) { // an invalid pixel can hold anything
			out[i] = ids[place]
		}
	}
}
