package fileset

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"

	"pcraster/internal/system"
)

const (
	privatePrefix = ".pcraster-"
	lockName      = "lock"
)

var (
	// A private folder is named .pcraster-MACHINE-PURPOSE-RANDOM.
	privateName = regexp.MustCompile(`^\.pcraster-([0-9a-f]{8})-([0-9a-f]{8})-\d+$`)
	// A kill can also leave an empty scratch file, in the moment before that is unlinked.
	scratchName = regexp.MustCompile(`^\.pcraster-scratch-\d+$`)
)

// Private is a hidden folder for a run's unfinished files. The run holds the lock on a file in it,
// by which later runs tell whether it is alive.
type Private struct {
	Path string
	lock *os.File
}

// MakePrivate makes one in a folder, and clears those that dead runs left there.
func MakePrivate(folder, purpose string, mode fs.FileMode) (p Private, err error) {
	host, _ := os.Hostname()
	defer system.LockFolders(folder)() // until it has its own lock, ours looks like a dead run's
	clearDead(folder, tag(host), tag(purpose))
	p.Path = fmt.Sprintf("%s%s%s-%s-%d", folder, privatePrefix, tag(host), tag(purpose), rand.Uint64())
	if err = os.Mkdir(p.Path, mode); err != nil {
		return Private{}, err
	}
	if p.lock, err = openLock(p.Path); err != nil {
		p.Remove()
		return Private{}, err
	}
	system.Lock(p.lock)
	return p, nil
}

// Remove reports no error: at worst a hidden folder stays for the next run to clear.
func (p Private) Remove() {
	_ = p.lock.Close() // NFS cannot remove an open file
	if os.RemoveAll(p.Path) == nil {
		return
	}
	entries, _ := os.ReadDir(p.Path) // RemoveAll must open the folder above, which may not be readable
	for _, entry := range entries {
		_ = os.RemoveAll(p.Path + "/" + entry.Name())
	}
	_ = os.Remove(p.Path)
}

func tag(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

func openLock(private string) (*os.File, error) {
	return os.OpenFile(private+"/"+lockName, os.O_RDWR|os.O_CREATE, 0o666)
}

// clearDead removes what killed runs left in a folder. It keeps what other machines make
// for other purposes, because on some shared file systems their locks do not show.
func clearDead(folder, machine, purpose string) {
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
		tags := privateName.FindStringSubmatch(name)
		if tags != nil && (tags[1] == machine || tags[2] == purpose) && isDead(folder+name) {
			_ = os.RemoveAll(folder + name)
		} else if scratchName.MatchString(name) {
			_ = os.Remove(folder + name)
		}
	}
}

// isDead reports whether no run holds the lock of a private folder.
func isDead(private string) bool {
	if info, err := os.Lstat(private); err != nil || !info.IsDir() {
		return false
	}
	lock, err := openLock(private)
	if err != nil {
		return false // it is another user's, or gone
	}
	defer func() { _ = lock.Close() }()
	return system.TryLock(lock)
}
