package pipeline

import (
	"fmt"
	"strconv"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/raster"
)

// givenNoData returns the --nodata under which saved bands were measured: a number, "none", or "" if there was none.
func givenNoData(fitted []bands.Band, notes []note.Note) string {
	if fitted[0].GivenNoData != "" {
		return fitted[0].GivenNoData
	}
	// Release 0.1.0 left only a note. That of signatures may concern components, and then the original bands have another value.
	if given := noDataInNotes(notes); given == fitted[0].NoData.String() {
		return given
	}
	return ""
}

// noDataInNotes returns the --nodata of the run that made the notes, or "".
func noDataInNotes(notes []note.Note) (given string) {
	for _, n := range notes {
		if n.Kind == noteNoDataFlag {
			_, _ = fmt.Sscanf(n.Text, "nodata is %s", &given) // it stays empty if the text was edited
		}
	}
	return given
}

// recordGivenNoData marks the bands with the --nodata that holds for them, so that it is saved with them.
func (r *run) recordGivenNoData(chosen []bands.Choice) {
	given := r.input.NoData
	if !given.Replace {
		given = r.inherited
	}
	if !given.Replace {
		return
	}
	for _, choice := range chosen {
		r.inputs.Bands[choice.Index].GivenNoData = given.Value.String()
	}
}

// inherit makes a saved fit's --nodata hold in the stack that is selected next, unless this run has its own.
func (r *run) inherit(given string) {
	if given == "" || r.input.NoData.Replace {
		return
	}
	r.inherited = raster.NoData{Replace: true}
	meaning := "only what the input declares is nodata"
	if value, err := strconv.ParseFloat(given, 64); err == nil {
		r.inherited.Value, meaning = bands.Some(value), "that value is nodata here too, beside what the input declares"
	}
	r.note("nodata-inherited", "the fit was given --nodata %s, so %s", given, meaning)
}
