package match

import (
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/pipeline/internal/scene"
)

// storedFor returns the bands to find in the scene in place of the fitted ones, and the size of the stack that they
// were in. A computed band stands for its operands, unless the scene has it as inverse writes it.
func storedFor(sc *scene.Scene, from savedBands) (fitted, stored []bands.Band, stackSize int, err error) {
	if !slices.ContainsFunc(from.used, bands.Band.IsComputed) {
		return from.used, from.used, from.stackSize, nil
	}
	fitted = slices.Clone(from.used)
	for i, b := range fitted {
		if !b.IsComputed() {
			continue
		}
		stackSize = b.Computed.StoredBands
		if slices.ContainsFunc(sc.Inputs.Bands, func(own bands.Band) bool { return strings.EqualFold(own.Name, b.Name) }) {
			fitted[i].Computed = nil
		}
	}
	stored = bands.Stored(fitted)
	slices.SortFunc(stored, func(a, b bands.Band) int { return a.Number - b.Number })
	if slices.ContainsFunc(stored, func(b bands.Band) bool { return b.Common == "thermal" && b.Unit == "K" }) {
		err = sc.Inputs.AddThermal()
	}
	return fitted, stored, stackSize, err
}
