package fileset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/internal/lists"
	"pcraster/internal/system"
)

// Target is a file that the user named, with the side files of its format.
type Target struct {
	Name     string
	isRaster bool
	listOld  func(name string) []string // nil for a document
	private  Private
	isSynced bool
	replaces []string // the files, without folders, that committing will write or remove
}

// finished holds the files to commit, apart from all else in the private folder.
func (t *Target) finished() string { return filepath.Join(t.private.Path, "new") }

// Path is where to write the finished file. Side files go beside it.
func (t *Target) Path() string { return filepath.Join(t.finished(), filepath.Base(t.Name)) }

// Draft names a file that is never committed.
func (t *Target) Draft() string { return filepath.Join(t.private.Path, "draft.tif") }

// Finished lists the files at and beside Path, without their folder.
func (t *Target) Finished() (names []string, err error) {
	entries, err := os.ReadDir(t.finished())
	names = lists.Map(entries, fs.DirEntry.Name)
	switch {
	case err != nil:
	case slices.ContainsFunc(entries, fs.DirEntry.IsDir):
		err = errors.New("its format is a folder, not a file")
	case len(names) == 0:
		err = errors.New("nothing was written to it")
	case !slices.Contains(names, filepath.Base(t.Name)):
		err = fmt.Errorf("its format makes %s instead", strings.Join(names, " and "))
	}
	return names, t.WriteError(err)
}

// Discard removes the finished files.
func (t *Target) Discard() error {
	return t.WriteError(cmp.Or(os.RemoveAll(t.finished()), os.Mkdir(t.finished(), 0o700)))
}

// syncIfReplacing keeps a power cut from taking both the old document and the new one.
// A raster is not waited for: that would take longer than making it again.
func (t *Target) syncIfReplacing() error {
	if t.isRaster || t.isSynced || !Exists(t.Name) {
		return nil
	}
	t.isSynced = true
	return t.WriteError(system.SyncFile(t.Path()))
}

// Document is a claimed file that has no side files.
type Document struct{ target *Target }

// Write fills the document. Call it once.
func (d Document) Write(write func(io.Writer) error) error {
	file, err := os.Create(d.target.Path())
	if err != nil {
		return d.target.WriteError(err)
	}
	if err = cmp.Or(write(file), file.Close()); err != nil {
		_ = os.Remove(file.Name()) // so that no commit takes a part of it
	}
	return d.target.WriteError(err)
}

// folderOf is filepath.Dir without its cleaning, which is wrong for link/../name.
func folderOf(name string) string {
	if folder, _ := filepath.Split(name); folder != "" {
		return folder
	}
	return "./"
}

// WriteError names the user's file, not our private one.
func (t *Target) WriteError(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	switch {
	case err == nil:
		return nil
	case t.private.Path != "" && strings.Contains(err.Error(), filepath.Base(t.private.Path)):
		err = reworded{err, strings.NewReplacer(t.Path(), t.Name, t.Draft(), t.Name).Replace(err.Error())}
	}
	return fmt.Errorf("cannot write %s: %w", t.Name, err)
}

// reworded is an error with another text and the same cause.
type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }

// CheckRoom finds a write that GDAL let fail in silence, as 3.12 does in a .ovr. Such a
// file is at the limit of its size or of the disk, so it cannot grow any further.
func (t *Target) CheckRoom() error {
	return filepath.WalkDir(t.private.Path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == filepath.Join(t.private.Path, lockName) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = file.Write(make([]byte, 4096))
		return cmp.Or(err, file.Truncate(info.Size()), file.Close())
	})
}
