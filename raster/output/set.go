// Package output writes the files of a run so that each is either whole or absent.
//
// A [Set] builds every file in a private folder beside its destination and
// renames them all into place at the end.
package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/internal/redact"
	"pcraster/internal/system"
	"pcraster/internal/unfinished"
)

// Set is the outputs of one run. Claim them all before the heavy work, write
// them, and call Commit. Always call Close.
type Set struct {
	// Staging, if set, holds the private folders, and keeps them for the next set, since making
	// folders slows small jobs. It must be on the outputs' file system, and serve one set at a time.
	Staging string
	guard
	targets []*target
}

// target is a file that the user named, with the side files of its format.
type target struct {
	name     string
	private  string
	lock     *os.File // shows that the private folder is in use; nil under Staging
	isRaster bool
	replaces []string // the files, without folders, that committing will write or remove
}

// The private folder holds the finished files apart from all else.
func (t *target) finished() string { return filepath.Join(t.private, "new") }

func (t *target) path() string { return filepath.Join(t.finished(), filepath.Base(t.name)) }

// NewSet returns an empty set that will never touch the files in reads.
func NewSet(reads []string, overwrite bool) *Set { return &Set{guard: newGuard(reads, overwrite)} }

func (s *Set) claim(name string, isRaster bool) (*target, error) {
	if strings.HasPrefix(name, "/vsi") || strings.Contains(name, "://") {
		return nil, fmt.Errorf("cannot write %s: outputs must be local files", redact.Name(name))
	}
	if name == "" || os.IsPathSeparator(name[len(name)-1]) {
		return nil, fmt.Errorf("cannot write %q: it is not a file's name", name)
	}
	t := &target{name: name, isRaster: isRaster}
	if err := s.mayWrite(name); err != nil {
		return nil, err
	}
	if s.Staging != "" {
		t.private = filepath.Join(s.Staging, fmt.Sprint(".pcraster-", len(s.targets)))
		s.targets = append(s.targets, t)
		return t, t.writeError(os.MkdirAll(t.finished(), 0o700))
	}
	isNewFolder := !slices.ContainsFunc(s.targets, func(other *target) bool { return folderOf(other.name) == folderOf(name) })
	if err := t.makePrivate(isNewFolder); err != nil {
		return nil, t.writeError(err)
	}
	s.targets = append(s.targets, t)
	return t, t.writeError(os.Mkdir(t.finished(), 0o700))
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

// Document is a claimed file that is not a raster.
type Document struct{ target *target }

// ClaimText checks that a JSON or .gsg file can be written under that name.
func (s *Set) ClaimText(name string) (Document, error) {
	if err := cmp.Or(s.mayRemove(name), refuseOtherThanJSON(name)); err != nil {
		return Document{}, err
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

// Write fills the document.
func (d Document) Write(write func(io.Writer) error) error {
	file, err := os.Create(d.target.path())
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	return d.target.writeError(err)
}

// Commit puts all files in place, the rasters last. If it fails, it puts the old ones back.
// If it is killed, the marks of package unfinished stay, and readers refuse the files.
func (s *Set) Commit(ctx context.Context) error {
	if len(s.targets) == 0 {
		return nil
	}
	last := slices.MaxFunc(s.targets, func(a, b *target) int { return compareBool(a.isRaster, b.isRaster) })
	defer system.LockFolder(folderOf(last.name))()
	var moves []move
	for _, t := range s.targets {
		planned, err := s.plan(t)
		if err != nil {
			return err
		}
		moves = append(moves, planned...)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	slices.SortStableFunc(moves, func(a, b move) int { return compareBool(a.isRaster, b.isRaster) })
	unmark, err := s.mark(moves)
	for i := 0; i < len(moves) && err == nil; i++ {
		if err = moves[i].do(); err != nil {
			err = fmt.Errorf("cannot replace %s: %w", moves[i].to, errors.Unwrap(err))
			for _, done := range slices.Backward(moves[:i+1]) {
				if done.undo() != nil {
					unmark = nil
				}
			}
		}
	}
	if err == nil {
		unmark = s.targets
	}
	for _, t := range unmark {
		unfinished.Clear(t.name)
	}
	return err
}

// mark marks the targets if some of the moves without the rest could mislead, and returns those that had no mark.
func (s *Set) mark(moves []move) (marked []*target, err error) {
	hasSideFiles := len(moves) > len(s.targets)
	if len(moves) == 1 || !hasSideFiles && !slices.ContainsFunc(moves, func(m move) bool { return exists(m.to) }) {
		return nil, nil
	}
	for _, t := range s.targets {
		if !unfinished.IsMarked(t.name) {
			marked = append(marked, t)
		}
		if err = unfinished.Mark(t.name, t.replaces); err != nil {
			return marked, t.writeError(err)
		}
	}
	return marked, nil
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// plan checks the target once more, under the lock, and lists what must move.
func (s *Set) plan(t *target) (moves []move, err error) {
	files, err := t.listFinished()
	if err == nil {
		err = s.checkAll(t, files...)
	}
	if err != nil {
		return nil, err
	}
	t.replaces = slices.Concat(t.staleSideFiles(files), files)
	for _, base := range t.replaces {
		m := move{to: folderOf(t.name) + base, backup: filepath.Join(t.private, fmt.Sprint("old", len(moves)))}
		if slices.Contains(files, base) {
			m.from, m.isRaster = filepath.Join(t.finished(), base), t.isRaster && base == filepath.Base(t.name)
		}
		moves = append(moves, m)
	}
	return moves, nil
}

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

// Close removes the private folders with all that was not committed.
func (s *Set) Close() {
	for _, t := range s.targets {
		if t.lock != nil {
			_ = t.lock.Close() // all first, as removing a folder takes handles
		}
	}
	for _, t := range s.targets {
		if s.Staging == "" || !holdsOnly(t.private, 1) || !holdsOnly(t.finished(), 0) {
			_ = os.RemoveAll(t.private) // at worst a hidden folder stays for the next run to clear
		}
	}
}

func holdsOnly(folder string, count int) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == count
}

// move replaces a file, or removes it if from is empty, and can be undone.
type move struct {
	from, to, backup string
	isRaster         bool
}

func (m move) do() error {
	// With a link as the backup, the name never lacks a whole file.
	if m.from == "" || os.Link(m.to, m.backup) != nil {
		if err := os.Rename(m.to, m.backup); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if m.from == "" {
		return nil
	}
	return os.Rename(m.from, m.to)
}

func (m move) undo() error {
	switch {
	case m.from != "" && exists(m.from) && exists(m.to): // it never came to pass
	case exists(m.backup):
		return os.Rename(m.backup, m.to)
	case m.from != "" && !exists(m.from):
		return os.Remove(m.to)
	}
	return nil
}

// Protect adds to the files that the run reads. Call it before claiming outputs.
func (s *Set) Protect(reads []string) { s.protect(reads) }
