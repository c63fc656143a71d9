package raster

import (
	"image"
	"math"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/pixel"
)

// screen fills chunks and decides which of their pixels are valid: the one
// validity rule. Each worker has its own for the length of a scan.
type screen struct {
	*fetch.Reader
	gapScreen
	fillScreen
	computeScreen
	stack *Stack
	chunk *pixel.Chunk
	tally *tally
	// planeOf is each member's plane in the chunk, or -1. Those of operands come after the chunk's bands.
	planeOf []int
	tests   []valueTest // by member
	// fitting applies the masks that are for the fit only.
	fitting bool

	spare      []float64 // a plane for what is not in the chunk
	bitScratch []byte
	// Sets of the chunk's pixels.
	shown, visible, declared, finite, measured, inBand, found, spareMask pixel.Mask
}

func (s *Stack) newScreen(reader *fetch.Reader, fitting bool) *screen {
	n := s.plan.Chunk
	sc := &screen{
		Reader: reader, stack: s, tally: s.newTally(), fillScreen: s.newFillScreen(n), computeScreen: s.newComputeScreen(n),
		spare: kernel.Aligned[float64](n), bitScratch: kernel.Aligned[byte](8 * n),
		fitting: fitting && slices.ContainsFunc(s.filters, func(f filter) bool { return f.FitOnly }),
	}
	if s.allowsGaps() {
		sc.gapScreen = newGapScreen(len(s.members), n)
	}
	for _, m := range sc.masks() {
		*m = pixel.NewMask(n)
	}
	sc.tests, sc.planeOf = lists.Map(s.members, (*member).valueTest), slices.Repeat([]int{-1}, len(s.members))
	inChunk := append(placesOf(s.rules.roles, roleData), placesOf(s.rules.roles, roleOperand)...)
	for plane, member := range inChunk {
		sc.planeOf[member] = plane
	}
	sc.chunk = pixel.NewChunk(len(inChunk), n)
	sc.chunk.Bands = len(s.Bands())
	for range s.planes {
		sc.chunk.Extra = append(sc.chunk.Extra, kernel.Aligned[float64](n))
	}
	return sc
}

func (sc *screen) masks() [8]*pixel.Mask {
	return [...]*pixel.Mask{&sc.shown, &sc.visible, &sc.declared, &sc.finite, &sc.measured, &sc.inBand, &sc.found, &sc.spareMask}
}

// process passes the window of that index to the part, unless it is known to have no valid pixel.
func (sc *screen) process(index int, part pixel.Part) error {
	plan, cover := sc.stack.plan, &sc.stack.cover[index]
	defer plan.Store.Release(index)
	if *cover == allInvalid && !sc.stack.selection.EveryWindow {
		return nil
	}
	if m := sc.stack.mosaic; m != nil && m.tilesAt(plan.Bounds(index)) == nil {
		pixels := int64(plan.Bounds(index).Dx() * plan.Bounds(index).Dy())
		sc.tally.Add(pixel.Census{Total: pixels, NoData: pixels})
		*cover = allInvalid
		return nil
	}
	fresh, hidden, err := sc.Decode(index, sc.hidesAll)
	if err != nil {
		return err
	}
	window, valid := plan.Bounds(index), 0
	for top := window.Min.Y; top < window.Max.Y && !hidden; top += plan.SliceRows {
		rows := image.Rect(window.Min.X, top, window.Max.X, top+plan.SliceRows).Intersect(window)
		if err = sc.Slice(rows); err != nil {
			return err
		}
		valid += sc.feed(window, rows, *cover, part)
	}
	if sc.stack.needs.Rescans && fresh != nil && valid > 0 {
		plan.Store.Put(index, fresh)
	}
	*cover = coverageOf(valid, window.Dx()*window.Dy())
	return nil
}

// feed passes some rows of a window to the part, chunk by chunk, and returns how many pixels are valid.
func (sc *screen) feed(window, rows image.Rectangle, known coverage, part pixel.Part) (valid int) {
	c, end := sc.chunk, (rows.Max.Y-window.Min.Y)*window.Dx()
	for start := (rows.Min.Y - window.Min.Y) * window.Dx(); start < end; start += c.Capacity() {
		sc.moveTo(window, start, end)
		if known == allValid && !sc.stack.allowsGaps() {
			sc.unpackAll()
		} else {
			sc.unpackAndScreen()
		}
		valid += c.Count
		if sc.fitting {
			sc.applyFilters(c.Valid, true)
			c.Count = c.Valid.Count()
		}
		sc.tally.passed += int64(c.Count)
		sc.fillPlanes()
		part.Add(c)
	}
	return valid
}

// moveTo starts a chunk, all valid, of as many of a window's pixels from start up to end as it holds.
func (sc *screen) moveTo(window image.Rectangle, start, end int) {
	c, count := sc.chunk, min(sc.chunk.Capacity(), end-start)
	c.Window, c.Offset, c.Len, c.Count = window, start, count, count
	c.Valid.Fill(count)
	sc.Seek(start, count)
	for _, m := range sc.masks() {
		*m = (*m)[:len(c.Valid)]
	}
}

// plane returns a member's plane in the chunk, or else the spare one.
func (sc *screen) plane(member int) []float64 {
	if sc.planeOf[member] < 0 {
		return sc.spare[:sc.chunk.Padded()]
	}
	return sc.chunk.Plane(sc.planeOf[member])
}

// unpackAll fills a chunk whose pixels are known to be valid.
func (sc *screen) unpackAll() {
	for i, m := range sc.stack.members {
		if sc.planeOf[i] >= 0 && m.computation == nil {
			sc.Unpack(sc.plane(i), m.values)
		}
	}
	sc.compute(nil)
}

func (sc *screen) unpackAndScreen() {
	c, s := sc.chunk, sc.stack
	for _, m := range sc.masks() {
		m.Fill(c.Len)
	}
	sc.startChunk(c.Len)
	sc.applyMasks()
	copy(sc.visible, sc.shown)
	if s.covered != nil {
		sc.declared.Keep(sc.positive(sc.unpackSpare(s.covered)))
		sc.shown.Keep(sc.declared)
	}
	shown := sc.shown.Count()
	for i, m := range s.members {
		if m.computation == nil && (sc.planeOf[i] >= 0 || s.rules.roles[i] == roleEmpty) {
			sc.Unpack(sc.plane(i), m.values)
			sc.screenBand(i, sc.plane(i), shown)
		}
	}
	sc.screenBlack()
	sc.compute(func(member int) { sc.screenComputed(member, shown) })
	if s.allowsGaps() {
		sc.admitGaps()
	}
	census := &sc.tally.Census
	census.Masked += sc.keep(sc.visible)
	census.NoData += sc.keep(sc.declared)
	census.NonFinite += sc.keep(sc.finite)
	census.Fill += sc.keep(sc.measured)
	census.Total += int64(c.Len)
	census.Valid += int64(c.Count)
	sc.countTooBright()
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

func (sc *screen) unpackSpare(l *fetch.Layer) []float64 {
	plane := sc.spare[:sc.chunk.Padded()]
	sc.Unpack(plane, l)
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
		sc.showOnly(sc.positive(sc.unpackSpare(mask)), func(m *member) bool { return m.source == mask.Source })
	}
	for i, m := range sc.stack.members {
		if !m.mayBeMask || m.excluded != "" || m.unmixed != nil {
			continue
		}
		alpha := sc.unpackAlpha(m)
		clear(alpha[sc.chunk.Len:])
		opaque := sc.positive(alpha)
		if sc.stack.rules.roles[i] == roleMask {
			sc.showOnly(opaque, func(other *member) bool { return other.source == m.source })
		}
		if seen := (memberTally{nonzero: int64(opaque.Count())}); seen.nonzero > 0 {
			kernel.Blank(alpha, opaque, 0)
			seen.maximum = kernel.Centre(alpha, alpha, 0).Max
			seen.atMaximum = int64(sc.within(alpha, seen.maximum, seen.maximum).Count())
			sc.tally.members[i].add(seen)
		}
	}
}

// unpackAlpha gives 0 where a warp found no pixel. What the warper wrote there could pass for opaque.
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
func (sc *screen) screenBand(member int, plane []float64, shown int) {
	test, m, used := sc.tests[member], sc.stack.members[member], sc.planeOf[member] >= 0
	valid, narrowed := sc.inBand, false
	drop := func(invalid, joint pixel.Mask) {
		if invalid.IsEmpty() {
			return
		}
		if !narrowed {
			copy(valid, sc.shown)
			narrowed = true
		}
		valid.Remove(invalid)
		if used {
			joint.Remove(invalid)
		}
	}
	held := sc.bounds(member, plane)
	for _, invalid := range test.invalid {
		if held.Overlaps(invalid) {
			drop(sc.within(plane, invalid.Lo, invalid.Hi), sc.declared)
		}
	}
	if test.isFloat && held == unbounded {
		notFinite := sc.within(plane, -math.MaxFloat64, math.MaxFloat64).Invert()
		drop(notFinite, sc.finite)
		if test.nanIsNoData && !notFinite.IsEmpty() {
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
		sc.markGaps(member, plane, valid)
	}
	sc.tally.members[member].valid += int64(shown)
}
