package raster

import (
	"context"
	"image"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/grid"
	"pcraster/raster/internal/composite"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/pixel"
)

// tileBytes is about what an open tile takes besides its files' handles: mostly its screen.
const tileBytes = 512 << 10

// openTile is a tile as a stack on the mosaic's grid, so that its own screen judges its pixels.
type openTile struct {
	*Stack
	tile   *tile
	screen *screen // made on first use
}

func (m *mosaic) open(t *tile) (_ *openTile, err error) {
	in, err := t.open(m.inputs.view)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			in.Close()
		}
	}()
	p := newPlanner(in, m.selection, nil)
	p.selection.Bands = t.chosen
	if p.members, err = in.membersOf(p.selection); err != nil {
		return nil, err
	}
	own, err := grid.NewFrame(p.members.inputs(), grid.Request{}, new(note.List))
	if err != nil {
		return nil, err
	}
	p.frame = own.Onto(m.frame, t.place)
	s, err := p.newStack()
	if err != nil {
		return nil, err
	}
	// A warp turns the corners, and a window hides them: then they are read apart, on the tile's own grid.
	isWarped := slices.ContainsFunc(s.plan.Reads, func(r *fetch.Read) bool { return r.Warped && !r.IsOverlay })
	s.seesCorners = s.seesCorners && !isWarped
	s.corners = own
	if t.rules.own != nil {
		s.setRules(*t.rules.own)
	}
	for i, r := range t.rules.unmixed {
		s.unmixed[i].setRules(r)
		s.unmixed[i].tally = s.unmixed[i].newTally()
	}
	return &openTile{Stack: s, tile: t}, nil
}

func (o *openTile) close() {
	o.Close()
	o.inputs.Close()
}

// judgeTiles makes the rules of the tiles whose pixels are mixed, before any is.
func (e *Engine) judgeTiles(ctx context.Context, m *mosaic, needs Needs) error {
	for _, t := range m.tiles {
		if !t.mayBeMixed || t.rules.unmixed != nil {
			continue
		}
		o, err := m.open(t)
		if err != nil {
			return err
		}
		o.needs = needs
		err = e.judgeUnmixed(ctx, o.Stack, true)
		t.rules.unmixed = lists.Map(o.unmixed, func(u *unmixed) rules { return u.rules })
		o.close()
		if err != nil {
			return err
		}
	}
	return nil
}

// compositor is one worker's way to the windows of a mosaic.
type compositor struct {
	*mosaic
	opened   []*openTile // the one used last comes last
	buffers  fetch.Buffers
	result   composite.Canvas
	layers   []*composite.Canvas // of a median
	comparer composite.Comparer

	// A chunk that comes from a screen belongs to this tile, and goes on this canvas.
	from   int
	onto   *composite.Canvas
	isLone bool // no other tile reaches into the window
}

func (m *mosaic) newCompositor() fetch.Supplier {
	c := &compositor{mosaic: m, result: composite.Canvas{Type: m.typ, Bands: len(m.bands)}}
	c.comparer.Overlaps = composite.Overlaps{}
	return c
}

// Fill implements [fetch.Supplier].
func (c *compositor) Fill(buffer []byte, bounds image.Rectangle) error {
	c.result.Reset(bounds, buffer)
	c.comparer.Reset(bounds, len(c.bands))
	found := c.tilesAt(bounds)
	c.isLone = len(found) == 1
	isMedian := c.inputs.view.Mosaic == Median && len(found) > 1
	for n, i := range found {
		c.from, c.onto = i, &c.result
		part := c.tiles[i].bounds.Intersect(bounds)
		if isMedian {
			c.onto = c.layer(n, bounds)
		} else if !c.surveying && c.result.IsFull(part) {
			continue
		}
		if err := c.paste(c.tiles[i], part); err != nil {
			return err
		}
	}
	if isMedian {
		composite.Median(&c.result, c.layers[:len(found)])
	}
	c.result.WriteFootprint()
	c.lock.Lock()
	defer c.lock.Unlock()
	c.overlaps.Take(c.comparer.Overlaps)
	return nil
}

// layer returns the n-th canvas of a median, emptied.
func (c *compositor) layer(n int, bounds image.Rectangle) *composite.Canvas {
	if n == len(c.layers) {
		values := kernel.Aligned[byte](c.window.X * c.window.Y * len(c.bands) * c.layerType.Size())
		c.layers = append(c.layers, &composite.Canvas{Type: c.layerType, Bands: len(c.bands), Values: values})
	}
	c.layers[n].Reset(bounds, c.layers[n].Values)
	return c.layers[n]
}

// paste passes a part of a tile through its screen.
func (c *compositor) paste(t *tile, part image.Rectangle) error {
	o, err := c.use(t, part)
	if err != nil {
		return err
	}
	own := part.Sub(t.bounds.Min)
	o.screen.Swap(&c.buffers)
	if err = o.screen.Load(own); err == nil {
		o.screen.feed(own, own, unknown, c)
	}
	o.screen.Swap(&c.buffers)
	if err != nil || !c.surveying {
		return err
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if t.evidence == nil {
		t.evidence = o.newTally()
	}
	t.evidence.add(o.screen.tally)
	o.screen.tally = o.newTally()
	if t.unseen -= part.Dx() * part.Dy(); t.unseen == 0 {
		t.judge(o.Stack)
		c.shut(len(c.opened) - 1)
	}
	return nil
}

// Add implements [pixel.Part].
func (c *compositor) Add(chunk *pixel.Chunk) {
	if chunk.Count == 0 {
		return
	}
	t := c.tiles[c.from]
	for b := range t.scale {
		plane := chunk.Plane(b)
		kernel.Affine(plane, plane, 0, len(plane), t.scale[b:b+1], []float64{0}, t.offset[b:b+1])
	}
	if c.surveying && !c.isLone {
		c.comparer.Add(chunk, t.bounds.Min, c.from)
	}
	c.onto.Paste(chunk, t.bounds.Min)
}

// Commit implements [pixel.Part].
func (*compositor) Commit(image.Rectangle) error { return nil }

// use returns a tile, opened if need be, which then comes last among the open ones.
func (c *compositor) use(t *tile, part image.Rectangle) (o *openTile, err error) {
	if at := slices.IndexFunc(c.opened, func(o *openTile) bool { return o.tile == t }); at >= 0 {
		o = c.opened[at]
		c.opened = append(slices.Delete(c.opened, at, at+1), o)
		return o, nil
	}
	c.makeRoom(part)
	if o, err = c.open(t); err != nil {
		return nil, err
	}
	c.opened = append(c.opened, o)
	if c.surveying {
		err = o.readCorners()
	} else {
		o.tally = o.newTally() // so that its screen gathers no evidence
	}
	o.screen = o.newScreen(o.plan.Reader(0), false)
	return o, err
}

// makeRoom closes the tiles that the scan has left behind, and others if too many are open.
func (c *compositor) makeRoom(at image.Rectangle) {
	var bytes int64
	for i := len(c.opened) - 1; i >= 0; i-- {
		if o := c.opened[i]; o.tile.bounds.Overlaps(c.result.Bounds.Union(at)) {
			bytes += o.plan.Cost().Handles + tileBytes
		} else {
			c.shut(i)
		}
	}
	// Every window takes the tiles in the same order, so the one to close is the latest, not the oldest.
	if last := len(c.opened) - 1; last >= 0 && (bytes >= c.openBytes || last+1 >= c.openTiles) {
		c.shut(last)
	}
}

func (c *compositor) shut(i int) {
	c.opened[i].close()
	c.opened = slices.Delete(c.opened, i, i+1)
}

// Close implements [fetch.Supplier].
func (c *compositor) Close() {
	for len(c.opened) > 0 {
		c.shut(0)
	}
}
