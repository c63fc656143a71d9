package raster

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/vfs"
	"pcraster/raster/grid"
	"pcraster/raster/internal/direct"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// reader is one worker's way to the pixels: GDAL handles of its own, and buffers for a window.
type reader struct {
	stack    *Stack
	datasets map[*source.Source]*gdal.Dataset // opened on first use
	mappings map[*source.Source][]*gdal.Mapping
	// chunkCaches are the netCDF files that it opened last.
	chunkCaches []*source.Source
	// borrows is true for the reader that starts with the handles of the Inputs.
	borrows bool

	flat, decoded, coarse pixel.Buffer
	direct                direct.Reader
}

func (s *Stack) newReader() *reader {
	return &reader{stack: s, datasets: map[*source.Source]*gdal.Dataset{}, mappings: map[*source.Source][]*gdal.Mapping{}}
}

// reader returns the stack's i-th reader, which is at most one past those that exist.
func (s *Stack) reader(i int) *reader {
	if i == len(s.readers) {
		s.readers = append(s.readers, s.newReader())
		s.readers[i].borrows = i == 0
	}
	return s.readers[i]
}

func (r *reader) closeDatasets() {
	for s := range r.datasets {
		r.drop(s)
	}
	for _, list := range r.mappings {
		for _, m := range list {
			m.Close()
		}
	}
	clear(r.mappings)
}

func (r *reader) dataset(s *source.Source) (dataset *gdal.Dataset, err error) {
	if dataset = r.datasets[s]; dataset != nil {
		return dataset, nil
	}
	if s.CachesChunks {
		r.admitChunkCache(s)
	}
	if dataset = s.Dataset; !r.borrows || dataset == nil {
		dataset, err = vfs.Open(s.Name)
	}
	r.datasets[s] = dataset
	return dataset, err
}

func (r *reader) drop(s *source.Source) {
	if dataset := r.datasets[s]; dataset != nil && dataset != s.Dataset {
		_ = dataset.Close() // nothing was written
	}
	delete(r.datasets, s)
	r.direct.Close(s.Name)
}

func (r *reader) decodedBuffer() []byte { return r.decoded.AtLeast(r.stack.store.WindowBytes) }

// decode returns a window of the reads that are not flat, and whether it came from the sources and not the store.
// Overlays come first, and if hidden then says that the masks leave nothing, it returns errHidden and spares the bands.
func (r *reader) decode(index int, hidden func(buffer []byte, window image.Rectangle) bool) (buffer []byte, fresh bool, err error) {
	if r.stack.decodedBytes == 0 {
		return nil, false, nil
	}
	if kept := r.stack.store.Get(index, r.decodedBuffer()); kept != nil {
		return kept, false, nil
	}
	window := r.stack.layout.bounds(index)
	if err = r.fetchAll(r.decoded, window, func(rd *read) bool { return !rd.isFlat() && rd.isOverlay }); err != nil {
		return nil, false, err
	}
	if hidden(r.decoded, window) {
		return nil, false, errHidden
	}
	return r.decoded, true, r.fetchAll(r.decoded, window, func(rd *read) bool { return !rd.isFlat() && !rd.isOverlay })
}

var errHidden = errors.New("the masks hide the whole window")

// slice returns some rows of a window of the flat reads.
func (r *reader) slice(rows image.Rectangle) ([]byte, error) {
	l := r.stack.layout
	buffer := r.flat.AtLeast(bufferBytes(r.stack.flatBytes, image.Pt(l.window.X, l.sliceRows)))
	return buffer, r.fetchAll(buffer, rows, (*read).isFlat)
}

func (r *reader) fetchAll(buffer []byte, bounds image.Rectangle, wanted func(*read) bool) error {
	for _, rd := range r.stack.reads {
		if !wanted(rd) {
			continue
		}
		if err := r.fetch(buffer[rd.offset(bounds.Dx()*bounds.Dy()):], rd, rd.bands, bounds); err != nil {
			return err
		}
	}
	return nil
}

// fetch reads some bands of a read, within bounds of the grid, to the start of buffer. A warp takes all its bands.
func (r *reader) fetch(buffer []byte, rd *read, bands []int, bounds image.Rectangle) error {
	if rd.shapes != nil {
		if err := rd.shapes.Burn(buffer, bounds, rd.typ); err != nil {
			return fmt.Errorf("cannot rasterize the polygons: %w", err)
		}
		return nil
	}
	err := vfs.Retry(rd.source.Name, func(again bool) error {
		if again { // a handle may remember its failure
			r.borrows = false
			r.drop(rd.source)
		}
		return r.place(buffer, rd, bands, bounds)
	})
	if err != nil {
		return rd.source.ReadError(err)
	}
	return nil
}

func (r *reader) place(buffer []byte, rd *read, bands []int, bounds image.Rectangle) error {
	dataset, err := r.dataset(rd.source)
	switch {
	case err != nil:
		return err
	case rd.Warped:
		return r.warp(buffer, dataset, rd, bounds)
	case rd.Zoom == 1:
		return r.copy(buffer, dataset, rd, bands, rd.OnSource(bounds))
	}
	under := rd.OnSource(bounds)
	coarse := r.coarse.AtLeast(bufferBytes(len(bands)*rd.typ.Size(), under.Size()))
	if err = r.copy(coarse, dataset, rd, bands, under); err == nil {
		repeat(rd.Placement, buffer, coarse, len(bands), rd.typ.Size(), bounds)
	}
	return err
}

// copy reads within bounds of the source.
func (r *reader) copy(buffer []byte, dataset *gdal.Dataset, rd *read, bands []int, bounds image.Rectangle) error {
	if rd.isFlat() {
		if done, err := r.direct.ReadFlat(buffer, rd.source.Flat, dataset, bands, bounds); done {
			return err
		}
	}
	if rd.isMask {
		return dataset.Band(bands[0]).Mask().Read(buffer, bounds, rd.typ)
	}
	// Staging takes a block of all bands one band at a time, and needs GDAL to keep it meanwhile.
	if s := rd.source; s.Compressed != nil && len(bands) == len(rd.bands) && r.direct.ReadCompressed(buffer, s.Compressed, dataset, bands, bounds) {
		return nil
	}
	return dataset.Read(buffer, bounds, bands, rd.typ, rd.interleaved)
}

// repeat fills planes of the grid's bounds from planes of the source's pixels under them.
// It gives just what GDAL's nearest neighbour does, many times faster.
func repeat(p grid.Placement, dst, src []byte, planes, valueSize int, bounds image.Rectangle) {
	widen := [...]func(dst, src []byte, zoom, skip int){1: repeatRow[uint8], 2: repeatRow[uint16], 4: repeatRow[uint32], 8: repeatRow[uint64]}[valueSize]
	long, short := bounds.Dx()*valueSize, p.OnSource(bounds).Dx()*valueSize
	bounds = bounds.Add(p.Shift)
	for at := 0; planes > 0; planes-- {
		for y := bounds.Min.Y; y < bounds.Max.Y; y, at = y+1, at+long {
			if y == bounds.Min.Y || y%p.Zoom == 0 {
				widen(dst[at:at+long], src[:short], p.Zoom, bounds.Min.X%p.Zoom)
				src = src[short:]
			} else {
				copy(dst[at:at+long], dst[at-long:])
			}
		}
	}
}

// repeatRow writes each value zoom times, less the first skip.
func repeatRow[T kernel.Number](dst, src []byte, zoom, skip int) {
	to, from := kernel.View[T](dst), kernel.View[T](src)
	for phase := range zoom {
		values := from[(skip+phase)/zoom:]
		for i, x := 0, phase; x < len(to); i, x = i+1, x+zoom {
			to[x] = values[i]
		}
	}
}

// admitChunkCache makes room for one more netCDF file. Every window reads
// the files in the same order, so the one to close is the latest, not the oldest.
func (r *reader) admitChunkCache(s *source.Source) {
	r.chunkCaches = slices.DeleteFunc(r.chunkCaches, func(open *source.Source) bool { return r.datasets[open] == nil })
	if last := source.MostChunkCaches - 1; len(r.chunkCaches) > last {
		r.drop(r.chunkCaches[last])
		r.chunkCaches = r.chunkCaches[:last]
	}
	r.chunkCaches = append(r.chunkCaches, s)
}
