package folder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/batch/internal/ledger"
	"pcraster/batch/internal/scene"
	"pcraster/internal/fileset"
	"pcraster/internal/saved"
	"pcraster/internal/system"
	"pcraster/note"
	"pcraster/raster/output"
)

// This file keeps one rule: every raster that batches wrote beside shared.stats.json is in that basis.

// SharedName starts the names of the files of a shared basis.
const SharedName = "shared"

// SharedStats names the statistics of the folder's basis.
func (f Folder) SharedStats() string { return f.File(SharedName + saved.StatsEnding) }

// LockBasis waits until no other run is changing the folder's basis or, to change it, until no other is running.
func (f Folder) LockBasis(ctx context.Context, toChange bool) (unlock func(), err error) {
	lock, err := os.OpenFile(f.File(".batch/basis.lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", f, err)
	}
	unlock = func() { _ = lock.Close() }
	if err = system.AwaitLock(ctx, lock, toChange); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// ApproveBasis is asked before a merge puts its files in place. If they are new, it first takes all
// that is in the old basis out of the folder, so that no kill or failed scene can leave the two together.
func (s *SharedFiles) ApproveBasis(changes []output.Change, listed []scene.Scene, readByScenes func() map[string]bool) error {
	if !slices.ContainsFunc(changes, func(c output.Change) bool { return !ledger.HaveSameContent(c.Name, c.Draft) }) {
		return s.Approve(changes)
	}
	old, err := s.oldBasis(listed)
	if err != nil {
		return err
	}
	if old == nil {
		return s.Approve(changes)
	}
	read := readByScenes()
	if i := slices.IndexFunc(old, func(name string) bool { return read[name] }); i >= 0 {
		return fmt.Errorf("cannot write %s in a new basis: this batch reads it; give another --out-dir", s.Folder.File(old[i]))
	}
	if s.Folder.holdsSupersededBasis() { // the change before this one was interrupted
		s.Notes, err = s.Folder.ClearSuperseded()
	}
	if err == nil {
		err = s.Folder.setAside(old)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", s.Folder, err)
	}
	return s.Approve(changes)
}

// oldBasis returns the names of the files that a new basis outdates, the shared statistics last.
// It refuses if some are those of scenes that this run would not write again, or were changed.
func (s *SharedFiles) oldBasis(listed []scene.Scene) (names []string, err error) {
	f, isListed := s.Folder, map[string]bool{}
	for _, one := range listed {
		isListed[one.ID] = true
	}
	var unlisted []string
	err = f.each(func(e *Entry) error {
		raster := slices.IndexFunc(e.Owned, func(name string) bool { return isRasterName(name) && fileset.Exists(f.File(name)) })
		if raster < 0 {
			return nil
		}
		if !isListed[e.ID] {
			unlisted = append(unlisted, f.File(e.Owned[raster]))
			return nil
		}
		written := f.LedgerOf(e)
		files := f.WithSideFiles(e.Owned, written)
		names = append(names, files...)
		if s.Overwrite {
			return nil
		}
		return f.RefuseChanged(files, written)
	})
	if err == nil && unlisted != nil {
		err = fmt.Errorf("the basis of this list is not that of the rasters that other scenes have in %s (%d, such as %s); "+
			"list those scenes too, add to a shared basis with --stats %s, or give another --out-dir",
			f, len(unlisted), unlisted[0], f.SharedStats())
	}
	isHalfSetAside := fileset.Exists(f.superseded()) && !f.holdsSupersededBasis()
	if err != nil || names == nil && !isHalfSetAside {
		return nil, err
	}
	ledgers, _ := os.ReadDir(s.ledgers()) // a folder's first basis finds none
	for _, l := range ledgers {
		if err = s.RefuseChanged([]string{f.File(l.Name())}); err != nil {
			return nil, err
		}
		if f.File(l.Name()) != f.SharedStats() {
			names = append(names, l.Name())
		}
	}
	return append(names, filepath.Base(f.SharedStats())), nil
}

func isRasterName(name string) bool {
	others := []string{".json", ".sample", ".hdr", ".html", ".htm", ".csv", ".txt", ".svg", ".pdf"}
	return !slices.Contains(others, strings.ToLower(filepath.Ext(name)))
}

func (f Folder) superseded() string { return f.File(".batch/superseded") }

// holdsSupersededBasis reports whether a basis was set aside to its last file.
func (f Folder) holdsSupersededBasis() bool {
	return fileset.Exists(Folder(f.superseded()).SharedStats())
}

// setAside keeps files out of sight until they are written again.
func (f Folder) setAside(names []string) error {
	if err := os.MkdirAll(f.superseded(), 0o777); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(f.File(name), filepath.Join(f.superseded(), name)); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return system.SyncFiles(string(f), nil)
}

// dropSuperseded frees the room of the files that a scene now has in the new basis.
func (f Folder) dropSuperseded(e *Entry) {
	old := Folder(f.superseded())
	for _, o := range e.Outputs {
		for _, name := range old.WithSideFiles([]string{o.Name}, e.Written) {
			_ = os.Remove(old.File(name)) // if it stays, clearSuperseded finds it
		}
	}
}

// ClearSuperseded ends a change of basis. What was not written again gets a folder of its own, with its basis.
func (f Folder) ClearSuperseded() ([]note.Note, error) {
	left, err := os.ReadDir(f.superseded())
	if os.IsNotExist(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	left = slices.DeleteFunc(left, func(file os.DirEntry) bool { return fileset.Exists(f.File(file.Name())) })
	if len(left) == 0 {
		return nil, os.RemoveAll(f.superseded())
	}
	var kept string
	for n := 1; kept == "" || fileset.Exists(kept); n++ {
		kept = f.File(fmt.Sprint("superseded-", n))
	}
	moved := note.Warning(saved.NoteStale, "moved to %s: the files of the last basis that were not written again "+
		"(%d, such as %s)", kept, len(left), left[0].Name())
	return []note.Note{moved}, os.Rename(f.superseded(), kept)
}
