package system

import (
	"os"
	"syscall"
)

// FileID is the same for all names of a file.
type FileID struct{ device, inode uint64 }

// IDOf follows links.
func IDOf(name string) (FileID, error) {
	info, err := os.Stat(name)
	if err != nil {
		return FileID{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return FileID{uint64(stat.Dev), stat.Ino}, nil //nolint:unconvert // Dev is narrower on some systems
}
