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
