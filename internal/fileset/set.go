// Package fileset writes the files of a run so that each is either whole or absent.
//
// A [Set] builds every file in a private folder beside its destination and
// renames them all into place at the end.
package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Set is the outputs of one run. Claim them all before the heavy work, write
// them, and call Commit. Always call Close.
type Set struct {
	// Staging, if set, holds the private folders, and keeps them for the next set, since making
	// them slows a batch of small scenes. It must be on the outputs' file system, and serve one set at a time.
	Staging string
	// Approve, if set, is asked just before the first file is put in place, while the folders are locked.
	// Its error ends the commit.
	Approve func([]Change) error
	guard
	targets []*Target
}

// Change is a file that a commit is about to write or remove.
type Change struct {
	Name string
	// Draft is the finished file that will get the name, or "" if the old one is only removed.
	Draft string
}

// New returns an empty set that will never touch the files in reads.
func New(reads []string, overwrite bool) *Set {
	return &Set{guard: guard{reads: slices.Clone(reads), overwrite: overwrite, owners: map[place]*Target{}}}
}

// ClaimRaster starts a file that may come with side files, which [Set.Check] must then be told.
// oldFiles lists, without folders, the files of the raster that has that name now.
func (s *Set) ClaimRaster(name string, oldFiles func(name string) []string) (*Target, error) {
	t := &Target{Name: name, isRaster: true, listOld: oldFiles}
	return t, s.claim(t)
}

// ClaimDocument checks that a single file can be written under that name.
func (s *Set) ClaimDocument(name string) (Document, error) {
	t := &Target{Name: name}
	if err := s.claim(t); err != nil {
		return Document{}, err
	}
	return Document{t}, s.Check(t, filepath.Base(name))
}

func (s *Set) claim(t *Target) (err error) {
	if t.Name == "" || os.IsPathSeparator(t.Name[len(t.Name)-1]) {
		return fmt.Errorf("cannot write %q: it is not a file's name", t.Name)
	}
	if err = s.mayWrite(t.Name); err != nil {
		return err
	}
	if s.Staging != "" {
		t.private.Path = filepath.Join(s.Staging, fmt.Sprint(privatePrefix, len(s.targets)))
	} else if t.private, err = MakePrivate(folderOf(t.Name), filepath.Base(t.Name), 0o700); err != nil {
		return t.WriteError(err)
	}
	s.targets = append(s.targets, t)
	return t.WriteError(os.MkdirAll(t.finished(), 0o700))
}

// Protect adds to the files that the run reads. Call it before claiming outputs.
func (s *Set) Protect(reads []string) { s.reads = append(s.reads, reads...) }

// Close removes the private folders with all that was not committed.
func (s *Set) Close() {
	for _, t := range s.targets {
		_ = t.private.lock.Close() // all first, as removing a folder takes handles
	}
	for _, t := range s.targets {
		if s.Staging == "" || !holdsOnly(t.private.Path, 1) || !holdsOnly(t.finished(), 0) {
			t.private.Remove()
		}
	}
}

func holdsOnly(folder string, count int) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == count
}
