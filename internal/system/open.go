package system

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Open is [os.OpenFile] without its attempt to poll the file, which costs five system calls and fails on a disk.
func Open(name string, flag int, mode fs.FileMode) (*os.File, error) {
	var fd int
	err := uninterrupted(func() (err error) {
		fd, err = unix.Open(name, flag|unix.O_CLOEXEC, uint32(mode))
		return err
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

// Unlink is [os.Remove] without its second attempt, as for a folder.
func Unlink(name string) error { return uninterrupted(func() error { return unix.Unlink(name) }) }

// uninterrupted repeats a call as package os does: on FUSE and SMB, the signals of Go's own scheduler can end it.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// FileID is the same for all names of a file.
type FileID struct{ device, inode uint64 }

// IDOf follows links.
func IDOf(name string) (FileID, error) {
	var stat unix.Stat_t
	err := uninterrupted(func() error { return unix.Stat(name, &stat) })
	return idOf(&stat), err
}

func idOf(stat *unix.Stat_t) FileID { return FileID{uint64(stat.Dev), stat.Ino} } //nolint:unconvert // Dev is narrower on some systems
