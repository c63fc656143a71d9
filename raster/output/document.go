package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"pcraster/internal/system"
)

// Document is a claimed file that is not a raster.
type Document struct{ target *target }

// ClaimText checks that a JSON or .gsg file can be written under that name.
func (s *Set) ClaimText(name string) (Document, error) {
	if exists(name) {
		err := s.mayRemove(name)
		if err == nil {
			err = refuseOtherThanJSON(name)
		}
		if err != nil {
			return Document{}, err
		}
	}
	return s.ClaimDocument(name)
}

// ClaimDocument checks that a file of any content can be written under that name.
func (s *Set) ClaimDocument(name string) (Document, error) {
	t, err := s.claim(name, false)
	if err == nil {
		err = s.checkAll(t, filepath.Base(name))
	}
	return Document{t}, err
}

// Write fills the document. Call it once.
func (d Document) Write(write func(io.Writer) error) error {
	err := write(d.target.lock)
	d.target.written = err == nil
	return d.target.writeError(err)
}

// removeDocument removes the private file if it is still there, and the old document if that was set aside.
func (t *target) removeDocument() {
	if !t.isInPlace {
		_ = os.Remove(t.private)
	}
	if t.hasBackup {
		_ = os.Remove(t.private + backupEnding)
	}
}

// syncIfReplacing keeps a power cut from taking both the old document and the new one.
// A raster is not waited for: that would take longer than making it again.
func (t *target) syncIfReplacing() error {
	if t.isRaster || t.hasBackup || !exists(t.name) {
		return nil
	}
	t.hasBackup = true
	return t.writeError(system.Sync(t.lock))
}

// finishDocument closes the private file. Its lock goes with that, so hold the folder's.
func (t *target) finishDocument() error {
	if !t.written {
		return t.writeError(errors.New("nothing was written to it"))
	}
	if err := t.syncIfReplacing(); err != nil { // another run may have written one just now
		return err
	}
	return t.writeError(t.lock.Close())
}
