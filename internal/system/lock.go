package system

import (
	"cmp"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Lock waits for the advisory lock on a file, which lasts until it is closed or
// the process ends. Where the file system has no such lock, it goes without.
func Lock(file *os.File) {
	_ = uninterrupted(func() error { return unix.Flock(int(file.Fd()), unix.LOCK_EX) })
}

// TryLock reports whether it got that lock at once.
func TryLock(file *os.File) bool { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

// LockFolders is Lock for folders, and returns their release. It takes each once, however it
// is spelled, and in the order of their inodes, so that no two callers wait for each other.
func LockFolders(folders ...string) (unlock func()) {
	type openFolder struct {
		*os.File
		id FileID
	}
	var opened []openFolder
	for i, name := range folders {
		if slices.Contains(folders[:i], name) {
			continue
		}
		if file, err := Open(name, os.O_RDONLY, 0); err == nil {
			var stat unix.Stat_t
			_ = unix.Fstat(int(file.Fd()), &stat) // it is open
			opened = append(opened, openFolder{file, idOf(&stat)})
		}
	}
	slices.SortFunc(opened, func(a, b openFolder) int {
		return cmp.Or(cmp.Compare(a.id.inode, b.id.inode), cmp.Compare(a.id.device, b.id.device))
	})
	for i, f := range opened {
		if i == 0 || opened[i-1].id != f.id {
			Lock(f.File)
		}
	}
	return func() {
		for _, f := range opened {
			_ = f.Close()
		}
	}
}
