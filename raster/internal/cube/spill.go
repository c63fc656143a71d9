package cube

import (
	"os"
	"sync"

	"pcraster/internal/system"
)

// Spill keeps decoded bricks in an unlinked scratch file. Warps and lookups need it, because no order of their windows
// follows the chunks. It is only ever a shortcut: a brick that it cannot keep is decoded again. Readers may share it,
// and a nil Spill keeps nothing.
type Spill struct {
	folder string
	spare  int64 // of the disk, which it must leave

	lock    sync.Mutex
	file    *os.File // made for the first brick
	end     int64
	entries map[brickID]*spilled
}

type brickID struct {
	cube  *Cube
	start int
}

// spilled is locked while a reader decodes its brick, so that others wait for that.
type spilled struct {
	sync.Mutex
	kept   bool
	offset int64
}

// NewSpill returns a spill in a folder, where it leaves so many bytes free. It is nil for a folder of "".
func NewSpill(folder string, spare int64) *Spill {
	if folder == "" {
		return nil
	}
	return &Spill{folder: folder, spare: spare, entries: map[brickID]*spilled{}}
}

// Close frees the file.
func (s *Spill) Close() {
	if s != nil && s.file != nil {
		_ = s.file.Close() // it has no name
	}
}

func (s *Spill) claim(c *Cube, start int) *spilled {
	if s == nil {
		return nil
	}
	s.lock.Lock()
	entry := s.entries[brickID{c, start}]
	if entry == nil {
		entry = &spilled{}
		s.entries[brickID{c, start}] = entry
	}
	s.lock.Unlock()
	entry.Lock()
	return entry
}

func (e *spilled) isKept() bool { return e != nil && e.kept }

func (e *spilled) release() {
	if e != nil {
		e.Unlock()
	}
}

func (s *Spill) keep(entry *spilled, values []byte) {
	if s == nil {
		return
	}
	if offset, ok := s.reserve(int64(len(values))); ok {
		_, err := s.file.WriteAt(values, offset)
		entry.kept, entry.offset = err == nil, offset
	}
}

func (s *Spill) reserve(bytes int64) (offset int64, ok bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if system.FreeSpace(s.folder) < bytes+s.spare {
		return 0, false
	}
	if s.file == nil {
		file, err := os.CreateTemp(s.folder, ".pcraster-scratch-")
		if err != nil {
			return 0, false
		}
		s.file = file
		_ = os.Remove(file.Name()) // the space comes back however the process ends
	}
	s.end += bytes
	return s.end - bytes, true
}
