package raster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/note"
	"pcraster/raster/grid"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// planner chooses the grid of a new stack, and the reads that bring its members and overlays onto that.
type planner struct {
	inputs    *Inputs
	selection Selection
	members   members
	frame     *grid.Frame
	plan      *fetch.Plan
	masks     []*fetch.Layer // stored masks that hide a whole input
	notes     note.List
}

func (p *planner) planReads(s *Stack) (err error) {
	read, view := p.members.read(), p.inputs.view
	request := grid.Request{Window: view.Window, Box: view.Box, Resolution: view.Resolution}
	if p.selection.ForNoise && view.Resolution == (Resolution{}) {
		request.Resolution.Coarsest = true
	}
	var inputs []*grid.Input
	bySource := map[*grid.Input]members{}
	for _, m := range read {
		inputs, bySource[&m.source.Input] = append(inputs, &m.source.Input), append(bySource[&m.source.Input], m)
	}
	inputs = slices.Compact(inputs)
	if p.frame, err = grid.NewFrame(inputs, request, &p.notes); err != nil {
		return err
	}
	p.plan = fetch.NewPlan(p.frame.Grid)
	for _, input := range inputs {
		if err = p.planSource(bySource[input]); err != nil {
			return fmt.Errorf("cannot bring %s to the grid: %w", input.Label, err)
		}
	}
	if s.filters, s.planes, err = p.planOverlays(); err != nil {
		return err
	}
	p.noteReads(read)
	s.frame, s.plan, s.masks, s.notes = p.frame, p.plan, p.masks, p.notes
	return p.plan.Finish(len(p.selection.Bands), p.selection.outputBytes())
}

// planSource gives the members of one source their layers. Those that are stored alike share a read.
func (p *planner) planSource(list members) error {
	of, isGiven := list[0].source, p.selection.NoData.Replace
	place, err := p.frame.Place(&of.Input, p.inputs.view.Resampling)
	if err != nil {
		return err
	}
	type storage struct {
		source     *source.Source
		typ        pixel.Type
		warpNoData bool // the warper takes a nodata value for all bands or for none
	}
	reads, hasSharedMask := map[storage]*fetch.Read{}, false
	for _, m := range list {
		stored, mask := source.Band{Source: of, Number: m.band.SourceBand}, of.MaskKind(m.band.SourceBand)
		if isGiven && of.HasJointNoData(stored.Number) {
			mask = gdal.NoMask
		}
		if !place.Warped { // the warper goes by the nodata that a VRT declares
			stored = p.inputs.sources.Stored(of, stored.Number)
		} else if mask == gdal.OwnMask || place.Method != gdal.Nearest && !gdal.Warps(m.band.Type) {
			return errors.New("GDAL's warper misreads its masks or its signed bytes; convert it to Int16 with a nodata value first")
		}
		if stored.Source != of && !isGiven {
			b := m.band
			b.SourceBand = stored.Number
			m.tagged = m.tagged.With(stored.Source.DeclarationOf(b))
		}
		_, hasNoData := m.storedNoData()
		alike := storage{stored.Source, m.band.Type, place.Warped && hasNoData}
		if reads[alike] == nil {
			reads[alike] = p.plan.AddRead(stored, m.band.Type, place)
		}
		m.values, m.hasMask = reads[alike].Add(stored.Number), mask != gdal.NoMask
		m.nearNoData = stored.NearNoData && m.band.NoData.Equal(p.inputs.Bands[m.band.Number-1].NoData)
		if mask == gdal.OwnMask {
			m.ownMask = p.plan.AddMask(of, m.band.SourceBand, place)
		} else if mask == gdal.SharedMask && !hasSharedMask && !place.Warped { // the warper applies it
			p.masks, hasSharedMask = append(p.masks, p.plan.AddMask(of, m.band.SourceBand, place)), true
		}
	}
	for _, m := range list {
		m.footprint = m.values.Footprint()
	}
	return nil
}

// noteReads tells of valid ranges, of resampling, and of a grid that is coarsened for a noise estimate or too fine for one.
func (p *planner) noteReads(read members) {
	if ranged := read.where(func(m *member) bool { return m.tagged.Outside != nil }); len(ranged) > 0 {
		p.notes.Add("valid-range", "values outside the declared valid range are nodata in band %v; --nodata none keeps them", ranged)
	}
	methodOf := func(m *member) Resampling { return cmp.Or(m.values.Method, gdal.Nearest) }
	for rest := read.where(func(m *member) bool { return !m.values.IsCopy() }); len(rest) > 0; {
		method := methodOf(rest[0])
		isAlike := func(m *member) bool { return methodOf(m) == method }
		p.notes.Add("resampled", "resampled by %s: band %v", method, rest.where(isAlike))
		rest = slices.DeleteFunc(rest, isAlike)
	}
	const tie = 1.05
	enlarged := read.where(func(m *member) bool { return m.values.Scale() > tie })
	reduced := read.where(func(m *member) bool { return m.values.Scale() < 1/tie })
	switch {
	case !p.selection.ForNoise:
	case len(enlarged) > 0 && !p.selection.Fixed: // saved statistics have their noise already
		p.notes.Warn("noise-grid", "the grid is finer than band %v, whose neighbouring pixels then repeat each other, "+
			"so MNF underestimates the noise; use --resolution coarsest", enlarged)
	case len(reduced) > 0 && p.inputs.view.Resolution == Resolution{}:
		p.notes.Add("noise-grid", "MNF takes the coarsest band's resolution, since pixels repeated onto a finer grid would hide their noise")
	}
}
