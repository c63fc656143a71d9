package raster

import (
	"sync/atomic"

	"pcraster/internal/gdal"
)

// GDAL keeps the sources of all VRTs open in one pool for the process. It reads the
// pool's size when the first of them is opened, and again only after every VRT was closed.
const (
	usualPool     = 24
	mostPool      = 1000 // GDAL ignores a larger size
	poolPerReader = 6    // a window where four tiles meet, and nested VRTs
	// unknownMemberBytes stands for a source that is not inspected, as a remote one is not.
	unknownMemberBytes = 2 * mebibyte
)

var plannedPool, poolPins atomic.Int64

// poolSize is how many sources of VRTs stay open.
func poolSize() int {
	if size := plannedPool.Load(); size > 0 {
		return int(size)
	}
	return usualPool
}

// pinPool sizes the pool for jobs that run side by side, none of which can resize it under the others.
func pinPool(jobs, threads int) (release func()) {
	if jobs == 1 {
		return func() {}
	}
	poolPins.Add(1)
	plannedPool.Store(int64(min(max(usualPool, poolPerReader*jobs*threads), mostPool)))
	return func() { poolPins.Add(-1) }
}

// pooledBytes is what an open source keeps: a block as it is stored and as it is decoded, and a decoder.
func pooledBytes(member *gdal.Dataset) int64 {
	if member.BandCount() == 0 {
		return 0
	}
	t, err := member.Band(1).Type()
	if err != nil {
		return 0
	}
	block := member.Band(1).BlockSize()
	bytes := 2 * int64(block.X*block.Y*t.Size())
	if orderOf(member) == byPixel {
		bytes *= int64(member.BandCount())
	}
	if member.Driver().Description() == netCDF {
		bytes += chunkCacheBytes
	}
	return bytes + decoderBytes
}

// planPool fits the pool in so much memory. It returns how many of the readers can share it, and what it takes.
func (s *Stack) planPool(readers int, memory int64) (sharing int, bytes int64) {
	vrts := map[*source]bool{}
	memberBytes, members, levels := int64(0), 0, 1
	for _, r := range s.storedReads() {
		if vrt := r.source; vrt != nil && vrt.driver == "VRT" && !vrts[vrt] {
			vrts[vrt] = true
			memberBytes = max(memberBytes, vrt.memberBytes)
			members, levels = members+len(vrt.files)-1, max(levels, 1+vrt.nesting)
		}
	}
	if len(vrts) == 0 {
		return readers, 0
	}
	if memberBytes == 0 {
		memberBytes, levels = unknownMemberBytes, poolPerReader/2
	}
	// A read holds a source of each level at once, and fails if the pool has no place for it.
	// One place must be spare: GDAL 3.6 loops for ever if the only free one is the last that was used.
	wanted := min(max(usualPool, poolPerReader*readers), mostPool)
	size := max(min(wanted, int(memory/memberBytes)), levels+1)
	readers = max(1, min(readers, (size-1)/levels))
	if readers > 2 && size < min(wanted, members*readers) {
		gdal.KeepNoLargeBuffers() // or each thread's heap would keep the blocks of the sources that it has closed
	}
	if size != poolSize() && poolPins.Load() == 0 {
		plannedPool.Store(int64(size))
		s.reopenVRTs()
	}
	return readers, memberBytes * int64(min(size, members*readers))
}

// reopenVRTs makes GDAL give up a pool that opening the inputs may have started.
func (s *Stack) reopenVRTs() {
	for _, source := range s.inputs.sources {
		if source.driver != "VRT" {
			continue
		}
		// The old handle will do if there is no new one.
		if dataset, err := gdal.Open(source.name, readConfig()); err == nil {
			_ = source.dataset.Close() // nothing was written
			*source.dataset = *dataset // readers may have borrowed it
		}
	}
}
