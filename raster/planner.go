package raster

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/raster/grid"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// planner makes a stack: the reads that bring its members and overlays onto its grid.
type planner struct {
	Stack      // as far as it is made
	userMasks  []*openMask
	planeFiles []*overlayFile
	needed     image.Point // the size of the part of the frame that is read, if that is not all
}

func newPlanner(in *Inputs, selection Selection, list members) *planner {
	return &planner{Stack: Stack{inputs: in, selection: selection, members: list}}
}

// Select makes a stack. Close it before the inputs.
func (in *Inputs) Select(selection Selection) (*Stack, error) {
	list, err := in.membersOf(selection)
	if err != nil {
		return nil, err
	}
	p := newPlanner(in, selection, list)
	p.userMasks, p.planeFiles = in.masks, in.planes
	request := grid.Request{Window: in.view.Window, Box: in.view.Box, Resolution: in.view.Resolution}
	if selection.ForNoise && request.Resolution == (Resolution{}) {
		request.Resolution.Coarsest = true
	}
	if in.mosaic != nil {
		err = p.planMosaic(request)
	} else {
		p.frame, err = grid.NewFrame(p.members.inputs(), request, &p.notes)
	}
	if err != nil {
		return nil, err
	}
	if err = p.takeCoarserFiles(); err != nil {
		return nil, err
	}
	return p.newStack()
}

func (p *planner) newStack() (*Stack, error) {
	read := p.members.read()
	if p.mosaic == nil {
		p.plan = fetch.NewPlan(p.frame.Grid)
	}
	p.plan.Size = cmp.Or(p.needed, p.plan.Size)
	for _, list := range lists.Group(read, func(m *member) *source.Source { return m.source }) {
		if list[0].values != nil { // they come from the mosaic, or are mixed together with an earlier source
			continue
		}
		if err := p.planSource(list); err != nil {
			return nil, fmt.Errorf("cannot bring %s to the grid: %w", list[0].source.Label, err)
		}
	}
	if err := p.planOverlays(); err != nil {
		return nil, err
	}
	if err := p.plan.Finish(len(p.selection.Bands), p.selection.outputBytes()); err != nil {
		return nil, err
	}
	if p.mosaic != nil {
		p.plan.Store.Wanted = p.mosaic.countWindows(p.plan.Layout)
	}
	p.noteReads(read)
	hidesPixels := slices.ContainsFunc(p.filters, func(f filter) bool { return !f.FitOnly })
	p.corners, p.seesCorners = p.frame, p.frame.Part == p.frame.Whole.Bounds() && !hidesPixels
	p.scenes = p.members.findScenes()
	if p.selection.Findings != nil {
		p.setRules(p.selection.Findings.rules)
	} else {
		p.setRules(p.rulesFrom(p.newTally()))
	}
	return &p.Stack, nil
}

// planSource gives the members of one source their layers. Those that are stored alike share a read.
func (p *planner) planSource(list members) error {
	of, isGiven := list[0].source, p.selection.NoData.Replace
	place, err := p.frame.Place(&of.Input, p.inputs.view.Resampling)
	if err != nil {
		return err
	}
	if place.Warped && place.Method != gdal.Nearest {
		return p.planMixing(p.mixedWith(list), place)
	}
	type storage struct {
		source *source.Source
		typ    pixel.Type
	}
	reads, hasSharedMask := map[storage]*fetch.Read{}, false
	for _, m := range list {
		stored, mask := source.Band{Source: of, Number: m.band.SourceBand}, of.MaskKind(m.band.SourceBand)
		if isGiven && of.HasJointNoData(stored.Number) {
			mask = gdal.NoMask
		}
		if !place.Warped { // the warper goes by the nodata that a VRT declares
			stored = p.inputs.sources.Stored(of, stored.Number)
		} else if mask == gdal.OwnMask {
			return errors.New("GDAL's warper misreads its masks; convert it to a file with a nodata value first")
		}
		if stored.Source != of && !isGiven {
			b := m.band
			b.SourceBand = stored.Number
			m.tagged = m.tagged.With(stored.Source.DeclarationOf(b))
		}
		alike := storage{stored.Source, m.band.Type}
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
	if ranged := lists.Filter(read, func(m *member) bool { return m.tagged.Outside != nil }); len(ranged) > 0 {
		p.notes.Add("valid-range", "values outside the declared valid range are nodata in band %v; "+
			"--nodata none keeps them", ranged)
	}
	methodOf := func(m *member) Resampling { return cmp.Or(m.values.Method, gdal.Nearest) }
	resampled := lists.Filter(read, func(m *member) bool { return !m.values.IsCopy() })
	for _, alike := range lists.Group(resampled, methodOf) {
		p.notes.Add("resampled", "resampled by %s: band %v", methodOf(alike[0]), alike)
	}
	const tie = 1.05
	enlarged := lists.Filter(read, func(m *member) bool { return m.values.Scale() > tie })
	reduced := lists.Filter(read, func(m *member) bool { return m.values.Scale() < 1/tie })
	switch {
	case !p.selection.ForNoise:
	case len(enlarged) > 0 && !p.selection.Fixed: // saved statistics have their noise already
		p.notes.Warn("noise-grid", "the grid is finer than band %v, whose neighbouring pixels then repeat each other, "+
			"so MNF underestimates the noise; use --resolution coarsest", enlarged)
	case len(reduced) > 0 && p.inputs.view.Resolution == Resolution{}:
		p.notes.Add("noise-grid", "MNF takes the coarsest band's resolution, "+
			"since pixels repeated onto a finer grid would hide their noise")
	}
}
