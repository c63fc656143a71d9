package raster

import (
	"errors"
	"os"
	"sync/atomic"

	"pcraster/internal/ints"
	"pcraster/internal/system"
)

// store keeps decoded windows for later scans: in memory while they fit, then in
// unlinked scratch files. It is only ever a shortcut. A window that it cannot
// take or give back is read from the source again.
//
// Workers may use it at once for different windows.
type store struct {
	windowBytes int
	places      []int32 // by window: 1 + its slot, or 0
	used        atomic.Int32

	memory   []byte                     // the first slots
	files    []*os.File                 // the rest, or nil
	held     [scratchFiles]atomic.Int32 // windows in each
	draining bool                       // the scan is the last
	failed   atomic.Bool
}

// Windows go to several files in turn, because a file system lets one thread at a time write to each.
// They move on to others as those fill, so that the last scan can free them while the output grows.
const scratchFiles, filesInTurn = 32, 4

func newStore(windows, windowBytes int) *store {
	return &store{windowBytes: windowBytes, places: make([]int32, windows)}
}

// provide gives the store memory and, if all the rest fits in folder with spare bytes left over, files.
func (s *store) provide(memory int64, folder string, spare int64) {
	if s.windowBytes == 0 {
		return
	}
	all := int64(len(s.places)) * int64(s.windowBytes)
	s.memory = system.Allocate(int(min(all, memory/int64(s.windowBytes)*int64(s.windowBytes))))
	rest := all - int64(len(s.memory))
	if rest == 0 || folder == "" || system.FreeSpace(folder) < rest+spare {
		return
	}
	for range scratchFiles {
		file, err := os.CreateTemp(folder, ".pcraster-scratch-")
		if err == nil {
			s.files = append(s.files, file)
			_ = os.Remove(file.Name()) // the space comes back however the process ends
			err = system.Reserve(file, s.fileBytes())
		}
		if err != nil {
			s.closeFiles()
			return
		}
	}
}

func (s *store) slotsInFile() int {
	return ints.CeilDiv(len(s.places)-len(s.memory)/s.windowBytes, scratchFiles)
}

func (s *store) fileBytes() int64 { return int64(s.slotsInFile()) * int64(s.windowBytes) }

func (s *store) closeFiles() {
	for _, file := range s.files {
		_ = file.Close()
	}
	s.files = nil
}

func (s *store) close() {
	system.Release(s.memory)
	s.memory = nil
	s.closeFiles()
}

// holdsAll reports whether there is a slot for every window.
func (s *store) holdsAll() bool {
	return s.files != nil || len(s.memory) == len(s.places)*s.windowBytes
}

// locate returns a slot's memory, or else the index of its file, or -1, and its offset there.
func (s *store) locate(slot int) (memory []byte, file int, offset int64) {
	beyond := slot - len(s.memory)/s.windowBytes
	switch {
	case beyond < 0:
		return s.memory[slot*s.windowBytes:][:s.windowBytes], -1, 0
	case s.files == nil:
		return nil, -1, 0
	}
	together := filesInTurn * s.slotsInFile()
	return nil, beyond/together*filesInTurn + beyond%filesInTurn, int64(beyond%together/filesInTurn) * int64(s.windowBytes)
}

var errNoRoom = errors.New("the store has no room")

func (s *store) write(slot, at int, data []byte) (err error) {
	switch memory, file, offset := s.locate(slot); {
	case memory != nil:
		copy(memory[at:], data)
	case file < 0 || s.failed.Load():
		return errNoRoom
	default:
		if _, err = s.files[file].WriteAt(data, offset+int64(at)); err != nil {
			s.abandonFiles()
		}
	}
	return err
}

// abandonFiles gives a full disk back to the outputs.
func (s *store) abandonFiles() {
	s.failed.Store(true)
	for _, file := range s.files {
		_ = file.Truncate(0)
	}
}

// drain says that the next scan is the last.
func (s *store) drain() {
	s.draining = s.files != nil
	for _, place := range s.places {
		if s.draining && place > 0 {
			if _, file, _ := s.locate(int(place) - 1); file >= 0 {
				s.held[file].Add(1)
			}
		}
	}
}

// release gives up a window that the last scan is done with, and empties its file if no other is left there.
func (s *store) release(index int) {
	if !s.draining || s.places[index] == 0 {
		return
	}
	_, file, _ := s.locate(int(s.places[index]) - 1)
	if s.places[index] = 0; file >= 0 && s.held[file].Add(-1) == 0 {
		_ = s.files[file].Truncate(0)
	}
}

// put keeps a window if there is room.
func (s *store) put(index int, window []byte) {
	if slot := int(s.used.Add(1)) - 1; slot < len(s.places) && s.write(slot, 0, window) == nil {
		s.places[index] = int32(slot + 1)
	}
}

// get returns a kept window, in buffer if it has to be read, or nil.
func (s *store) get(index int, buffer []byte) []byte {
	if s.places[index] == 0 {
		return nil
	}
	memory, file, offset := s.locate(int(s.places[index]) - 1)
	if memory != nil {
		return memory
	}
	// Checked last: a read that overlaps abandonFiles may see holes.
	if _, err := s.files[file].ReadAt(buffer, offset); err != nil || s.failed.Load() {
		return nil
	}
	return buffer
}

// adoptAll records that every window was written to the slot of its own index.
func (s *store) adoptAll() {
	for _, file := range s.files {
		if file.Truncate(s.fileBytes()) != nil {
			return
		}
	}
	for index := range s.places {
		s.places[index] = int32(index + 1)
	}
	s.used.Store(int32(len(s.places)))
}
