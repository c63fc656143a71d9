// Package match finds in a scene the bands or components that saved statistics and signatures were measured in.
package match

import (
	"fmt"
	"slices"
	"strconv"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/pipeline/internal/fill"
	"pcraster/pipeline/internal/scene"
	"pcraster/raster"
	"pcraster/transform"
	"pcraster/transform/gaps"
)

// Statistics makes the stack of the bands that correspond to those of the model from that file, and has it fill gaps
// as the fit did, if asked allows it. It returns a copy of the model with the stack's bands, so that inverting gives
// this scene's type and scale.
func Statistics(
	sc *scene.Scene, model transform.Model, file string, asked gaps.Policy, outputBytes int,
) (*transform.Model, error) {
	from := savedBands{model.Used(), model.StackSize, model.Raw, model.Notes}
	hadAlpha := slices.ContainsFunc(model.Notes, func(n note.Note) bool { return n.Kind == scene.NoteAlphaMask })
	if hadAlpha && len(sc.Inputs.Bands) == from.stackSize-1 {
		from.stackSize-- // this scene lacks the fit's alpha band
	}
	err := selectMatching(sc, raster.Selection{OutputBytes: outputBytes, ForNoise: model.Method.MeasuresNoise()}, from)
	if err != nil {
		return nil, fmt.Errorf("%s does not fit the input: %w", file, err)
	}
	model.StackSize = max(model.StackSize, len(sc.Inputs.Bands))
	model.Bands, model.Dropped = slices.Clone(model.Bands), slices.Clone(model.Dropped)
	for i, b := range sc.Stack.Bands() {
		model.Bands[i].Band = b
	}
	for i := range model.Dropped {
		model.Dropped[i].Value = bands.Optional{} // it need not be constant in this scene
	}
	model.Gaps, err = fill.AsSaved(sc, model.Gaps, asked, "statistics")
	sc.Notes = append(sc.Notes, model.Gaps.Notes(model.Matrix == transform.Correlation)...)
	return &model, err
}

// savedBands is what a saved file says of the bands that it was measured in.
type savedBands struct {
	used      []bands.Band
	stackSize int
	raw       bool
	notes     []note.Note
}

// selectMatching makes the stack of the bands that correspond to those fitted.
func selectMatching(sc *scene.Scene, selection raster.Selection, from savedBands) error {
	used, fitted, stackSize, err := storedFor(sc, from)
	if err != nil {
		return err
	}
	raw := from.raw
	selection.Fixed, selection.Inherited = true, inherit(sc, givenNoData(from.used, from.notes))
	have, indexes := comparableBands(sc.Inputs.Bands, fitted, stackSize)
	size := len(have)
	if have[size-1].Colour == "alpha" && size == stackSize+1 {
		size--
	}
	pairs, err := bands.Match(fitted, stackSize, have, size)
	if err != nil {
		return err
	}
	var scaledAsFitted, matched []bands.Band
	found, storedBands := map[int]int{}, len(sc.Inputs.Bands)
	for i, pair := range pairs {
		b := &sc.Inputs.Bands[indexes[pair.Index]]
		if !raw && b.ScaleAs(fitted[i]) {
			scaledAsFitted = append(scaledAsFitted, *b)
		}
		matched, found[fitted[i].Number] = append(matched, *b), b.Number-1
	}
	for _, b := range used {
		selection.Bands = append(selection.Bands, bands.Choice{Index: sc.IndexOf(b, found, storedBands), Named: true})
	}
	if scaledAsFitted != nil {
		sc.Notes.Add("scale", "the fit is from pcraster 0.1.0, so the scale of %s is taken as that release took it",
			bands.Listed(scaledAsFitted))
	}
	if err = sc.Select(selection, raw); err != nil {
		return err
	}
	noteMatching(sc, fitted, matched, pairs)
	for i, b := range matched {
		if was := fitted[i]; b.Type.Size() != was.Type.Size() && !b.IsScaled() && !was.IsScaled() {
			sc.Notes.Warn("matched", "%v is %v, and was %v in the fit: check that their values are in the same unit",
				b, b.Type, was.Type)
			break
		}
	}
	if raw {
		return nil
	}
	return bands.CheckScaling(fitted, matched)
}

// comparableBands returns the scene's bands that may have a place in a fitted stack of that size, numbered afresh, and
// their indexes. Categories and outputs have none unless the sizes say so, and 0.1.0 saw only a TIFF's first page.
func comparableBands(all, fitted []bands.Band, stackSize int) (have []bands.Band, indexes []int) {
	isKept := func(bands.Band) bool { return true }
	for _, narrower := range []func(bands.Band) bool{
		isMeasured,
		func(b bands.Band) bool { return b.Page == 0 || !fitted[0].IsFromFirstRelease() },
	} {
		count := len(bands.Where(all, narrower))
		if count < len(all) && len(all) != stackSize && (count == stackSize || count == len(fitted)) {
			isKept = narrower
		}
	}
	return Alone(all, isKept)
}

// Alone returns some bands, numbered as if they were the whole stack, and their indexes among all.
func Alone(all []bands.Band, isKept func(bands.Band) bool) (have []bands.Band, indexes []int) {
	for i, b := range all {
		if isKept(b) {
			b.Number = len(have) + 1
			have, indexes = append(have, b), append(indexes, i)
		}
	}
	return have, indexes
}

// noteMatching says how a saved fit's bands were found.
func noteMatching(sc *scene.Scene, fitted, matched []bands.Band, pairs []bands.Pair) {
	kinds := []bands.Evidence{bands.ByWavelength, bands.ByName, bands.ByFileName, bands.ByColour, bands.ByPosition}
	for _, by := range kinds {
		if places := lists.Places(pairs, func(p bands.Pair) bool { return p.By == by }); places != nil {
			list := lists.Map(places, func(i int) bands.Band { return matched[i] })
			sc.Notes.Add("matched", "matched %s to the fit by %s", bands.Listed(list), by)
		}
	}
	if doubt := bands.Doubt(fitted, matched, pairs); doubt != "" {
		sc.Notes.Warn("matched", "%s", doubt)
	}
}

// givenNoData returns the --nodata under which saved bands were measured: a number, "none", or "" if there was none.
func givenNoData(fitted []bands.Band, notes []note.Note) string {
	if fitted[0].GivenNoData != "" {
		return fitted[0].GivenNoData
	}
	// Release 0.1.0 left only a note. In signatures it may concern the components, and not these bands.
	if given := noDataInNotes(notes); given == fitted[0].NoData.String() {
		return given
	}
	return ""
}

// noDataInNotes returns the --nodata of the run that made the notes, or "".
func noDataInNotes(notes []note.Note) (given string) {
	for _, n := range notes {
		if n.Kind == scene.NoteNoDataFlag {
			_, _ = fmt.Sscanf(n.Text, "nodata is %s", &given) // it stays empty if the text was edited
		}
	}
	return given
}

// inherit returns a saved fit's --nodata for the selection, unless this job has its own.
func inherit(sc *scene.Scene, given string) (inherited raster.NoData) {
	if given == "" || sc.Input.NoData.Replace {
		return inherited
	}
	inherited.Replace = true
	meaning := "only what the input declares is nodata"
	if value, err := strconv.ParseFloat(given, 64); err == nil {
		inherited.Value, meaning = bands.Some(value), "that value is nodata here too, beside what the input declares"
	}
	sc.Notes.Add("nodata-inherited", "the fit was given --nodata %s, so %s", given, meaning)
	return inherited
}
