package output

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"pcraster/internal/system"
)

const (
	privatePrefix = ".pcraster-"
	lockName      = "lock"
	// backupEnding names the old document while a commit, which holds the lock on its folder, may still put it back.
	backupEnding = ".old"
)

// A private file or folder is named .pcraster-MACHINE-OUTPUT-RANDOM, and its run holds the lock on it, or on a file in it.
// An empty scratch file can be left too, by a kill in the moment before it is unlinked.
var (
	privateName = regexp.MustCompile(`^\.pcraster-([0-9a-f]{8})-([0-9a-f]{8})-\d+(\.old)?$`)
	scratchName = regexp.MustCompile(`^\.pcraster-scratch-\d+$`)
)

func tag(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

var machineTag = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return tag(host)
})

func openLock(private string) (*os.File, error) {
	return os.OpenFile(filepath.Join(private, lockName), os.O_RDWR|os.O_CREATE, 0o600)
}

// makePrivate makes the target's private file or folder beside it. Even after an error, private names what there is to remove.
func (t *target) makePrivate(clearFirst bool) (err error) {
	folder, machine, output := folderOf(t.name), machineTag(), tag(filepath.Base(t.name))
	defer system.LockFolders(folder)() // until it has its own lock, ours looks like a dead run's
	if clearFirst {
		clearDead(folder, machine, output)
	}
	name := fmt.Sprintf("%s%s%s-%s-%d", folder, privatePrefix, machine, output, rand.Uint64())
	if t.isRaster {
		err = os.Mkdir(name, 0o700)
	} else {
		t.lock, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if err != nil {
		return err
	}
	if t.private = name; t.isRaster {
		if t.lock, err = openLock(name); err != nil {
			return err
		}
		err = os.Mkdir(t.finished(), 0o700)
	}
	system.Lock(t.lock)
	return err
}

// makeStaged is makePrivate for a set's n-th target, in a folder that needs no locks.
func (t *target) makeStaged(staging string, n int) (err error) {
	if t.private = filepath.Join(staging, fmt.Sprint(privatePrefix, n)); t.isRaster {
		return os.MkdirAll(t.finished(), 0o700)
	}
	t.private += "-document"
	if err = os.MkdirAll(staging, 0o700); err == nil {
		t.lock, err = os.Create(t.private)
	}
	return err
}

// clearDead removes what killed runs left in a folder. It spares what other machines
// make for other outputs, because on some shared file systems their locks do not show.
func clearDead(folder, machine, output string) {
	dir, err := os.Open(folder)
	if err != nil {
		return
	}
	names, _ := dir.Readdirnames(0)
	_ = dir.Close()
	for _, name := range names {
		if !strings.HasPrefix(name, privatePrefix) {
			continue
		}
		if m := privateName.FindStringSubmatch(name); m != nil && (m[1] == machine || m[2] == output) && isDead(folder+name) {
			_ = os.RemoveAll(folder + name)
		} else if scratchName.MatchString(name) {
			_ = os.Remove(folder + name)
		}
	}
}

// isDead reports whether no run holds the lock of a private file or folder.
func isDead(private string) bool {
	var lock *os.File
	switch info, err := os.Lstat(private); {
	case err != nil:
	case strings.HasSuffix(private, backupEnding):
		return !info.IsDir()
	case info.IsDir():
		lock, _ = openLock(private)
	case info.Mode().IsRegular():
		lock, _ = os.OpenFile(private, os.O_RDWR, 0)
	}
	if lock == nil {
		return false // it is another user's, or gone
	}
	defer func() { _ = lock.Close() }() // NFS cannot remove an open file
	return system.TryLock(lock)
}
