package raster

import (
	"context"
	"errors"
	"image"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pcraster/internal/ints"
)

// stage decodes into the store the sources whose blocks the windows cut, such as a hyperspectral
// tile of hundreds of bands, or the unequal tiles of a product. It takes a block at a time
// and that band by band, so each is decoded once and never held twice.
func (e *Engine) stage(ctx context.Context, s *Stack) error {
	tasks, reopen := s.planStaging(), s.closeChunkCaches()
	progress := e.counter("Decoding", tasks.count)
	group, ctx := errgroup.WithContext(ctx)
	for range min(s.budget.decoders, tasks.count) {
		group.Go(func() error { return s.newReader().stageTasks(ctx, tasks, progress) })
	}
	err := group.Wait()
	if err := reopen(); err != nil {
		return err
	}
	if errors.Is(err, errNoRoom) {
		return nil
	}
	if err == nil {
		s.store.adoptAll()
	}
	return err
}

// stagingTasks hands out the cells of all reads in order.
type stagingTasks struct {
	plan  []cells
	count int
	taken atomic.Int64
}

func (s *Stack) planStaging() *stagingTasks {
	t := &stagingTasks{}
	for _, r := range s.reads {
		if !r.isFlat() {
			c := s.layout.cellsOf(r)
			t.plan, t.count = append(t.plan, c), t.count+c.tasks()
		}
	}
	return t
}

// stagingTask is a cell, which may reach beyond the grid, of a read's bands from first up to end.
type stagingTask struct {
	read       *read
	cell       image.Rectangle
	first, end int
}

// take returns the next task, or false if none is left.
func (t *stagingTasks) take() (stagingTask, bool) {
	index := int(t.taken.Add(1)) - 1
	for _, c := range t.plan {
		if index < c.tasks() {
			together := c.read.bandsInTask()
			first := index / c.count() * together
			return stagingTask{c.read, c.bounds(index % c.count()).Sub(c.lead), first, first + together}, true
		}
		index -= c.tasks()
	}
	return stagingTask{}, false
}

func (r *reader) stageTasks(ctx context.Context, tasks *stagingTasks, progress func()) error {
	defer r.closeDatasets()
	var current *source
	for task, ok := tasks.take(); ok; task, ok = tasks.take() {
		if task.read.source != current { // a handle keeps its last block
			r.closeDatasets()
			current = task.read.source
		}
		if err := r.stageCell(ctx, task); err != nil {
			return err
		}
		progress()
	}
	return nil
}

// cells cuts a read into the tasks of staging: whole blocks that cover a window.
type cells struct {
	read *read
	layout
	lead image.Point // how far the first cell starts before the grid
}

func (c cells) tasks() int { return c.count() * len(c.read.bands) / c.read.bandsInTask() }

// bandsInTask lets workers share the bands of a GeoTIFF that stores each apart, which may be all its blocks.
func (r *read) bandsInTask() int {
	if r.source != nil && r.source.driver == "GTiff" && !r.source.interleaved && !r.warped {
		return 1
	}
	return len(r.bands)
}

func (l layout) cellsOf(r *read) cells {
	if r.warped {
		// Neighbouring windows share source blocks, so one worker goes down a long strip of them.
		width, _ := l.warpStrip(r)
		height := max(l.size.Y/4, int(6*r.sides.Y*float64(r.storedBlock.Y)), 1)
		return cells{read: r, layout: layout{size: l.size, window: image.Pt(width, ints.RoundUp(height, l.window.Y))}}
	}
	step, window := r.step(), l.window
	if step.X >= l.size.X && window.X < l.size.X { // strips too long for a window: as many as surely stay in the cache
		window.Y = max(1, min(window.Y, minCache/16/(step.X*r.pixelBytes())))
	}
	lead := image.Pt(r.shift.X%step.X, r.shift.Y%step.Y)
	return cells{read: r, layout: layout{size: l.size.Add(lead), window: image.Pt(ints.RoundUp(window.X, step.X), ints.RoundUp(window.Y, step.Y))}, lead: lead}
}

// warpStrip returns how wide a run of windows can be warped, row after row, with the source blocks under it cached, and their size.
func (l layout) warpStrip(r *read) (width, cacheBytes int) {
	const most = 32 * mebibyte
	block := r.storedBlock
	under := func(width int) int {
		x, y := int(float64(width)/r.sides.X)+1, int(float64(l.window.Y)/r.sides.Y)+1
		size := r.source.grid.Size
		return min(ints.RoundUp(size.X, block.X), ints.RoundUp(x, block.X)+block.X) * min(ints.RoundUp(size.Y, block.Y), ints.RoundUp(y, block.Y)+block.Y) * r.cachedPixelBytes()
	}
	width = ints.RoundUp(l.size.X, l.window.X)
	for width > l.window.X && under(width) > most && under(width) > under(l.window.X) {
		width = ints.RoundUp(width/2, l.window.X)
	}
	return width, min(most, under(width))
}

// cachedPixelBytes is what GDAL's cache keeps of each source pixel that a read takes.
func (r *read) cachedPixelBytes() (bytes int) {
	switch {
	case r.mixes():
		for _, inner := range r.origin.reads {
			bytes += inner.cachedPixelBytes()
		}
		return bytes
	case r.source == nil:
		return 0
	case r.source.interleaved && !r.isMask:
		return r.source.bands * r.typ.Size()
	}
	return len(r.bands) * r.typ.Size()
}

func (r *reader) stageCell(ctx context.Context, task stagingTask) error {
	rd, cell, l, atOnce := task.read, task.cell.Intersect(r.stack.Grid().bounds()), r.stack.layout, 1
	if rd.warped || rd.source != nil && rd.source.interleaved && rd.blockBytes() < cell.Dx()*cell.Dy()*rd.pixelBytes()/(rd.zoom*rd.zoom) {
		atOnce = len(rd.bands) // one band of several blocks would evict them before the next band
	}
	for first := task.first; first < task.end; first += atOnce {
		for y := cell.Min.Y; y < cell.Max.Y; y = (y/l.window.Y + 1) * l.window.Y {
			for x := cell.Min.X; x < cell.Max.X; x = (x/l.window.X + 1) * l.window.X {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if err := r.stagePiece(rd, first, atOnce, l.indexAt(image.Pt(x, y)), cell); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// stagePiece stores count layers of a read, from first on, where a window and a cell overlap.
func (r *reader) stagePiece(rd *read, first, count, index int, cell image.Rectangle) error {
	window := r.stack.layout.bounds(index)
	piece, data := window.Intersect(cell), r.decodedBuffer()
	if err := r.fetch(data, rd, rd.bands[first:first+count], piece); err != nil {
		return err
	}
	size, pixels, corner := rd.typ.Size(), window.Dx()*window.Dy(), piece.Min.Sub(window.Min)
	if rd.warped {
		count = rd.planes()
	}
	rows := 1 // that lie together in the window
	if piece.Dx() == window.Dx() {
		rows = piece.Dy()
	}
	for plane := first; plane < first+count; plane++ {
		for y := 0; y < piece.Dy(); y += rows {
			at, n := rd.offset(pixels)+(plane*pixels+(corner.Y+y)*window.Dx()+corner.X)*size, rows*piece.Dx()*size
			if r.stack.store.write(index, at, data[:n]) != nil {
				return errNoRoom
			}
			data = data[n:]
		}
	}
	return nil
}
