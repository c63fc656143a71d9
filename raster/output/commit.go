package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pcraster/internal/system"
	"pcraster/internal/unfinished"
)

// Commit puts all files in place, the rasters last. If it fails, it puts the old ones back.
// If it is killed, the marks of package unfinished stay, and readers refuse the files.
func (s *Set) Commit(ctx context.Context) error {
	var folders []string
	for _, t := range s.targets {
		folders = append(folders, folderOf(t.name))
		if err := t.syncIfReplacing(); err != nil { // before the lock, so that nobody else waits for the disk
			return err
		}
	}
	defer system.LockFolders(folders...)()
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
	if err := s.approve(moves); err != nil {
		return err
	}
	slices.SortStableFunc(moves, func(a, b move) int { return compareBool(a.isRaster, b.isRaster) })
	unmark, err := s.mark(moves)
	if err == nil {
		var mixed bool
		if mixed, err = doAll(moves); mixed {
			unmark = nil
		} else if err == nil {
			unmark = s.targets
		}
	}
	for _, t := range unmark {
		unfinished.Clear(t.name)
		t.isInPlace = err == nil
	}
	return err
}

func (s *Set) approve(moves []move) error {
	if s.Approve == nil {
		return nil
	}
	changes := make([]Change, len(moves))
	for i, m := range moves {
		changes[i] = Change{Name: m.to, Draft: m.from}
	}
	return s.Approve(changes)
}

// doAll makes all the moves or none, unless one can then not be undone, which leaves the files mixed.
func doAll(moves []move) (mixed bool, err error) {
	for i, m := range moves {
		if err = m.do(); err != nil {
			for _, done := range slices.Backward(moves[:i+1]) {
				mixed = done.undo() != nil || mixed
			}
			return mixed, fmt.Errorf("cannot replace %s: %w", m.to, errors.Unwrap(err))
		}
	}
	return false, nil
}

// mark marks the targets if some of the moves without the rest could mislead, and returns those that had no mark.
func (s *Set) mark(moves []move) (marked []*target, err error) {
	hasSideFiles := len(moves) > len(s.targets)
	if len(moves) == 1 || !hasSideFiles && !slices.ContainsFunc(moves, func(m move) bool { return !m.isNew }) {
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
	main := filepath.Base(t.name)
	files := []string{main}
	if t.isRaster {
		files, err = t.listFinished()
	} else {
		err = t.finishDocument()
	}
	if err == nil {
		err = s.checkAll(t, files...)
	}
	if err != nil {
		return nil, err
	}
	if !t.isRaster {
		return []move{{from: t.private, to: t.name, backup: t.private + backupEnding, isNew: !t.hasBackup}}, nil
	}
	for _, base := range t.replaces {
		m := move{to: folderOf(t.name) + base, backup: filepath.Join(t.private, fmt.Sprint("old", len(moves)))}
		if slices.Contains(files, base) {
			m.from, m.isRaster, m.isNew = filepath.Join(t.finished(), base), base == main, !exists(m.to)
		}
		moves = append(moves, m)
	}
	return moves, nil
}

// move replaces a file, or removes it if from is empty, and can be undone.
type move struct {
	from, to, backup string
	isRaster         bool
	isNew            bool // there is no file to replace
}

func (m move) do() error {
	// With a link as the backup, the name never lacks a whole file.
	if m.from == "" || !m.isNew && os.Link(m.to, m.backup) != nil {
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
