package raster

import (
	"errors"
	"fmt"
	"image"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
)

// reader is one worker's way to the pixels: GDAL handles of its own, and buffers for a window.
type reader struct {
	stack    *Stack
	datasets map[*source]*gdal.Dataset // opened on first use
	mappings map[*source][]*gdal.Mapping
	inner    map[*origin]*reader
	mixer    *mixer // of the read that was mixed last
	// chunkCaches are the netCDF files that it opened last.
	chunkCaches []*source
	// borrows is true for the reader that starts with the handles of the Inputs.
	borrows bool

	flat, decoded, coarse []byte
	scatter               scatter
	decompressor          decompressor
}

func (s *Stack) newReader() *reader {
	return &reader{
		stack: s, datasets: map[*source]*gdal.Dataset{}, mappings: map[*source][]*gdal.Mapping{}, inner: map[*origin]*reader{},
		decompressor: decompressor{files: map[*source]*gdal.File{}},
	}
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
	for _, inner := range r.inner {
		inner.closeDatasets()
	}
}

func (r *reader) dataset(s *source) (dataset *gdal.Dataset, err error) {
	if dataset = r.datasets[s]; dataset != nil {
		return dataset, nil
	}
	if s.cachesChunks() {
		r.admitChunkCache(s)
	}
	if dataset = s.dataset; !r.borrows || dataset == nil {
		dataset, err = gdal.Open(s.name, readConfig())
	}
	r.datasets[s] = dataset
	return dataset, err
}

func (r *reader) drop(s *source) {
	if dataset := r.datasets[s]; dataset != nil && dataset != s.dataset {
		_ = dataset.Close() // nothing was written
	}
	delete(r.datasets, s)
	r.decompressor.close(s)
}

func sized(buffer *[]byte, bytes int) []byte {
	if len(*buffer) < bytes {
		*buffer = kernel.Aligned[byte](bytes)
	}
	return *buffer
}

func (r *reader) decodedBuffer() []byte { return sized(&r.decoded, r.stack.store.windowBytes) }

// decode returns a window of the reads that are not flat, and whether it came from the sources and not the store.
// Overlays come first, and if hidden then says that the masks leave nothing, it returns errHidden and spares the bands.
func (r *reader) decode(index int, hidden func(buffer []byte, window image.Rectangle) bool) (buffer []byte, fresh bool, err error) {
	if r.stack.decodedBytes == 0 {
		return nil, false, nil
	}
	if kept := r.stack.store.get(index, r.decodedBuffer()); kept != nil {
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
	buffer := sized(&r.flat, bufferBytes(r.stack.flatBytes, image.Pt(l.window.X, l.sliceRows)))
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
		if err := rd.shapes.burn(buffer, bounds, rd.typ); err != nil {
			return fmt.Errorf("cannot rasterize the polygons: %w", err)
		}
		return nil
	}
	if rd.mixes() {
		return r.mix(buffer, rd, bounds)
	}
	err := persist(rd.source.name, func(again bool) error {
		if again { // a handle may remember its failure
			r.borrows = false
			r.drop(rd.source)
		}
		return r.place(buffer, rd, bands, bounds)
	})
	if err != nil {
		return rd.source.readError(err)
	}
	return nil
}

func (r *reader) place(buffer []byte, rd *read, bands []int, bounds image.Rectangle) error {
	dataset, err := r.dataset(rd.source)
	switch {
	case err != nil:
		return err
	case rd.warped:
		return r.warp(buffer, dataset, rd, bounds)
	case rd.zoom == 1:
		return r.copy(buffer, dataset, rd, bands, rd.onSource(bounds))
	}
	under := rd.onSource(bounds)
	coarse := sized(&r.coarse, bufferBytes(len(bands)*rd.typ.Size(), under.Size()))
	if err = r.copy(coarse, dataset, rd, bands, under); err == nil {
		rd.repeat(buffer, coarse, len(bands), rd.typ.Size(), bounds)
	}
	return err
}

// copy reads within bounds of the source.
func (r *reader) copy(buffer []byte, dataset *gdal.Dataset, rd *read, bands []int, bounds image.Rectangle) error {
	if rd.isFlat() {
		if done, err := rd.source.flat.read(&r.scatter, dataset, buffer, bands, rd.typ.Size(), bounds); done {
			return err
		}
	}
	if rd.isMask {
		return dataset.Band(bands[0]).Mask().Read(buffer, bounds, rd.typ)
	}
	// Staging takes a block of all bands one band at a time, and needs GDAL to keep it meanwhile.
	if s := rd.source; s.compressed != nil && len(bands) == len(rd.bands) && r.decompressor.read(buffer, s, dataset, bands, bounds) {
		return nil
	}
	return dataset.Read(buffer, bounds, bands, rd.typ, rd.interleaved)
}
