package pipeline

import (
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/raster"
	"pcraster/transform"
)

// checkSaved refuses the options that a saved fit decides.
func (in Input) checkSaved() error {
	if !in.Bands.IsZero() || !in.Exclude.IsZero() || in.Raw || slices.ContainsFunc(in.Masks, func(m raster.Mask) bool { return m.FitOnly }) {
		return OptionError("this job estimates nothing and takes its bands from the fit: leave out Bands, Exclude, Raw and fit-only masks")
	}
	return nil
}

// selectSaved makes the stack for the statistics from that file, and has it fill gaps as they did, if asked allows it.
func (r *run) selectSaved(model *transform.Model, file string, asked Gaps) error {
	if err := r.selectFitted(model); err != nil {
		return fmt.Errorf("%s does not fit the input: %w", file, err)
	}
	return r.fillAsFitted(model, asked)
}

// selectFitted makes the stack of the bands that correspond to the model's, and
// puts them in its place, so that inverting gives this scene's type and scale.
func (r *run) selectFitted(model *transform.Model) error {
	hasNote := func(kind string) bool {
		return slices.ContainsFunc(model.Notes, func(n note.Note) bool { return n.Kind == kind })
	}
	fitted, size := model.Used(), model.StackSize
	if hasNote(noteAlphaMask) && len(r.inputs.Bands) == size-1 {
		size-- // this scene lacks the fit's alpha band
	}
	r.forNoise = model.Method == transform.MNF
	r.inherit(givenNoData(fitted, model.Notes))
	if err := r.selectMatching(fitted, size, model.Raw); err != nil {
		return err
	}
	model.StackSize = max(model.StackSize, len(r.inputs.Bands))
	for i, b := range r.stack.Bands() {
		model.Bands[i].Band = b
	}
	for i := range model.Dropped {
		model.Dropped[i].Value = bands.Optional{} // it need not be constant in this scene
	}
	return nil
}

// selectMatching makes the stack of the bands that correspond to those fitted, out of a stack of that size.
func (r *run) selectMatching(fitted []bands.Band, stackSize int, raw bool) error {
	r.raw = raw
	have, indexes := comparableBands(r.inputs.Bands, fitted, stackSize)
	size := len(have)
	if have[size-1].Colour == "alpha" && size == stackSize+1 {
		size--
	}
	pairs, err := bands.Match(fitted, stackSize, have, size)
	if err != nil {
		return err
	}
	var chosen []bands.Choice
	var scaledAsFitted []bands.Band
	for i, pair := range pairs {
		b := &r.inputs.Bands[indexes[pair.Index]]
		if !raw && b.ScaleAs(fitted[i]) {
			scaledAsFitted = append(scaledAsFitted, *b)
		}
		chosen = append(chosen, bands.Choice{Index: b.Number - 1, Named: true})
	}
	if scaledAsFitted != nil {
		r.note("scale", "the fit is from pcraster 0.1.0, so the scale of %s is taken as that release took it", listed(scaledAsFitted))
	}
	if err = r.selectStack(chosen, true); err != nil {
		return err
	}
	r.noteMatching(fitted, r.stack.Bands(), pairs)
	for i, b := range r.stack.Bands() {
		if was := fitted[i]; b.Type.Size() != was.Type.Size() && !b.IsScaled() && !was.IsScaled() {
			r.warn("matched", "%v is %v, and was %v in the fit: check that their values are in the same unit", b, b.Type, was.Type)
			break
		}
	}
	if raw {
		return nil
	}
	return bands.CheckScaling(fitted, r.stack.Bands())
}

// comparableBands returns the scene's bands that may have a place in a fitted stack of that size, numbered afresh, and
// their indexes. Categories and outputs have none unless the sizes say so, and 0.1.0 saw only a TIFF's first page.
func comparableBands(all, fitted []bands.Band, stackSize int) (have []bands.Band, indexes []int) {
	isKept := func(bands.Band) bool { return true }
	for _, narrower := range []func(bands.Band) bool{
		isMeasured,
		func(b bands.Band) bool { return b.Page == 0 || !fitted[0].IsFromFirstRelease() },
	} {
		count := len(where(all, narrower))
		if count < len(all) && len(all) != stackSize && (count == stackSize || count == len(fitted)) {
			isKept = narrower
		}
	}
	for i, b := range all {
		if isKept(b) {
			b.Number = len(have) + 1
			have, indexes = append(have, b), append(indexes, i)
		}
	}
	return have, indexes
}

// noteMatching says how a saved fit's bands were found.
func (r *run) noteMatching(fitted, matched []bands.Band, pairs []bands.Pair) {
	for _, by := range []bands.Evidence{bands.ByWavelength, bands.ByName, bands.ByFileName, bands.ByColour, bands.ByPosition} {
		var list []bands.Band
		for i, pair := range pairs {
			if pair.By == by {
				list = append(list, matched[i])
			}
		}
		if list != nil {
			r.note("matched", "matched %s to the fit by %s", listed(list), by)
		}
	}
	if doubt := bands.Doubt(fitted, matched, pairs); doubt != "" {
		r.warn("matched", "%s", doubt)
	}
}
