package raster

import (
	"image"
	"math"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// screen fills chunks and decides which of their pixels are valid: the one
// validity rule. Each worker has its own for the length of a scan.
type screen struct {
	*unpacker
	gapScreen
	fillScreen
	stack *Stack
	chunk *pixel.Chunk
	tally *tally
	// used are the layers of the chunk's planes.
	used  []*layer
	tests []valueTest // by member
	// fitting applies the masks that are for the fit only.
	fitting bool

	spare      []float64 // a plane for what is not in the chunk
	bitScratch []byte
	// Sets of the chunk's pixels.
	shown, visible, declared, finite, measured, inBand, found, spareMask pixel.Mask
}

func (s *Stack) newScreen(fitting bool) *screen {
	n := s.layout.chunk
	sc := &screen{
		unpacker: newUnpacker(n), stack: s, tally: s.newTally(), spare: kernel.Aligned[float64](n),
		fillScreen: s.newFillScreen(n), fitting: fitting, bitScratch: kernel.Aligned[byte](8 * n),
	}
	if s.allowsGaps() {
		sc.gapScreen = newGapScreen(len(s.members), n)
	}
	for _, m := range sc.masks() {
		*m = pixel.NewMask(n)
	}
	for i, m := range s.members {
		if s.rules.roles[i] == roleData {
			sc.used = append(sc.used, m.values)
		}
		sc.tests = append(sc.tests, m.valueTest())
	}
	sc.chunk = pixel.NewChunk(len(sc.used), n)
	for range s.planes {
		sc.chunk.Extra = append(sc.chunk.Extra, kernel.Aligned[float64](n))
	}
	return sc
}

func (sc *screen) masks() [8]*pixel.Mask {
	return [...]*pixel.Mask{&sc.shown, &sc.visible, &sc.declared, &sc.finite, &sc.measured, &sc.inBand, &sc.found, &sc.spareMask}
}

// feed passes some rows of a window to the part, chunk by chunk, and returns how many pixels are valid.
// flat holds those rows of the flat reads, and decoded the whole window of the others.
func (sc *screen) feed(flat, decoded []byte, window, rows image.Rectangle, known coverage, part pixel.Part) (valid int) {
	c, pixels := sc.chunk, rows.Dx()*rows.Dy()
	for start := 0; start < pixels; start += c.Capacity() {
		c.Window, c.Offset = window, (rows.Min.Y-window.Min.Y)*window.Dx()+start
		sc.moveTo(run{flat, pixels, start}, run{decoded, window.Dx() * window.Dy(), c.Offset}, min(c.Capacity(), pixels-start))
		if known == allValid && !sc.stack.allowsGaps() {
			sc.unpackAll(c, sc.used)
		} else {
			sc.unpackAndScreen()
		}
		if valid += c.Count; sc.fitting {
			sc.applyFilters(c.Valid, true)
			c.Count = c.Valid.Count()
		}
		sc.tally.passed += int64(c.Count)
		sc.fillPlanes()
		part.Add(c)
	}
	return valid
}

// moveTo starts a chunk of so many pixels, all valid.
func (sc *screen) moveTo(flat, decoded run, count int) {
	sc.chunk.Len = count
	sc.chunk.Valid.Fill(count)
	sc.setRun(flat, decoded, count)
	for _, m := range sc.masks() {
		*m = (*m)[:len(sc.chunk.Valid)]
	}
}

func (sc *screen) unpackAndScreen() {
	c, s := sc.chunk, sc.stack
	for _, m := range sc.masks() {
		m.Fill(c.Len)
	}
	sc.startChunk(c.Len)
	sc.applyMasks()
	copy(sc.visible, sc.shown)
	shown, plane := sc.shown.Count(), 0
	for i, m := range s.members {
		switch s.rules.roles[i] {
		case roleData:
			sc.unpack(c.Plane(plane), m.values)
			sc.screenBand(i, c.Plane(plane), shown, true)
			plane++
		case roleEmpty:
			sc.screenBand(i, sc.unpackSpare(m.values), shown, false)
		}
	}
	sc.screenBlack()
	if s.allowsGaps() {
		sc.admitGaps()
	}
	c.Count = c.Len
	census := &sc.tally.Census
	census.Masked += sc.keep(sc.visible)
	census.NoData += sc.keep(sc.declared)
	census.NonFinite += sc.keep(sc.finite)
	census.Fill += sc.keep(sc.measured)
	census.Total += int64(c.Len)
	census.Valid += int64(c.Count)
	if s.gaps.Fill != nil && c.Count > 0 {
		s.gaps.Fill(c)
	}
}

// keep narrows the chunk's valid pixels to those in m, and returns how many that dropped.
func (sc *screen) keep(m pixel.Mask) int64 {
	c, before := sc.chunk, sc.chunk.Count
	c.Valid.Keep(m)
	c.Count = c.Valid.Count()
	return int64(before - c.Count)
}

func (sc *screen) unpackSpare(l *layer) []float64 {
	plane := sc.spare[:sc.chunk.Padded()]
	sc.unpack(plane, l)
	return plane
}

// within returns the pixels whose value is in lo..hi. The result lasts until the next call.
func (sc *screen) within(plane []float64, lo, hi float64) pixel.Mask {
	kernel.Within(sc.found, plane, lo, hi)
	return sc.found
}

func (sc *screen) positive(plane []float64) pixel.Mask {
	return sc.within(plane, math.SmallestNonzeroFloat64, math.MaxFloat64)
}

// applyMasks narrows shown by all masks and alpha bands, and gathers the evidence about the latter.
func (sc *screen) applyMasks() {
	for _, hidden := range sc.hidden {
		clear(hidden)
	}
	sc.applyFilters(sc.shown, false)
	for _, mask := range sc.stack.masks {
		sc.showOnly(sc.positive(sc.unpackSpare(mask)), func(m *member) bool { return sc.stack.sourceOf(m) == mask.read.source })
	}
	for i, m := range sc.stack.members {
		if !m.mayBeMask || m.excluded != "" || m.isMixed() {
			continue
		}
		alpha := sc.unpackAlpha(m)
		clear(alpha[sc.chunk.Len:])
		opaque := sc.positive(alpha)
		if sc.stack.rules.roles[i] == roleMask {
			sc.showOnly(opaque, func(other *member) bool { return sc.stack.sourceOf(other) == sc.stack.sourceOf(m) })
		}
		if seen := (memberTally{nonzero: int64(opaque.Count())}); seen.nonzero > 0 {
			kernel.Blank(alpha, opaque, 0)
			seen.maximum = kernel.Centre(alpha, alpha, 0).Max
			seen.atMaximum = int64(sc.within(alpha, seen.maximum, seen.maximum).Count())
			sc.tally.members[i].add(seen)
		}
	}
}

// unpackAlpha gives 0 where a warp found no pixel. The warper writes the band's nodata value there, which would pass for opaque.
func (sc *screen) unpackAlpha(m *member) []float64 {
	if m.footprint == nil {
		return sc.unpackSpare(m.values)
	}
	covered := sc.positive(sc.unpackSpare(m.footprint))
	alpha := sc.unpackSpare(m.values)
	kernel.Blank(alpha, covered, 0)
	return alpha
}

// screenBand counts a member's valid pixels and, if it is used, removes its invalid ones from the joint sets.
func (sc *screen) screenBand(member int, plane []float64, shown int, used bool) {
	test, m := sc.tests[member], sc.stack.members[member]
	valid, narrowed := sc.inBand, false
	drop := func(invalid, joint pixel.Mask) {
		if invalid.IsEmpty() {
			return
		}
		if !narrowed {
			copy(valid, sc.shown)
			narrowed = true
		}
		if valid.Remove(invalid); used {
			joint.Remove(invalid)
		}
	}
	held := sc.bounds(member, plane)
	for _, invalid := range test.invalid {
		if held.overlaps(invalid) {
			drop(sc.within(plane, invalid.lo, invalid.hi), sc.declared)
		}
	}
	if test.isFloat && held == unbounded {
		notFinite := sc.within(plane, -math.MaxFloat64, math.MaxFloat64).Invert()
		if drop(notFinite, sc.finite); test.nanIsNoData && !notFinite.IsEmpty() {
			drop(sc.within(plane, math.Inf(-1), math.Inf(1)).Invert(), sc.declared)
		}
	}
	if sc.stack.allowsGaps() {
		drop(sc.hidden[member], sc.visible)
	}
	if m.ownMask != nil {
		drop(sc.within(sc.unpackSpare(m.ownMask), 0, 0), sc.visible)
	}
	if m.footprint != nil {
		drop(sc.within(sc.unpackSpare(m.footprint), 0, 0), sc.declared)
	}
	if narrowed {
		sc.survey(member, plane, valid, held)
	} else {
		sc.survey(member, plane, sc.shown, held)
	}
	sc.hasHoles = narrowed
	for _, value := range sc.stack.rules.fill.values[member] {
		drop(sc.within(plane, value, value), sc.measured)
	}
	if narrowed {
		shown = valid.Count()
	}
	if narrowed && used && sc.stack.allowsGaps() {
		sc.markGaps(plane, valid)
	}
	sc.tally.members[member].valid += int64(shown)
}
