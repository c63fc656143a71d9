package raster

import (
	"math"

	"pcraster/bands"
	"pcraster/raster/grid"
)

// request is what the view asks of the grid, with the default resolution that suits the selection.
func (s *Stack) request() grid.Request {
	v := s.inputs.view
	if s.selection.ForNoise && v.Resolution == (Resolution{}) {
		v.Resolution.Coarsest = true
	}
	return grid.Request{Window: v.Window, Box: v.Box, Resolution: v.Resolution}
}

// noteNoiseGrid tells of a grid that was coarsened for the sake of a noise estimate, or is too fine for one.
func (s *Stack) noteNoiseGrid() {
	if !s.selection.ForNoise {
		return
	}
	const tie = 1.05
	var enlarged []int
	reduced := false
	for _, m := range s.membersRead() {
		scale := float64(m.values.read.Zoom)
		if r := m.values.read; r.Warped {
			scale = math.Sqrt(r.Sides.X * r.Sides.Y)
		}
		if reduced = reduced || scale < 1/tie; scale > tie {
			enlarged = append(enlarged, m.band.Number)
		}
	}
	if enlarged != nil && !s.selection.Fixed { // saved statistics have their noise already
		s.notes.Warn("noise-grid", "the grid is finer than band %s, whose neighbouring pixels then repeat each other, so MNF underestimates the noise; use --resolution coarsest",
			bands.FormatNumbers(enlarged))
	} else if reduced && s.inputs.view.Resolution == (Resolution{}) {
		s.notes.Add("noise-grid", "MNF takes the coarsest band's resolution, since pixels repeated onto a finer grid would hide their noise")
	}
}
