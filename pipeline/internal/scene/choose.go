package scene

import (
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/bands/index"
)

// Choose returns the bands that the user chose, and adds the computed ones to the inputs.
func (sc *Scene) Choose() ([]bands.Choice, error) {
	if err := sc.AddThermalIfNamed(); err != nil {
		return nil, err
	}
	stored := len(sc.Inputs.Bands)
	all, chosen, err := sc.Input.ChooseAmong(sc.Inputs.Bands)
	if slices.ContainsFunc(chosen, func(c bands.Choice) bool { return c.Index >= stored }) {
		for _, b := range all[stored:] {
			sc.Inputs.AddComputed(b)
		}
	}
	return chosen, err
}

// AddThermalIfNamed adds the products' thermal bands to the inputs, if the user's bands or indices take them.
func (sc *Scene) AddThermalIfNamed() error {
	if !index.NeedsThermal(sc.Input.Indices, sc.Input.Bands.Names()) {
		return nil
	}
	return sc.Inputs.AddThermal()
}

// ChooseAmong returns the stored bands followed by the computed ones, and the user's choice of them.
// Indices come after the chosen bands, unless the list of bands names some and so places them itself.
func (in Input) ChooseAmong(stored []bands.Band) (all []bands.Band, chosen []bands.Choice, err error) {
	if all, err = index.Add(stored, in.Indices, in.Bands.Names()); err != nil {
		return nil, nil, err
	}
	if chosen, err = bands.Choose(all, in.Bands, in.Exclude); err != nil {
		return nil, nil, err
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
	return all, chosen, nil
}

// IndexOf returns the scene's band for one of another stack, and adds it if it is computed.
// found has the scene's bands by the other stack's numbers.
func (sc *Scene) IndexOf(other bands.Band, found map[int]int, storedBands int) int {
	if at, known := found[other.Number]; known {
		return at
	}
	c := &bands.Computed{Formula: other.Computed.Formula, StoredBands: storedBands}
	for _, operand := range other.Computed.Operands {
		at := sc.IndexOf(operand, found, storedBands)
		c.Operands = append(c.Operands, sc.Inputs.Bands[at])
	}
	b := index.Band(other.Name, c)
	b.Unit, b.Scene = other.Unit, c.Operands[0].Scene
	found[other.Number] = sc.Inputs.AddComputed(b)
	return found[other.Number]
}
