package report

import (
	"image"
	"image/color"
	"slices"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	sheetMargin = 28
	sheetGap    = 24
	sheetWidth  = 3*plotWidth + 2*sheetGap
	titleHeight = 22
)

// sheet puts the figures in rows on one canvas.
func (l *layout) sheet() drawing {
	rows := []drawing{heading(20, l.Title, ""), heading(13, "", l.Summary), space(12),
		row(plotWidth, l.Composite, l.Scree, l.Spectrum)}
	if l.Outliers != nil {
		rows = append(rows, rule(), row(plotWidth, l.Outliers))
	}
	for _, c := range l.Cards {
		rows = append(rows, rule(), heading(14, c.Name, c.Share+". "+c.Reading), row(cardWidth, c.Figures...))
	}
	if l.Density != nil {
		rows = append(rows, rule(), row(plotWidth, l.Density, l.Correlations, l.stacked(l.Explained, l.Contribution)))
	} else if l.Model != nil {
		rows = append(rows, rule(), row(plotWidth, l.Correlations, l.Explained, l.Contribution))
	}
	if l.Dates != nil {
		rows = append(rows, row(plotWidth, l.Dates...))
	}
	if l.Classes != nil {
		areas := plotted(l.Classes.coverTitle(), "", l.Classes.areas)
		figures := []*figure{l.Scene, l.Map, areas, l.Spectra, l.Separability, l.Dendrogram, l.Compared}
		rows = append(rows, rule())
		for three := range slices.Chunk(slices.DeleteFunc(figures, func(f *figure) bool { return f == nil }), 3) {
			rows = append(rows, row(plotWidth, three...))
		}
	}
	size := vg.Point{X: sheetWidth + 2*sheetMargin, Y: 2 * sheetMargin}
	for _, r := range rows {
		size.Y += r.size.Y
	}
	return drawing{size, func(c draw.Canvas) {
		fill(c, color.White, c.Min, c.Max)
		corner := vg.Point{X: sheetMargin, Y: size.Y - sheetMargin}
		for _, r := range rows {
			r.drawAt(c, corner)
			corner.Y -= r.size.Y
		}
	}}
}

// stacked puts two profiles of the bands in the place of one.
func (l *layout) stacked(upper, lower *figure) *figure {
	size := vg.Point{X: plotWidth, Y: (plotHeight - titleHeight) / 2}
	if l.analysis.axis.isFew() {
		size.Y = max(size.Y, barsHeight(len(l.Model.Bands)))
	}
	return plotted(upper.Title, "", func() drawing {
		return drawing{vg.Point{X: size.X, Y: 2*size.Y + titleHeight}, func(c draw.Canvas) {
			drawing{size, upper.plot().draw}.drawAt(c, vg.Point{X: c.Min.X, Y: c.Max.Y})
			drawing{size, lower.plot().draw}.drawTitled(c, lower.Title, vg.Point{X: c.Min.X, Y: c.Max.Y - size.Y})
		}}
	})
}

func (d drawing) drawTitled(c draw.Canvas, title string, topLeft vg.Point) {
	write(c, bold(style(12, ink, text.XLeft, text.YCenter)), topLeft.Sub(vg.Point{Y: titleHeight / 2}), title)
	d.drawAt(c, topLeft.Sub(vg.Point{Y: titleHeight}))
}

func (d drawing) drawAt(c draw.Canvas, topLeft vg.Point) {
	c.Rectangle = vg.Rectangle{Min: topLeft.Sub(vg.Point{Y: d.size.Y}), Max: topLeft.Add(vg.Point{X: d.size.X})}
	d.draw(c)
}

func space(height vg.Length) drawing { return drawing{vg.Point{Y: height}, func(draw.Canvas) {}} }

func rule() drawing {
	return drawing{vg.Point{X: sheetWidth, Y: 20}, func(c draw.Canvas) {
		c.StrokeLine2(stroke(gridLine, 1), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}}
}

// heading is a line that starts in bold, and goes on in type small enough to fit.
func heading(size vg.Length, strong, rest string) drawing {
	return drawing{vg.Point{X: sheetWidth, Y: size * 1.7}, func(c draw.Canvas) {
		at := vg.Point{X: c.Min.X, Y: c.Center().Y}
		first, second := bold(style(size, ink, text.XLeft, text.YCenter)), leftLabel(min(size, 13))
		write(c, first, at, printable(strong))
		if strong != "" {
			at.X += first.Width(strong) + 10
		}
		second.Font.Size *= min(1, (c.Max.X-at.X)/max(1, second.Width(rest)))
		write(c, second, at, rest)
	}}
}

// row sets figures of one width side by side, under their titles.
func row(width vg.Length, figures ...*figure) drawing {
	figures = slices.DeleteFunc(slices.Clone(figures), func(f *figure) bool { return f == nil })
	drawings, size := make([]drawing, len(figures)), vg.Point{X: sheetWidth}
	for i, f := range figures {
		if f.plot != nil {
			drawings[i] = f.plot()
			size.Y = max(size.Y, drawings[i].size.Y+titleHeight+4)
		}
	}
	if size.Y == 0 && len(figures) > 0 { // no plot gives the pictures a height
		size.Y = plotHeight + titleHeight
	}
	for i, f := range figures {
		if f.picture != nil {
			if width == plotWidth { // a low plot must not shrink a map
				size.Y = max(size.Y, plotHeight+titleHeight)
			}
			drawings[i] = framed(f.picture(), vg.Point{X: width, Y: size.Y - titleHeight - 8})
		}
	}
	step := (sheetWidth - width) / vg.Length(int(sheetWidth/width)-1)
	return drawing{size, func(c draw.Canvas) {
		for i, d := range drawings {
			d.drawTitled(c, figures[i].Title, vg.Point{X: c.Min.X + step*vg.Length(i), Y: c.Max.Y})
		}
	}}
}

// framed fits a picture in a box, resampled to about the sheet's resolution: small ones keep their square pixels.
func framed(img image.Image, box vg.Point) drawing {
	bounds := img.Bounds()
	scale := min(box.X/vg.Length(bounds.Dx()), box.Y/vg.Length(bounds.Dy()))
	size := vg.Point{X: scale * vg.Length(bounds.Dx()), Y: scale * vg.Length(bounds.Dy())}
	fitted := image.NewRGBA(image.Rect(0, 0, max(1, int(1.5*size.X)), max(1, int(1.5*size.Y))))
	var scaler xdraw.Scaler = xdraw.BiLinear
	if scale > 1.5 {
		scaler = xdraw.NearestNeighbor
	}
	scaler.Scale(fitted, fitted.Rect, img, bounds, xdraw.Src, nil)
	return drawing{size, func(c draw.Canvas) {
		fill(c, noData, c.Min, c.Max)
		c.DrawImage(c.Rectangle, fitted)
	}}
}

// areas is the sheet's legend: a bar in each class's colour.
func (c *Classes) areas() drawing {
	var names []string
	var shares []float64
	var colours []color.Color
	total := float64(max(1, c.total().Pixels))
	for i, class := range c.Signatures.Classes[:min(len(c.Signatures.Classes), mostPaired)] {
		names = append(names, label(class))
		shares = append(shares, float64(c.cover(i).Pixels)/total)
		colours = append(colours, visible(class.Colour))
	}
	return bars(names, shares, colours, interval{0, max(0.001, slices.Max(shares))}, plotWidth, plotHeight)
}
