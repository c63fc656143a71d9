package raster

import (
	"cmp"
	"errors"
	"io/fs"
)

// saturationMask opens a product's saturation flags for its bands in use. It returns nil if there are none.
func (s *Stack) saturationMask(p openProduct) (*openMask, error) {
	m := &openMask{meaning: "saturation", input: p.input, isSaturation: true}
	for _, member := range s.members {
		if member.band.Input == p.input {
			m.Bits |= s.inputs.origins[member.band.Number-1].saturationBits
		}
	}
	if keepsAll := s.selection.NoData.Replace && !s.selection.NoData.Value.Set; m.Bits == 0 || keepsAll {
		return nil, nil
	}
	if _, err := p.folder.Stat(p.SaturationFile); p.SaturationFile == "" || errors.Is(err, fs.ErrNotExist) {
		s.notes.Add("saturation", "%s has no QA_RADSAT file, so saturated pixels are kept", cmp.Or(p.folder.Label, "./"))
		return nil, nil
	}
	var err error
	m.file, err = s.inputs.openOverlay(Overlay{File: p.folder.File(p.SaturationFile)}, p.folder.Label+p.SaturationFile)
	return m, err
}
