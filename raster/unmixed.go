package raster

import (
	"context"
	"image"
	"slices"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/raster/grid"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// unmixed is the bands of a resampling that mixes pixels, as a stack on their own grid. Its screen
// decides which pixels may enter the mix, so there is one validity rule with or without resampling.
type unmixed struct {
	*Stack
	planner planner         // made the stack
	near    image.Rectangle // the part of its grid that the outer one needs
}

// mixedWith returns the members that are mixed together with those of one source. Files on one grid
// may be one scene, whose black pixels show only in all of them together.
func (p *planner) mixedWith(own members) members {
	if !slices.ContainsFunc(own, func(m *member) bool { return m.mayHaveFill }) {
		return own
	}
	g, read, searched := p.frame.Own(&own[0].source.Input).Grid, p.members.read(), map[*source.Source]bool{}
	for _, m := range read {
		if other := p.frame.Own(&m.source.Input).Grid; other.Transform == g.Transform && other.Size == g.Size && m.mayHaveFill {
			searched[m.source] = true
		}
	}
	return lists.Filter(read, func(m *member) bool { return searched[m.source] })
}

// planMixing gives members one read, of floats that are NaN where no valid pixel went in.
func (p *planner) planMixing(list members, place grid.Placement) (err error) {
	first := list[0].source
	if err = fetch.CheckWarp(first, place, len(list)*pixel.Float32.Size()); err != nil {
		return err
	}
	selection := Selection{Fixed: p.selection.Fixed, NoData: p.selection.NoData, Bands: make([]bands.Choice, len(list))}
	own := newPlanner(p.inputs, selection, list)
	own.frame = p.frame.Own(&first.Input)
	// A source that is coarser than the grid takes no mask: its pixel would be hidden by its centre, with kept ones.
	if place.Scale() <= 1.02 {
		own.userMasks = lists.Filter(p.userMasks, func(m *openMask) bool {
			raster := m.file.source
			canAlign := raster == nil || raster.Grid.Transform != nil || raster.Grid.Size == own.frame.Grid.Size
			return canAlign && !m.FitOnly
		})
	}
	near, axes := p.frame.Under(&first.Input, place)
	own.needed = near.Size()
	u := &unmixed{planner: *own, near: near}
	// The warper asks for pixels by their place in the whole source.
	if u.Stack, err = u.stackOver(own.frame.Part); err != nil {
		return err
	}
	u.SetGaps(Gaps{Least: 1}) // each band has its own valid pixels
	types := lists.Map(list, func(m *member) pixel.Type { return m.band.Type })
	stored := &fetch.Unmixed{Plan: u.plan, Screen: u.screen, Axes: axes, Types: types}
	read := p.plan.AddMixed(stored, source.Band{Source: first, Number: list[0].band.SourceBand}, place)
	for i, m := range list {
		m.unmixed, m.values, m.hasMask = u, read.Add(m.band.SourceBand), u.members[i].hasMask
	}
	p.unmixed = append(p.unmixed, u)
	return nil
}

// stackOver makes a stack of copies of the members, over a part of their own grid.
func (u *unmixed) stackOver(part image.Rectangle) (*Stack, error) {
	p := u.planner
	p.frame, p.members = p.frame.At(part), p.members.copies()
	return p.newStack()
}

func (u *unmixed) screen(reader *fetch.Reader) (feed fetch.Feed, used []int) {
	sc := u.newScreen(reader, false)
	feed = func(window image.Rectangle, part pixel.Part) { sc.feed(window, window, unknown, part) }
	return feed, placesOf(u.rules.roles, roleData)
}

// judgeUnmixed makes the rules that depend on unmixed pixels, before any is mixed: from all that are needed, or a probe.
func (e *Engine) judgeUnmixed(ctx context.Context, s *Stack, wholly bool) error {
	for _, u := range s.unmixed {
		if u.scenes != nil || slices.ContainsFunc(u.members, func(m *member) bool { return m.mayBeMask }) {
			found, err := e.judge(ctx, u, Needs{Held: s.needs.Held}, wholly)
			if err != nil {
				return err
			}
			u.setRules(found)
		}
		u.tally = u.newTally() // so that its screens gather no more evidence
	}
	return nil
}

func (e *Engine) judge(ctx context.Context, u *unmixed, needs Needs, wholly bool) (rules, error) {
	s, err := u.stackOver(u.near)
	if err != nil {
		return rules{}, err
	}
	defer s.Close()
	quiet := *e
	quiet.Warn = nil // the outer stack's budget warns
	if !wholly {
		err = quiet.Probe(ctx, s)
		return s.rules, err
	}
	for err = quiet.Prepare(ctx, s, needs); err == nil && len(s.Bands()) > 0; {
		roles := s.rules.roles
		// The evidence about fill does not depend on what was taken for fill, so only new roles call for another scan.
		if err = quiet.Scan(ctx, s, "Checking"); err == nil && (s.Settle() || slices.Equal(roles, s.rules.roles)) {
			break
		}
	}
	return s.rules, err
}
