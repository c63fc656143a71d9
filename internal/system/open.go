package system

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Open is [os.OpenFile] without its attempt to poll the file, which costs five system calls and fails on a disk.
func Open(name string, flag int, mode fs.FileMode) (*os.File, error) {
	for {
		fd, err := unix.Open(name, flag|unix.O_CLOEXEC, uint32(mode))
		if err == nil {
			return os.NewFile(uintptr(fd), name), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
	}
}

// FileID is the same for all names of a file.
type FileID struct{ device, inode uint64 }

// IDOf follows links.
func IDOf(name string) (FileID, error) {
	var stat unix.Stat_t
	err := unix.Stat(name, &stat)
	return idOf(&stat), err
}

func idOf(stat *unix.Stat_t) FileID { return FileID{uint64(stat.Dev), stat.Ino} } //nolint:unconvert // Dev is narrower on some systems
