package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pcraster/batch/internal/ledger"
	"pcraster/internal/system"
	"pcraster/note"
	"pcraster/raster/output"
)

// SharedFiles guards the files of a shared basis, which belong to no scene, as journals guard those of the scenes.
type SharedFiles struct {
	Folder    Folder
	Work      string // for drafts
	Overwrite bool
	Notes     []note.Note
}

func (s *SharedFiles) ledgers() string { return s.Folder.File(".batch/owned") }

func (s *SharedFiles) ledgerName(file string) string {
	return filepath.Join(s.ledgers(), filepath.Base(file))
}

// written returns nil for a file that no batch wrote.
func (s *SharedFiles) written(file string) (written ledger.Ledger) {
	name := s.ledgerName(file)
	text, err := os.ReadFile(name)
	if err != nil || json.Unmarshal(text, &written) == nil {
		return written
	}
	// 0.1.0 left an empty mark as it began, and wrote the log as it ended, unless it was killed.
	now, began, ended := ledger.Describe(file), ledger.Describe(name).Modified, ledger.Describe(s.Folder.Log()).Modified
	if now.Modified.After(ended) && !ended.Before(began) {
		return ledger.Ledger{}
	}
	return ledger.Ledger{{File: now}}
}

// RefuseChanged returns an error if one of the files is not the batch's, or not as it wrote it.
func (s *SharedFiles) RefuseChanged(files []string) error {
	for _, file := range files {
		switch written := s.written(file); {
		case s.Overwrite, !ledger.HoldsWork(file):
		case written == nil:
			return ForeignError(file)
		case !written.HasContent(file):
			return fmt.Errorf("%w; to apply an edited basis, give --stats and --signatures in place of --basis shared",
				ledger.ChangedError{Name: file})
		}
	}
	return nil
}

// Approve records the new files before they get their names.
func (s *SharedFiles) Approve(changes []output.Change) error {
	for _, c := range changes {
		if err := s.RefuseChanged([]string{c.Name}); err != nil {
			return err
		}
		if err := s.record(c.Name, s.written(c.Name).WithDraft(c)); err != nil {
			return err
		}
	}
	return nil
}

// Settle waits until the files are on disk, as they must be before any scene in their basis is done.
func (s *SharedFiles) Settle(files []string) error {
	if err := system.SyncFiles(string(s.Folder), files); err != nil {
		return fmt.Errorf("cannot write the basis in %s to disk: %w", s.Folder, err)
	}
	for _, file := range files {
		v, err := ledger.VersionOf(file)
		if err == nil {
			err = s.record(file, ledger.Ledger{v})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *SharedFiles) record(file string, written ledger.Ledger) error {
	err := os.MkdirAll(s.ledgers(), 0o777)
	if err == nil {
		err = replaceWithJSON(s.ledgerName(file), filepath.Join(s.Work, "ledger"), written)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", s.Folder, err)
	}
	return nil
}

// replaceWithJSON writes by way of a draft, so that even a power cut leaves the old file or the new one.
func replaceWithJSON[Content any](name, draft string, content Content) error {
	file, err := os.Create(draft)
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(file).Encode(content), system.Sync(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, name)
}
