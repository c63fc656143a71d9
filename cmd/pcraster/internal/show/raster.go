package show

import (
	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/transform"
)

type rasterDocument struct {
	Output     string           `json:"output"`
	Pixels     pixel.Census     `json:"pixels"`
	Bands      []transform.Band `json:"bands"`
	Dropped    []bands.Dropped  `json:"dropped_bands"`
	Rank       int              `json:"rank"`
	Components []int            `json:"components,omitempty"`
	Notes      []note.Note      `json:"notes"`
	Reports    []string         `json:"reports,omitempty"`
}

// ShowRaster is for jobs whose result is a raster and not a rotation.
func (c *Console) ShowRaster(r *pipeline.Result) error {
	m := r.Model
	document := rasterDocument{
		r.Raster, r.Pixels, m.Bands, orEmpty(m.Dropped), m.Rank, r.Components, orEmpty(r.Notes), r.Reports,
	}
	return emit(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.line("Bands: %s", bandSummary(m.Used()))
		if r.Components != nil {
			p.line("Components: %s of %d", bands.FormatNumbers(r.Components), len(m.Bands))
		}
		p.wrote(append([]string{r.Raster}, r.Reports...)...)
	})
}
