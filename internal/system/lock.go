package system

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Lock waits for the advisory lock on a file, which lasts until it is closed or
// the process ends. Where the file system has no such lock, it goes without.
func Lock(file *os.File) {
	_ = uninterrupted(func() error { return unix.Flock(int(file.Fd()), unix.LOCK_EX) })
}

// TryLock reports whether it got that lock at once.
func TryLock(file *os.File) bool { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

// AwaitLock is Lock for waits that may be long. A lock that is not exclusive keeps out only those that are.
func AwaitLock(ctx context.Context, file *os.File, exclusive bool) error {
	kind := unix.LOCK_SH
	if exclusive {
		kind = unix.LOCK_EX
	}
	try := func() error { return unix.Flock(int(file.Fd()), kind|unix.LOCK_NB) }
	for errors.Is(uninterrupted(try), unix.EWOULDBLOCK) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

// folderLock is the file that stands for its folder, whose own lock other NFS clients would not see.
// It exists only while it is held, or from a kill until the folder is next locked.
const folderLock = ".pcraster-lock"

// LockFolders is Lock for folders, and returns their release. It takes each once, however it
// is spelled, and in the order of their inodes, so that no two callers wait for each other.
func LockFolders(folders ...string) (unlock func()) {
	type folder struct {
		name string
		id   FileID
	}
	var found []folder
	for _, name := range slices.Compact(slices.Clone(folders)) {
		if id, err := IDOf(name); err == nil {
			found = append(found, folder{name, id})
		}
	}
	slices.SortFunc(found, func(a, b folder) int {
		return cmp.Or(cmp.Compare(a.id.inode, b.id.inode), cmp.Compare(a.id.device, b.id.device))
	})
	var held []*os.File
	for _, f := range slices.CompactFunc(found, func(a, b folder) bool { return a.id == b.id }) {
		if lock := lockByName(f.name + "/" + folderLock); lock != nil {
			held = append(held, lock)
		}
	}
	return func() {
		for _, lock := range held {
			_ = os.Remove(lock.Name()) // while it is held, so that those who wait for it start again
			_ = lock.Close()
		}
	}
}

// lockByName locks the file that has a name now, and makes it if need be. It returns nil if there can be none.
func lockByName(name string) *os.File {
	for {
		lock, err := openLock(name)
		if err != nil {
			return nil
		}
		Lock(lock)
		if !hasLostName(lock) {
			return lock
		}
		_ = lock.Close()
	}
}

func openLock(name string) (*os.File, error) {
	const everyone = 0o666 // NFS locks a file only for those who may write it
	lock, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, everyone)
	if err != nil {
		return os.OpenFile(name, os.O_RDONLY|unix.O_NOFOLLOW, 0)
	}
	if info, err := lock.Stat(); err == nil && info.Size() == 0 && info.Mode() != everyone {
		_ = lock.Chmod(everyone) // whatever the umask is
	}
	return lock, nil
}

// hasLostName opens the name again, because an NFS client may answer a stat from its cache.
func hasLostName(file *os.File) bool {
	named, err := os.Open(file.Name())
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ESTALE)
	}
	defer func() { _ = named.Close() }()
	ours, ourErr := file.Stat()
	theirs, theirErr := named.Stat()
	if ourErr != nil || theirErr != nil {
		return errors.Is(errors.Join(ourErr, theirErr), unix.ESTALE)
	}
	return !os.SameFile(ours, theirs)
}
