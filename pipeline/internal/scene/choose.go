package scene

import (
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/bands/index"
)

// Choose returns the bands that the user chose, and adds the computed ones to the inputs.
// Indices come after the chosen bands, unless the list of bands names some and so places them itself.
func (sc *Scene) Choose() ([]bands.Choice, error) {
	in, names := sc.Input, sc.Input.Bands.Names()
	if index.NeedsThermal(in.Indices, names) {
		if err := sc.Inputs.AddThermal(); err != nil {
			return nil, err
		}
	}
	stored := len(sc.Inputs.Bands)
	all, err := index.Add(sc.Inputs.Bands, in.Indices, names)
	if err != nil {
		return nil, err
	}
	chosen, err := bands.Choose(all, in.Bands, in.Exclude)
	if err != nil {
		return nil, err
	}
	isAsked := func(b bands.Band) bool {
		return b.IsComputed() && slices.ContainsFunc(in.Indices, func(i index.Index) bool { return strings.EqualFold(i.Name, b.Name) })
	}
	excluded, _ := in.Exclude.Resolve(all) // choosing has checked it
	placed := slices.ContainsFunc(chosen, func(c bands.Choice) bool { return isAsked(all[c.Index]) })
	for i, b := range all {
		if !placed && isAsked(b) && !slices.ContainsFunc(excluded, func(c bands.Choice) bool { return c.Index == i }) {
			chosen = append(chosen, bands.Choice{Index: i, Named: true})
		}
	}
	if slices.ContainsFunc(chosen, func(c bands.Choice) bool { return c.Index >= stored }) {
		for _, b := range all[stored:] {
			sc.Inputs.AddComputed(b)
		}
	}
	return chosen, nil
}
