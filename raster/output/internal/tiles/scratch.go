package tiles

import (
	"cmp"
	"os"
	"sync"
)

// scratch is storage that several goroutines share. It is memory up to an allowance, and then a file without
// a name, of which nothing is left however the process ends.
type scratch struct {
	folder    string
	allowance int

	lock sync.Mutex
	file *os.File
	end  int64
}

// extent is a stretch of a scratch: memory, or else a place in the file.
type extent struct {
	memory []byte
	file   *os.File
	offset int64
	length int
}

func (s *scratch) reserve(length int) (extent, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if length <= s.allowance {
		s.allowance -= length
		return extent{memory: make([]byte, length), length: length}, nil
	}
	if s.file == nil {
		file, err := os.CreateTemp(s.folder, "tiles")
		if err != nil {
			return extent{}, err
		}
		if err := os.Remove(file.Name()); err != nil {
			return extent{}, cmp.Or(err, file.Close())
		}
		s.file = file
	}
	e := extent{file: s.file, offset: s.end, length: length}
	s.end += int64(length)
	return e, nil
}

// keep stores a copy of data.
func (s *scratch) keep(data []byte) (extent, error) {
	e, err := s.reserve(len(data))
	if err != nil {
		return e, err
	}
	return e, e.write(data, 0)
}

func (s *scratch) close() {
	if s.file != nil {
		_ = s.file.Close() // what it holds is no longer wanted
	}
}

func (e extent) write(data []byte, at int) error {
	if e.file == nil {
		copy(e.memory[at:], data)
		return nil
	}
	_, err := e.file.WriteAt(data, e.offset+int64(at))
	return err
}

// read returns the first length bytes, where they are or in the buffer.
func (e extent) read(length int, buffer []byte) ([]byte, error) {
	if e.file == nil {
		return e.memory[:length], nil
	}
	_, err := e.file.ReadAt(buffer[:length], e.offset)
	return buffer[:length], err
}
