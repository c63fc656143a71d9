package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// target is a file that the user named, with the side files of its format.
type target struct {
	name     string
	isRaster bool
	// private is where it is built: a folder for a raster, and for a document just a file, which costs a small job much less.
	private string
	// lock shows that private is in use: the document itself, or a file in the folder unless that is under Staging.
	lock *os.File
	// A document is written, and then put in place, perhaps with a backup of the old one.
	written, isInPlace, hasBackup bool
	replaces                      []string // the files, without folders, that committing will write or remove
}

// A raster's private folder holds the finished files apart from all else.
func (t *target) finished() string { return filepath.Join(t.private, "new") }

func (t *target) path() string { return filepath.Join(t.finished(), filepath.Base(t.name)) }

func (t *target) draft() string { return filepath.Join(t.private, "draft.tif") }

func (t *target) listFinished() (names []string, err error) {
	entries, err := os.ReadDir(t.finished())
	for _, entry := range entries {
		if names = append(names, entry.Name()); entry.IsDir() {
			err = errors.New("its format is a folder, not a file")
		}
	}
	if err == nil && !slices.Contains(names, filepath.Base(t.name)) {
		err = fmt.Errorf("its format makes %s instead", strings.Join(names, " and "))
	}
	return names, t.writeError(err)
}

// folderOf is filepath.Dir without its cleaning, which is wrong for link/../name.
func folderOf(name string) string {
	if folder, _ := filepath.Split(name); folder != "" {
		return folder
	}
	return "./"
}

// writeError names the user's file, not our private one.
func (t *target) writeError(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	switch {
	case err == nil:
		return nil
	case t.private != "" && strings.Contains(err.Error(), filepath.Base(t.private)):
		err = reworded{err, strings.NewReplacer(t.path(), t.name, t.draft(), t.name).Replace(err.Error())}
	}
	return fmt.Errorf("cannot write %s: %w", t.name, err)
}

// reworded is an error with another text and the same cause.
type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
