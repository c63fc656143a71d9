package fetch

import (
	"cmp"
	"context"
	"errors"
	"image"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pcraster/internal/ints"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/store"
)

// Stage decodes into the store the sources whose blocks the windows cut, such as a hyperspectral tile of hundreds
// of bands, or the unequal tiles of a product. It takes a block at a time and that band by band, so each is decoded
// once and never held twice. The overlays come first, and a block is not decoded if they hide all its windows.
func (p *Plan) Stage(ctx context.Context, how Staging) error {
	var overlays, bands stagingTasks
	closed := map[*source.Source]bool{}
	for _, r := range p.Reads {
		if r.isStoredOverlay() {
			overlays.add(p.cellsOf(r))
		} else if r.isStoredBand() {
			bands.add(p.cellsOf(r))
		}
	}
	for _, r := range p.storedReads() {
		// What is decoded from such a file is kept until its last handle is closed.
		if s := r.Source; s != nil && s.CachesChunks && s.Dataset != nil {
			closed[s] = true
			_ = s.Dataset.Close() // nothing was written
		}
	}
	advance := how.Counter(overlays.count + bands.count)
	stage := func(tasks *stagingTasks) error {
		return p.onReaders(ctx, min(how.Decoders, tasks.count), func(ctx context.Context, r *Reader) error {
			return r.stageTasks(ctx, tasks, advance)
		})
	}
	err := stage(&overlays)
	if err == nil && how.Hider != nil && bands.count > 0 {
		err = p.findSpared(ctx, how)
	}
	if err == nil {
		err = stage(&bands)
	}
	for s := range closed {
		if err := s.Reopen(); err != nil {
			return err
		}
	}
	if err == nil {
		p.Store.MarkAllKept()
	} else if !errors.Is(err, store.ErrNoRoom) { // else scans read the sources
		return err
	}
	return nil
}

// Staging says how to stage a plan.
type Staging struct {
	Decoders int
	// Counter is told the number of tasks, and returns what to call after each.
	Counter func(tasks int) (advance func())
	// Hider, if set, returns a reader's isHidden, as [Reader.Decode] takes it.
	Hider func(*Reader) func(window image.Rectangle) bool
}

// onReaders runs work side by side on so many readers of its own.
func (p *Plan) onReaders(ctx context.Context, count int, work func(context.Context, *Reader) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for range count {
		group.Go(func() error {
			r := p.newReader(false)
			defer r.closeDatasets()
			return work(ctx, r)
		})
	}
	return group.Wait()
}

// findSpared finds the windows that the staged overlays hide wholly.
func (p *Plan) findSpared(ctx context.Context, how Staging) error {
	p.spared = make([]bool, p.Count())
	var taken atomic.Int64
	return p.onReaders(ctx, how.Decoders, func(ctx context.Context, r *Reader) (err error) {
		isHidden := how.Hider(r)
		r.decoded = r.decodedBuffer.AtLeast(p.Store.WindowBytes)
		for index := int(taken.Add(1)) - 1; index < p.Count() && err == nil; index = int(taken.Add(1)) - 1 {
			r.window = p.Bounds(index)
			if err = cmp.Or(context.Cause(ctx), r.recallOverlays(index)); err == nil {
				p.spared[index], err = r.ask(isHidden)
			}
		}
		return err
	})
}

// recallOverlays reads the staged overlays of the window back from the store.
func (r *Reader) recallOverlays(index int) error {
	for _, rd := range r.plan.Reads {
		if !rd.isStoredOverlay() {
			continue
		}
		at, length := rd.offset(r.window), area(r.window.Size())*rd.pixelBytes()
		if err := r.plan.Store.Read(index, at, r.decoded[at:][:length]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) isSpared(index int) bool { return p.spared != nil && p.spared[index] }

// cells cuts a read into whole blocks that cover a window, and its bands into those that are decoded together.
type cells struct {
	read *Read
	Layout
	lead     image.Point // how far the first cell starts before the grid
	together int
	slabs    [][]int // in place of together, for a cube in chunks
}

func (c cells) tasks() int {
	if c.slabs != nil {
		return c.Count() * len(c.slabs)
	}
	return c.Count() * len(c.read.Bands) / c.together
}

func (c cells) cell(task int) image.Rectangle {
	return c.Bounds(task % c.Count()).Sub(c.lead).Intersect(image.Rectangle{Max: c.Size.Sub(c.lead)})
}

func (l Layout) cellsOf(r *Read) cells {
	c := cells{read: r, Layout: l, together: len(r.Bands)}
	if r.Warped {
		// Neighbouring windows share source blocks, so one worker goes down a long strip of them.
		width, _ := l.warpStrip(r)
		height := max(l.Size.Y/4, int(6*r.Sides.Y*float64(r.storedBlock.Y)), 1)
		c.Window = image.Pt(width, ints.RoundUp(height, l.Window.Y))
		return c
	}
	if r.Source != nil && r.Source.BandsApart && !r.Source.Interleaved {
		c.together = 1 // so workers can share a file whose every band is one block
	}
	if r.block.X >= l.Size.X && l.Window.X < l.Size.X { // strips too long for a window: as many as surely stay cached
		c.Window.Y = max(1, min(l.Window.Y, MinCache/16/(r.block.X*r.pixelBytes())))
	}
	c.lead = image.Pt(r.lead.X%r.block.X, r.lead.Y%r.block.Y)
	c.Size, c.Window = l.Size.Add(c.lead), roundUp(c.Window, r.block)
	if r.hasBricks() {
		c.Window, c.slabs = l.bricksIn(r), r.cube().Slabs(r.Bands)
	}
	return c
}

// warpStrip returns how wide a strip of windows can be warped with the source blocks under a row of them cached,
// and the size of those blocks.
func (l Layout) warpStrip(r *Read) (width, cacheBytes int) {
	const most = 32 << 20
	block, whole := r.storedBlock, roundUp(r.Source.Grid.Size, r.storedBlock)
	under := func(width int) int {
		size := image.Pt(int(float64(width)/r.Sides.X)+1, int(float64(l.Window.Y)/r.Sides.Y)+1)
		return area(within(roundUp(size, block).Add(block), whole)) * r.cachedPixelBytes()
	}
	width = ints.RoundUp(l.Size.X, l.Window.X)
	for width > l.Window.X && under(width) > most && under(width) > under(l.Window.X) {
		width = ints.RoundUp(width/2, l.Window.X)
	}
	return width, min(most, under(width))
}

// stagingTasks hands out the cells of all reads in order.
type stagingTasks struct {
	reads []cells
	count int
	taken atomic.Int64
}

func (t *stagingTasks) add(c cells) { t.reads, t.count = append(t.reads, c), t.count+c.tasks() }

func (r *Reader) stageTasks(ctx context.Context, tasks *stagingTasks, advance func()) error {
	task, before := int(tasks.taken.Add(1))-1, 0
	for i, c := range tasks.reads {
		if i > 0 && c.read.Source != tasks.reads[i-1].read.Source {
			r.closeDatasets() // a handle keeps its last block
		}
		for ; task < before+c.tasks(); task = int(tasks.taken.Add(1)) - 1 {
			if err := r.stageCell(ctx, c, task-before); err != nil {
				return err
			}
			advance()
		}
		before += c.tasks()
	}
	return nil
}

func (r *Reader) stageCell(ctx context.Context, c cells, task int) error {
	rd, cell, atOnce := c.read, c.cell(task), 1
	if c.slabs != nil {
		return r.stageSlab(ctx, rd, c.slabs[task/c.Count()], cell)
	}
	first, cellBytes := task/c.Count()*c.together, area(cell.Size())*rd.pixelBytes()
	if rd.Warped || rd.cube() != nil || rd.Source != nil && rd.Source.Interleaved && rd.blockBytes() < cellBytes/(rd.Zoom*rd.Zoom) {
		atOnce = len(rd.Bands) // one band of several blocks would evict them before the next band
	}
	r.direct.HoldsBlock = r.plan.takesRowsOfOneBlock(rd, cell)
	if r.direct.HoldsBlock {
		atOnce = c.together
	}
	for band := first; band < first+c.together; band += atOnce {
		if err := r.stageBands(ctx, rd, band, atOnce, cell); err != nil {
			return err
		}
	}
	return nil
}

// takesRowsOfOneBlock reports whether we decode a cell ourselves, and the windows cut it only between rows.
func (l Layout) takesRowsOfOneBlock(rd *Read, cell image.Rectangle) bool {
	isOwn := rd.Source != nil && rd.Source.Compressed != nil && rd.IsCopy() && !rd.isMask && rd.unmixed == nil
	return isOwn && cell.Min.X/l.Window.X == (cell.Max.X-1)/l.Window.X &&
		rd.Source.Compressed.IsRowsOfOneBlock(rd.OnSource(cell), rd.Source.Grid.Size)
}

// stageBands stores count layers of a read, from first on, for the windows that a cell overlaps.
func (r *Reader) stageBands(ctx context.Context, rd *Read, first, count int, cell image.Rectangle) error {
	for top, bottom := range ints.Pieces(cell.Min.Y, cell.Max.Y, r.plan.Window.Y) {
		for left, right := range ints.Pieces(cell.Min.X, cell.Max.X, r.plan.Window.X) {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := r.stagePiece(rd, first, count, image.Rect(left, top, right, bottom)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) stagePiece(rd *Read, first, count int, piece image.Rectangle) error {
	index, data := r.plan.IndexAt(piece.Min), r.decodedBuffer.AtLeast(r.plan.Store.WindowBytes)
	if r.plan.isSpared(index) {
		return nil
	}
	if err := r.fetch(data, rd, rd.Bands[first:first+count], piece); err != nil {
		return err
	}
	if rd.hasFootprint() {
		count++
	}
	window, size := r.plan.Bounds(index), rd.Type.Size()
	corner := piece.Min.Sub(window.Min)
	return r.plan.Store.WritePiece(index, store.Piece{
		At:   rd.offset(window) + ((first*window.Dy()+corner.Y)*window.Dx()+corner.X)*size,
		Rows: piece.Dy(), RowBytes: piece.Dx() * size, RowStride: window.Dx() * size,
		Planes: count, PlaneStride: area(window.Size()) * size,
	}, data, &r.spare)
}
