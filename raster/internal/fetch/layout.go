package fetch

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
	tileStep        = grid.TileStep
)

// Layout cuts the grid into windows and those into chunks. It depends on the data alone, never on
// threads or memory, and so do all results. A window's sides are multiples of [grid.TileStep] or
// span the grid, except that one as wide as the grid may have any height.
type Layout struct {
	pixel.Windows
	SliceRows int // of a window, read from flat files at a time
	Chunk     int // pixels
	// Staged is true where the sources are best decoded ahead of the scan; see [Plan.Stage].
	Staged bool
}

func (p *Plan) chooseLayout(bands, outputBytes int) {
	p.Chunk = chunkPixels(outputBytes / 4)
	if p.supply != nil {
		p.Window = p.supply.Window
		p.SliceRows = p.chooseSliceRows(bands)
		return
	}
	var block image.Point // the largest
	side := 0             // what divides the width of all blocks
	for _, r := range p.Reads {
		own := within(r.block, p.Size)
		if r.IsFlat() && own.X == p.Size.X {
			own.Y = 1 // strips can be cut anywhere
		} else if r.Warped {
			own = image.Pt(256, 256) // squares reach the fewest source blocks
		}
		if !r.isMask && !r.IsOverlay {
			block, side = image.Pt(max(block.X, own.X), max(block.Y, own.Y)), ints.GCD(side, own.X)
		}
	}
	pixelBytes := p.flatBytes + p.decodedBytes
	most := max(tileStep*tileStep, min(maxWindowPixels, maxWindowBytes/(pixelBytes+outputBytes)))
	preferred := min(most, max(preferredWindowBytes/pixelBytes, windowPixelsPerBand*bands))
	p.Window = chooseWindow(p.Size, block, preferred, most)
	p.Staged = slices.ContainsFunc(p.Reads, p.decodesTwice)
	// Blocks of several sizes, as in Sentinel-2, are staged fastest into windows that cut none lengthwise.
	if p.Staged && side < block.X && side%128 == 0 && side*tileStep <= most {
		p.Window = image.Pt(side, min(p.Size.Y, max(tileStep, min(2*side, preferred/side)/tileStep*tileStep)))
	}
	p.Staged = p.Staged || p.suitsOneFileAtATime()
	p.SliceRows = p.chooseSliceRows(bands)
}

// decodesTwice reports whether reading window by window would decode much of a source more than once.
func (l Layout) decodesTwice(r *Read) bool {
	repeats := func(size, window, step, shift int) float64 {
		if window >= size || window%step == 0 && shift%step == 0 {
			return 1
		}
		return 1 + float64(step-1)/float64(window)
	}
	across, down := repeats(l.Size.X, l.Window.X, r.block.X, r.lead.X), repeats(l.Size.Y, l.Window.Y, r.block.Y, r.lead.Y)
	// Stored masks are small, and the cache holds the blocks that windows cut.
	return r.Warped || !r.isMask && !r.IsFlat() && !r.isPlainCube() && across*down > 1.1
}

// suitsOneFileAtATime reports whether the sources are better staged although windows cut none of their blocks.
func (p *Plan) suitsOneFileAtATime() bool {
	const mostHeld, fewWindows = 64 << 20, 32
	var held int64
	for _, r := range p.Reads {
		if !r.isDecoded() {
			continue
		}
		if r.Source.CodecBytes > 0 && p.Count() <= fewWindows { // a few windows do not share a slow codec's work evenly
			return true
		}
		held += r.handleBytes()
	}
	return held > mostHeld && len(p.Reads) > 1
}

// chooseSliceRows takes all rows of a window, unless a few that stay in the L2 cache make calls large enough.
func (p *Plan) chooseSliceRows(bands int) int {
	const sliceBytes, callBytes = 256 << 10, 32 << 10
	if p.flatBytes == 0 {
		return p.Window.Y
	}
	rows := ints.CeilDiv(sliceBytes, p.Window.X*p.flatBytes)
	for _, r := range p.Reads {
		if !r.IsFlat() {
			continue
		}
		if c := r.cube(); c != nil {
			rows = max(rows, c.RowsTogether(p.Window.X, callBytes))
			continue
		}
		together := min(p.Window.X, r.block.X) * r.pixelBytes()
		if r.Source.Flat.IsByBand() {
			together /= len(r.Bands)
		}
		rows = max(rows, ints.CeilDiv(callBytes, together))
	}
	// A slice ends in a part of a chunk, which for many bands costs nearly as much as a whole one.
	const manyBands, leastFill = 128, 0.9
	padded := func(pixels int) float64 { return float64(ints.RoundUp(pixels, chunkPixels(manyBands))) }
	for bands >= manyBands && float64(rows*p.Window.X) < leastFill*padded(rows*p.Window.X) {
		rows++
	}
	return min(rows, p.Window.Y)
}

// chooseWindow returns whole blocks making about preferred pixels, or the part of a block that stays within most.
func chooseWindow(size, block image.Point, preferred, most int) image.Point {
	// Whole blocks that are whole tiles too.
	unit := within(image.Pt(ints.LCM(block.X, tileStep), ints.LCM(block.Y, tileStep)), size)
	if area(unit) > most && block.X >= size.X && size.X <= most {
		rows := min(most/size.X, ints.RoundUp(ints.CeilDiv(preferred, size.X), block.Y))
		if rows >= block.Y {
			return within(image.Pt(size.X, rows/block.Y*block.Y), size)
		}
		if rows < tileStep {
			return image.Pt(size.X, rows)
		}
	}
	if area(unit) > most {
		unit = within(roundUp(block, image.Pt(tileStep, tileStep)), size)
	}
	// A block that has to be cut may as well be cut to the best size.
	for cut := area(unit) > most; area(unit) > most || cut && unit.Y > tileStep && area(unit) > preferred; {
		if unit.Y > tileStep {
			unit.Y = ints.RoundUp(ints.CeilDiv(unit.Y, 2), tileStep)
		} else {
			unit.X = ints.RoundUp(ints.CeilDiv(unit.X, 2), tileStep)
		}
	}
	units := max(1, preferred/area(unit))
	across := min(units, ints.CeilDiv(size.X, unit.X))
	return within(image.Pt(across*unit.X, units/across*unit.Y), size)
}

// chunkPixels keeps a chunk and what is made from it near the L1 cache for few bands, and near the L2 cache for many.
func chunkPixels(bands int) int { return max(512, min(pixel.MaxCapacity, 6144/bands&^63)) }
