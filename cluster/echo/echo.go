// Package echo labels homogeneous fields as wholes: ECHO, by Kettig and Landgrebe 1976.
//
// The grid is cut into cells of 2 x 2 pixels. A cell is homogeneous if one class explains all its pixels. In scan order
// it joins the field above it or to its left, if one class for both is nearly as likely as a class for each. A field
// takes the class of the least summed cost, and the pixels of other cells keep their own.
//
// A field's class is known only at its last row. So a pass down the grid records which field each cell joined, and a
// pass up carries the classes back. Memory depends on the grid's width alone.
package echo

import (
	"image"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"pcraster/internal/ints"
	"pcraster/raster/focal"
)

// Classes describes the planes of costs that [Fields] takes: −2·ln(prior·density) for each class.
type Classes struct {
	IDs []float64
	// Floors are the costs at the classes' own means, and Freedom the degrees of freedom of what a cost adds to that.
	Floors  []float64
	Freedom int
}

const (
	// cellTail is the share of a class's own cells that are too far from its mean to count as homogeneous.
	cellTail = 0.001
	// joinLimit is −2·ln of the least likelihood ratio, 1e-4, at which a cell joins a field.
	joinLimit = 8 * math.Ln10
)

// Fields is a [pixel.Sink] for the costs of a whole grid, in windows of [Fields.StripRows] whole rows.
type Fields struct {
	Classes
	scratch   focal.Scratch
	size      image.Point
	columns   int     // of cells
	cellLimit float64 // for the summed squared Mahalanobis distances of a homogeneous cell

	// The fields of the last two rows of cells are numbered from 1. A number is free once a whole row has lacked it.
	fields []field
	free   []uint32
	above  []uint32 // the field of each cell of the last row, or 0
	row    int      // counts the rows of cells
}

type field struct {
	excess  []float64 // of each class's summed cost over the least
	class   int
	lastRow int
}

// New returns an empty sink for a grid of that size. It needs [ScratchBytes] of scratch space.
func New(scratch focal.Scratch, size image.Point, classes Classes) *Fields {
	columns := ints.CeilDiv(size.X, 2)
	return &Fields{
		Classes: classes, scratch: scratch, size: size, columns: columns,
		cellLimit: distuv.ChiSquared{K: float64(4 * classes.Freedom)}.Quantile(1 - cellTail),
		fields:    make([]field, 1), above: make([]uint32, columns),
	}
}

// Memory is the most that the open fields of a grid take, in bytes.
func Memory(size image.Point, classes int) int64 { return int64(size.X+1) * int64(8*classes+64) }

// StripRows is the height of the windows that the sink takes. It is even, and has no say in the result.
func (f *Fields) StripRows() int {
	const preferredCosts = 1 << 17
	return 2 * max(1, preferredCosts/(f.columns*len(f.IDs)))
}

// annex gives each homogeneous cell of the next row its field, and that field's class so far.
func (f *Fields) annex(r record, costs []float64) {
	f.row++
	var left uint32
	for column, above := range f.above {
		cell := costs[column*len(f.IDs):][:len(f.IDs)]
		if r.isWhole(column) {
			r.fields[column] = f.place(cell, above, left)
		}
		left = r.fields[column]
	}
	for column, number := range r.fields {
		if number > 0 {
			r.label(column, uint16(f.IDs[f.fields[number].class]))
		}
	}
	for _, number := range f.above {
		if number > 0 && f.fields[number].lastRow < f.row {
			f.free, f.fields[number].lastRow = append(f.free, number), f.row
		}
	}
	copy(f.above, r.fields)
}

// place returns the field that a cell joins or starts, or 0 if the cell is not homogeneous.
func (f *Fields) place(cell []float64, above, left uint32) (number uint32) {
	class, least := 0, cell[0]
	for k, cost := range cell {
		if cost < least {
			class, least = k, cost
		}
	}
	if !(least-4*f.Floors[class] <= f.cellLimit) {
		return 0
	}
	if left == above {
		left = 0
	}
	// The least cost of one class for both, less that of a class for each, is −2·ln of the likelihood ratio.
	limit := least + joinLimit
	for _, neighbour := range [2]uint32{above, left} {
		for k, excess := range f.fields[neighbour].excess { // field 0 has none
			if joint := excess + cell[k]; joint < limit {
				number, class, limit = neighbour, k, joint
			}
		}
	}
	if number > 0 {
		least = limit
	} else {
		number = f.start()
	}
	joined := &f.fields[number]
	for k, cost := range cell {
		joined.excess[k] = joined.excess[k] + cost - least
	}
	joined.class, joined.lastRow = class, f.row
	return number
}

// start returns the number of an empty field.
func (f *Fields) start() uint32 {
	last := len(f.free) - 1
	if last < 0 {
		f.fields = append(f.fields, field{excess: make([]float64, len(f.IDs))})
		return uint32(len(f.fields) - 1)
	}
	number := f.free[last]
	f.free = f.free[:last]
	clear(f.fields[number].excess)
	return number
}
