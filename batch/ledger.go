package batch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pcraster/internal/sidefile"
	"pcraster/internal/vfs"
	"pcraster/raster/output"
)

// ledger tells the files that a batch wrote from those that somebody has changed since.
// While a file is being replaced, it holds both versions.
type ledger []version

// version is a file as the batch wrote it.
type version struct {
	File
	// Checksum is "" until the file is in place, and in what 0.1.0 recorded.
	Checksum string `json:"checksum,omitempty"`
	// Unsynced says that a power cut may have left it shorter and older.
	Unsynced bool `json:"unsynced,omitempty"`
}

func describeFile(name string) File {
	size, modified := vfs.Stamp(name)
	return File{filepath.Base(name), size, modified.UTC()}
}

func (f File) equals(other File) bool {
	return f.Name == other.Name && f.Bytes == other.Bytes && f.Modified.Equal(other.Modified)
}

func versionOf(name string) (v version, err error) {
	v.File = describeFile(name)
	v.Checksum, err = checksum(name)
	return v, err
}

func (l ledger) without(name string) ledger {
	return slices.DeleteFunc(l, func(v version) bool { return v.Name == name })
}

func (l ledger) lists(name string) bool {
	return slices.ContainsFunc(l, func(v version) bool { return v.Name == name })
}

// withDraft adds a file that is about to get its name, which will not change its time.
func (l ledger) withDraft(change output.Change) ledger {
	draft := version{File: describeFile(change.Draft), Unsynced: true}
	draft.Name = filepath.Base(change.Name)
	return append(l, draft)
}

// hasStamp reports whether a file has the size and time of a version, which costs no reading.
func (l ledger) hasStamp(name string) bool {
	now := describeFile(name)
	return slices.ContainsFunc(l, func(v version) bool { return v.equals(now) })
}

// hasContent reports whether a file is one of the versions. Where there is a checksum, that decides:
// an edit can keep the size and the time, and a copy of the folder has other times.
func (l ledger) hasContent(name string) bool {
	now := describeFile(name)
	return slices.ContainsFunc(l, func(v version) bool {
		switch {
		case v.Name != now.Name:
			return false
		case v.Checksum != "" && isAuxiliary(name): // a kill may have parted it from the raster that it repeats
			return v.equals(now) || hasChecksum(name, v.Checksum)
		case v.Checksum != "":
			return v.Bytes == now.Bytes && hasChecksum(name, v.Checksum)
		case v.Unsynced:
			return now.Bytes <= v.Bytes && !now.Modified.After(v.Modified)
		}
		return v.equals(now)
	})
}

// changedError names a file that a batch would have to replace or remove, and that may hold somebody's work.
type changedError struct{ name string }

func (c changedError) Error() string {
	return fmt.Sprintf("%s was changed since the batch wrote its outputs, and is left as it is; "+
		"move it away to keep it, or give --overwrite to replace it", c.name)
}

// refuseLosses is the last look at the files that a commit is about to replace or remove.
func (l ledger) refuseLosses(changes []output.Change) error {
	for _, c := range changes {
		if holdsWork(c.Name) && !l.hasStamp(c.Name) && !l.hasContent(c.Name) && !haveSameContent(c.Name, c.Draft) {
			return changedError{c.Name}
		}
	}
	return nil
}

// refuseChanged returns an error if one of those files of the folder holds what the batch did not write.
func (f folder) refuseChanged(names []string, written ledger) error {
	for _, name := range names {
		if file := f.file(name); holdsWork(file) && !written.hasContent(file) {
			return changedError{file}
		}
	}
	return nil
}

// isWhole reports whether every output of a scene is as it was written.
func (f folder) isWhole(e *entry) bool {
	return !slices.ContainsFunc(e.Outputs, func(o File) bool {
		name := f.file(o.Name)
		return !o.equals(describeFile(name)) && !e.Written.hasContent(name)
	})
}

// ledgerOf returns an entry's ledger. 0.1.0 kept none: it described only the last outputs, and no styles.
// Any other file of the scene is then taken for the batch's if it is no newer than the journal.
func (f folder) ledgerOf(e *entry) ledger {
	if e.Written != nil {
		return slices.Clone(e.Written)
	}
	written := ledger{}
	for _, file := range e.Outputs {
		written = append(written, version{File: file})
	}
	var files []string
	for _, name := range e.Owned {
		files = append(files, name, sidefile.Stem(name)+sidefile.Style)
	}
	ended := describeFile(f.journal(e.Name)).Modified
	if e.Status == Started { // its files came after its last line
		ended = time.Now()
	}
	for _, name := range f.withSideFiles(files, nil) {
		if now := describeFile(f.file(name)); !written.lists(name) && !now.Modified.After(ended) {
			written = append(written, version{File: now})
		}
	}
	return written
}

// withSideFiles returns those of the outputs that exist, with the side files that the batch or a GIS gave them.
func (f folder) withSideFiles(outputs []string, written ledger) (names []string) {
	for _, main := range outputs {
		for _, ending := range append(sidefile.Endings(sidefile.AfterName), "") {
			names = append(names, main+ending)
		}
		for _, v := range written {
			if sidefile.BelongsTo(v.Name, main) {
				names = append(names, v.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		_, err := os.Stat(f.file(name))
		return err != nil
	})
}
