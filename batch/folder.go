package batch

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pcraster/internal/fileset"
	"pcraster/internal/system"
	"pcraster/internal/vfs"
)

// folder is an output folder. Besides the outputs it holds:
//
//	batch.jsonl                the records, derived from the journals
//	.batch/records/NAME.jsonl  a scene's journal: a line when it starts, before its files are placed, and when it ends
//	.batch/owned/NAME          the ledger of a file of the shared basis
//	.batch/basis.lock          held by every run, and by one alone if it fits a shared basis
//	.batch/superseded/         the files of the last basis, until they are written again in the new one
//	.batch/roster.json         the whole list of the last fit
//	.batch/work/RUN/           a run's unfinished files
type folder string

func (f folder) file(name string) string { return filepath.Join(string(f), name) }

func (f folder) records() string { return f.file(".batch/records") }

// journal ignores letter case, as some file systems do.
func (f folder) journal(name string) string {
	return filepath.Join(f.records(), strings.ToLower(name)+".jsonl")
}

func (f folder) log() string { return f.file("batch.jsonl") }

func (f folder) isBatch() bool { return fileset.Exists(f.records()) }

// leastFiles is how many handles a run needs even to keep its records and clear up.
const leastFiles = 12

// open makes the folder, clears what dead runs left, and returns a place for this run's unfinished files.
func (f folder) open(overwrite bool) (work string, release func(), err error) {
	if vfs.IsVirtual(string(f)) {
		return "", nil, errors.New("--out-dir must be a local folder")
	}
	if !overwrite && fileset.Exists(f.log()) && !f.isBatch() {
		return "", nil, errForeign(f.log())
	}
	if system.SpareFiles(leastFiles) < leastFiles {
		return "", nil, fmt.Errorf("%w; raise ulimit -n", syscall.EMFILE)
	}
	runs := f.file(".batch/work") + "/"
	var private fileset.Private
	if err = cmp.Or(os.MkdirAll(f.records(), 0o777), os.MkdirAll(runs, 0o777)); err == nil {
		private, err = fileset.MakePrivate(runs, "batch", 0o777)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot write in %s: %w", f, err)
	}
	return private.Path, private.Remove, nil
}

func errForeign(name string) error {
	return fmt.Errorf("%s exists, and the batch has no record of writing it; --overwrite replaces it", name)
}

// each passes every scene's entry to visit, in the order of their names.
func (f folder) each(visit func(*entry) error) error {
	dir, err := os.Open(f.records())
	if err != nil {
		return err
	}
	names, err := dir.Readdirnames(0)
	if err = errors.Join(err, dir.Close()); err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		e, err := readEntry(filepath.Join(f.records(), name))
		if e != nil {
			err = visit(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeLog derives batch.jsonl. Shards take turns, so the last to end sees the records of all.
func (f folder) writeLog(work string) error {
	lock, err := os.OpenFile(f.file(".batch/log.lock"), os.O_RDWR|os.O_CREATE, 0o666)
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
	err = f.each(func(e *entry) error { return encoder.Encode(e.Record) })
	if err = errors.Join(err, out.Flush(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), f.log())
}
