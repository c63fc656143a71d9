// Package output writes the files of a run so that each is either whole or absent.
//
// A [Set] builds every file under a private name beside its destination and
// renames them all into place at the end.
package output

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pcraster/internal/redact"
	"pcraster/raster"
)

// Set is the outputs of one run. Claim them all before the heavy work, write
// them, and call Commit. Always call Close.
type Set struct {
	// Staging, if set, holds the private files and folders, and keeps the latter for the next set, since making
	// folders slows small jobs. It must be on the outputs' file system, and serve one set at a time.
	Staging string
	// Approve, if set, is asked just before the first file is put in place, while the folders are locked.
	// Its error ends the commit.
	Approve func([]Change) error
	guard
	targets []*target
}

// Change is a file that a commit is about to write or remove.
type Change struct {
	Name string
	// Draft is the finished file that will get the name, or "" if the old one is only removed.
	Draft string
}

// NewSet returns an empty set that will never touch the files in reads.
func NewSet(reads []string, overwrite bool) *Set {
	return &Set{guard: guard{reads: slices.Clone(reads), overwrite: overwrite, owners: map[place]*target{}}}
}

func (s *Set) claim(name string, isRaster bool) (*target, error) {
	if raster.IsVirtual(name) {
		return nil, fmt.Errorf("cannot write %s: outputs must be local files", redact.Name(name))
	}
	if name == "" || os.IsPathSeparator(name[len(name)-1]) {
		return nil, fmt.Errorf("cannot write %q: it is not a file's name", name)
	}
	t := &target{name: name, isRaster: isRaster}
	if err := s.mayWrite(name); err != nil {
		return nil, err
	}
	var err error
	if s.Staging != "" {
		err = t.makeStaged(s.Staging, len(s.targets))
	} else {
		err = t.makePrivate(!slices.ContainsFunc(s.targets, func(other *target) bool { return folderOf(other.name) == folderOf(name) }))
	}
	if t.private != "" {
		s.targets = append(s.targets, t)
	}
	return t, t.writeError(err)
}

// Protect adds to the files that the run reads. Call it before claiming outputs.
func (s *Set) Protect(reads []string) { s.reads = append(s.reads, reads...) }

// Reads reports whether name is one of the files that the run reads.
func (s *Set) Reads(name string) bool {
	info, err := os.Stat(name)
	return err == nil && s.isRead(info)
}

// Close removes the private files and folders with all that was not committed.
func (s *Set) Close() {
	for _, t := range s.targets {
		if t.lock != nil {
			_ = t.lock.Close() // all first, as removing a folder takes handles
		}
	}
	for _, t := range s.targets { // at worst a hidden file stays for the next run to clear
		if !t.isRaster {
			t.removeDocument()
		} else if s.Staging == "" || !holdsOnly(t.private, 1) || !holdsOnly(t.finished(), 0) {
			removeFolder(t.private)
		}
	}
}

// removeFolder also works within a folder that cannot be listed, which [os.RemoveAll] would have to open.
func removeFolder(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
	}
	_ = os.Remove(folder)
}

func holdsOnly(folder string, count int) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == count
}
