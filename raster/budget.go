package raster

import (
	"fmt"
	"runtime"

	"pcraster/internal/gdal"
	"pcraster/internal/system"
)

const (
	mebibyte = 1 << 20
	// processBytes is what the program takes before it reads a pixel, GDAL's
	// libraries above all, with room for garbage awaiting collection.
	processBytes    = 86 * mebibyte
	decoderBytes    = 192 << 10
	minCache        = 4 * mebibyte
	jpeg2000Bytes   = 20 * mebibyte // the working copies of a tile that is being decoded
	netCDFBytes     = 1200 << 10    // an open netCDF-4 file, before any pixel is read
	chunkCacheBytes = 20 * mebibyte // the netCDF library keeps 16 MiB of each open variable, in many pieces
	warperBytes     = 8 * mebibyte
)

// DefaultMemory is the budget for so many threads: 256 MiB, and 64 MiB for each beyond two.
// It is at most three quarters of a container's limit, which also counts pages waiting to be written.
func DefaultMemory(threads int) int64 {
	return min(int64(256+64*max(0, threads-2))*mebibyte, system.MemoryLimit()/4*3)
}

// Workers returns the number of threads to use.
func (e *Engine) Workers() int {
	if e.Threads > 0 {
		return e.Threads
	}
	return runtime.GOMAXPROCS(0) // honours a container's CPU limit
}

// Budget returns the peak to keep to, in bytes.
func (e *Engine) Budget() int64 {
	if e.Memory > 0 {
		return e.Memory
	}
	return DefaultMemory(e.Workers())
}

// Compressors returns the number of threads with which GDAL may compress an output. Each keeps several blocks.
func (e *Engine) Compressors() int {
	const compressorBytes = 32 * mebibyte
	return int(max(1, min(int64(e.Workers()), (e.Budget()-processBytes)/compressorBytes)))
}

// budgetPlan divides the memory for all scans of a stack.
type budgetPlan struct {
	peak     int64 // of the process, at the least that the job can do with
	working  int64 // for readers and parts
	reader   int64 // what one reader takes of that
	decoders int   // readers at work while staging
	readers  int   // the most that can have their files open
}

// handleBytes is what an open source keeps: a block as it is stored and as it is decoded, and a decoder.
func (r *read) handleBytes() int64 {
	if r.mixes() {
		return r.origin.decodingCost().handles
	}
	bytes := 2*int64(r.blockBytes()) + decoderBytes
	if r.source.cachesChunks() {
		bytes += chunkCacheBytes
	}
	return bytes
}

// decodingCost is the memory that one worker takes to decode the reads that are not flat.
type decodingCost struct {
	handles int64 // of the sources that it has open at once, and a warper
	cache   int64 // its share of GDAL's
	codec   int64 // working copies
	block   int64 // the largest, decoded; part of handles
}

func (s *Stack) decodingCost() (c decodingCost) {
	l := s.layout
	var warper int64 // one runs at a time
	chunkCaches := 0
	for _, r := range s.reads {
		if r.isFlat() || r.source == nil {
			continue
		}
		held, cached := r.handleBytes(), int64(r.storedBlock.X*r.storedBlock.Y*r.typ.Size())
		// Other formats may decode all bands of a block at once, and count on the cache to keep them.
		if r.source.driver != "GTiff" {
			cached += 2 * int64(l.window.X*l.window.Y*r.pixelBytes())
		}
		if r.source.isJPEG2000() {
			c.codec = jpeg2000Bytes
		}
		if r.warped {
			_, bytes := l.warpStrip(r)
			warper, cached = max(warper, warperBytes), max(cached, int64(bytes))
		}
		if r.mixes() && r.origin.squares == nil {
			warper = warperBytes + mixerBytes
		}
		c.cache, c.block = max(c.cache, cached), max(c.block, int64(r.blockBytes()))
		if r.source.cachesChunks() {
			chunkCaches++
		}
		if l.staged { // one file at a time
			c.handles = max(c.handles, held)
		} else if !r.source.cachesChunks() || chunkCaches <= mostChunkCaches {
			c.handles += held
		}
	}
	c.handles += warper
	return c
}

// openBytes is what the inputs take before any pixel is read.
func (in *Inputs) openBytes() (bytes int64) {
	for _, source := range in.sources {
		if source.cachesChunks() && source.shelved == nil {
			bytes += netCDFBytes
		}
	}
	return bytes
}

// planBudget shares the budget between GDAL's cache, the workers and the store.
// The store gets what the heaviest scan to come is expected to leave.
func (e *Engine) planBudget(s *Stack) {
	l, bands, decoding := s.layout, int64(len(s.selection.Bands)), s.decodingCost()
	chunk, matrix := 8*bands*int64(l.chunk), 8*bands*bands
	// One matrix of sums lasts through a scan. The covariance and its decomposition come between scans, when the workers are gone.
	available, betweenScans := e.Budget()-processBytes-minCache-s.inputs.openBytes()-e.Held-matrix, 5*matrix

	readers, pool := s.planPool(e.Workers(), available/3)
	available -= pool * 3 / 2 // sources that one thread opens and another closes leave holes in the C heap
	readers, scratch := s.planFiles(readers, e.Scratch)
	p := &budgetPlan{reader: int64(bufferBytes(s.pixelBytes(), l.window)) + chunk + decoding.cache, readers: readers}
	p.decoders = int(max(1, min(int64(readers), available/(p.reader+decoding.handles))))
	var unstored int64 // what the store must leave to decoders
	if l.staged {
		available -= decoding.handles * int64(p.decoders-1)
		unstored = decoding.handles - decoding.block // one decoded block is outside the promise
	} else {
		p.reader += decoding.handles
	}
	part := max(int64(l.window.X*l.window.Y*s.outputBytes()), matrix) + 3*chunk
	// Where the decomposition passes the budget anyway, fewer workers would save nothing.
	workers, _ := e.share(max(available, betweenScans), p.reader, part, l.count())
	_, parts := e.share(available-e.Late, p.reader, part, l.count())
	p.working, s.budget = int64(workers)*p.reader+int64(max(workers, parts))*part, p
	p.peak = e.Budget() - available + max(p.working, betweenScans) + max(0, e.Late-e.Held)

	gdal.SetCacheSize(int(minCache + decoding.cache*int64(max(workers, p.decoders))))
	if l.staged || e.keeps(s) {
		// Blocks that one thread caches and another frees leave holes in the C heap.
		unstored += (decoding.codec + decoding.cache/4) * int64(workers)
		s.store.provide(max(0, available-p.working-betweenScans-e.Late-unstored), scratch, e.Reserve)
	}
}

// checkPeak warns of a peak beyond the budget, and refuses one beyond the system.
func (e *Engine) checkPeak(peak int64) error {
	if peak <= e.Budget() {
		return nil
	}
	if err := system.CheckMemory(peak - processBytes); err != nil {
		return fmt.Errorf("the job is too large: %w; take fewer bands or classes, or a smaller --sample or --window", err)
	}
	if e.Warn != nil {
		e.Warn(fmt.Sprintf("this job may need up to %d MiB of memory, more than the %d MiB of --memory", peak/mebibyte+1, e.Budget()/mebibyte))
	}
	return nil
}

// keeps reports whether scans put the windows that they decode in the store.
func (e *Engine) keeps(s *Stack) bool {
	return e.Rescans && s.decodedBytes > 0
}

// share returns how many workers and parts fit. With spare parts, a worker goes on while earlier windows wait to be committed.
func (e *Engine) share(memory, reader, part int64, windows int) (workers, parts int) {
	workers = int(max(1, min(int64(e.Workers()), int64(windows), memory/(reader+part))))
	if workers == 1 {
		return 1, 1
	}
	return workers, int(min(int64(3*workers), int64(windows), (memory-int64(workers)*reader)/max(1, part)))
}
