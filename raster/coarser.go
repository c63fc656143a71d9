package raster

import (
	"fmt"
	"slices"

	"pcraster/raster/internal/source"
)

// takeCoarserFiles reads each band from the provider's coarsest file that suits the grid, which spares
// most of its decoding. Whoever names a way of resampling gets that, from the finest file.
func (p *planner) takeCoarserFiles() error {
	if p.inputs.view.Resampling != "" || p.mosaic != nil {
		return nil
	}
	var taken members
	for _, m := range p.members.read() {
		s, err := p.coarserSource(m)
		if err != nil {
			return fmt.Errorf("%w; with --resampling average, the band's finest file is read instead", err)
		} else if s != nil {
			m.source, m.band.Source = s, s.Label
			taken = append(taken, m)
		}
	}
	if taken != nil {
		p.notes.Add("coarser-files", "taken from the provider's own files at a coarser resolution: band %v", taken)
	}
	return nil
}

// coarserSource returns nil unless a coarser file suits the grid, and holds a member just as its own does.
func (p *planner) coarserSource(m *member) (*source.Source, error) {
	const leastRatio = 1.9 // 2, less any rounding
	if len(m.coarser) == 0 {
		return nil, nil
	}
	working, _ := p.frame.Grid.PixelSize()
	if own, _ := m.source.Grid.PixelSize(); working < leastRatio*own {
		return nil, nil
	}
	for _, name := range slices.Backward(m.coarser) {
		f := p.inputs.openPart(m.product, name, nil)
		if f.source == nil {
			return nil, f.err
		}
		isAlike := f.err == nil && f.bands[0].Type == m.band.Type && f.bands[0].NoData.Equal(m.fileNoData)
		if isAlike && p.frame.Substitute(&m.source.Input, &f.source.Input) {
			return f.source, nil
		}
	}
	return nil, nil
}
