// Package unfinished marks the outputs of a run while it renames them into place, one after another.
// A mark that outlives its run tells readers that the files may be a mix of old and new.
package unfinished

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"

	"pcraster/internal/system"
)

// markOf hashes the name, which may be as long as names can be.
func markOf(name string) string {
	folder, base := filepath.Split(name)
	h := fnv.New64a()
	_, _ = h.Write([]byte(base))
	return fmt.Sprintf("%s.pcraster-unfinished-%016x", folder, h.Sum64())
}

// Mark marks an output that comes with those files, named without their folder. Hold the folder's lock until [Clear].
func Mark(name string, files []string) error {
	mark, err := os.OpenFile(markOf(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666) // it keeps an earlier run's files
	if err != nil {
		return err
	}
	_, err = mark.WriteString(strings.Join(files, "\n") + "\n")
	return errors.Join(err, mark.Close())
}

// Clear removes an output's mark, if it has one.
func Clear(name string) { _ = os.Remove(markOf(name)) }

// IsMarked reports whether an output has a mark.
func IsMarked(name string) bool {
	_, err := os.Lstat(markOf(name))
	return err == nil
}

// Files lists the files that an output's mark names.
func Files(name string) []string {
	text, _ := os.ReadFile(markOf(name)) // most have none
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// Check returns an error if a run died while it replaced that file. It waits for a live one.
func Check(name string) error {
	if target, err := os.Readlink(name); err == nil && target != "" && !IsMarked(name) {
		name, _ = filepath.EvalSymlinks(name)
	}
	if !IsMarked(name) {
		return nil
	}
	folder, _ := filepath.Split(name)
	unlock := system.LockFolders(folder + ".") // a live run holds it until its marks are gone
	unlock()
	if !IsMarked(name) {
		return nil
	}
	return fmt.Errorf("a run was killed while it replaced this file and those that go with it, so they may not match; "+
		"run it again with --overwrite, or delete %s to use the file as it is", markOf(name))
}
