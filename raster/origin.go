package raster

import (
	"context"
	"image"
	"math"
	"slices"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/raster/pixel"
)

// origin is the bands of a resampling that mixes pixels, as a stack on their own grid. Its screen
// decides which pixels may enter the mix, so there is one validity rule with or without resampling.
type origin struct {
	*Stack
	// near is the part of its grid that the outer one needs.
	near image.Rectangle
	// squares is set where each outer pixel is the average of a whole square of these.
	squares *placement
}

func (r *read) mixes() bool { return r.origin != nil }

// originGroup returns the members that share an origin with those of one source. Files on one grid
// may be one scene, whose black pixels show only in all of them together.
func (s *Stack) originGroup(own []*member) []*member {
	if !slices.ContainsFunc(own, s.mayHaveFill) {
		return own
	}
	grid := s.frame.own[s.sourceOf(own[0])]
	searched := map[*source]bool{}
	for _, m := range s.membersRead() {
		other := s.frame.own[s.sourceOf(m)]
		if other.Transform == grid.Transform && other.Size == grid.Size && s.mayHaveFill(m) {
			searched[s.sourceOf(m)] = true
		}
	}
	return slices.DeleteFunc(s.membersRead(), func(m *member) bool { return !searched[s.sourceOf(m)] })
}

// planMixing gives members one read, of floats that are NaN where no valid pixel went in.
func (s *Stack) planMixing(members []*member, place placement) error {
	first := s.sourceOf(members[0])
	own := s.frame.own[first]
	inner, err := s.onOwnGrid(members, own.bounds(), s.masksFor(own, place))
	if err != nil {
		return err
	}
	inner.SetGaps(Gaps{Least: 1}) // each band has its own valid pixels
	o := &origin{Stack: inner, near: own.bounds()}
	if under, err := overlapOf(s.Grid(), own); err == nil && !under.isEmpty() {
		const kernelRadius = 3 // of Lanczos, the widest
		o.near = under.grow(kernelRadius * max(1, 1/min(place.sides.X, place.sides.Y))).touched().Intersect(o.near)
	}
	if p, nests := nesting(s.Grid(), own); nests && place.method == gdal.Average && len(place.from) == 1 {
		o.squares = &p
	}
	t := pixel.Float32
	for _, m := range members {
		t = t.Union(m.band.Type)
	}
	r := s.newRead(first, first.blockOf(members[0].band.SourceBand), t, place)
	r.origin, s.origins = o, append(s.origins, o)
	for i, m := range members {
		m.values, m.hasMask = r.add(m.band.SourceBand), inner.members[i].hasMask
	}
	return nil
}

// masksFor returns the user's masks that apply to a source's own pixels. One that is coarser than
// the grid takes none: its pixel would be hidden by its centre, and take kept ones with it.
func (s *Stack) masksFor(own Grid, place placement) []*openMask {
	const tie = 1.02
	if math.Sqrt(place.sides.X*place.sides.Y) > tie {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.userMasks), func(m *openMask) bool {
		raster := m.file.source
		return m.FitOnly || raster != nil && raster.grid.Transform == nil && raster.grid.Size != own.Size
	})
}

// onOwnGrid makes a stack of copies of some members, over a part of the grid that their files share.
func (s *Stack) onOwnGrid(members []*member, part image.Rectangle, masks []*openMask) (*Stack, error) {
	own := s.frame.own[s.sourceOf(members[0])]
	inner := &Stack{inputs: s.inputs, userMasks: masks, stopWarps: s.stopWarps}
	inner.frame = &frame{whole: own, part: part, grid: own.crop(part), own: s.frame.own}
	inner.selection = Selection{NoData: s.selection.NoData, Inherited: s.selection.Inherited, Fixed: s.selection.Fixed}
	for _, m := range members {
		inner.members = append(inner.members, &member{
			band: m.band, selected: m.selected, alsoInvalid: m.alsoInvalid, tagged: m.tagged, mayBeMask: m.mayBeMask,
		})
		inner.selection.Bands = append(inner.selection.Bands, bands.Choice{Index: m.band.Number - 1})
	}
	return inner, inner.plan()
}

// mixedFrom returns the origin of a member and its place there, or nil if its pixels are not mixed.
func (m *member) mixedFrom() (*origin, int) {
	if m.values == nil {
		return nil, 0
	}
	return m.values.read.origin, m.values.index
}

func (m *member) isMixed() bool { return m.values != nil && m.values.read.mixes() }

// judgeOrigins makes the rules that depend on the origins' pixels, before any is mixed: from all that are needed, or from a probe.
func (e *Engine) judgeOrigins(ctx context.Context, s *Stack, wholly bool) error {
	for _, o := range s.origins {
		if o.scenes != nil || slices.ContainsFunc(o.members, func(m *member) bool { return m.mayBeMask }) {
			found, err := e.judge(ctx, o, wholly)
			if err != nil {
				return err
			}
			o.setRules(found)
		}
		o.tally = o.newTally() // so that its screens gather no more evidence
	}
	return nil
}

func (e *Engine) judge(ctx context.Context, o *origin, wholly bool) (rules, error) {
	s, err := o.onOwnGrid(o.members, o.near, o.userMasks)
	if err != nil {
		return rules{}, err
	}
	defer s.Close()
	once := &Engine{Threads: e.Threads, Memory: e.Memory, Scratch: e.Scratch, Held: e.Held, Progress: e.Progress}
	if !wholly {
		err = once.Probe(ctx, s)
		return s.rules, err
	}
	for err = once.Prepare(ctx, s); err == nil && len(s.Bands()) > 0; {
		roles := s.rules.roles
		// The evidence about fill does not depend on what was taken for fill, so only new roles call for another scan.
		if err = once.Scan(ctx, s, "Checking"); err == nil && (s.Settle() || slices.Equal(roles, s.rules.roles)) {
			break
		}
	}
	return s.rules, err
}

// storedReads returns the reads that go to files or polygons: those of the origins in place of the mixing ones.
func (s *Stack) storedReads() []*read {
	reads := slices.DeleteFunc(slices.Clone(s.reads), (*read).mixes)
	for _, o := range s.origins {
		reads = append(reads, o.reads...)
	}
	return reads
}
