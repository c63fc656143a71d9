// Package ledger tells the files that a batch wrote from those that somebody has changed since.
package ledger

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pcraster/internal/sidefile"
	"pcraster/internal/vfs"
	"pcraster/raster/output"
)

// Ledger lists files as they were written. While a file is being replaced, it holds both versions.
type Ledger []Version

// Version is a file as the batch wrote it.
type Version struct {
	File
	// Checksum is "" until the file is in place, and in what 0.1.0 recorded.
	Checksum string `json:"checksum,omitempty"`
	// Unsynced says that a power cut may have left it shorter and older.
	Unsynced bool `json:"unsynced,omitempty"`
}

// Describe returns a file's size and time.
func Describe(name string) File {
	size, modified := vfs.Stamp(name)
	return File{filepath.Base(name), size, modified.UTC()}
}

// Equals compares name, size and time.
func (f File) Equals(other File) bool {
	return f.Name == other.Name && f.Bytes == other.Bytes && f.Modified.Equal(other.Modified)
}

// VersionOf reads a file for its checksum.
func VersionOf(name string) (v Version, err error) {
	v.File = Describe(name)
	v.Checksum, err = checksum(name)
	return v, err
}

// Without removes the versions of a file.
func (l Ledger) Without(name string) Ledger {
	return slices.DeleteFunc(l, func(v Version) bool { return v.Name == name })
}

// Lists reports whether there is a version of a file.
func (l Ledger) Lists(name string) bool {
	return slices.ContainsFunc(l, func(v Version) bool { return v.Name == name })
}

// WithDraft adds a file that is about to get its name, which will not change its time.
func (l Ledger) WithDraft(change output.Change) Ledger {
	draft := Version{File: Describe(change.Draft), Unsynced: true}
	draft.Name = filepath.Base(change.Name)
	return append(l, draft)
}

// hasStamp reports whether a file has the size and time of a version, which costs no reading.
func (l Ledger) hasStamp(name string) bool {
	now := Describe(name)
	return slices.ContainsFunc(l, func(v Version) bool { return v.Equals(now) })
}

// HasContent reports whether a file is one of the versions. Where there is a checksum, that decides:
// an edit can keep the size and the time, and a copy of the folder has other times.
func (l Ledger) HasContent(name string) bool {
	now := Describe(name)
	return slices.ContainsFunc(l, func(v Version) bool {
		switch {
		case v.Name != now.Name:
			return false
		case v.Checksum != "" && isAuxiliary(name): // a kill may have parted it from the raster that it repeats
			return v.Equals(now) || hasChecksum(name, v.Checksum)
		case v.Checksum != "":
			return v.Bytes == now.Bytes && hasChecksum(name, v.Checksum)
		case v.Unsynced:
			return now.Bytes <= v.Bytes && !now.Modified.After(v.Modified)
		}
		return v.Equals(now)
	})
}

// ChangedError names a file that a batch would have to replace or remove, and that may hold somebody's work.
type ChangedError struct{ Name string }

func (c ChangedError) Error() string {
	return fmt.Sprintf("%s was changed since the batch wrote its outputs, and is left as it is; "+
		"move it away to keep it, or give --overwrite to replace it", c.Name)
}

// RefuseLosses is the last look at the files that a commit is about to replace or remove.
func (l Ledger) RefuseLosses(changes []output.Change) error {
	for _, c := range changes {
		if HoldsWork(c.Name) && !l.hasStamp(c.Name) && !l.HasContent(c.Name) && !HaveSameContent(c.Name, c.Draft) {
			return ChangedError{c.Name}
		}
	}
	return nil
}

// File is an output as it was written.
type File struct {
	Name     string    `json:"name"` // within the folder
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// HoldsWork reports whether anything would be lost with a file. Overviews and statistics are made again on demand.
func HoldsWork(name string) bool {
	info, err := os.Stat(name)
	switch {
	case err != nil, info.Size() == 0, sidefile.IsDerived(name):
		return false
	case isAuxiliary(name):
		facts, err := readAuxiliary(name)
		return err != nil || len(facts) > 0
	}
	return true
}

// checksum is a CRC, which costs little beside reading the file. It has only to notice honest edits.
func checksum(name string) (string, error) {
	sum := crc32.NewIEEE()
	if isAuxiliary(name) {
		if facts, err := readAuxiliary(name); err == nil {
			_, _ = fmt.Fprint(sum, facts)
			return fmt.Sprintf("%08x", sum.Sum32()), nil
		}
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%08x", sum.Sum32()), err
}

func hasChecksum(name, want string) bool {
	sum, err := checksum(name)
	return err == nil && sum == want
}

// HaveSameContent compares two files by size and checksum.
func HaveSameContent(name, other string) bool {
	if Describe(name).Bytes != Describe(other).Bytes {
		return false
	}
	sum, err := checksum(other)
	return err == nil && hasChecksum(name, sum)
}
