package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pcraster/internal/fileset"
	"pcraster/internal/saved"
	"pcraster/note"
	"pcraster/pipeline"
)

// Merge is [pipeline.Merge], where a part may also be the folder of a batch: it stands for the statistics of the scenes done there.
func Merge(ctx context.Context, job pipeline.MergeJob) (*pipeline.Result, error) {
	var parts []string
	var notes []note.Note
	for _, part := range job.Parts {
		if !fileset.Exists(part + "/.") {
			parts = append(parts, part)
			continue
		}
		found, warnings, err := folder(part).fitted()
		if err != nil {
			return nil, fmt.Errorf("cannot merge %s: %w", part, err)
		}
		parts, notes = append(parts, found...), append(notes, warnings...)
	}
	job.Parts = parts
	defer allowGarbage(maxGarbage)()
	result, err := pipeline.Merge(ctx, job)
	if err == nil {
		result.Notes = append(notes, result.Notes...)
	}
	return result, err
}

// fitted returns the statistics files of the scenes that are done, and warns where those are not the last list's.
func (f folder) fitted() (parts []string, notes []note.Note, err error) {
	if !f.isBatch() {
		return nil, nil, errors.New("it is a folder that no batch wrote; name the statistics files in it")
	}
	awaited, err := f.readRoster()
	if err != nil {
		return nil, nil, err
	}
	var failed, unlisted int
	var otherwise string // a scene that was fitted with other flags
	err = f.each(func(e *entry) error {
		if _, listed := awaited.Scenes[e.ID]; listed && e.Recipe == awaited.Recipe {
			delete(awaited.Scenes, e.ID)
		} else if awaited.Scenes != nil && e.Status == Done {
			unlisted++
			if e.Recipe != awaited.Recipe {
				otherwise = e.Scene
			}
		}
		switch {
		case e.Status == Started:
			return fmt.Errorf("%s is not finished; wait for its batch, or run that again", e.Scene)
		case e.Status == Failed:
			failed++
		case e.Status == Done && !slices.ContainsFunc(e.Outputs, func(o File) bool { return o.Name == e.Name+saved.StatsEnding }):
			return fmt.Errorf("its batch wrote no statistics for %s; use batch --fit-only", e.Scene)
		case e.Status == Done:
			parts = append(parts, e.Name)
		}
		return nil
	})
	if left := slices.Collect(maps.Values(awaited.Scenes)); err == nil && left != nil {
		err = fmt.Errorf("its last batch has not reached every scene (%d left, such as %s); run every shard, with the same list and flags", len(left), slices.Min(left))
	}
	if err == nil && otherwise != "" {
		err = fmt.Errorf("an earlier batch fitted %s with other flags or another release than the last; "+
			"list it again, or give each set of flags its own folder and merge the folders", otherwise)
	}
	if err == nil && parts == nil {
		err = errors.New("none of its scenes is done")
	}
	if failed > 0 {
		notes = append(notes, note.Note{Kind: "failed-parts", Warning: true,
			Text: fmt.Sprintf("left out of the basis: the scenes that failed (%d); %s says why", failed, f.log())})
	}
	if unlisted > 0 {
		notes = append(notes, note.Note{Kind: "earlier-parts", Warning: true,
			Text: fmt.Sprintf("also in the basis: scenes that only earlier batches in %s listed (%d); fit into a new folder to leave them out", f, unlisted)})
	}
	return f.parts(parts), notes, err
}

// parts returns the statistics files of the scenes of those names, sorted so that pooling rounds alike every time.
func (f folder) parts(names []string) []string {
	slices.Sort(names)
	for i, name := range names {
		names[i] = f.file(name + saved.StatsEnding)
	}
	return names
}
