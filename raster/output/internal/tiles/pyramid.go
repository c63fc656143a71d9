package tiles

import (
	"bytes"
	"context"
	"errors"
	"image"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"pcraster/internal/kernel"
)

// finishedBytes is the memory for finished tiles, with which a small raster needs no scratch file.
const finishedBytes = 2 << 20

// Resources bound a pyramid's memory. They change none of its bytes.
type Resources struct {
	Workers int // the most that encode at once
	// WaitingBytes is for unfinished tiles. A wider raster keeps the rest in a scratch file.
	WaitingBytes int
}

// Memory is the most bytes that a pyramid takes.
func (l *Layout) Memory(r Resources) int {
	const indexBytes = 160 // of a tile, with its share of the overviews and of the file's plan
	count := l.Groups() * l.Count(0)
	held := min(r.WaitingBytes+finishedBytes, 2*count*l.slotBytes())
	worker := 3*l.TileBytes() + l.compressorBytes(l.TileBytes()) // the tile, a piece, and the tile compressed
	return held + min(r.Workers, count)*worker + indexBytes*(count+l.Count(0))
}

// TileBytes is the size of a tile before it is encoded, with its mask.
func (l *Layout) TileBytes() int { return area(l.Tile) * l.pixelBytes() }

// slotBytes is the most that the pieces of a tile take.
func (l *Layout) slotBytes() int {
	_, within := l.bounds(Key{})
	return area(within.Size()) * l.pixelBytes()
}

// Pyramid gathers the tiles of a raster and of its overviews. Close it after use.
type Pyramid struct {
	Layout
	sizes    []int
	blank    []Plane // a tile's rows with no valid pixel
	waiting  waiting
	finished scratch
	// encoded holds each level's tiles, by group and index. The mask is the group after the last.
	encoded [][]extent

	idle chan *worker // nil stands for one that has not been needed yet

	blankOnce  sync.Once
	blankTiles encodedTile
	blankErr   error
}

// New returns an empty pyramid, whose scratch files will be in that folder.
func New(l Layout, r Resources, folder string) *Pyramid {
	p := &Pyramid{Layout: l, sizes: l.valueSizes(), idle: make(chan *worker, r.Workers)}
	for range r.Workers {
		p.idle <- nil
	}
	p.finished.folder, p.finished.allowance = folder, finishedBytes
	p.waiting.scratch.folder, p.waiting.scratch.allowance = folder, r.WaitingBytes
	p.waiting.slotBytes, p.waiting.partial = l.slotBytes(), map[Key]*pieces{}
	for level := range l.Overviews + 1 {
		p.encoded = append(p.encoded, make([]extent, (l.Groups()+1)*l.Count(level)))
	}
	value := kernel.Aligned[byte](l.Type.Size())
	l.Type.Pack(value, []float64{l.NoData})
	stored := make([]float64, 1)
	l.Type.Unpack(stored, value)
	p.NoData = stored[0] // as pixels hold it
	p.blank = slices.Repeat([]Plane{{Values: bytes.Repeat(value, l.Tile.X)}}, l.groupBands())
	if l.Masked {
		p.blank = append(p.blank, Plane{Values: make([]byte, l.Tile.X)})
	}
	return p
}

// Put takes a window's bands and, if the layout is masked, its mask, which is 0 at invalid pixels and 255 elsewhere.
// Windows may come in any order and at once. Together they must cover the raster, without overlaps.
func (p *Pyramid) Put(window image.Rectangle, bands []Plane, mask Plane) error {
	w := p.hire()
	defer p.dismiss(w)
	// The tiles that a window completes are left to the windows that follow, whose workers then share them.
	// A row of tiles would otherwise fall to the one worker that brings its last strip.
	if err := w.finishWaiting(context.Background()); err != nil {
		return err
	}
	for group := range p.Groups() {
		planes := slices.Clip(bands[group*p.groupBands():][:p.groupBands()])
		if p.Masked {
			planes = append(planes, mask)
		}
		if err := w.cut(0, group, patch{window, planes, p.sizes}); err != nil {
			return err
		}
	}
	return nil
}

// Finish encodes the tiles that are left after the last window.
func (p *Pyramid) Finish(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for range min(cap(p.idle), len(p.waiting.whole)) {
		group.Go(func() error {
			w := p.hire()
			defer p.dismiss(w)
			return w.finishWaiting(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if slices.ContainsFunc(p.encoded[0][:p.Groups()*p.Count(0)], func(e extent) bool { return e.length == 0 }) {
		return errors.New("the windows did not cover the raster")
	}
	p.waiting.scratch.close()
	p.waiting.free, p.idle = nil, nil
	return nil
}

// MaskGroup is the group under which the mask's tiles are found.
func (l *Layout) MaskGroup() int { return l.Groups() }

func (p *Pyramid) entry(k Key) *extent { return &p.encoded[k.Level][k.Group*p.Count(k.Level)+k.Index] }

// Length is the size of a finished tile.
func (p *Pyramid) Length(k Key) int { return p.entry(k).length }

// Read fills dst, which has the tile's length.
func (p *Pyramid) Read(dst []byte, k Key) error {
	e := p.entry(k)
	data, err := e.read(e.length, dst)
	if e.file == nil {
		copy(dst, data)
	}
	return err
}

// Close frees the scratch files.
func (p *Pyramid) Close() {
	p.waiting.scratch.close()
	p.finished.close()
}

func (p *Pyramid) hire() *worker {
	if w := <-p.idle; w != nil {
		return w
	}
	return newWorker(p)
}

func (p *Pyramid) dismiss(w *worker) { p.idle <- w }
