package raster

import (
	"fmt"
	"slices"

	"pcraster/internal/vfs"
	"pcraster/raster/internal/source"
)

// coarserFiles are a provider's own files of a band at coarser resolutions. They are opened only if they may serve.
type coarserFiles struct {
	folder vfs.Folder
	names  []string // finest first
	opened map[string]*source.Source
}

// takeCoarserFiles reads each band from the provider's coarsest file that suits the grid, which
// spares most of its decoding. Whoever names a way of resampling gets that, from the finest file.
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
			m.source, m.band.Source, taken = s, s.Label, append(taken, m)
		}
	}
	if taken != nil {
		p.notes.Add("coarser-files", "taken from the provider's own files at a coarser resolution: band %v", taken)
	}
	return nil
}

// coarserSource returns nil unless a coarser file suits the grid, and holds a member just as its own does.
func (p *planner) coarserSource(m *member) (_ *source.Source, err error) {
	const leastRatio = 1.9 // 2, less any rounding
	if m.coarser == nil {
		return nil, nil
	}
	working, _ := p.frame.Grid.PixelSize()
	if own, _ := m.source.Grid.PixelSize(); working < leastRatio*own {
		return nil, nil
	}
	files := m.coarser
	for _, name := range slices.Backward(files.names) {
		s := files.opened[name]
		if s == nil {
			if s, err = p.inputs.sources.Open(files.folder.File(name), files.folder.Label+name); err != nil {
				return nil, err
			}
			files.opened[name] = s
		}
		if storeAlike(s, m.source) && p.frame.Substitute(&m.source.Input, &s.Input) {
			return s, nil
		}
	}
	return nil, nil
}

// storeAlike reports whether the first bands of two files have one type and one nodata value.
func storeAlike(a, b *source.Source) bool {
	first, errFirst := a.DescribeBands()
	second, errSecond := b.DescribeBands()
	return errFirst == nil && errSecond == nil && first[0].Type == second[0].Type && first[0].NoData.Equal(second[0].NoData)
}
