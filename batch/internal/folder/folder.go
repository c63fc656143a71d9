// Package folder keeps a batch's output folder: its records, its locks and its shared basis.
package folder

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"pcraster/internal/fileset"
	"pcraster/internal/system"
	"pcraster/internal/vfs"
)

// Folder is an output folder. Besides the outputs it holds:
//
//	batch.jsonl                the records, derived from the journals
//	.batch/records/NAME.jsonl  a scene's journal: a line when it starts, before its files are placed, and when it ends
//	.batch/owned/NAME          the ledger of a file of the shared basis
//	.batch/basis.lock          held by every run, and by one alone if it fits a shared basis
//	.batch/superseded/         the files of the last basis, until they are written again in the new one
//	.batch/roster.json         the whole list of the last fit
//	.batch/work/RUN/           a run's unfinished files
type Folder string

// File returns the path of a name in the folder.
func (f Folder) File(name string) string { return filepath.Join(string(f), name) }

func (f Folder) records() string { return f.File(".batch/records") }

// Journal names a scene's journal. It ignores letter case, as some file systems do.
func (f Folder) Journal(name string) string {
	return filepath.Join(f.records(), strings.ToLower(name)+".jsonl")
}

// Log names batch.jsonl.
func (f Folder) Log() string { return f.File("batch.jsonl") }

func (f Folder) isBatch() bool { return fileset.Exists(f.records()) }

// leastFiles is how many handles a run needs even to keep its records and clear up.
const leastFiles = 12

// Open makes the folder, clears what dead runs left, and returns a place for this run's unfinished files.
func (f Folder) Open(overwrite bool) (work string, release func(), err error) {
	if vfs.IsVirtual(string(f)) {
		return "", nil, errors.New("--out-dir must be a local folder")
	}
	if !overwrite && fileset.Exists(f.Log()) && !f.isBatch() {
		return "", nil, ForeignError(f.Log())
	}
	if system.SpareFiles(leastFiles) < leastFiles {
		return "", nil, fmt.Errorf("%w; raise ulimit -n", syscall.EMFILE)
	}
	runs := f.File(".batch/work") + "/"
	var private fileset.Private
	if err = cmp.Or(os.MkdirAll(f.records(), 0o777), os.MkdirAll(runs, 0o777)); err == nil {
		private, err = fileset.MakePrivate(runs, "batch", 0o777)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot write in %s: %w", f, err)
	}
	return private.Path, private.Remove, nil
}

// ForeignError refuses a file that no batch wrote.
func ForeignError(name string) error {
	return fmt.Errorf("%s exists, and the batch has no record of writing it; --overwrite replaces it", name)
}

// each passes every scene's entry to visit, in the order of their names.
func (f Folder) each(visit func(*Entry) error) error {
	journals, err := os.ReadDir(f.records())
	if err != nil {
		return err
	}
	for _, journal := range journals {
		e, err := ReadEntry(filepath.Join(f.records(), journal.Name()))
		if e != nil {
			err = visit(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteLog derives batch.jsonl. Shards take turns, so the last to end sees the records of all.
func (f Folder) WriteLog(work string) error {
	lock, err := os.OpenFile(f.File(".batch/log.lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	system.Lock(lock)
	draft, err := os.Create(filepath.Join(work, "log"))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(draft)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	err = f.each(func(e *Entry) error { return encoder.Encode(e.Record) })
	if err = errors.Join(err, out.Flush(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), f.Log())
}
