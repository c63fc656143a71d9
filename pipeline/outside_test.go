package pipeline_test

import (
	"slices"
	"testing"

	"pcraster/note"
	"pcraster/pipeline"
)

func TestASceneOutsideWhatWasSavedGetsAWarning(t *testing.T) {
	made := rotate(t, withClasses(3), save(t, belts()))
	notesOfEachJob := func(file string) [][]note.Note {
		anomaly := pipeline.AnomalyJob{
			Stats: made.Stats, Input: pipeline.Input{Files: []string{file}}, Output: pipeline.Output{File: temp(t, "rx.tif")},
		}
		return [][]note.Note{
			must(tryApply(t, made.Stats, file))(t).Notes,
			must(tryClassify(t, made.Classes.SignatureFile, pipeline.Labelling{}, file))(t).Notes,
			must(pipeline.Anomaly(t.Context(), anomaly))(t).Notes,
		}
	}
	// Moving the first so many of the 83 columns far away puts that share outside.
	moved := func(columns int) string {
		return save(t, belts().Map(func(_, x, _ int, v float64) float64 {
			if x < columns {
				return v + 20000
			}
			return v
		}))
	}
	for _, notes := range notesOfEachJob(moved(width)) {
		wantNote(t, notes, "outside", "about 100%")
	}
	for _, notes := range notesOfEachJob(moved(62)) {
		wantNote(t, notes, "outside", "about 7")
	}
	for _, notes := range notesOfEachJob(moved(20)) {
		if slices.ContainsFunc(notes, func(n note.Note) bool { return n.Kind == "outside" }) {
			t.Errorf("a quarter is not most of the scene: %v", notes)
		}
	}
}
