package raster

import (
	"math"
	"slices"

	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// fillScreen is what a screen needs to gather the evidence about undeclared fill, and to drop it.
type fillScreen struct {
	// surveying is true until a whole scan has given the evidence.
	surveying bool
	// hasHoles says that the last band screened had invalid pixels, as the next one then probably has.
	hasHoles bool
	searched []bool       // by member
	scenesOf [][]int      // by member: the scenes whose black pixels it helps to find
	black    []pixel.Mask // by scene: the pixels that are 0 in all its bands so far; nil if they do not matter
}

func (s *Stack) newFillScreen(pixels int) fillScreen {
	f := fillScreen{
		surveying: s.tally == nil,
		searched:  make([]bool, len(s.members)),
		scenesOf:  make([][]int, len(s.members)),
		black:     make([]pixel.Mask, len(s.scenes)),
	}
	for n, sc := range s.scenes {
		for _, i := range sc.members {
			f.searched[i] = true
		}
		used := sc.withRole(s.rules.roles, roleData, roleOperand)
		if len(used) < 2 || !f.surveying && !s.rules.fill.black[n] {
			continue
		}
		f.black[n] = pixel.NewMask(pixels)
		for _, i := range used {
			f.scenesOf[i] = append(f.scenesOf[i], n)
		}
	}
	return f
}

func (f *fillScreen) startChunk(pixels int) {
	for n := range f.black {
		if f.black[n] != nil {
			f.black[n].Fill(pixels)
		}
	}
}

var unbounded = source.Span{Lo: math.Inf(-1), Hi: math.Inf(1)}

// bounds returns a span that holds all shown values of a plane. Most lie between the band's known
// ends, and the one pass that shows it then takes the place of the tests for nodata and NaN too.
func (sc *screen) bounds(member int, plane []float64) source.Span {
	if !sc.surveying || !sc.searched[member] || sc.hasHoles {
		return unbounded
	}
	lo, hi := sc.tally.members[member].ends.Inner()
	if !sc.within(plane, lo, hi).Covers(sc.shown) {
		return unbounded
	}
	return source.Span{Lo: lo, Hi: hi}
}

// survey looks at the pixels of a band that its declarations leave valid, whatever is taken for fill so far.
func (sc *screen) survey(member int, plane []float64, valid pixel.Mask, held source.Span) {
	if sc.surveying && sc.searched[member] && held == unbounded && !valid.IsEmpty() {
		sc.tally.members[member].ends.Add(plane, valid, [2]pixel.Mask{sc.found, sc.spareMask})
	}
	for _, n := range sc.scenesOf[member] {
		black := sc.black[n]
		if !held.Overlaps(source.Span{}) {
			clear(black)
			continue
		}
		black.Keep(valid)
		if !black.IsEmpty() {
			black.Keep(sc.within(plane, 0, 0))
		}
	}
}

// screenBlack counts each scene's black pixels, and drops those that are fill.
func (sc *screen) screenBlack() {
	for n, black := range sc.black {
		if black.IsEmpty() {
			continue
		}
		seen := &sc.tally.black[n]
		seen.Count += int64(black.Count())
		seen.AtCorner = seen.AtCorner || sc.stack.seesCorners && sc.hasCorner(black)
		if !sc.stack.rules.fill.black[n] {
			continue
		}
		sc.measured.Remove(black)
		if sc.stack.allowsGaps() {
			sc.markBlackGaps(n)
		}
	}
}

// hasCorner reports whether a corner of the grid is among those pixels of the chunk.
func (sc *screen) hasCorner(pixels pixel.Mask) bool {
	c := sc.chunk
	for _, corner := range cornersOf(sc.stack.plan.Size) {
		at := corner.Sub(c.Window.Min)
		i := at.Y*c.Window.Dx() + at.X - c.Offset
		if corner.In(c.Window) && 0 <= i && i < c.Len && pixels.Has(i) {
			return true
		}
	}
	return false
}

// markBlackGaps makes one scene's collar a gap, which the other scenes can fill.
func (sc *screen) markBlackGaps(scene int) {
	for member, scenes := range sc.scenesOf {
		if slices.Contains(scenes, scene) {
			values := sc.plane(member)
			collar := sc.within(values, 0, 0) // not what is a gap already
			collar.Keep(sc.black[scene])
			copy(sc.inBand, collar.Invert())
			sc.markGaps(member, values, sc.inBand)
		}
	}
}
