// Package system holds the few calls that Go's os package lacks. They exist on Linux and macOS.
package system

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Allocate returns zeroed memory outside the Go heap, where it would let as
// much garbage again pile up. It returns nil if there is none to be had.
func Allocate(bytes int) []byte {
	memory, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil
	}
	preferLargePages(memory)
	return memory
}

// Release gives back what Allocate returned.
func Release(memory []byte) {
	if memory != nil {
		_ = unix.Munmap(memory) // fails only for memory that is not ours
	}
}

// FreeSpace returns the bytes that can still be written in a folder, or 0 if that is unknown.
func FreeSpace(folder string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(folder, &stat) != nil {
		return 0
	}
	return int64(stat.Bavail * uint64(stat.Bsize))
}

// MaxPieces is the most that ReadPieces takes.
const MaxPieces = 1024

// ReadPieces fills the pieces, which it uses up, from consecutive bytes of a
// file. It reads less only at the end of the file.
func ReadPieces(file *os.File, pieces [][]byte, offset int64) (total int, err error) {
	for len(pieces) > 0 {
		n, err := unix.Preadv(int(file.Fd()), pieces, offset+int64(total))
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			return total, err
		}
		for total += n; len(pieces) > 0 && n >= len(pieces[0]); pieces = pieces[1:] {
			n -= len(pieces[0])
		}
		if n > 0 {
			pieces[0] = pieces[0][n:]
		}
	}
	return total, nil
}

// uninterrupted repeats a call as package os does: on FUSE and SMB, the signals of Go's own scheduler can end it.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
