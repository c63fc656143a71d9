package show

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pcraster/bands"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster"
)

type infoDocument struct {
	Width      int              `json:"width"`
	Height     int              `json:"height"`
	CRS        string           `json:"crs"`
	Transform  *[6]float64      `json:"geotransform"`
	GCPs       int              `json:"gcp_count"`
	HasRPC     bool             `json:"has_rpc"`
	Bands      []bands.Band     `json:"bands"`
	Dropped    []bands.Dropped  `json:"dropped_bands"`
	AlphaMasks []int            `json:"alpha_masks"`
	HasMask    bool             `json:"has_mask"`
	ZeroIsFill bool             `json:"zero_is_fill"`
	Masks      []raster.MaskUse `json:"masks"`
	Unused     []bands.Band     `json:"unused_bands"`
	Notes      []note.Note      `json:"notes"`
}

// ShowInfo prints what a run would use.
func (c *Console) ShowInfo(d *pipeline.Description) error {
	g := d.Grid
	document := infoDocument{
		g.Size.X, g.Size.Y, cmp.Or(g.CRS.WKT, g.GCPCRS.WKT), g.Transform, len(g.GCPs), len(g.RPC) > 0,
		orEmpty(d.Bands), orEmpty(d.Dropped), bands.NumbersOf(d.AlphaMasks), d.HasMask, d.ZeroIsFill, orEmpty(d.Masks),
		orEmpty(d.Unused), orEmpty(d.Notes),
	}
	return emit(c, d.Notes, document, func(p *page) {
		p.grid(g)
		invalid := []string{"not finite"}
		if slices.ContainsFunc(d.Bands, func(b bands.Band) bool { return b.NoData.Set }) {
			invalid = append(invalid, "nodata in any band")
		}
		if d.HasMask || len(d.AlphaMasks) > 0 {
			invalid = append(invalid, "hidden by the mask or alpha")
		}
		if d.ZeroIsFill {
			invalid = append(invalid, "0 in all bands (fill)")
		}
		p.line("Invalid pixels: %s", strings.Join(invalid, "; "))
		for _, m := range d.Masks {
			title := "Mask"
			if m.FitOnly {
				title = "Fit mask"
			}
			p.line("%s: %s drops %s", title, m.Name, m.Drops)
		}
		p.line("Bands: %s", bandSummary(d.Bands))
		for _, b := range d.Unused {
			p.line("Not used unless --bands names it: %v, %s", b, b.Common)
		}
		p.gap()
		p.table(len(d.Bands), append(slices.Concat(bandColumns(d.Bands), scaleColumns(d.Bands)),
			column{"type", func(i int) string { return d.Bands[i].Type.String() }},
			column{"nodata", func(i int) string { return d.Bands[i].NoData.String() }},
			column{"source", func(i int) string { return shortSource(d.Bands[i]) }})...)
	})
}

// shortSource leaves out the folders of a product's band, which are long and all alike.
func shortSource(b bands.Band) string {
	if b.Common != "" {
		return path.Base(b.Source)
	}
	return b.Source
}

func (p *page) grid(g raster.Grid) {
	p.line("Size: %d x %d", g.Size.X, g.Size.Y)
	p.line("CRS: %s", cmp.Or(g.CRS.Name, g.GCPCRS.Name, "none"))
	if t := g.Transform; t != nil {
		p.line("Origin: %.12g, %.12g", t[0], t[3])
		p.line("Pixel size: %.12g, %.12g", t[1], t[5])
		if t[2] != 0 || t[4] != 0 {
			p.line("Rotation terms: %.12g, %.12g", t[2], t[4])
		}
	}
	if len(g.GCPs) > 0 {
		p.line("Ground control points: %d", len(g.GCPs))
	}
	if len(g.RPC) > 0 {
		p.line("RPCs: yes")
	}
}
