package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pcraster/internal/redact"
)

// roster is the whole list of the last fit in a folder. Without it a merge
// could not tell that a shard never ran, or was stopped between two scenes.
type roster struct {
	Recipe string `json:"recipe"`
	// Scenes are their names by their IDs.
	Scenes map[string]string `json:"scenes"`
}

func (f folder) roster() string { return f.file(".batch/roster.json") }

func (f folder) writeRoster(work, recipe string, scenes []scene) error {
	r := roster{recipe, make(map[string]string, len(scenes))}
	for _, s := range scenes {
		r.Scenes[s.id] = strings.TrimSpace(redact.Name(s.file) + " " + windowText(s.window, ","))
	}
	if err := replaceWithJSON(f.roster(), filepath.Join(work, "roster"), r); err != nil {
		return fmt.Errorf("cannot write in %s: %w", f, err)
	}
	return nil
}

// readRoster returns the zero value for a folder without one.
func (f folder) readRoster() (r roster, err error) {
	data, err := os.ReadFile(f.roster())
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		err = fmt.Errorf("cannot use %s; run its batch again: %w", f.roster(), err)
	}
	return r, err
}
