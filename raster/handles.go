package raster

import (
	"fmt"
	"syscall"

	"pcraster/internal/system"
)

// otherFiles is what a job opens besides its rasters: outputs and their locks, side files for a moment, PROJ's database.
// GDAL does without a side file that it cannot open, and says nothing, so it must never run out.
const otherFiles = 24

func canOpen(files int) bool { return system.SpareFiles(files) == files }

// hasRoomForMembers reports whether so many files of a VRT can stay open, and leave GDAL its pool for other VRTs.
func hasRoomForMembers(members int) bool { return canOpen(members + otherFiles + poolSize()) }

// makeRoom sees that one more source can be opened.
func (in *Inputs) makeRoom() error {
	if !canOpen(otherFiles) {
		if in.releaseFiles(); !canOpen(otherFiles) {
			return fmt.Errorf("%w, with %d rasters open; raise ulimit -n", syscall.EMFILE, len(in.sources))
		}
	}
	return nil
}

// releaseFiles leaves each source only GDAL's handle. That costs some speed, and changes no result.
func (in *Inputs) releaseFiles() {
	for _, s := range in.sources {
		if s.compressed = nil; s.flat != nil {
			s.flat.release()
		}
	}
}

// planFiles returns how many of so many readers the limit on open files allows, and the scratch folder, or "" if it allows no files there.
func (s *Stack) planFiles(readers int, scratch string) (int, string) {
	each, shelved, besides := 0, 0, otherFiles+scratchFiles
	for _, source := range s.inputs.sources {
		if source.shelved != nil {
			if shelved++; shelved > mostChunkCaches {
				continue
			}
		}
		if each += 2; source.driver == "VRT" { // the raster, and its header, mask or decompressor
			besides = otherFiles + scratchFiles + poolSize()
		}
	}
	wanted := besides + readers*(each+1)
	if canOpen(wanted) {
		return readers, scratch
	}
	s.inputs.releaseFiles()
	spare := system.SpareFiles(wanted)
	if spare < besides-otherFiles/2 {
		scratch = ""
	}
	return min(readers, 1+max(0, spare-besides)/(each+1)), scratch // the first borrows the inputs' handles
}
