package folder

import (
	"os"
	"slices"
	"time"

	"pcraster/batch/internal/ledger"
	"pcraster/internal/lists"
	"pcraster/internal/sidefile"
)

// RefuseChanged returns an error if one of those files of the folder holds what the batch did not write.
func (f Folder) RefuseChanged(names []string, written ledger.Ledger) error {
	for _, name := range names {
		if file := f.File(name); ledger.HoldsWork(file) && !written.HasContent(file) {
			return ledger.ChangedError{Name: file}
		}
	}
	return nil
}

// IsWhole reports whether every output of a scene is as it was written.
func (f Folder) IsWhole(e *Entry) bool {
	return !slices.ContainsFunc(e.Outputs, func(o ledger.File) bool {
		name := f.File(o.Name)
		return !o.Equals(ledger.Describe(name)) && !e.Written.HasContent(name)
	})
}

// LedgerOf returns an entry's ledger. 0.1.0 kept none: it described only the last outputs, and no styles.
// Any other file of the scene is then taken for the batch's if it is no newer than the journal.
func (f Folder) LedgerOf(e *Entry) ledger.Ledger {
	if e.Written != nil {
		return slices.Clone(e.Written)
	}
	written := ledger.Ledger(lists.Map(e.Outputs, func(f ledger.File) ledger.Version { return ledger.Version{File: f} }))
	var files []string
	for _, name := range e.Owned {
		files = append(files, name, sidefile.Stem(name)+sidefile.Style)
	}
	ended := ledger.Describe(f.Journal(e.Name)).Modified
	if e.Status == Started { // its files came after its last line
		ended = time.Now()
	}
	for _, name := range f.WithSideFiles(files, nil) {
		if now := ledger.Describe(f.File(name)); !written.Lists(name) && !now.Modified.After(ended) {
			written = append(written, ledger.Version{File: now})
		}
	}
	return written
}

// WithSideFiles returns those of the outputs that exist, with the side files that the batch or a GIS gave them.
func (f Folder) WithSideFiles(outputs []string, written ledger.Ledger) (names []string) {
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
		_, err := os.Stat(f.File(name))
		return err != nil
	})
}
