package raster

import (
	"errors"
	"image"
	"slices"

	"pcraster/raster/grid"
	"pcraster/raster/internal/fetch"
	"pcraster/raster/internal/source"
	"pcraster/raster/pixel"
)

func cornersOf(size image.Point) [4]image.Point {
	last := size.Sub(image.Pt(1, 1))
	return [...]image.Point{{}, {X: last.X}, {Y: last.Y}, last}
}

// readCorners looks at the whole raster's corners, if the fill rule may need them and a window or a mask hides them.
func (s *Stack) readCorners() error {
	if s.seesCorners || s.scenes == nil || s.zeroAtCorner != nil {
		return nil
	}
	for _, corner := range cornersOf(s.frame.Whole.Size) {
		spot := s.frame.At(image.Rectangle{corner, corner.Add(image.Pt(1, 1))})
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
	for _, m := range all.read().where(func(m *member) bool { return m.band.Type == pixel.Uint8 && m.mayHaveFill }) {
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
		used := sc.withRole(s.rules.roles, roleData)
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
