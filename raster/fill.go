package raster

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/note"
	"pcraster/raster/grid"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/fill"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

// scene is members that share their fill: the bands of one input, or files of one band each that belong together.
type scene struct {
	members []int
	// blackOnly is true for the whole stack, where it stands in for files that have nothing else in common,
	// and for a product whose only fill is black.
	blackOnly bool
}

// fillRules say what is fill although nothing declares it.
type fillRules struct {
	values [][]float64 // by member
	black  []bool      // by scene: a pixel that is 0 in all its used bands is fill
}

func (r fillRules) equal(other fillRules) bool {
	return slices.EqualFunc(r.values, other.values, slices.Equal) && slices.Equal(r.black, other.black)
}

// add makes a value fill in a member, and keeps its values in rising order.
func (r fillRules) add(member int, value float64) {
	if at, found := slices.BinarySearch(r.values[member], value); !found {
		r.values[member] = slices.Insert(r.values[member], at, value)
	}
}

// findScenes groups the members in which fill is sought.
func (ms members) findScenes() (scenes []scene) {
	type key struct {
		input    int
		date     string
		typ      pixel.Type
		declares bool
	}
	var searched, alone []int
	bandsOfInput := map[int]int{}
	for i, m := range ms {
		// Mixed pixels are judged on their own grid, but black takes two bands to tell.
		if m.mayHaveFill && m.unmixed != nil && len(m.unmixed.members) == 1 {
			alone = append(alone, i)
		} else if m.mayHaveFill && m.unmixed == nil {
			searched = append(searched, i)
			bandsOfInput[m.band.Input]++
		}
	}
	keyOf := func(i int) key {
		m := ms[i]
		if bandsOfInput[m.band.Input] == 1 {
			return key{date: m.band.Scene, typ: m.band.Type, declares: m.band.NoData.Set || m.hasMask}
		}
		return key{input: m.band.Input}
	}
	for _, group := range lists.Group(searched, keyOf) {
		scenes = append(scenes, scene{members: group, blackOnly: ms[group[0]].blackIsFill})
	}
	hasSingle := slices.ContainsFunc(scenes, func(sc scene) bool { return len(sc.members) == 1 })
	if alone != nil || len(scenes) > 1 && hasSingle {
		scenes = append(scenes, scene{members: slices.Concat(searched, alone), blackOnly: true})
	}
	return scenes
}

// withRole returns the scene's members that have one of those roles.
func (sc scene) withRole(roles []role, wanted ...role) []int {
	return lists.Filter(sc.members, func(i int) bool { return slices.Contains(wanted, roles[i]) })
}

// declareMissing reports whether any of those members has a nodata value, a mask or an alpha band.
func (ms members) declareMissing(indexes []int, roles []role) bool {
	withAlpha := map[*source.Source]bool{}
	for _, i := range placesOf(roles, roleMask) {
		withAlpha[ms[i].source] = true
	}
	return slices.ContainsFunc(indexes, func(i int) bool {
		m := ms[i]
		return m.band.NoData.Set || m.hasMask || withAlpha[m.source]
	})
}

// judgeFill decides on the evidence of the pixels in t.
func (s *Stack) judgeFill(roles []role, t *tally) fillRules {
	evidence := func(i int) fill.Band { return fill.Band{Ends: &t.members[i].ends, Type: s.members[i].band.Type} }
	r := fillRules{values: make([][]float64, len(s.members)), black: make([]bool, len(s.scenes))}
	for n, sc := range s.scenes {
		if !sc.blackOnly {
			screened := sc.withRole(roles, roleData, roleOperand, roleEmpty)
			for i, values := range fill.Find(lists.Map(screened, evidence)) {
				r.values[screened[i]] = values
			}
		}
		used := sc.withRole(roles, roleData, roleOperand)
		if len(used) < 2 {
			continue
		}
		black := t.black[n]
		black.AtCorner = black.AtCorner || s.hasHiddenBlackCorner(used)
		declares := s.members.declareMissing(used, roles)
		r.black[n] = fill.BlackIsFill(lists.Map(used, evidence), black, declares)
		if !declares && !sc.blackOnly {
			for _, k := range fill.StackedCollars(lists.Map(used, evidence)) {
				r.add(used[k], 0)
			}
		}
		// Where a band's zeros are just the black pixels, one rule is enough, and the usual collar needs no second scan.
		for _, i := range used {
			if r.black[n] && t.members[i].ends.Count(0) == black.Count {
				r.values[i] = slices.DeleteFunc(r.values[i], func(v float64) bool { return v == 0 })
			}
		}
	}
	return r
}

// foundFill returns the values that are fill in a member although nothing declares them.
func (s *Stack) foundFill(m *member) []float64 {
	if m.unmixed != nil {
		return m.unmixed.rules.fill.values[m.values.Index]
	}
	return s.rules.fill.values[slices.Index(s.members, m)]
}

// ZeroIsFill reports whether, in some scene of the stack, a pixel that is 0 in all used bands is invalid.
func (s *Stack) ZeroIsFill() bool {
	return slices.Contains(s.rules.fill.black, true) || slices.ContainsFunc(s.unmixed, (*unmixed).ZeroIsFill)
}

// fillNotes names each value that was found to be fill.
func (s *Stack) fillNotes() (list note.List) {
	var texts []string
	numbers := map[string][]int{}
	for _, m := range s.members {
		for _, value := range s.foundFill(m) {
			text := formatStored(value, m.band.Type)
			if numbers[text] == nil {
				texts = append(texts, text)
			}
			numbers[text] = append(numbers[text], m.band.Number)
		}
	}
	for _, text := range texts {
		list.Add("fill-value", "%s is taken as nodata in band %s: nothing declares it, "+
			"but it is cut off from the other values; --nodata none keeps it", text, bands.FormatNumbers(numbers[text]))
	}
	return list
}

// formatStored gives a value in as few digits as its type needs. Adding 0 turns −0 into 0.
func formatStored(value float64, t pixel.Type) string {
	switch t {
	case pixel.Float32:
		return strconv.FormatFloat(value+0, 'g', -1, 32)
	case pixel.Float64:
		return fmt.Sprint(value + 0)
	}
	return strconv.FormatFloat(value+0, 'f', -1, 64)
}

func cornersOf(size image.Point) [4]image.Point {
	last := size.Sub(image.Pt(1, 1))
	return [...]image.Point{{}, {X: last.X}, {Y: last.Y}, last}
}

// readCorners looks at the whole raster's corners, if the fill rule may need them and a window or a mask hides them.
func (s *Stack) readCorners() error {
	if s.seesCorners || s.scenes == nil || s.zeroAtCorner != nil {
		return nil
	}
	for _, corner := range cornersOf(s.corners.Whole.Size) {
		spot := s.corners.At(image.Rectangle{corner, corner.Add(image.Pt(1, 1))})
		zero, err := zeroBytesAt(spot, s.members, s.inputs.view.Resampling)
		if err != nil {
			return err
		}
		s.zeroAtCorner = append(s.zeroAtCorner, zero)
	}
	return nil
}

// zeroBytesAt returns the Byte members that are 0 in a frame of one pixel.
func zeroBytesAt(spot *grid.Frame, all members, method Resampling) (map[*member]bool, error) {
	plan, layers := fetch.NewPlan(spot.Grid), map[*member]*fetch.Layer{}
	var read *fetch.Read
	for _, m := range lists.Filter(all.read(), func(m *member) bool { return m.band.Type == pixel.Uint8 && m.mayHaveFill }) {
		if read == nil || read.Source != m.source {
			place, err := spot.Place(&m.source.Input, method)
			if errors.Is(err, grid.ErrNoOverlap) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			read = plan.AddRead(source.Band{Source: m.source, Number: m.band.SourceBand}, pixel.Uint8, place)
		}
		layers[m] = read.Add(m.band.SourceBand)
	}
	if read == nil {
		return nil, nil
	}
	if err := plan.Finish(len(layers), 4); err != nil {
		return nil, err
	}
	defer plan.Close()
	reader, zero := plan.Reader(0), map[*member]bool{}
	if err := reader.Load(spot.Grid.Bounds()); err != nil {
		return nil, err
	}
	reader.Seek(0, 1)
	for m, l := range layers {
		zero[m] = reader.Stored(l)[0] == 0 && (!l.Warped || reader.Stored(l.Footprint())[0] != 0)
	}
	return zero, nil
}

// hasHiddenBlackCorner reports whether those members are all 0 at a corner of the whole raster that scans do not see.
func (s *Stack) hasHiddenBlackCorner(members []int) bool {
	return slices.ContainsFunc(s.zeroAtCorner, func(zero map[*member]bool) bool {
		return !slices.ContainsFunc(members, func(i int) bool { return !zero[s.members[i]] })
	})
}

// cornersToProbe returns the corners whose windows are worth reading first. A collar that nothing
// declares nearly always covers the first one, and black in Byte data is fill only if it covers some.
func (s *Stack) cornersToProbe() (places []image.Point) {
	corners := cornersOf(s.plan.Size)
	for _, sc := range s.scenes {
		used := sc.withRole(s.rules.roles, roleData, roleOperand)
		if len(used) == 0 || s.members.declareMissing(used, s.rules.roles) {
			continue
		}
		isByte := !slices.ContainsFunc(used, func(i int) bool { return s.members[i].band.Type != pixel.Uint8 })
		if isByte && len(used) >= 2 && s.seesCorners {
			return corners[:]
		}
		places = corners[:1]
	}
	return places
}
