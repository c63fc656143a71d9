package classmap

import (
	"image"

	"pcraster/raster/focal"
)

// patch is pixels of one class that are joined along their sides.
type patch struct {
	size  float64
	first int64 // the index on the grid of its first pixel
	class uint16
}

// outranks orders patches by size, and equal ones by their place. Any patch outranks the zero value.
func (p patch) outranks(q patch) bool {
	return p.size > q.size || p.size == q.size && p.first < q.first
}

// sets is a disjoint-set forest, in which a set's root is its lowest member.
type sets []int32

func (s sets) root(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s sets) join(i, j int32) {
	i, j = s.root(i), s.root(j)
	s[max(i, j)] = min(i, j)
}

// run is a stretch of a row that has one class.
type run struct {
	start, end int16
	class      uint16
}

// tile finds the patches of a window, with one more column and row. So it shares a line of pixels with each
// neighbour, and any two pixels that touch are together in some tile.
type tile struct {
	window  image.Rectangle
	runs    []run
	rows    []int32 // the first run of each row, and the count of all
	patchOf sets    // by run
	patches []patch // their sizes leave out the further column and row
	// touching has the pairs of runs that are of different classes and share a side.
	touching [][2]int32
}

// label fills the tile from a block with a margin. A pixel's weight is by its row on a grid of that width.
func (t *tile) label(src *focal.Block[uint16], gridWidth int, weight func(row int) float64) {
	t.window, t.runs, t.rows = src.Window, t.runs[:0], append(t.rows[:0], 0)
	t.patchOf, t.patches, t.touching = t.patchOf[:0], t.patches[:0], t.touching[:0]
	width, height := t.window.Dx(), t.window.Dy()
	for y := range height + 1 {
		t.addRow(src.Plane(0)[src.Index(0, y):][:width+1])
		if y > 0 {
			t.joinToRowAbove(y)
		}
	}
	for y := range height + 1 {
		rowWeight, rowStart := 0.0, int64(t.window.Min.Y+y)*int64(gridWidth)+int64(t.window.Min.X)
		if y < height {
			rowWeight = weight(t.window.Min.Y + y)
		}
		// A run's parent comes before it, and so has its patch already.
		for i := t.rows[y]; i < t.rows[y+1]; i++ {
			r := t.runs[i]
			if parent := t.patchOf[i]; parent != i {
				t.patchOf[i] = t.patchOf[parent]
			} else {
				t.patchOf[i] = int32(len(t.patches))
				t.patches = append(t.patches, patch{first: rowStart + int64(r.start), class: r.class})
			}
			t.patches[t.patchOf[i]].size += rowWeight * float64(min(int(r.end), width)-int(r.start))
		}
	}
}

func (t *tile) addRow(row []uint16) {
	for start, end := 0, 0; start < len(row); start = end {
		class := row[start]
		for end < len(row) && row[end] == class {
			end++
		}
		if class == 0 {
			continue
		}
		i := int32(len(t.runs))
		if start > 0 && row[start-1] != 0 {
			t.touching = append(t.touching, [2]int32{i - 1, i})
		}
		t.runs, t.patchOf = append(t.runs, run{int16(start), int16(end), class}), append(t.patchOf, i)
	}
	t.rows = append(t.rows, int32(len(t.runs)))
}

func (t *tile) joinToRowAbove(y int) {
	for i, j := t.rows[y-1], t.rows[y]; i < t.rows[y] && j < t.rows[y+1]; {
		above, below := t.runs[i], t.runs[j]
		switch {
		case above.end <= below.start || below.end <= above.start:
		case above.class == below.class:
			t.patchOf.join(i, j)
		default:
			t.touching = append(t.touching, [2]int32{i, j})
		}
		if above.end <= below.end {
			i++
		}
		if below.end <= above.end {
			j++
		}
	}
}

// The sides of a tile.
const (
	top = iota
	left
	bottom
	right
)

// eachOnBorder visits the pixels along the tile's sides that have a class, always in the same order.
func (t *tile) eachOnBorder(visit func(side, along int, patch int32)) {
	width, height := t.window.Dx(), t.window.Dy()
	visitRow := func(side, y int) {
		for i := t.rows[y]; i < t.rows[y+1]; i++ {
			for x := t.runs[i].start; x < t.runs[i].end; x++ {
				visit(side, int(x), t.patchOf[i])
			}
		}
	}
	visitRow(top, 0)
	visitRow(bottom, height)
	for y := range height + 1 {
		first, last := t.rows[y], t.rows[y+1]-1
		if first <= last && t.runs[first].start == 0 {
			visit(left, y, t.patchOf[first])
		}
		if first <= last && int(t.runs[last].end) > width {
			visit(right, y, t.patchOf[last])
		}
	}
}

// paint changes a copy of the window, so that each patch has its new class.
func (t *tile) paint(dst *focal.Block[uint16], classes []uint16) {
	for y := range t.window.Dy() {
		row := dst.Row(0, y)
		for i := t.rows[y]; i < t.rows[y+1]; i++ {
			r, class := t.runs[i], classes[t.patchOf[i]]
			for x := int(r.start); class != r.class && x < min(int(r.end), len(row)); x++ {
				row[x] = class
			}
		}
	}
}
