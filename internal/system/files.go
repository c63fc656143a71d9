package system

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// IsExhausted reports whether an error is a lack of disk space or of open files.
func IsExhausted(err error) bool {
	lacks := []error{unix.ENOSPC, unix.EDQUOT, unix.EFBIG, unix.EMFILE, unix.ENFILE}
	return slices.ContainsFunc(lacks, func(lack error) bool { return errors.Is(err, lack) })
}

// SpareFiles returns how many more files the process can open, counting no further than most.
func SpareFiles(most int) (spare int) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil || limit.Cur > 1<<18 {
		return most
	}
	// Descriptors are given out from the bottom, so the free ones are soonest found from the top.
	for fd := int(limit.Cur) - 1; fd >= 0 && spare < most; fd-- {
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil {
			spare++
		}
	}
	return spare
}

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

// Sync waits until a file is on disk. Where the file system cannot promise that, it goes without.
func Sync(file *os.File) error {
	if err := file.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// manyFiles is the count from which one sync of the file system beats one of each file,
// although it also waits for what other programs have written.
const manyFiles = 32

// SyncFiles waits until files of one file system, and their names in that folder, are on disk.
// It passes over those that are gone.
func SyncFiles(folder string, files []string) error {
	if len(files) >= manyFiles {
		if could, err := syncFileSystem(folder); could {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(4) // so that they share the commits of the file system's journal
	for _, name := range files {
		group.Go(func() error { return SyncFile(name) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := SyncFile(folder); !errors.Is(err, fs.ErrPermission) { // a folder need not be readable
		return err
	}
	return nil
}

// SyncFile is [Sync] by name. It passes over a file that is gone.
func SyncFile(name string) error {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(Sync(file), file.Close())
}
