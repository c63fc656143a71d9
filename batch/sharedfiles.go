package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pcraster/internal/system"
	"pcraster/note"
	"pcraster/raster/output"
)

// sharedFiles guards the files of a shared basis, which belong to no scene, as journals guard those of the scenes.
type sharedFiles struct {
	folder    folder
	work      string
	overwrite bool
	notes     []note.Note
}

func (s *sharedFiles) ledgers() string { return s.folder.file(".batch/owned") }

func (s *sharedFiles) ledgerName(file string) string {
	return filepath.Join(s.ledgers(), filepath.Base(file))
}

// ledger returns nil for a file that no batch wrote.
func (s *sharedFiles) ledger(file string) (written ledger) {
	name := s.ledgerName(file)
	text, err := os.ReadFile(name)
	if err != nil || json.Unmarshal(text, &written) == nil {
		return written
	}
	// 0.1.0 left an empty mark as it began, and wrote the log as it ended, unless it was killed.
	now, began, ended := describeFile(file), describeFile(name).Modified, describeFile(s.folder.log()).Modified
	if now.Modified.After(ended) && !ended.Before(began) {
		return ledger{}
	}
	return ledger{{File: now}}
}

// refuseChanged returns an error if one of the files is not the batch's, or not as it wrote it.
func (s *sharedFiles) refuseChanged(files []string) error {
	for _, file := range files {
		switch written := s.ledger(file); {
		case s.overwrite, !holdsWork(file):
		case written == nil:
			return errForeign(file)
		case !written.hasContent(file):
			return fmt.Errorf("%w; to apply an edited basis, give --stats and --signatures in place of --basis shared",
				changedError{file})
		}
	}
	return nil
}

// approve records the new files before they get their names.
func (s *sharedFiles) approve(changes []output.Change) error {
	for _, c := range changes {
		if err := s.refuseChanged([]string{c.Name}); err != nil {
			return err
		}
		if err := s.record(c.Name, s.ledger(c.Name).withDraft(c)); err != nil {
			return err
		}
	}
	return nil
}

// settle waits until the files are on disk, as they must be before any scene in their basis is done.
func (s *sharedFiles) settle(files []string) error {
	if err := system.SyncFiles(string(s.folder), files); err != nil {
		return fmt.Errorf("cannot write the basis in %s to disk: %w", s.folder, err)
	}
	for _, file := range files {
		v, err := versionOf(file)
		if err == nil {
			err = s.record(file, ledger{v})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sharedFiles) record(file string, written ledger) error {
	err := os.MkdirAll(s.ledgers(), 0o777)
	if err == nil {
		err = replaceWithJSON(s.ledgerName(file), filepath.Join(s.work, "ledger"), written)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", s.folder, err)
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
