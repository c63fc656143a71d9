package raster

import (
	"errors"
	"image"
	"slices"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

func cornersOf(size image.Point) [4]image.Point {
	last := size.Sub(image.Pt(1, 1))
	return [...]image.Point{{}, {X: last.X}, {Y: last.Y}, last}
}

// seesCorners reports whether a scan meets the corners of the whole raster. If so it judges
// them itself: to read them apart would decode a PNG or a JPEG twice.
func (s *Stack) seesCorners() bool {
	return s.frame.part == s.frame.whole.bounds() && !slices.ContainsFunc(s.filters, func(f filter) bool { return !f.FitOnly })
}

// readCorners looks at the whole raster's corners, if the fill rule may need them and a window or a mask hides them.
func (s *Stack) readCorners() error {
	if s.seesCorners() || s.scenes == nil || s.zeroAtCorner != nil {
		return nil
	}
	for _, corner := range cornersOf(s.frame.whole.Size) {
		zero, err := s.zeroBytesAt(corner)
		if err != nil {
			return err
		}
		s.zeroAtCorner = append(s.zeroAtCorner, zero)
	}
	return nil
}

// zeroBytesAt returns the Byte members that are 0 at a pixel of the whole grid.
func (s *Stack) zeroBytesAt(p image.Point) (map[*member]bool, error) {
	f := *s.frame
	f.part = image.Rectangle{p, p.Add(image.Pt(1, 1))}
	f.grid = f.whole.crop(f.part)
	spot, layers := &Stack{frame: &f, stopWarps: s.stopWarps}, map[*member]*layer{}
	var rd *read
	for _, m := range s.membersRead() {
		if m.band.Type != pixel.Uint8 || !s.mayHaveFill(m) {
			continue
		}
		if source := s.sourceOf(m); rd == nil || rd.source != source {
			place, err := f.place(source, s.inputs.view.Resampling)
			if errors.Is(err, errNoOverlap) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			rd = spot.newRead(source, source.blockOf(m.band.SourceBand), pixel.Uint8, place)
		}
		layers[m] = rd.add(m.band.SourceBand)
	}
	reader, values := spot.newReader(), map[*read][]byte{}
	reader.borrows = true
	defer reader.closeDatasets()
	for _, rd := range spot.reads {
		values[rd] = kernel.Aligned[byte](bufferBytes(rd.pixelBytes(), f.grid.Size))
		if err := reader.fetch(values[rd], rd, rd.bands, f.grid.bounds()); err != nil {
			return nil, err
		}
	}
	zero := map[*member]bool{}
	for m, l := range layers {
		covered := !l.read.warped || values[l.read][l.read.planes()-1] != 0
		zero[m] = covered && values[l.read][l.index] == 0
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
	corners := cornersOf(s.layout.size)
	for _, sc := range s.scenes {
		used := sc.withRole(s.rules.roles, roleData)
		if len(used) == 0 || s.declaresMissing(used, s.rules.roles) {
			continue
		}
		isByte := !slices.ContainsFunc(used, func(i int) bool { return s.members[i].band.Type != pixel.Uint8 })
		if isByte && len(used) >= 2 && s.seesCorners() {
			return corners[:]
		}
		places = corners[:1]
	}
	return places
}
