package show

import (
	"fmt"

	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

// ShowChange prints how much changed, and how the dates' radiometry differs.
func (c *Console) ShowChange(r *pipeline.ChangeResult) error {
	m, classMap := r.Model, describeClassMap(r.ClassMap)
	document := struct {
		Output       string       `json:"output"`
		Magnitude    string       `json:"magnitude,omitempty"`
		Variates     string       `json:"variates,omitempty"`
		Matched      string       `json:"matched,omitempty"`
		Classes      []classRow   `json:"classes"`
		Threshold    float64      `json:"threshold"`
		Correlations []float64    `json:"correlations"`
		Gain         []float64    `json:"gain"`
		Offset       []float64    `json:"offset"`
		Pixels       pixel.Census `json:"pixels"`
		Notes        []note.Note  `json:"notes"`
		Reports      []string     `json:"reports,omitempty"`
	}{
		r.Raster, r.Magnitude, r.Variates, r.Matched, classMap.Classes,
		m.Threshold, m.Correlations, m.Gain, m.Offset, r.Pixels, orEmpty(r.Notes), r.Reports,
	}
	return emit(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.line("A pixel has changed if its magnitude is above %.3g.", m.Threshold)
		p.classTable(classMap, r.Pixels.Valid)
		p.gap()
		p.line("Where nothing changed, BEFORE = gain x AFTER + offset:")
		p.bandTable(r.Bands,
			column{"gain", func(i int) string { return fmt.Sprintf("%.4g", m.Gain[i]) }},
			column{"offset", func(i int) string { return fmt.Sprintf("%.4g", m.Offset[i]) }})
		p.wrote(append([]string{r.Raster, r.Magnitude, r.Variates, r.Matched}, r.Reports...)...)
	})
}
