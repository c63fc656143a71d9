package classmap

import (
	"image"
	"math/bits"
	"slices"

	"pcraster/internal/kernel"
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

// run is a stretch of a row that has one class, or none.
type run struct {
	start int16
	class uint16
}

// tile finds the patches of a window, with one more column and row. So it shares a line of pixels with each
// neighbour, and any two pixels that touch are together in some tile. Nodata forms patches too, of class 0.
type tile struct {
	window image.Rectangle
	runs   []run // after each row's comes one of nodata, which marks where the last ends
	// starts has a bit for each pixel that starts a run, in so many words a row. before counts the runs before each word.
	starts, unlike []uint64
	before         []int32
	words          int
	patchOf        sets    // by run
	patches        []patch // their sizes leave out the further column and row
}

// label fills the tile from a block with a margin. A pixel's weight is by its row on a grid of that width.
func (t *tile) label(src *focal.Block[uint16], gridWidth int, weight func(row int) float64) {
	t.window, t.words = src.Window, kernel.Words(src.Window.Dx()+1)
	t.runs, t.starts, t.before, t.patchOf, t.patches = t.runs[:0], t.starts[:0], t.before[:0], t.patchOf[:0], t.patches[:0]
	width, height, plane := t.window.Dx(), t.window.Dy(), src.Plane(0)
	for y := range height + 1 {
		t.addRow(plane[src.Index(-1, y):])
		if y > 0 {
			t.joinToRowAbove(y, plane[src.Index(0, y-1):], plane[src.Index(0, y):])
		}
	}
	for y := range height + 1 {
		rowWeight, rowStart := 0.0, int64(t.window.Min.Y+y)*int64(gridWidth)+int64(t.window.Min.X)
		if y < height {
			rowWeight = weight(t.window.Min.Y + y)
		}
		// A run's parent comes before it, and so has its patch already.
		first, end := t.row(y)
		for i := first; i < end; i++ {
			r, p := t.runs[i], t.patchOf[t.patchOf[i]]
			if t.patchOf[i] == i {
				p = int32(len(t.patches))
				t.patches = append(t.patches, patch{first: rowStart + int64(r.start), class: r.class})
			}
			t.patchOf[i] = p
			t.patches[p].size += rowWeight * float64(min(int(t.runs[i+1].start), width)-int(r.start))
		}
	}
}

// runAt returns the run that holds a pixel.
func (t *tile) runAt(x, y int) int32 {
	w := y*t.words + x/kernel.Word
	return t.before[w] + int32(bits.OnesCount64(t.starts[w]<<(kernel.Word-1-x%kernel.Word))) - 1
}

// row returns the range of a row's runs.
func (t *tile) row(y int) (first, end int32) { return t.runAt(0, y), t.runAt(t.window.Dx(), y) + 1 }

// addRow takes a row's pixels from the one before its first on.
func (t *tile) addRow(pixels []uint16) {
	length, firstRun := t.window.Dx()+1, len(t.runs)
	t.starts = slices.Grow(t.starts, t.words)[:len(t.starts)+t.words]
	starts := t.starts[len(t.starts)-t.words:]
	kernel.Unequal(starts, pixels, pixels[1:])
	starts[0] |= 1
	starts[t.words-1] &= ^uint64(0) >> (t.words*kernel.Word - length)
	runs := t.runs
	for w, word := range starts {
		t.before = append(t.before, int32(len(runs)))
		for ; word != 0; word &= word - 1 {
			x := w*kernel.Word + bits.TrailingZeros64(word)
			runs = append(runs, run{int16(x), pixels[x+1]})
		}
	}
	t.runs = append(runs, run{start: int16(length)})
	t.patchOf = slices.Grow(t.patchOf, len(t.runs)-firstRun)[:len(t.runs)]
	for i := firstRun; i < len(t.patchOf); i++ {
		t.patchOf[i] = int32(i)
	}
}

// joinToRowAbove looks only at the columns in which a run of either row starts.
func (t *tile) joinToRowAbove(y int, above, below []uint16) {
	t.unlike = slices.Grow(t.unlike[:0], t.words)[:t.words]
	kernel.Unequal(t.unlike, above, below)
	for w, unlike := range t.unlike {
		upper, lower := t.starts[(y-1)*t.words+w], t.starts[y*t.words+w]
		i, j := t.before[(y-1)*t.words+w]-1, t.before[y*t.words+w]-1
		for word := (upper | lower) &^ unlike; word != 0; word &= word - 1 {
			upTo := word ^ (word - 1)
			t.patchOf.join(i+int32(bits.OnesCount64(upper&upTo)), j+int32(bits.OnesCount64(lower&upTo)))
		}
	}
}

// eachTouching visits the patches that share a side with a run of row y. Its own may be among them.
func (t *tile) eachTouching(i int32, y int, visit func(patch int32)) {
	start, last := int(t.runs[i].start), int(t.runs[i+1].start)-1
	if start > 0 {
		visit(t.patchOf[i-1])
	}
	if last < t.window.Dx() {
		visit(t.patchOf[i+1])
	}
	for _, next := range [2]int{y - 1, y + 1} {
		if next >= 0 && next <= t.window.Dy() {
			for _, p := range t.patchOf[t.runAt(start, next) : t.runAt(last, next)+1] {
				visit(p)
			}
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
	at := func(side, along, x, y int) {
		if i := t.runAt(x, y); t.runs[i].class != 0 {
			visit(side, along, t.patchOf[i])
		}
	}
	for x := range width + 1 {
		at(top, x, x, 0)
		at(bottom, x, x, height)
	}
	for y := range height + 1 {
		at(left, y, 0, y)
		at(right, y, width, y)
	}
}

// paint gives a run of row y another class, in a copy of the window.
func (t *tile) paint(dst *focal.Block[uint16], i int32, y int, class uint16) {
	if y < t.window.Dy() {
		row := dst.Row(0, y)
		for x := int(t.runs[i].start); x < min(int(t.runs[i+1].start), len(row)); x++ {
			row[x] = class
		}
	}
}
