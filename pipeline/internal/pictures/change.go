package pictures

import (
	"slices"

	"pcraster/bands"
	"pcraster/raster/pixel"
	"pcraster/report"
	"pcraster/stats"
	"pcraster/transform"
	"pcraster/transform/change"
)

// datePixels is the size of each date's picture, of which three stand side by side.
const datePixels = 560 * 560

// ChangeSinks makes change the subject of the reports, and returns the sinks, if any, that want the stack's stored values.
func (p *Reporter) ChangeSinks(m *change.Model) []pixel.Sink {
	c := &report.Change{Threshold: m.Threshold, Correlations: m.Correlations}
	p.later(func(r *report.Report) { r.Change = c })
	if !p.files.hasFigures {
		return nil
	}
	all := p.scene.Stack.Bands()
	n := len(all) / 2
	var shown []int
	shown, c.IsNatural = shownBands(all[:n])
	view := transform.Affine{W: make([]float64, 2*len(shown)*2*n), Centre: make([]float64, 2*n), Bias: make([]float64, 2*len(shown))}
	for i, b := range shown {
		after := len(shown) + i
		view.W[i*2*n+b] = 1
		view.W[after*2*n+n+b], view.Bias[after] = m.Gain[b], m.Offset[b]
		c.Names = append(c.Names, all[b].Name)
	}
	size := p.scene.Stack.Grid().Size
	dates := stats.NewMappedThumbnail(size, datePixels, view.FromStored(p.scene.Scaling()))
	magnitude := stats.NewMappedThumbnail(size, datePixels, change.Magnitude{Variates: m.Variates.FromStored(p.scene.Scaling())})
	p.later(func(*report.Report) {
		both := dates.Pictures()
		c.Before, c.After, c.Magnitude = both[:len(shown)], both[len(shown):], magnitude.Pictures()[0]
	})
	return []pixel.Sink{dates, magnitude}
}

// shownBands returns the red, green and blue bands, or else three that are far apart.
func shownBands(list []bands.Band) (shown []int, isNatural bool) {
	if natural, found := bands.NaturalColour(list); found {
		return natural, true
	}
	return slices.Compact([]int{len(list) - 1, len(list) / 2, 0}), false
}
