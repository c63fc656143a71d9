package classmap

import (
	"math"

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

// ToPlaces returns the operation that gives the pixels of each class the place at its index.
// A place of 0 makes them invalid.
func (l Legend) ToPlaces(places []int) pixel.Op {
	op := &toPlaces{}
	for i, c := range l {
		op.set(c.ID, uint16(places[i]))
	}
	return op
}

type toPlaces struct{ numbering }

func (*toPlaces) Outputs() int { return 1 }

func (op *toPlaces) Apply(dst, src *pixel.Chunk) {
	places := dst.Plane(0)
	for i, id := range src.Plane(0) {
		place := op.of(int(id))
		places[i] = float64(place)
		if place == 0 {
			dst.Valid.Clear(i)
		}
	}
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
