package folder

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"pcraster/batch/internal/ledger"
	"pcraster/internal/lists"
	"pcraster/internal/sidefile"
	"pcraster/note"
	"pcraster/raster/pixel"
)

// Status is how far a scene got.
type Status string

// The states of a scene.
const (
	Done   Status = "done"
	Empty  Status = "empty" // it has no valid pixel, and so no output
	Failed Status = "failed"
	// Started scenes are under way, or their run was stopped.
	Started Status = "started"
)

// Record is the outcome of a scene: a line of batch.jsonl.
type Record struct {
	Scene  string `json:"scene"` // as it was given, without credentials
	Window string `json:"window,omitempty"`
	// Name starts the names of its outputs.
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Reason says why it failed or is empty.
	Reason  string        `json:"reason,omitempty"`
	Outputs []ledger.File `json:"outputs,omitempty"`
	Pixels  pixel.Census  `json:"pixels,omitzero"`
	Notes   []note.Note   `json:"notes,omitempty"`
	Time    time.Time     `json:"time"`
	Seconds float64       `json:"seconds"`
}

// Entry is a record with what a later run needs to know.
type Entry struct {
	Record
	ID string `json:"id"`
	// Recipe is a digest of the options and saved files, and Inputs of the sizes and times of the files read.
	Recipe string `json:"recipe,omitempty"`
	Inputs string `json:"inputs,omitempty"`
	// Sample is the least size that was asked of its saved sample.
	Sample int `json:"sample,omitempty"`
	// Owned are the names that the batch may replace for this scene. They are recorded before they are written.
	Owned []string `json:"owned,omitempty"`
	// Written tells what the batch has put under those names and beside them. It is nil in the entries of 0.1.0.
	Written ledger.Ledger `json:"written"`
}

// ReadEntry returns the last whole line of a scene's journal, or nil if it has none.
func ReadEntry(name string) (*Entry, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		if e := new(Entry); len(line) > 0 && json.Unmarshal(line, e) == nil && e.ID != "" {
			return e, nil
		}
	}
	return nil, err
}

// AppendEntry adds a line to a journal, which it opens with those further flags.
func AppendEntry(name string, flags int, e *Entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND|flags, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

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
