package output

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"

	"pcraster/internal/system"
)

// A private folder is named .pcraster-MACHINE-OUTPUT-RANDOM, and its run holds the lock on a file in it.
// An empty scratch file can be left too, by a kill in the moment before it is unlinked.
var (
	privateName = regexp.MustCompile(`^\.pcraster-([0-9a-f]{8})-([0-9a-f]{8})-\d+$`)
	scratchName = regexp.MustCompile(`^\.pcraster-scratch-\d+$`)
)

const lockName = "lock"

func tag(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

func openLock(private string) (*os.File, error) {
	return os.OpenFile(filepath.Join(private, lockName), os.O_RDWR|os.O_CREATE, 0o600)
}

// makePrivate makes the target's private folder beside it.
func (t *target) makePrivate(clearFirst bool) (err error) {
	host, _ := os.Hostname()
	folder, machine, output := folderOf(t.name), tag(host), tag(filepath.Base(t.name))
	defer system.LockFolder(folder)() // until it has its lock, ours looks like a dead run's
	if clearFirst {
		clearDead(folder, machine, output)
	}
	if t.private, err = os.MkdirTemp(folder, ".pcraster-"+machine+"-"+output+"-"); err != nil {
		return err
	}
	if t.lock, err = openLock(t.private); err != nil {
		return errors.Join(err, os.Remove(t.private))
	}
	system.Lock(t.lock)
	return nil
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
		if scratchName.MatchString(name) {
			_ = os.Remove(folder + name)
		}
		if m := privateName.FindStringSubmatch(name); m == nil || m[1] != machine && m[2] != output {
			continue
		}
		if info, err := os.Lstat(folder + name); err != nil || !info.IsDir() {
			continue
		}
		if lock, err := openLock(folder + name); err == nil {
			isDead := system.TryLock(lock)
			if _ = lock.Close(); isDead { // NFS cannot remove an open file
				_ = os.RemoveAll(folder + name)
			}
		}
	}
}
