package fetch

import (
	"fmt"
	"image"
	"maps"
	"slices"

	"pcraster/internal/gdal"
	"pcraster/internal/kernel"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/cube"
	"pcraster/raster/internal/direct"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// Reader is one worker's way to the pixels. It is at one window, at some rows of that, and at a run of their pixels.
// It is the only code that knows how stored values lie in memory.
type Reader struct {
	plan *Plan
	handles

	window, rows image.Rectangle
	decoded      []byte       // the window of the reads that are not flat
	flat         pixel.Buffer // the rows of those that are
	start, count int          // of the run, in the window

	decodedBuffer, spare pixel.Buffer
	mixer                *mixer // of the read that was mixed last
	// split holds the run of a group of interleaved bands, from the layer splitFrom on.
	split     pixel.Buffer
	splitFrom Layer
}

// Reader returns the plan's i-th reader, which is at most one past those that exist.
func (p *Plan) Reader(i int) *Reader {
	if i == len(p.readers) {
		p.readers = append(p.readers, p.newReader(i == 0))
	}
	return p.readers[i]
}

// Decode moves to a window. It reads the overlays first, and asks isHidden, which may look at them,
// whether the bands can be spared. fresh is the window's data if that came whole from the sources, for the store.
func (r *Reader) Decode(index int, isHidden func(window image.Rectangle) bool) (fresh []byte, hidden bool, err error) {
	r.window = r.plan.Bounds(index)
	if r.plan.decodedBytes == 0 {
		return nil, false, nil
	}
	buffer := r.decodedBuffer.AtLeast(r.plan.Store.WindowBytes)
	if r.decoded = r.plan.Store.Get(index, buffer); r.decoded == nil {
		r.decoded, fresh = buffer, buffer
		err = r.fetchAll(buffer, r.window, (*Read).isStoredOverlay)
	} else if !r.plan.isSpared(index) {
		return nil, false, nil
	}
	if err == nil {
		hidden, err = r.ask(isHidden)
	}
	if err != nil || hidden {
		return nil, hidden, err
	}
	return fresh, false, r.fetchAll(r.decoded, r.window, (*Read).isStoredBand)
}

// ask reads the flat overlays of the window, and returns what isHidden says of it.
func (r *Reader) ask(isHidden func(window image.Rectangle) bool) (bool, error) {
	r.rows = r.window
	if slices.ContainsFunc(r.plan.Reads, (*Read).isFlatOverlay) {
		buffer := r.flat.AtLeast(bufferBytes(r.plan.flatBytes, r.window.Size()))
		if err := r.fetchAll(buffer, r.window, (*Read).isFlatOverlay); err != nil {
			return false, err
		}
	}
	return isHidden(r.window), nil
}

// Slice moves to whole rows of the window, and reads the flat files there.
func (r *Reader) Slice(rows image.Rectangle) error {
	r.rows = rows
	return r.fetchAll(r.flat.AtLeast(bufferBytes(r.plan.flatBytes, rows.Size())), rows, (*Read).IsFlat)
}

// Load is [Reader.Decode] and [Reader.Slice] for any bounds of the grid, without the store.
func (r *Reader) Load(bounds image.Rectangle) error {
	r.window, r.decoded = bounds, r.decodedBuffer.AtLeast(bufferBytes(r.plan.decodedBytes, bounds.Size()))
	if err := r.Slice(bounds); err != nil {
		return err
	}
	return r.fetchAll(r.decoded, bounds, func(rd *Read) bool { return !rd.IsFlat() })
}

// Seek moves to a run of at most [Layout.Chunk] pixels, from an index in the window on.
func (r *Reader) Seek(start, count int) { r.start, r.count, r.splitFrom = start, count, Layer{} }

// Unpack writes the run of one layer to the start of dst.
func (r *Reader) Unpack(dst []float64, l *Layer) { l.Type.Unpack(dst, r.Stored(l)) }

// Stored returns the run of one layer in its stored type.
func (r *Reader) Stored(l *Layer) []byte {
	size, buffer, bounds := l.Type.Size(), r.decoded, r.window
	if l.IsFlat() {
		buffer, bounds = r.flat, r.rows
	}
	stored, start := buffer[l.offset(bounds):], r.start-(bounds.Min.Y-r.window.Min.Y)*bounds.Dx()
	if !l.interleaved {
		return stored[(l.Index*area(bounds.Size())+start)*size:][:r.count*size]
	}
	group, stride := kernel.Group(size), (r.plan.Chunk+64)*size
	from, split := Layer{l.Read, l.Index &^ (group - 1)}, r.split.AtLeast(group*stride)
	if from != r.splitFrom {
		r.splitFrom = from
		kernel.Deinterleave(split, stride, stored[start*l.pixelBytes()+from.Index*size:],
			l.pixelBytes(), size, min(group, len(l.Bands)-from.Index), r.count)
	}
	return split[(l.Index-from.Index)*stride:][:r.count*size]
}

func (r *Reader) fetchAll(buffer []byte, bounds image.Rectangle, wanted func(*Read) bool) error {
	for _, rd := range r.plan.Reads {
		if !wanted(rd) {
			continue
		}
		if err := r.fetch(buffer[rd.offset(bounds):], rd, rd.Bands, bounds); err != nil {
			return err
		}
	}
	return nil
}

// fetch reads some bands of a read, within bounds of the grid, to the start of buffer. A warp takes all its bands.
func (r *Reader) fetch(buffer []byte, rd *Read, bands []int, bounds image.Rectangle) error {
	if rd.shapes != nil {
		if err := rd.shapes.Burn(buffer, bounds, rd.Type); err != nil {
			return fmt.Errorf("cannot rasterize the polygons: %w", err)
		}
		return nil
	}
	if rd.supply != nil {
		return r.supplied(buffer, rd.supply, bounds)
	}
	if rd.unmixed != nil {
		return r.mix(buffer, rd, bounds)
	}
	if rd.Source.SharesHandle() {
		rd.Source.Turn.Lock()
		defer rd.Source.Turn.Unlock()
	}
	err := vfs.Retry(rd.Source.Name, func(again bool) error {
		if again { // a handle may remember its failure
			r.borrows = false
			r.drop(rd.Source)
			r.cubes.Close()
		}
		if flat := rd.Source.Flat; flat != nil && rd.IsFlat() && !flat.NeedsDataset() {
			return r.copy(buffer, nil, rd, bands, rd.OnSource(bounds))
		}
		dataset, err := r.dataset(rd.Source)
		switch {
		case err != nil:
			return err
		case rd.Warped:
			return r.warp(buffer, dataset, rd, bounds)
		case rd.Zoom > 1:
			return r.repeat(buffer, dataset, rd, bands, bounds)
		}
		return r.copy(buffer, dataset, rd, bands, rd.OnSource(bounds))
	})
	if err != nil {
		return rd.Source.ReadError(err)
	}
	return nil
}

// copy reads within bounds of the source.
func (r *Reader) copy(buffer []byte, dataset *gdal.Dataset, rd *Read, bands []int, bounds image.Rectangle) error {
	switch s := rd.Source; {
	case s.Cube != nil && rd.interleaved:
		return r.cubeReader(rd).ReadSpectra(buffer, s.Cube, bounds)
	case s.Cube != nil:
		return r.cubeReader(rd).Read(buffer, s.Cube, bounds, bands)
	case rd.isMask:
		return dataset.Band(bands[0]).Mask().Read(buffer, bounds, rd.Type)
	case rd.IsFlat():
		if done, err := r.direct.ReadFlat(buffer, s.Flat, dataset, bands, bounds); done {
			return err
		}
	// Staging may take a block of all bands one band at a time, and needs GDAL to keep it meanwhile.
	case s.Compressed != nil && (len(bands) == len(rd.Bands) || !s.Interleaved):
		if r.direct.ReadCompressed(buffer, s.Compressed, dataset, bands, bounds) {
			return nil
		}
	}
	return dataset.Read(buffer, bounds, bands, rd.Type, rd.interleaved)
}

// handles are a reader's open files.
type handles struct {
	datasets    map[*source.Source]*gdal.Dataset // opened on first use
	mappings    map[*source.Source][]*gdal.Mapping
	inner       map[*Read]*Reader // of the bands behind each mixing read
	chunkCaches []*source.Source  // those opened last, of the sources that cache chunks
	borrows     bool              // it starts with the sources' own handles
	direct      direct.Reader
	cubes       *cube.Reader // shared with the inner readers
	supplier    Supplier     // made on first use
}

func (p *Plan) newReader(borrows bool) *Reader {
	r := &Reader{plan: p, handles: handles{cubes: &cube.Reader{}, borrows: borrows, inner: map[*Read]*Reader{}}}
	r.datasets, r.mappings = map[*source.Source]*gdal.Dataset{}, map[*source.Source][]*gdal.Mapping{}
	return r
}

// dataset returns nil for a cube.
func (h *handles) dataset(s *source.Source) (dataset *gdal.Dataset, err error) {
	if dataset = h.datasets[s]; dataset != nil || s.Cube != nil {
		return dataset, nil
	}
	if s.CachesChunks {
		h.chunkCaches = slices.DeleteFunc(h.chunkCaches, func(open *source.Source) bool { return h.datasets[open] == nil })
		// Every window reads the files in the same order, so the one to close is the latest, not the oldest.
		if last := source.MostChunkCaches - 1; len(h.chunkCaches) > last {
			h.drop(h.chunkCaches[last])
			h.chunkCaches = h.chunkCaches[:last]
		}
		h.chunkCaches = append(h.chunkCaches, s)
	}
	if dataset = s.Dataset; !h.borrows && !s.SharesHandle() || dataset == nil {
		dataset, err = vfs.Open(s.ReadName())
	}
	h.datasets[s] = dataset
	return dataset, err
}

func (h *handles) drop(s *source.Source) {
	if dataset := h.datasets[s]; dataset != nil && dataset != s.Dataset {
		_ = dataset.Close() // nothing was written
	}
	delete(h.datasets, s)
	h.direct.Close(s.ReadName())
}

func (h *handles) closeDatasets() {
	h.closeSupplier()
	for s := range h.datasets {
		h.drop(s)
	}
	for _, m := range slices.Concat(slices.Collect(maps.Values(h.mappings))...) {
		m.Close()
	}
	clear(h.mappings)
	for _, inner := range h.inner {
		inner.closeDatasets()
	}
	h.cubes.Close()
}
