package forest

import (
	"slices"

	"pcraster/internal/kernel"
)

// cellsPerCut makes it rare that a value shares its cell with a cut.
const cellsPerCut = 32

// ranker counts the cuts of a band that lie below a value. A table over equal cells mostly spares it the search.
type ranker struct {
	cuts          []float64
	origin, scale float64
	last          float64  // cell
	before        []uint16 // for each cell, the cuts in earlier ones
}

func newRanker(cuts []float64) ranker {
	cells := cellsPerCut*len(cuts) + 3
	r := ranker{cuts: cuts, last: float64(cells - 1), before: make([]uint16, cells+1)}
	if len(cuts) > 1 { // the first and last cells are left for the values beyond the cuts
		r.scale = min(float64(cells-4)/(cuts[len(cuts)-1]-cuts[0]), 1e100)
		r.origin = cuts[0] - 1.5/r.scale
	}
	for _, cut := range cuts {
		r.before[r.cell(cut)+1]++
	}
	for cell := range cells {
		r.before[cell+1] += r.before[cell]
	}
	return r
}

// cell never falls as the value rises, which is all that makes ranks exact. NaN gets the first.
func (r *ranker) cell(value float64) int {
	place := (value - r.origin) * r.scale
	if !(place > 0) {
		return 0
	}
	if place > r.last {
		return int(r.last)
	}
	return int(place)
}

func (r *ranker) rank(value float64) int {
	cell := r.cell(value)
	from, to := int(r.before[cell]), int(r.before[cell+1])
	if from == to {
		return from
	}
	more, _ := slices.BinarySearch(r.cuts[from:to], value)
	return from + more
}

// fill sets below[i] to the pixels whose values are at most cut i.
func (r *ranker) fill(below []kernel.Set, values []float64) {
	if len(r.cuts) == 0 {
		return
	}
	clear(below)
	for i, value := range values {
		below[r.rank(value)][uint(i)/kernel.Word] |= 1 << (uint(i) % kernel.Word)
	}
	kernel.Accumulate(below)
}
