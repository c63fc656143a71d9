package raster

import (
	"errors"
	"fmt"
	"slices"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/raster/grid"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
)

// MaxBands is the most that a stack can have. docs/limits.md states it.
const MaxBands = 4096

// member is a band that is read or computed: one that was selected, an operand of such, or an alpha band that may be a mask.
type member struct {
	band bands.Band
	origin
	values      *fetch.Layer
	ownMask     *fetch.Layer // nil for most formats
	unmixed     *unmixed     // if its pixels are mixed; values.Index is its place there
	footprint   *fetch.Layer // of a warped band: 0 where it has no value
	computation *computation // in place of all those

	selected   bool
	isOperand  bool
	hasMask    bool // its file stores one for it
	nearNoData bool // see [source.Band]
	mayBeMask  bool // it is tagged alpha, and was not asked for by name
	// mayHaveFill is false where the user turned the search off, and for products and our own outputs.
	mayHaveFill bool
	excluded    bands.Reason   // why the band is out whatever its pixels are
	value       bands.Optional // of a constant band
}

// members are the selected bands in their order, then other operands, and then the alpha bands of their files.
type members []*member

func (in *Inputs) newMember(index int, selection Selection) (*member, error) {
	m := &member{band: in.Bands[index], origin: in.origins[index]}
	if m.err != nil || m.band.IsComputed() {
		return m, m.err
	}
	if selection.NoData.Replace {
		m.band.NoData, m.alsoInvalid = selection.NoData.Value, nil
		m.tagged = source.Declaration{Halves: m.tagged.Halves}
	} else if selection.Inherited.Value.Set {
		m.alsoInvalid = append(slices.Clip(m.alsoInvalid), selection.Inherited.Value)
	}
	keepsAll := selection.NoData.isNone() || !selection.NoData.Replace && selection.Inherited.isNone()

	m.mayHaveFill = !keepsAll && (m.product == nil || m.blackIsFill) && !isWholeOutput(m.source)
	return m, nil
}

func (in *Inputs) membersOf(selection Selection) (list members, err error) {
	for _, choice := range selection.Bands {
		m, err := in.newMember(choice.Index, selection)
		if err != nil {
			return nil, err
		}
		m.selected, m.mayBeMask = true, m.band.Colour == "alpha" && !choice.Named
		if m.band.Bad && !choice.Named {
			m.excluded = bands.Flagged
		}
		list = append(list, m)
	}
	list, err = list.withOperands(func(index int) (*member, error) { return in.newMember(index, selection) })
	if err != nil {
		return nil, err
	}
	chosen, inUse := make([]bool, len(in.Bands)), map[*source.Source]bool{}
	for _, m := range list {
		m.mayHaveFill = m.mayHaveFill && m.excluded == ""
		chosen[m.band.Number-1], inUse[m.source] = true, true
	}
	for i, b := range in.Bands {
		if b.Colour == "alpha" && !chosen[i] && inUse[in.origins[i].source] {
			list = append(list, &member{band: b, origin: origin{source: in.origins[i].source}, mayBeMask: true})
		}
	}
	if count := len(selection.Bands); count > MaxBands {
		return nil, fmt.Errorf("%d bands are more than the limit of %d; choose some with --bands", count, MaxBands)
	}
	if len(list.read()) == 0 {
		return nil, errors.New("the file flags all of these bands as bad; name the ones to use with --bands")
	}
	return list, nil
}

// read returns the members that are read, in file order.
func (ms members) read() members {
	list := lists.Filter(ms, func(m *member) bool { return m.excluded == "" && m.computation == nil })
	slices.SortFunc(list, func(a, b *member) int { return a.band.Number - b.band.Number })
	return list
}

// inputs returns the grids of the members that are read.
func (ms members) inputs() []*grid.Input {
	return slices.Compact(lists.Map(ms.read(), func(m *member) *grid.Input { return &m.source.Input }))
}

// copies returns members of the same stored bands, for another stack.
func (ms members) copies() (list members) {
	for _, m := range ms {
		list = append(list, &member{
			band: m.band, origin: m.origin, selected: m.selected || m.isOperand, mayBeMask: m.mayBeMask, mayHaveFill: m.mayHaveFill,
		})
	}
	return list
}

// String lists the bands' numbers, as --bands takes them.
func (ms members) String() string {
	return bands.FormatNumbers(lists.Map(ms, func(m *member) int { return m.band.Number }))
}
