package raster

import (
	"image"
	"slices"

	"pcraster/internal/ints"
	"pcraster/raster/grid"
	"pcraster/raster/pixel"
)

const (
	// A window is large enough to make the cost of a call and a commit small,
	// and small enough to stay in the last-level cache.
	preferredWindowBytes = 2 << 20
	// Committing a window's sums costs as much as summing a hundred pixels, so hundreds of bands need larger windows.
	windowPixelsPerBand = 4
	// maxWindowBytes bounds a window's input and output together.
	maxWindowBytes = 24 << 20
	// maxWindowPixels keeps a window's sums of 16-bit products exact in float64.
	maxWindowPixels = 1 << 21
)

// layout cuts the grid into windows and those into chunks. It depends on the
// data alone, never on threads or memory, and so do all results. A window's
// sides are multiples of grid.TileStep or span the grid, except that one as wide as
// the grid may have any height.
type layout struct {
	size, window image.Point
	sliceRows    int // of a window, read at a time
	chunk        int // pixels
	// staged is true where windows cut through blocks, which are then decoded ahead of the scan.
	staged bool
}

func (l layout) columns() int { return ints.CeilDiv(l.size.X, l.window.X) }

func (l layout) count() int { return l.columns() * ints.CeilDiv(l.size.Y, l.window.Y) }

// bounds returns the window of that index; they run in row order.
func (l layout) bounds(index int) image.Rectangle {
	corner := image.Pt(index%l.columns()*l.window.X, index/l.columns()*l.window.Y)
	return image.Rectangle{corner, corner.Add(l.window)}.Intersect(image.Rectangle{Max: l.size})
}

func (l layout) indexAt(p image.Point) int { return p.Y/l.window.Y*l.columns() + p.X/l.window.X }

// outputBytes is the most that a pixel of output is expected to take.
func (s *Stack) outputBytes() int { return max(4*len(s.selection.Bands), s.selection.OutputBytes) }

func (s *Stack) planLayout() layout {
	l := layout{size: s.Grid().Size, chunk: chunkPixels(s.outputBytes() / 4)}
	var block, divisor image.Point // the largest block, and what divides all that must be decoded
	for _, r := range s.reads {
		own := image.Pt(min(r.block.X, l.size.X), min(r.block.Y, l.size.Y))
		if r.isFlat() && own.X == l.size.X {
			own.Y = 1 // strips can be cut anywhere
		}
		if r.Warped {
			own = image.Pt(256, 256) // squares reach the fewest source blocks
		}
		if !r.isMask && !r.isOverlay {
			block = image.Pt(max(block.X, own.X), max(block.Y, own.Y))
			divisor = image.Pt(ints.GCD(divisor.X, own.X), ints.GCD(divisor.Y, own.Y))
		}
	}
	most := max(grid.TileStep*grid.TileStep, min(maxWindowPixels, maxWindowBytes/(s.pixelBytes()+s.outputBytes())))
	preferred := min(most, max(preferredWindowBytes/s.pixelBytes(), windowPixelsPerBand*len(s.selection.Bands)))
	l.window = chooseWindow(l.size, block, preferred, most)
	l.staged = slices.ContainsFunc(s.reads, l.wastes)
	// Blocks of several sizes, as in Sentinel-2, are staged fastest into windows that cut none lengthwise.
	if side := divisor.X; l.staged && side < block.X && side%128 == 0 && side*grid.TileStep <= most {
		l.window = image.Pt(side, min(l.size.Y, max(grid.TileStep, min(2*side, preferred/side)/grid.TileStep*grid.TileStep)))
	}
	l.staged = l.staged || l.suitsOneFileAtATime(s.reads)
	l.sliceRows = s.sliceRows(l.window)
	return l
}

// wastes reports whether reading window by window would decode much of a source more than once.
func (l layout) wastes(r *read) bool {
	repeats := func(size, window, step, shift int) float64 {
		if window >= size || window%step == 0 && shift%step == 0 {
			return 1
		}
		return 1 + float64(step-1)/float64(window)
	}
	step := r.step()
	// Stored masks are small, and the cache holds the blocks that windows cut.
	return r.Warped || !r.isMask && repeats(l.size.X, l.window.X, step.X, r.Shift.X)*repeats(l.size.Y, l.window.Y, step.Y, r.Shift.Y) > 1.1
}

// suitsOneFileAtATime reports whether the sources are better staged although windows cut none of their blocks.
func (l layout) suitsOneFileAtATime(reads []*read) bool {
	const mostHeld, fewWindows = 64 * mebibyte, 32
	var held int64
	for _, r := range reads {
		if r.isFlat() || r.source == nil {
			continue
		}
		// Decoding JPEG 2000 is nearly all of a job, and a few windows do not share it evenly.
		if held += r.handleBytes(); r.source.CodecBytes > 0 && l.count() <= fewWindows {
			return true
		}
	}
	return held > mostHeld && len(reads) > 1
}

// step is the least that can be read without waste: a block, or any pixel of a flat file.
func (r *read) step() image.Point {
	if r.isFlat() {
		return image.Pt(1, 1)
	}
	return r.block
}

// sliceRows is how many rows of a window are read from flat files at a time: all,
// unless a few rows that stay in the L2 cache make calls large enough.
func (s *Stack) sliceRows(window image.Point) int {
	const sliceBytes, callBytes = 256 << 10, 32 << 10
	if s.flatBytes == 0 {
		return window.Y
	}
	rows := ints.CeilDiv(sliceBytes, window.X*s.flatBytes)
	for _, r := range s.reads {
		if !r.isFlat() {
			continue
		}
		together := min(window.X, r.block.X) * r.pixelBytes()
		if r.source.Flat.IsByBand() {
			together /= len(r.bands)
		}
		rows = max(rows, ints.CeilDiv(callBytes, together))
	}
	// A slice ends in a part of a chunk, which for many bands costs nearly as much as a whole one.
	const manyBands, leastFill = 128, 0.9
	for chunk := chunkPixels(manyBands); len(s.selection.Bands) >= manyBands && float64(rows*window.X) < leastFill*float64(ints.RoundUp(rows*window.X, chunk)); {
		rows++
	}
	return min(rows, window.Y)
}

// chunkPixels keeps a chunk and what is made from it near the L1 cache for few
// bands, and near the L2 cache for many.
func chunkPixels(bands int) int { return max(512, min(pixel.MaxCapacity, 6144/bands&^63)) }

// chooseWindow returns whole blocks making about preferred pixels, or the part of a block that stays within most.
func chooseWindow(size, block image.Point, preferred, most int) image.Point {
	fits := func(w image.Point) bool { return w.X*w.Y <= most }
	clip := func(w image.Point) image.Point { return image.Pt(min(w.X, size.X), min(w.Y, size.Y)) }
	// Whole blocks that are whole tiles too.
	unit := clip(image.Pt(ints.LCM(block.X, grid.TileStep), ints.LCM(block.Y, grid.TileStep)))
	if !fits(unit) && block.X >= size.X && size.X <= most {
		rows := min(most/size.X, ints.RoundUp(ints.CeilDiv(preferred, size.X), block.Y))
		if rows >= block.Y {
			return clip(image.Pt(size.X, rows/block.Y*block.Y))
		}
		if rows < grid.TileStep {
			return image.Pt(size.X, rows)
		}
	}
	if !fits(unit) {
		unit = clip(image.Pt(ints.RoundUp(block.X, grid.TileStep), ints.RoundUp(block.Y, grid.TileStep)))
	}
	// A block that has to be cut may as well be cut to the best size.
	for cut := !fits(unit); !fits(unit) || cut && unit.Y > grid.TileStep && unit.X*unit.Y > preferred; {
		if unit.Y > grid.TileStep {
			unit.Y = ints.RoundUp(ints.CeilDiv(unit.Y, 2), grid.TileStep)
		} else {
			unit.X = ints.RoundUp(ints.CeilDiv(unit.X, 2), grid.TileStep)
		}
	}
	units := max(1, preferred/(unit.X*unit.Y))
	across := min(units, ints.CeilDiv(size.X, unit.X))
	return clip(image.Pt(across*unit.X, units/across*unit.Y))
}
