package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pcraster/batch/internal/ledger"
	"pcraster/batch/internal/scene"
	"pcraster/internal/redact"
	"pcraster/internal/saved"
	"pcraster/note"
)

// roster is the whole list of the last fit in a folder. Without it a merge
// could not tell that a shard never ran, or was stopped between two scenes.
type roster struct {
	Recipe string `json:"recipe"`
	// Scenes are their names by their IDs.
	Scenes map[string]string `json:"scenes"`
}

func (f Folder) roster() string { return f.File(".batch/roster.json") }

// WriteRoster records the whole list of a fit.
func (f Folder) WriteRoster(work, recipe string, scenes []scene.Scene) error {
	r := roster{recipe, make(map[string]string, len(scenes))}
	for _, s := range scenes {
		r.Scenes[s.ID] = strings.TrimSpace(redact.Name(s.File) + " " + scene.WindowText(s.Window, ","))
	}
	if err := replaceWithJSON(f.roster(), filepath.Join(work, "roster"), r); err != nil {
		return fmt.Errorf("cannot write in %s: %w", f, err)
	}
	return nil
}

// readRoster returns the zero value for a folder without one.
func (f Folder) readRoster() (r roster, err error) {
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

// Fitted returns the statistics files of the scenes that are done, and warns where those are not the last list's.
func (f Folder) Fitted() (parts []string, notes note.List, err error) {
	if !f.isBatch() {
		return nil, nil, errors.New("it is a folder that no batch wrote; name the statistics files in it")
	}
	awaited, err := f.readRoster()
	if err != nil {
		return nil, nil, err
	}
	var failed, unlisted int
	var otherwise string // a scene that was fitted with other flags
	err = f.each(func(e *Entry) error {
		if _, listed := awaited.Scenes[e.ID]; listed && e.Recipe == awaited.Recipe {
			delete(awaited.Scenes, e.ID)
		} else if awaited.Scenes != nil && e.Status == Done {
			unlisted++
			if e.Recipe != awaited.Recipe {
				otherwise = e.Scene
			}
		}
		isStats := func(o ledger.File) bool { return o.Name == e.Name+saved.StatsEnding }
		switch {
		case e.Status == Started:
			return fmt.Errorf("%s is not finished; wait for its batch, or run that again", e.Scene)
		case e.Status == Failed:
			failed++
		case e.Status == Done && !slices.ContainsFunc(e.Outputs, isStats):
			return fmt.Errorf("its batch wrote no statistics for %s; use batch --fit-only", e.Scene)
		case e.Status == Done:
			parts = append(parts, e.Name)
		}
		return nil
	})
	if left := slices.Collect(maps.Values(awaited.Scenes)); err == nil && left != nil {
		err = fmt.Errorf("its last batch has not reached every scene (%d left, such as %s); "+
			"run every shard, with the same list and flags", len(left), slices.Min(left))
	}
	if err == nil && otherwise != "" {
		err = fmt.Errorf("an earlier batch fitted %s with other flags or another release than the last; "+
			"list it again, or give each set of flags its own folder and merge the folders", otherwise)
	}
	if err == nil && parts == nil {
		err = errors.New("none of its scenes is done")
	}
	if failed > 0 {
		notes.Warn("failed-parts", "left out of the basis: the scenes that failed (%d); %s says why", failed, f.Log())
	}
	if unlisted > 0 {
		notes.Warn("earlier-parts", "also in the basis: scenes that only earlier batches in %s listed (%d); "+
			"fit into a new folder to leave them out", f, unlisted)
	}
	slices.Sort(parts) // so that pooling rounds alike every time
	for i, name := range parts {
		parts[i] = f.File(name + saved.StatsEnding)
	}
	return parts, notes, err
}
