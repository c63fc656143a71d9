package batch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/internal/fileset"
	"pcraster/internal/saved"
	"pcraster/internal/system"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/output"
	"pcraster/transform"
)

// This file keeps one rule: every raster that batches wrote beside shared.stats.json is in that basis.

func (f folder) sharedStats() string { return f.file(sharedName + saved.StatsEnding) }

// lockBasis waits until no other run is changing the folder's basis or, to change it, until no other is running.
func (f folder) lockBasis(ctx context.Context, toChange bool) (unlock func(), err error) {
	lock, err := os.OpenFile(f.file(".batch/basis.lock"), os.O_RDWR|os.O_CREATE, 0o666)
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

// joinBasis admits a batch that fits no shared basis, and keeps the folder's as it is until leave is called.
func (job Job) joinBasis(ctx context.Context) (leave func(), err error) {
	out := folder(job.OutDir)
	if leave, err = out.lockBasis(ctx, false); err != nil {
		return nil, err
	}
	if err = job.refuseOtherBasis(ctx, out.sharedStats()); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

func (job Job) refuseOtherBasis(ctx context.Context, sharedStats string) error {
	if job.FitOnly || !fileset.Exists(sharedStats) {
		return nil
	}
	shared, err := saved.ReadStats(ctx, sharedStats)
	if err != nil {
		return err
	}
	if same, err := job.isInBasis(ctx, shared); same || err != nil {
		return err
	}
	return fmt.Errorf("this batch would put rasters of another basis beside %[1]s; "+
		"give it another --out-dir, or use that basis with --stats %[1]s and no --orient", sharedStats)
}

func (job Job) isInBasis(ctx context.Context, shared *transform.Model) (bool, error) {
	switch {
	case job.Stats != "":
		model, err := saved.ReadStats(ctx, job.Stats)
		if err != nil {
			return false, err
		}
		if orient := job.Each.Rotation.Orient; !orient.IsZero() {
			place, err := model.UsedBand(orient)
			if err != nil {
				return false, err
			}
			model.Reorient(place)
		}
		hasSameSigns := slices.EqualFunc(model.Eigenvectors, shared.Eigenvectors, slices.Equal)
		return model.ID() == shared.ID() && hasSameSigns, nil
	case job.Signatures != "":
		signatures, err := pipeline.ReadSignatures(job.Signatures)
		return err == nil && (signatures.Rotation == nil || saved.InBasis(signatures, shared)), err
	}
	return false, nil
}

// approveBasis is asked before a merge puts its files in place. If they are new, it first takes all
// that is in the old basis out of the folder, so that no kill or failed scene can leave the two together.
func (s *sharedFiles) approveBasis(changes []output.Change, job Job, listed []scene) error {
	if !slices.ContainsFunc(changes, func(c output.Change) bool { return !haveSameContent(c.Name, c.Draft) }) {
		return s.approve(changes)
	}
	old, err := s.oldBasis(listed)
	if err != nil {
		return err
	}
	if old == nil {
		return s.approve(changes)
	}
	read := job.readInOutDir()
	if i := slices.IndexFunc(old, func(name string) bool { return read[name] }); i >= 0 {
		return fmt.Errorf("cannot write %s in a new basis: this batch reads it; give another --out-dir", s.folder.file(old[i]))
	}
	if s.folder.holdsSupersededBasis() { // the change before this one was interrupted
		s.notes, err = s.folder.clearSuperseded()
	}
	if err == nil {
		err = s.folder.setAside(old)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", s.folder, err)
	}
	return s.approve(changes)
}

// oldBasis returns the names of the files that a new basis outdates, the shared statistics last.
// It refuses if some are those of scenes that this run would not write again, or were changed.
func (s *sharedFiles) oldBasis(listed []scene) (names []string, err error) {
	f, isListed := s.folder, map[string]bool{}
	for _, scene := range listed {
		isListed[scene.id] = true
	}
	var unlisted []string
	err = f.each(func(e *entry) error {
		raster := slices.IndexFunc(e.Owned, func(name string) bool { return isRasterName(name) && fileset.Exists(f.file(name)) })
		if raster < 0 {
			return nil
		}
		if !isListed[e.ID] {
			unlisted = append(unlisted, f.file(e.Owned[raster]))
			return nil
		}
		written := f.ledgerOf(e)
		files := f.withSideFiles(e.Owned, written)
		if names = append(names, files...); s.overwrite {
			return nil
		}
		return f.refuseChanged(files, written)
	})
	if err == nil && unlisted != nil {
		err = fmt.Errorf("the basis of this list is not that of the rasters that other scenes have in %s (%d, such as %s); "+
			"list those scenes too, add to a shared basis with --stats %s, or give another --out-dir",
			f, len(unlisted), unlisted[0], f.sharedStats())
	}
	isHalfSetAside := fileset.Exists(f.superseded()) && !f.holdsSupersededBasis()
	if err != nil || names == nil && !isHalfSetAside {
		return nil, err
	}
	ledgers, _ := os.ReadDir(s.ledgers()) // a folder's first basis finds none
	for _, l := range ledgers {
		if err = s.refuseChanged([]string{f.file(l.Name())}); err != nil {
			return nil, err
		}
		if f.file(l.Name()) != f.sharedStats() {
			names = append(names, l.Name())
		}
	}
	return append(names, filepath.Base(f.sharedStats())), nil
}

func isRasterName(name string) bool {
	others := []string{".json", ".sample", ".hdr", ".html", ".htm", ".csv", ".txt", ".svg", ".pdf"}
	return !slices.Contains(others, strings.ToLower(filepath.Ext(name)))
}

func (f folder) superseded() string { return f.file(".batch/superseded") }

// holdsSupersededBasis reports whether a basis was set aside to its last file.
func (f folder) holdsSupersededBasis() bool {
	return fileset.Exists(folder(f.superseded()).sharedStats())
}

// setAside keeps files out of sight until they are written again.
func (f folder) setAside(names []string) error {
	if err := os.MkdirAll(f.superseded(), 0o777); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(f.file(name), filepath.Join(f.superseded(), name)); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return system.SyncFiles(string(f), nil)
}

// dropSuperseded frees the room of the files that a scene now has in the new basis.
func (f folder) dropSuperseded(e *entry) {
	old := folder(f.superseded())
	for _, o := range e.Outputs {
		for _, name := range old.withSideFiles([]string{o.Name}, e.Written) {
			_ = os.Remove(old.file(name)) // if it stays, clearSuperseded finds it
		}
	}
}

// clearSuperseded ends a change of basis. What was not written again gets a folder of its own, with its basis.
func (f folder) clearSuperseded() ([]note.Note, error) {
	left, err := os.ReadDir(f.superseded())
	if os.IsNotExist(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	left = slices.DeleteFunc(left, func(file os.DirEntry) bool { return fileset.Exists(f.file(file.Name())) })
	if len(left) == 0 {
		return nil, os.RemoveAll(f.superseded())
	}
	kept, err := f.keepSuperseded()
	text := fmt.Sprintf("moved to %s: the files of the last basis that were not written again (%d, such as %s)",
		kept, len(left), left[0].Name())
	return []note.Note{{Kind: saved.NoteStale, Warning: true, Text: text}}, err
}

func (f folder) keepSuperseded() (kept string, err error) {
	for n := 1; kept == "" || fileset.Exists(kept); n++ {
		kept = f.file(fmt.Sprint("superseded-", n))
	}
	return kept, os.Rename(f.superseded(), kept)
}
