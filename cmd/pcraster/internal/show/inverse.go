package show

import (
	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

type inverseDocument struct {
	Output        string       `json:"output"`
	Pixels        pixel.Census `json:"pixels"`
	Bands         []bands.Band `json:"bands"`
	Components    []int        `json:"components"`
	RMSError      float64      `json:"rms_error"`
	BandRMSErrors []float64    `json:"band_rms_errors"`
	Notes         []note.Note  `json:"notes"`
}

// ShowInverse prints what was restored, and how well.
func (c *Console) ShowInverse(r *pipeline.InverseResult) error {
	document := inverseDocument{r.Raster, r.Pixels, r.Bands, r.Components, r.RMSError, r.BandRMSErrors, orEmpty(r.Notes)}
	return emit(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.line("Components: %s of %d", bands.FormatNumbers(r.Components), len(r.Bands))
		if len(r.Components) < len(r.Bands) {
			p.line("RMS error: %.6g over the fitted pixels", r.RMSError)
			p.gap()
			p.bandTable(r.Bands, column{"RMS error", func(i int) string { return number(r.BandRMSErrors[i]) }})
		}
		p.wrote(r.Raster)
	})
}
