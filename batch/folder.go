package batch

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pcraster/internal/system"
	"pcraster/raster"
)

// folder is an output folder. Besides the outputs it holds:
//
//	batch.jsonl                the records, derived from the journals
//	.batch/records/NAME.jsonl  a scene's journal: a line when it starts, before its files are placed, and when it ends
//	.batch/owned/NAME          the ledger of a file of the shared basis
//	.batch/basis.lock          held by every run, and by one alone if it fits a shared basis
//	.batch/superseded/         the files of the last basis, until they are written again in the new one
//	.batch/roster.json         the whole list of the last fit
//	.batch/work/RUN/           a run's unfinished files; it holds the lock on RUN.lock while it lives
type folder string

func (f folder) file(name string) string { return filepath.Join(string(f), name) }

func (f folder) records() string { return f.file(".batch/records") }

// journal ignores letter case, as some file systems do.
func (f folder) journal(name string) string {
	return filepath.Join(f.records(), strings.ToLower(name)+".jsonl")
}

func (f folder) log() string { return f.file("batch.jsonl") }

func (f folder) isBatch() bool { return exists(f.records()) }

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// leastFiles is how many handles a run needs even to keep its records and clear up.
const leastFiles = 12

// open makes the folder, clears what dead runs left, and returns a place for this run's unfinished files.
func (f folder) open(overwrite bool) (work string, release func(), err error) {
	if raster.IsVirtual(string(f)) {
		return "", nil, errors.New("--out-dir must be a local folder")
	}
	if !overwrite && exists(f.log()) && !f.isBatch() {
		return "", nil, errForeign(f.log())
	}
	if system.SpareFiles(leastFiles) < leastFiles {
		return "", nil, fmt.Errorf("%w; raise ulimit -n", syscall.EMFILE)
	}
	runs := f.file(".batch/work")
	work = filepath.Join(runs, rand.Text())
	var lock *os.File
	if err = os.MkdirAll(f.records(), 0o777); err == nil {
		err = os.MkdirAll(runs, 0o777)
	}
	if err == nil {
		defer system.LockFolders(runs)() // until it is locked, our file looks like a dead run's
		lock, err = os.Create(work + ".lock")
	}
	if err == nil {
		system.Lock(lock) // before the folder exists, so that nobody takes it for a dead run's
		release = func() { removeRun(work, lock) }
		if err = os.Mkdir(work, 0o777); err != nil {
			release()
		}
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot write in %s: %w", f, err)
	}
	others, _ := os.ReadDir(runs)
	for _, run := range others {
		if name, isLock := strings.CutSuffix(filepath.Join(runs, run.Name()), ".lock"); isLock && name != work {
			clearIfDead(name)
		}
	}
	return work, release, nil
}

func errForeign(name string) error {
	return fmt.Errorf("%s exists, and the batch has no record of writing it; --overwrite replaces it", name)
}

func clearIfDead(work string) {
	lock, err := os.OpenFile(work+".lock", os.O_RDWR, 0)
	switch {
	case err != nil:
	case system.TryLock(lock):
		removeRun(work, lock)
	default:
		_ = lock.Close()
	}
}

// removeRun reports no error: at worst a hidden folder stays for the next run to clear.
func removeRun(work string, lock *os.File) {
	if os.RemoveAll(work) == nil {
		_ = os.Remove(lock.Name())
	}
	_ = lock.Close()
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
