package cube

import (
	"iter"
	"slices"

	"pcraster/internal/cf"
)

// box is a part of an array. Its values lie in the array's order, the last axis fastest.
type box struct{ start, count []int }

func wholeOf(v *cf.Variable) box {
	b := box{start: make([]int, len(v.Dimensions))}
	for _, d := range v.Dimensions {
		b.count = append(b.count, d.Size)
	}
	return b
}

func (b box) clone() box { return box{slices.Clone(b.start), slices.Clone(b.count)} }

func (b box) contains(other box) bool {
	for axis, start := range other.start {
		if start < b.start[axis] || start+other.count[axis] > b.start[axis]+b.count[axis] {
			return false
		}
	}
	return true
}

func (b box) values() int { return b.stride(-1) }

// stride is the number of values between neighbours along an axis.
func (b box) stride(axis int) int {
	stride := 1
	for _, n := range b.count[axis+1:] {
		stride *= n
	}
	return stride
}

// offset returns where the value at that index of the array lies in the box.
func (b box) offset(index []int) (offset int) {
	for axis, at := range index {
		offset = offset*b.count[axis] + at - b.start[axis]
	}
	return offset
}

// intersect needs boxes that overlap.
func (b box) intersect(other box) box {
	both := b.clone()
	for axis, start := range other.start {
		both.start[axis] = max(b.start[axis], start)
		both.count[axis] = min(b.start[axis]+b.count[axis], start+other.count[axis]) - both.start[axis]
	}
	return both
}

// cells visits the boxes of that size which b overlaps, of those that tile the array. They may reach beyond it.
func (b box) cells(size []int) iter.Seq[box] {
	return func(yield func(box) bool) {
		first := func(axis int) int { return b.start[axis] / size[axis] * size[axis] }
		cell := box{make([]int, len(size)), size}
		for axis := range size {
			cell.start[axis] = first(axis)
		}
		for axis := 0; axis >= 0 && yield(cell); {
			for axis = len(size) - 1; axis >= 0; axis-- {
				if cell.start[axis] += size[axis]; cell.start[axis] < b.start[axis]+b.count[axis] {
					break
				}
				cell.start[axis] = first(axis)
			}
		}
	}
}

// run is values that lie together in two boxes.
type run struct{ from, to, length int }

// runs visits the values that two boxes share, in the longest runs that there are.
func runs(from, to box) iter.Seq[run] {
	return func(yield func(run) bool) {
		both := from.intersect(to)
		axis := len(both.count) - 1
		for axis > 0 && both.count[axis] == from.count[axis] && both.count[axis] == to.count[axis] {
			axis--
		}
		length, starts := both.stride(axis-1), both.clone()
		for ; axis < len(starts.count); axis++ {
			starts.count[axis] = 1
		}
		for at := range starts.cells(slices.Repeat([]int{1}, len(both.count))) {
			if !yield(run{from.offset(at.start), to.offset(at.start), length}) {
				return
			}
		}
	}
}
