// Package store keeps decoded windows for later scans: in memory while they fit, then in unlinked scratch files.
package store

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"pcraster/internal/ints"
	"pcraster/internal/system"
)

// Store is only a shortcut: a window that it cannot take or give back is read from the source again.
// Workers may use it at once for different windows.
type Store struct {
	WindowBytes int
	// Wanted is how many windows may be put. It is all of them, unless the owner lowers it before [Store.Allocate].
	Wanted int
	slots  []int32 // by window: 1 + its slot, or 0
	used   atomic.Int32

	memory     []byte              // the first slots
	files      []*os.File          // the rest, or nil
	held       [Files]atomic.Int32 // windows in each
	isLastScan bool                // the scan is the last
	failed     atomic.Bool
	editing    [Files]sync.Mutex // by slot, while a piece is written
}

// Files is the number of scratch files. Windows go to filesInTurn of them at a time, because a file system lets
// one thread write to each. Later windows go to later files, so that the last scan frees space as the output grows.
const Files, filesInTurn = 32, 4

// New returns a store that has no room until [Store.Allocate].
func New(windows, windowBytes int) *Store {
	return &Store{WindowBytes: windowBytes, Wanted: windows, slots: make([]int32, windows)}
}

// Allocate gives the store memory and, if all the rest fits in folder with spare bytes left over, files.
func (s *Store) Allocate(memory int64, folder string, spare int64) {
	if s.WindowBytes == 0 {
		return
	}
	all := int64(s.Wanted) * int64(s.WindowBytes)
	s.memory = system.Allocate(int(min(all, memory/int64(s.WindowBytes)*int64(s.WindowBytes))))
	rest := all - int64(len(s.memory))
	if rest == 0 || folder == "" || system.FreeSpace(folder) < rest+spare {
		return
	}
	for range Files {
		file, err := system.NewScratch(folder, s.fileBytes())
		if err != nil {
			s.closeFiles()
			return
		}
		s.files = append(s.files, file)
	}
}

func (s *Store) slotsInFile() int {
	return ints.CeilDiv(s.Wanted-len(s.memory)/s.WindowBytes, Files)
}

func (s *Store) fileBytes() int64 { return int64(s.slotsInFile()) * int64(s.WindowBytes) }

func (s *Store) closeFiles() {
	for _, file := range s.files {
		_ = file.Close()
	}
	s.files = nil
}

// Close frees the memory and the files.
func (s *Store) Close() {
	system.Release(s.memory)
	s.memory = nil
	s.closeFiles()
}

// HoldsAll reports whether there is a slot for every window.
func (s *Store) HoldsAll() bool {
	return s.files != nil || len(s.memory) == s.Wanted*s.WindowBytes
}

// locate returns a slot's memory, or else the index of its file, or -1, and its offset there.
func (s *Store) locate(slot int) (memory []byte, file int, offset int64) {
	beyond := slot - len(s.memory)/s.WindowBytes
	switch {
	case beyond < 0:
		return s.memory[slot*s.WindowBytes:][:s.WindowBytes], -1, 0
	case s.files == nil:
		return nil, -1, 0
	}
	together := filesInTurn * s.slotsInFile()
	file = beyond/together*filesInTurn + beyond%filesInTurn
	return nil, file, int64(beyond%together/filesInTurn) * int64(s.WindowBytes)
}

// ErrNoRoom is the error of every write or read that fails.
var ErrNoRoom = errors.New("the store has no room")

// Write puts data in a slot, from an offset on.
func (s *Store) Write(slot, at int, data []byte) error {
	switch memory, file, offset := s.locate(slot); {
	case memory != nil:
		copy(memory[at:], data)
	case file < 0 || s.failed.Load():
		return ErrNoRoom
	default:
		if _, err := s.files[file].WriteAt(data, offset+int64(at)); err != nil {
			s.abandonFiles()
			return ErrNoRoom
		}
	}
	return nil
}

// Read gets back what [Store.Write] took.
func (s *Store) Read(slot, at int, data []byte) error {
	switch memory, file, offset := s.locate(slot); {
	case memory != nil:
		copy(data, memory[at:])
	case file < 0:
		return ErrNoRoom
	default:
		if _, err := s.files[file].ReadAt(data, offset+int64(at)); err != nil {
			return ErrNoRoom
		}
	}
	return nil
}

// abandonFiles gives a full disk back to the outputs.
func (s *Store) abandonFiles() {
	s.failed.Store(true)
	for _, file := range s.files {
		_ = file.Truncate(0)
	}
}

// BeginLastScan lets [Store.Release] free scratch files.
func (s *Store) BeginLastScan() {
	s.isLastScan = s.files != nil
	for _, slot := range s.slots {
		if s.isLastScan && slot > 0 {
			if _, file, _ := s.locate(int(slot) - 1); file >= 0 {
				s.held[file].Add(1)
			}
		}
	}
}

// Release gives up a window that the last scan is done with, and empties its file if no other is left there.
func (s *Store) Release(index int) {
	if !s.isLastScan || s.slots[index] == 0 {
		return
	}
	_, file, _ := s.locate(int(s.slots[index]) - 1)
	s.slots[index] = 0
	if file >= 0 && s.held[file].Add(-1) == 0 {
		_ = s.files[file].Truncate(0)
	}
}

// Put keeps a window if there is room.
func (s *Store) Put(index int, window []byte) {
	if slot := int(s.used.Add(1)) - 1; slot < s.Wanted && s.Write(slot, 0, window) == nil {
		s.slots[index] = int32(slot + 1)
	}
}

// Forget empties the store, and keeps its room.
func (s *Store) Forget() {
	clear(s.slots)
	s.used.Store(0)
}

// Get returns a kept window, in buffer if it has to be read, or nil.
func (s *Store) Get(index int, buffer []byte) []byte {
	if s.slots[index] == 0 {
		return nil
	}
	memory, file, offset := s.locate(int(s.slots[index]) - 1)
	if memory != nil {
		return memory
	}
	// Checked last: a read that overlaps abandonFiles may see holes.
	if _, err := s.files[file].ReadAt(buffer, offset); err != nil || s.failed.Load() {
		return nil
	}
	return buffer
}

// MarkAllKept records that every window was written to the slot of its own index.
func (s *Store) MarkAllKept() {
	for _, file := range s.files {
		if file.Truncate(s.fileBytes()) != nil {
			return
		}
	}
	for index := range s.slots {
		s.slots[index] = int32(index + 1)
	}
	s.used.Store(int32(len(s.slots)))
}
