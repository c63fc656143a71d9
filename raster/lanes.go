package raster

import (
	"pcraster/internal/gdal"
	"pcraster/internal/system"
	"pcraster/raster/internal/source"
	"pcraster/raster/internal/store"
)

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
	return Lanes{count, e.Workers() / count, processBytes + spare/int64(count) - (laneCache - minCache)}
}

// Enter must surround a job in a lane. It gives GDAL's one cache, and its one pool, a size for all lanes.
func (l Lanes) Enter() (leave func()) {
	releaseCache, releasePool := gdal.PinCacheSize(l.Count*laneCache), source.PinPool(l.Count, l.Threads)
	return func() {
		releaseCache()
		releasePool()
	}
}
