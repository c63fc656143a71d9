package show

import (
	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

type profileDocument struct {
	Output string       `json:"output"`
	Pixels pixel.Census `json:"pixels"`
	Bands  []bands.Band `json:"bands"`
	Radii  []int        `json:"radii"`
	Layers []string     `json:"layers"`
	Notes  []note.Note  `json:"notes"`
}

// ShowProfile prints which bands were made.
func (c *Console) ShowProfile(r *pipeline.ProfileResult) error {
	document := profileDocument{r.Raster, r.Pixels, r.Bands, r.Radii, r.Names, orEmpty(r.Notes)}
	return emit(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.line("Bands: %s", bandSummary(r.Bands))
		p.line("Profiles: %d bands, with an opening and a closing at each radius of %s",
			len(r.Names), bands.FormatNumbers(r.Radii))
		p.wrote(r.Raster)
	})
}
