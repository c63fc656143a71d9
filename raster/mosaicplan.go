package raster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"pcraster/bands"
	"pcraster/internal/gdal"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/grid"
	"pcraster/raster/internal/composite"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/pixel"
)

// planMosaic finds the members in every input, lays a grid over them all, and gives the members one read.
func (p *planner) planMosaic(request grid.Request) error {
	if err := p.keepDataOfFirst(); err != nil {
		return err
	}
	list := p.members.read()
	m := &mosaic{inputs: p.inputs, selection: p.selection, surveying: true, overlaps: composite.Overlaps{}}
	m.selection.Fixed, m.selection.Findings, m.selection.ForNoise = true, nil, false
	m.bands = lists.Map(list, func(each *member) bands.Band { return each.band })
	var grids []*grid.Input
	for _, input := range p.inputs.mosaic {
		t, err := p.tileOf(input, m, list)
		if err != nil {
			return err
		}
		own, err := input.frameOf(t.chosen, request.Resolution)
		if err != nil {
			return err
		}
		m.tiles, grids = append(m.tiles, t), append(grids, &grid.Input{Label: t.label, Grid: own.Grid})
	}
	frame, places, err := grid.NewUnion(grids, request, &p.notes)
	if err != nil {
		return err
	}
	p.frame, p.mosaic, m.frame = frame, m, frame
	var shapes []composite.Tile
	for i, t := range m.tiles {
		t.place, t.bounds = places[i], places[i].Intersect(frame.Part).Sub(frame.Part.Min)
		if t.unseen = t.bounds.Dx() * t.bounds.Dy(); t.unseen > 0 {
			t.mayBeMixed = p.mixes(t)
			block, size := t.blocks[t.chosen[0].Index], t.origins[t.chosen[0].Index].source.Grid.Size
			block = image.Pt(max(1, block.X*t.place.Dx()/size.X), max(1, block.Y*t.place.Dy()/size.Y))
			shapes = append(shapes, composite.Tile{Place: t.place.Sub(frame.Part.Min), Block: block})
		}
	}
	m.tiles = slices.DeleteFunc(m.tiles, func(t *tile) bool { return t.unseen == 0 })
	if len(m.tiles) == 0 {
		return errors.New("no input of the mosaic lies in that --bbox or --window")
	}
	if found := p.selection.Findings; found != nil {
		for i, t := range m.tiles {
			t.rules = found.tiles[i]
		}
	}
	return p.addMosaic(list, shapes)
}

// mixes reports whether any band of a tile is resampled by a method that mixes pixels.
func (p *planner) mixes(t *tile) bool {
	frame := new(grid.Frame).Onto(p.frame, t.place)
	return slices.ContainsFunc(t.chosen, func(c bands.Choice) bool {
		at, err := frame.Place(&t.origins[c.Index].source.Input, p.inputs.view.Resampling)
		return err != nil || at.Warped && at.Method != gdal.Nearest
	})
}

// countWindows returns how many windows some tile reaches into.
func (m *mosaic) countWindows(layout fetch.Layout) int {
	reached := map[int]bool{}
	for _, t := range m.tiles {
		for y := t.bounds.Min.Y / m.window.Y * m.window.Y; y < t.bounds.Max.Y; y += m.window.Y {
			for x := t.bounds.Min.X / m.window.X * m.window.X; x < t.bounds.Max.X; x += m.window.X {
				reached[layout.IndexAt(image.Pt(x, y))] = true
			}
		}
	}
	return len(reached)
}

// addMosaic chooses the mosaic's type and windows, and adds its read to a new plan.
func (p *planner) addMosaic(list members, shapes []composite.Tile) error {
	m := p.mosaic
	first, err := m.open(m.tiles[0])
	if err != nil {
		return err
	}
	defer first.close()
	m.typ = m.layerType
	pixelBytes, depth := len(list)*m.layerType.Size(), m.depth(image.Pt(1, 1))
	if p.inputs.view.Mosaic == Median {
		m.typ = m.typ.Union(pixel.Float32) // the mean of two whole numbers need not be one
		pixelBytes = depth*pixelBytes + len(list)*m.typ.Size()
	}
	const mostWindowBytes, mostLayerBytes = 24 * mebibyte, 48 * mebibyte
	most := min(mostLayerBytes/pixelBytes, mostWindowBytes/(len(list)*m.typ.Size()+p.selection.outputBytes()), 1<<21)
	m.window = composite.ChooseWindow(p.frame.Grid.Size, shapes, most)

	p.plan = fetch.NewPlan(p.frame.Grid)
	read := p.plan.AddSupply(m.supply(first.plan.Cost(), m.depth(m.window)))
	for _, member := range list {
		member.values, member.mayHaveFill = read.Add(member.band.SourceBand), false
	}
	p.covered = read.Footprint()
	p.notes.Add("mosaic", "where inputs overlap, a pixel takes %s", map[MosaicRule]string{
		First: "the first in which it is valid", Median: "each band's median of those in which it is valid",
	}[p.inputs.view.Mosaic])
	return nil
}

// depth returns the most tiles that reach into a window of that size at a tile's centre.
func (m *mosaic) depth(window image.Point) (most int) {
	const enough = 256 // of the tiles, evenly spread
	for i := 0; i < len(m.tiles); i += 1 + len(m.tiles)/enough {
		centre := m.tiles[i].bounds.Min.Add(m.tiles[i].bounds.Max).Div(2)
		corner := image.Pt(centre.X/window.X*window.X, centre.Y/window.Y*window.Y)
		most = max(most, len(m.tilesAt(image.Rectangle{corner, corner.Add(window)})))
	}
	return most
}

// keepDataOfFirst leaves out the members that are masks or empty in the first input. Each input applies its own masks.
func (p *planner) keepDataOfFirst() error {
	own := newPlanner(p.inputs, p.selection, p.members.read().copies())
	own.selection.Findings = nil
	var err error
	if own.frame, err = grid.NewFrame(own.members.inputs(), grid.Request{}, &own.notes); err != nil {
		return err
	}
	s, err := own.newStack()
	if err != nil {
		return err
	}
	defer s.Close()
	ctx, engine := context.Background(), Engine{Threads: 1}
	err = engine.Probe(ctx, s)
	// Only a whole scan can prove that a band is empty.
	for isDoubtful := slices.Contains(s.rules.roles, roleEmpty); err == nil && isDoubtful; {
		err = engine.Scan(ctx, s, "Checking")
		isDoubtful = err == nil && !s.Settle()
	}
	for i, m := range p.members.read() {
		switch role := s.rules.roles[i]; {
		case role == roleEmpty && !m.isOperand:
			m.excluded = bands.Empty
		case role == roleMask || role == roleUnused:
			m.selected, m.excluded = false, bands.Flagged
		}
		m.mayBeMask = false
	}
	if err == nil && len(p.members.read()) == 0 {
		err = errors.New("no band is left to use: name an alpha band with --bands to make it data")
	}
	return err
}

// tileOf finds the mosaic's bands in an input, as those of a saved fit are found.
func (p *planner) tileOf(input *mosaicInput, m *mosaic, list members) (*tile, error) {
	first := p.inputs.mosaic[0]
	t := &tile{mosaicInput: input, label: input.label()}
	misfit := func(err error) error {
		return fmt.Errorf("--mosaic: %s does not have the bands of %s, which serves as the fit: %w; "+
			"choose those that all inputs have with --bands", t.label, first.label(), err)
	}
	pairs, err := bands.Match(m.bands, bands.CountWithoutAlpha(first.Bands), input.Bands, bands.CountWithoutAlpha(input.Bands))
	if err != nil {
		return nil, misfit(err)
	}
	var matched []bands.Band
	for _, pair := range pairs {
		if err := input.origins[pair.Index].err; err != nil {
			return nil, err
		}
		matched, t.chosen = append(matched, input.Bands[pair.Index]), append(t.chosen, bands.Choice{Index: pair.Index, Named: true})
	}
	if err = bands.CheckScaling(m.bands, matched); err != nil && !p.selection.Raw {
		return nil, misfit(err)
	}
	for i, b := range matched {
		if want := m.bands[i]; p.selection.Raw && list[i].isOperand && (b.Scale != want.Scale || b.Offset != want.Offset) {
			return nil, fmt.Errorf("--mosaic: an index needs one scale and offset, and --raw keeps %v of %s on others "+
				"than those of %s; leave out --raw", b, t.label, first.label())
		}
	}
	isDoubted := slices.ContainsFunc(p.notes, func(n note.Note) bool { return n.Kind == "matched" })
	if doubt := bands.Doubt(m.bands, matched, pairs); doubt != "" && !isDoubted {
		p.notes.Warn("matched", "%s", doubt)
	}
	scale, offset := bands.Scaling(matched, p.selection.Raw)
	wantScale, wantOffset := bands.Scaling(m.bands, p.selection.Raw)
	if !slices.Equal(scale, wantScale) || !slices.Equal(offset, wantOffset) {
		for i := range scale {
			t.scale, t.offset = append(t.scale, scale[i]/wantScale[i]), append(t.offset, (offset[i]-wantOffset[i])/wantScale[i])
		}
		m.layerType = cmp.Or(m.layerType, pixel.Float32).Union(pixel.Float32)
	}
	for i, b := range matched {
		m.layerType = cmp.Or(m.layerType, b.Type).Union(b.Type)
		list[i].band.Type = list[i].band.Type.Union(b.Type)
	}
	return t, nil
}

// label names the input in messages.
func (m *mosaicInput) label() string {
	if len(m.products) > 0 {
		return m.products[0].label()
	}
	return m.Bands[0].Source
}

// frameOf returns the grid that those bands have in common.
func (in *Inputs) frameOf(chosen []bands.Choice, resolution Resolution) (*grid.Frame, error) {
	inputs := lists.Map(chosen, func(c bands.Choice) *grid.Input { return &in.origins[c.Index].source.Input })
	resolution.Size = 0
	return grid.NewFrame(slices.Compact(inputs), grid.Request{Resolution: resolution}, new(note.List))
}
