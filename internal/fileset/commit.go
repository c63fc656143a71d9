package fileset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pcraster/internal/lists"
	"pcraster/internal/system"
	"pcraster/internal/unfinished"
)

// Commit puts all files in place, the rasters last. If it fails, it puts the old ones back.
// If it is killed, the marks of package unfinished stay, and readers refuse the files.
func (s *Set) Commit(ctx context.Context) error {
	var folders []string
	for _, t := range s.targets {
		folders = append(folders, folderOf(t.Name))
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
	slices.SortStableFunc(moves, func(a, b move) int { return a.order - b.order })
	return s.makeMoves(moves)
}

// makeMoves leaves the targets marked unless their files are then all new, or all as they were.
func (s *Set) makeMoves(moves []move) error {
	newlyMarked, err := s.mark(moves)
	mixed := false
	if err == nil {
		mixed, err = doAll(moves)
	}
	for _, t := range s.targets {
		if err == nil || !mixed && slices.Contains(newlyMarked, t) {
			unfinished.Clear(t.Name)
		}
	}
	return err
}

func (s *Set) approve(moves []move) error {
	if s.Approve == nil {
		return nil
	}
	return s.Approve(lists.Map(moves, func(m move) Change { return Change{Name: m.to, Draft: m.from} }))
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
func (s *Set) mark(moves []move) (marked []*Target, err error) {
	hasSideFiles := len(moves) > len(s.targets)
	if len(moves) == 1 || !hasSideFiles && !slices.ContainsFunc(moves, func(m move) bool { return !m.isNew }) {
		return nil, nil
	}
	for _, t := range s.targets {
		if !unfinished.IsMarked(t.Name) {
			marked = append(marked, t)
		}
		if err = unfinished.Mark(t.Name, t.replaces); err != nil {
			return marked, t.WriteError(err)
		}
	}
	return marked, nil
}

// plan checks the target once more, under the lock, and lists what must move.
func (s *Set) plan(t *Target) (moves []move, err error) {
	if err = t.syncIfReplacing(); err != nil { // another run may have written a document just now
		return nil, err
	}
	files, err := t.Finished()
	if err != nil {
		return nil, err
	}
	if err = s.Check(t, files...); err != nil {
		return nil, err
	}
	for i, base := range t.replaces {
		m := move{to: folderOf(t.Name) + base, backup: filepath.Join(t.private.Path, fmt.Sprint("old", i))}
		if slices.Contains(files, base) {
			m.from, m.isNew = filepath.Join(t.finished(), base), !Exists(m.to)
		}
		if t.isRaster && base == filepath.Base(t.Name) {
			m.order = 1
		}
		moves = append(moves, m)
	}
	return moves, nil
}

// move replaces a file, or removes it if from is empty, and can be undone.
type move struct {
	from, to, backup string
	order            int  // rasters come after all other files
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
	case m.from != "" && Exists(m.from) && Exists(m.to): // the move was never made
	case Exists(m.backup):
		return os.Rename(m.backup, m.to)
	case m.from != "" && !Exists(m.from):
		return os.Remove(m.to)
	}
	return nil
}
