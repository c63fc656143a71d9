package source

import (
	"fmt"
	"os"
	"sync/atomic"
	"syscall"

	"pcraster/internal/gdal"
	"pcraster/internal/system"
	"pcraster/internal/vfs"
	"pcraster/note"
	"pcraster/raster/grid"
)

// Set is the open sources of a job.
type Set struct {
	Notes *note.List // hears what is doubtful about them
	// BandAxis names the axes of cubes that are not the map's, where the files do not say.
	BandAxis    string
	sources     []*Source
	lookupBytes int64
	unpacker    vfs.Unpacker
}

// OtherFiles is what a job opens besides its rasters: outputs and their locks, side files, PROJ's database.
// GDAL silently does without a side file that it cannot open, so it must never run out.
const OtherFiles = 24

func canOpen(files int) bool { return system.SpareFiles(files) == files }

// Open opens a raster that is closed with the set. The label is its name in messages.
func (set *Set) Open(name, label string) (*Source, error) {
	return set.openBy(name, label, func(s *Source) error { return s.open(set.BandAxis) })
}

func (set *Set) openBy(name, label string, open func(*Source) error) (*Source, error) {
	s := &Source{Input: grid.Input{Label: label}, unpacker: &set.unpacker}
	if !canOpen(OtherFiles) {
		set.releaseFiles()
		if !canOpen(OtherFiles) {
			return nil, fmt.Errorf("cannot open %s: %w, with %d rasters open; raise ulimit -n",
				label, syscall.EMFILE, len(set.sources))
		}
	}
	err := vfs.Retry(vfs.Path(name), func(bool) error {
		s.close()
		s.Name = vfs.Path(name)
		return open(s)
	})
	if err != nil {
		s.close()
		return nil, fmt.Errorf("cannot open %s: %w", label, err)
	}
	if t, err := s.TypeOf(1); s.Header.Metadata != nil && s.Header.Get("byte_order") == "" && err == nil && t.Size() > 1 {
		set.Notes.Warn("byte-order", "the header of %s has no byte order, so it is taken to be this machine's, "+
			`as in ENVI and GDAL; add "byte order = 0" to it, or 1 for big-endian values`, label)
	}
	set.sources = append(set.sources, s)
	return s, nil
}

// Close closes all sources.
func (set *Set) Close() {
	for _, s := range set.sources {
		s.close()
	}
	set.unpacker.Close()
}

// Files lists every file that the sources read: headers, masks and the members of a VRT too.
func (set *Set) Files() (files []string) {
	for _, s := range set.sources {
		files = append(files, s.files...)
	}
	return files
}

// CheckUnchanged finds a local raster that was replaced or cut since it was opened. Workers open
// their own handles by name, so some would have read the old pixels and some the new.
func (set *Set) CheckUnchanged() error {
	for _, s := range set.sources {
		if s.opened == nil {
			continue
		}
		now, err := os.Stat(s.Name)
		if err == nil && (now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime())) {
			return fmt.Errorf("%s changed while it was read; wait for the program that writes it, and run again", s.Label)
		}
	}
	return nil
}

// IdleBytes is the memory that the sources take before any pixel is read.
func (set *Set) IdleBytes() (bytes int64) {
	for _, s := range set.sources {
		if s.parked == nil {
			bytes += s.idleBytes + tagCopiesKept*s.tagBytes
		}
	}
	return bytes + set.lookupBytes
}

// releaseFiles leaves each source only GDAL's handle. That costs some speed, and changes no result.
func (set *Set) releaseFiles() {
	for _, s := range set.sources {
		s.Compressed = nil
		if s.Flat != nil {
			s.Flat.Release()
		}
	}
}

// PlanFiles returns how many of the readers the limit on open files allows, and whether it allows the scratch files.
func (set *Set) PlanFiles(readers, scratchFiles int) (allowed int, withScratch bool) {
	each, parked, pool := 1, 0, 0
	for _, s := range set.sources {
		if s.parked != nil {
			parked++
		} else {
			each += 2 // the raster, and its header, mask or direct reader
		}
		if s.isVRT {
			pool = vfs.PoolSize()
		}
	}
	each += 2 * min(parked, MostChunkCaches)
	besides := OtherFiles + scratchFiles + pool
	if canOpen(besides + readers*each) {
		return readers, true
	}
	set.releaseFiles()
	spare := system.SpareFiles(besides + readers*each)
	// The first reader borrows the sources' own handles.
	return min(readers, 1+max(0, spare-besides)/each), spare >= besides-OtherFiles/2
}

// poolPerReader is the members of VRTs that a reader may need at once: where four tiles meet, and in nested VRTs.
const poolPerReader = 6

func poolFor(readers int) int {
	const most = 1000 // GDAL ignores a larger size
	return min(max(vfs.UsualPool, poolPerReader*readers), most)
}

var poolPins atomic.Int64

// PinPool sizes GDAL's pool of VRT members for jobs that run side by side, and keeps them from resizing it.
func PinPool(jobs, threads int) (release func()) {
	if jobs == 1 {
		return func() {}
	}
	poolPins.Add(1)
	vfs.SetPoolSize(poolFor(jobs * threads))
	return func() { poolPins.Add(-1) }
}

// PlanPool fits the pool for the sources in use in so much memory.
// It returns how many of the readers can share the pool, and what it takes.
func (set *Set) PlanPool(inUse func(*Source) bool, readers int, memory int64) (sharing int, bytes int64) {
	memberBytes, members, levels := int64(0), 0, 0
	for _, s := range set.sources {
		if s.isVRT && inUse(s) {
			memberBytes = max(memberBytes, s.members.handleBytes)
			members, levels = members+len(s.files)-1, max(levels, 1+s.members.nesting)
		}
	}
	if levels == 0 {
		return readers, 0
	}
	if memberBytes == 0 { // none was inspected, as remote ones are not
		memberBytes, levels = 2<<20, poolPerReader/2
	}
	// A read holds a member of each level at once, and fails if the pool has no place for it.
	// One place must be spare: GDAL 3.6 loops for ever if the only free one is the last that was used.
	wanted := poolFor(readers)
	size := max(min(wanted, int(memory/memberBytes)), levels+1)
	readers = max(1, min(readers, (size-1)/levels))
	if readers > 2 && size < min(wanted, members*readers) {
		gdal.KeepNoLargeBuffers() // or each thread's heap would keep the blocks of the members that it has closed
	}
	if size != vfs.PoolSize() && poolPins.Load() == 0 {
		vfs.SetPoolSize(size)
		for _, s := range set.sources {
			if s.isVRT { // so that GDAL gives up a pool that opening the inputs may have started
				_ = s.Reopen() // the old handle will do
			}
		}
	}
	return readers, memberBytes * int64(min(size, members*readers))
}
