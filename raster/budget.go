package raster

import (
	"fmt"
	"runtime"

	"pcraster/internal/gdal"
	"pcraster/internal/system"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/store"
)

const (
	mebibyte = 1 << 20
	// processBytes is what the program takes before it reads a pixel, GDAL's
	// libraries above all, with room for garbage awaiting collection.
	processBytes = 86 * mebibyte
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

// Needs is what the steps of a job take besides the scans.
type Needs struct {
	// Held is memory, in bytes, that is held during the scans, as for a sample.
	Held int64
	// Late is memory that is taken once the output is begun, when most of Held is free. It costs no worker.
	Late int64
	// Disk is the space, in bytes, that a scratch file must leave for the outputs.
	Disk int64
	// Rescans says that the stack is scanned more than once, so decoded windows are worth keeping.
	Rescans bool
}

// Plus returns the needs of two steps together.
func (n Needs) Plus(m Needs) Needs {
	return Needs{Held: n.Held + m.Held, Late: n.Late + m.Late, Disk: n.Disk + m.Disk, Rescans: n.Rescans || m.Rescans}
}

// demand is all that decides how the memory of a stack's scans is divided.
type demand struct {
	Needs
	fetch.Layout
	fetch.Cost                        // of a reader
	budget, sources             int64 // the latter for open files, and GDAL's pool of them
	threads, bands, outputBytes int
}

// division is the memory for all scans of a stack.
type division struct {
	peak     int64 // of the process, at the least that the job can do with
	working  int64 // for readers and parts
	reader   int64 // what one reader takes of that
	cache    int64 // GDAL's
	store    int64 // what the heaviest scan to come is expected to leave
	decoders int   // readers at work while staging
	readers  int   // the most that can have their files open
}

func (d demand) matrixBytes() int64 { return 8 * int64(d.bands) * int64(d.bands) }

// available is what is left for the scans. One matrix of sums lasts through each.
func (d demand) available() int64 {
	return d.budget - processBytes - fetch.MinCache - d.sources - d.Held - d.matrixBytes()
}

// divide shares the memory between GDAL's cache, at most so many readers, their parts and the store.
func (d demand) divide(readers int) *division {
	available, chunk := d.available(), int64(8*d.bands*d.Chunk)
	betweenScans := 5 * d.matrixBytes() // the covariance and its decomposition, when the workers are gone
	v := &division{reader: d.Buffers + chunk + d.Cache, readers: readers}
	v.decoders = int(max(1, min(int64(readers), available/(v.reader+d.Handles))))
	var decoding int64 // what the store must leave to decoders
	if d.Staged {
		available -= d.Handles * int64(v.decoders-1)
		decoding = d.Handles - d.Block // one decoded block is outside the promise
	} else {
		v.reader += d.Handles
	}
	part := max(int64(d.Window.X*d.Window.Y*d.outputBytes), d.matrixBytes()) + 3*chunk
	// Where the decomposition passes the budget anyway, fewer workers would save nothing.
	workers, _ := share(max(available, betweenScans), v.reader, part, d.threads, d.Count())
	_, parts := share(available-d.Late, v.reader, part, d.threads, d.Count())
	v.working = int64(workers)*v.reader + int64(max(workers, parts))*part
	v.peak = d.budget - available + max(v.working, betweenScans) + max(0, d.Late-d.Held)
	v.cache = fetch.MinCache + d.Cache*int64(max(workers, v.decoders))
	// Blocks that one thread caches and another frees leave holes in the C heap.
	decoding += (d.Codec + d.Cache/4) * int64(workers)
	v.store = max(0, available-v.working-betweenScans-d.Late-decoding)
	return v
}

// planBudget divides the memory and the open files, and sizes GDAL's cache and the store.
func (e *Engine) planBudget(s *Stack) {
	sources := &s.inputs.sources
	d := demand{
		Needs: s.needs, Layout: s.plan.Layout, Cost: s.plan.Cost(), budget: e.Budget(), sources: sources.IdleBytes(),
		threads: e.Workers(), bands: len(s.members), outputBytes: s.selection.outputBytes(),
	}
	readers, pool := sources.PlanPool(s.plan.Uses, d.threads, d.available()/3)
	d.sources += pool * 3 / 2 // sources that one thread opens and another closes leave holes in the C heap
	readers, withScratch := sources.PlanFiles(readers, store.Files)
	if s.mosaic != nil {
		d.sources += s.mosaic.idleBytes()
		readers = s.mosaic.planFiles(readers)
	}
	s.budget = d.divide(readers)
	gdal.SetCacheSize(int(s.budget.cache))
	var scratch string
	if withScratch {
		scratch = e.Scratch
	}
	s.plan.UseScratch(scratch, d.Disk)
	if d.Staged || d.Rescans {
		s.plan.Store.Allocate(s.budget.store, scratch, d.Disk)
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
		e.Warn(fmt.Sprintf("this job may need up to %d MiB of memory, more than the %d MiB of --memory",
			peak/mebibyte+1, e.Budget()/mebibyte))
	}
	return nil
}

// Expect warns if so many bytes pass the budget, and refuses them if they pass the machine's memory.
// It is for a step whose needs show only once the stack is closed.
func (e *Engine) Expect(bytes int64) error { return e.checkPeak(processBytes + bytes) }

// share returns how many workers and parts fit. Spare parts let a worker go on while earlier windows await their commit.
func share(memory, reader, part int64, threads, windows int) (workers, parts int) {
	workers = int(max(1, min(int64(threads), int64(windows), memory/(reader+part))))
	if workers == 1 {
		return 1, 1
	}
	return workers, int(min(int64(3*workers), int64(windows), (memory-int64(workers)*reader)/max(1, part)))
}

const (
	laneBytes = 40 * mebibyte // the least that is worth a lane
	laneCache = 8 * mebibyte
	laneFiles = 3*source.OtherFiles + store.Files
)

// Lanes is a division of one engine's threads and memory among jobs that run side by side.
type Lanes struct {
	Count int
	// Threads and Memory are for the engine of each.
	Threads int
	Memory  int64
}

// Lanes returns as many lanes as the threads, the memory and the limit on open files allow, and at most that many.
func (e *Engine) Lanes(most int) Lanes {
	spare := e.Budget() - processBytes
	count := max(1, min(most, e.Workers(), int(spare/laneBytes)))
	count = max(1, system.SpareFiles(count*laneFiles)/laneFiles)
	return Lanes{count, e.Workers() / count, processBytes + spare/int64(count) - (laneCache - fetch.MinCache)}
}

// Enter must surround a job in a lane. It gives GDAL's one cache, and its one pool, a size for all lanes.
func (l Lanes) Enter() (leave func()) {
	releaseCache, releasePool := gdal.PinCacheSize(l.Count*laneCache), source.PinPool(l.Count, l.Threads)
	return func() {
		releaseCache()
		releasePool()
	}
}
