package system

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// preferLargePages saves 511 of every 512 page faults, where the kernel agrees.
func preferLargePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }

// Reserve allocates a file's first bytes on disk, which makes writing them
// faster and finds a full disk early. That is the only error that it reports.
func Reserve(file *os.File, bytes int64) error {
	if err := unix.Fallocate(int(file.Fd()), 0, 0, bytes); errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	return nil
}

// wholeSyncers are the file systems whose syncfs is as good as an fsync of every file. FUSE's and SMB's is not.
var wholeSyncers = []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC}

// syncFileSystem syncs all that shares a folder's file system, if it can.
func syncFileSystem(folder string) (could bool, err error) {
	dir, err := os.Open(folder)
	if err != nil {
		return false, err
	}
	defer func() { _ = dir.Close() }()
	var stat unix.Statfs_t
	if err = unix.Fstatfs(int(dir.Fd()), &stat); err != nil || !slices.Contains(wholeSyncers, uint32(stat.Type)) {
		return false, err
	}
	err = uninterrupted(func() error { return unix.Syncfs(int(dir.Fd())) })
	return !errors.Is(err, unix.ENOSYS) && !errors.Is(err, unix.EPERM), err // a sandbox may forbid the call
}
