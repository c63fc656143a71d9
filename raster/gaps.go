package raster

import (
	"math"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Gaps lets pixels be valid that lack some bands. The zero value does not.
type Gaps struct {
	// Least is how many bands a pixel must have.
	Least int
	// Fill replaces the NaN that stand for what a chunk's valid pixels lack. If it is nil, sinks get the NaN.
	Fill func(*pixel.Chunk)
}

// SetGaps applies to the scans that follow, which count the pixels anew.
func (s *Stack) SetGaps(gaps Gaps) {
	s.gaps = gaps
	s.setRules(s.rules)
}

func (s *Stack) allowsGaps() bool { return s.gaps.Least > 0 }

// gapScreen is what a screen needs only where gaps are allowed.
type gapScreen struct {
	lacking []uint16     // by pixel, how many bands
	hidden  []pixel.Mask // by member, what its own input's masks hide
}

func newGapScreen(members, pixels int) gapScreen {
	g := gapScreen{lacking: make([]uint16, pixels)}
	for range members {
		g.hidden = append(g.hidden, pixel.NewMask(pixels))
	}
	return g
}

// showOnly applies an input's own mask, such as its alpha band or its clouds. That hides whole
// pixels, or where gaps are allowed only the input's bands: one date's cloud is no other's.
func (sc *screen) showOnly(kept pixel.Mask, belongs func(*member) bool) {
	if !sc.stack.allowsGaps() {
		sc.shown.Keep(kept)
		return
	}
	for i, m := range sc.stack.members {
		if belongs(m) {
			for w, word := range kept {
				sc.hidden[i][w] |= ^word
			}
		}
	}
}

// markGaps makes a band NaN where it is not valid, and counts that against each pixel if it is used.
func (sc *screen) markGaps(member int, plane []float64, valid pixel.Mask) {
	kernel.Blank(plane, valid, math.NaN())
	if sc.stack.rules.roles[member] != roleData {
		return
	}
	copy(sc.found, sc.shown)
	sc.found.Remove(valid)
	for i := range sc.found.All() {
		sc.lacking[i]++
	}
}

// admitGaps puts the pixels that have enough bands back into the joint sets.
func (sc *screen) admitGaps() {
	for i, lacking := range sc.lacking[:sc.chunk.Len] {
		switch has := sc.chunk.Bands - int(lacking); {
		case lacking == 0 || has == 0:
		case has < sc.stack.gaps.Least:
			sc.tally.Unfilled++
		default:
			sc.tally.Filled++
			sc.visible.Set(i)
			sc.declared.Set(i)
			sc.finite.Set(i)
			sc.measured.Set(i)
		}
	}
	clear(sc.lacking)
}
