package report

import (
	"cmp"
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"pcraster/internal/lists"
)

// profile draws a value for each band: as labelled bars for a few, and as a curve for many.
// A range that starts at 0 is one of shares.
func (a bandAxis) profile(values []float64, span interval, width, height vg.Length) drawing {
	if a.isFew() {
		colours := slices.Repeat([]color.Color{a.above}, len(values))
		for i, v := range values {
			if v < 0 {
				colours[i] = a.below
			}
		}
		return bars(a.labels, values, colours, span, width, height)
	}
	c := a.newChart(span)
	if span.lo == 0 {
		c.Y.Tick.Marker = percentTicks(span, 6)
	}
	c.addGrid()
	c.add(func(in area) {
		in.StrokeLine2(stroke(pale, 0.75), in.Min.X, in.y(0), in.Max.X, in.y(0))
		a.curve(in, values, blue, 1.25)
	})
	return c.drawn(width, height, 0)
}

func bars(names []string, values []float64, colours []color.Color, span interval, width, height vg.Length) drawing {
	n, label := len(values), signed
	// Beyond the longest bars there is room for their labels.
	room := interval{1.5 * span.lo, 1.5 * span.hi}
	if span.lo == 0 {
		label, room = percent, interval{0, 1.2 * span.hi}
	}
	c := newChart("", room, "", interval{0.5 - float64(n), 0.5})
	c.X.Tick.Marker, c.Y.Tick.Marker = plot.ConstantTicks{}, nameTicks(names, -1)
	c.Y.Tick.Label.Color = ink
	hideLine(&c.X)
	c.add(func(in area) {
		half := min(11, 0.34*(in.y(1)-in.y(0)))
		for i, v := range values {
			align, gap, end := text.XLeft, vg.Length(4), in.at(v, -float64(i))
			if v < 0 {
				align, gap = text.XRight, -4
			}
			fill(in.Canvas, colours[i], vg.Point{X: in.x(0), Y: end.Y - half}, vg.Point{X: end.X, Y: end.Y + half})
			write(in.Canvas, style(labelSize-1, muted, align, text.YCenter), end.Add(vg.Point{X: gap}), label(v))
		}
		in.StrokeLine2(stroke(pale, 0.75), in.x(0), in.Min.Y, in.x(0), in.Max.Y)
	})
	return c.drawn(width, max(barsHeight(n), min(height, vg.Length(64*n+10))), 0)
}

// barsHeight is the least that so many bars need.
func barsHeight(n int) vg.Length { return vg.Length(lineHeight*n + 10) }

// newChart starts a plot of curves, shaded where bands are missing.
func (a bandAxis) newChart(y interval) chart {
	c := newChart(printable(a.title), widened(slices.Min(a.at), slices.Max(a.at)), "", y)
	c.add(func(in area) {
		var spans []interval
		for _, run := range a.runs {
			first, last := a.at[run[0]], a.at[run[len(run)-1]]
			spans = append(spans, interval{min(first, last), max(first, last)})
		}
		slices.SortFunc(spans, func(s, t interval) int { return cmp.Compare(s.lo, t.lo) })
		reached := spans[0].hi
		for _, span := range spans[1:] {
			if span.lo > reached {
				fill(in.Canvas, wash, in.at(reached, y.lo), in.at(span.lo, y.hi))
			}
			reached = max(reached, span.hi)
		}
	})
	return c
}

func (a bandAxis) curve(in area, values []float64, colour color.Color, width vg.Length) {
	for _, run := range a.runs {
		points := lists.Map(run, func(i int) vg.Point { return in.at(a.at[i], values[i]) })
		if len(points) == 1 {
			in.dot(colour, width, points[0])
		} else {
			in.StrokeLines(stroke(colour, width), points)
		}
	}
}

// heatMap is a square matrix in colour.
type heatMap struct {
	matrix [][]float64
	span   interval
	ramp   color.Palette
	// Few rows have names. Many have marks, whose values are places from 0.
	rows, columns []string
	marks         plot.ConstantTicks
	title         string
	lowerHalf     bool
}

const (
	mostNumbered = 9   // rows whose cells have room for a number
	heatPixels   = 448 // the side of a heat map of many rows
)

func (h heatMap) level(row, column int) uint8 {
	return h.span.level(float32(h.matrix[row][column]), rampLevels)
}

func (h heatMap) drawing() drawing {
	n := len(h.matrix)
	c := newChart(h.title, interval{-0.5, float64(n) - 0.5}, "", interval{0.5 - float64(n), 0.5})
	hideLine(&c.X)
	c.X.Padding = 3
	if h.rows != nil {
		rows, columns := nameTicks(h.rows, -1), h.columns
		if h.lowerHalf { // the first row and the last column are empty
			rows, columns, c.X.Max, c.Y.Max = rows[1:], columns[:n-1], c.X.Max-1, c.Y.Max-1
		}
		c.Y.Tick.Marker = rows
		c.nameColumns(columns, plotWidth-100)
		c.add(h.cells)
	} else {
		down := slices.Clone(h.marks)
		for i := range down {
			down[i].Value *= -1
		}
		c.X.Tick.Marker, c.Y.Tick.Marker = h.marks, down
		c.add(h.pixels)
	}
	return c.drawn(plotWidth, plotHeight, rampHeight).withRamp(h.ramp, withMinus(digits(h.span.lo, 3)), digits(h.span.hi, 3))
}

func (h heatMap) cells(in area) {
	for row := range h.matrix {
		for column, v := range h.matrix[row] {
			if h.lowerHalf && column >= row {
				break
			}
			x, y, colour := float64(column), -float64(row), h.ramp[h.level(row, column)]
			fill(in.Canvas, colour, in.at(x-0.48, y-0.48), in.at(x+0.48, y+0.48))
			if len(h.matrix) <= mostNumbered {
				label := style(labelSize-1, ink, text.XCenter, text.YCenter)
				if color.GrayModel.Convert(colour).(color.Gray).Y < 125 {
					label.Color = color.White
				}
				write(in.Canvas, label, in.at(x, y), signed(v))
			}
		}
	}
}

func (h heatMap) pixels(in area) {
	img, n := image.NewPaletted(image.Rect(0, 0, heatPixels, heatPixels), h.ramp), len(h.matrix)
	for i := range img.Pix {
		img.Pix[i] = h.level(i/heatPixels*n/heatPixels, i%heatPixels*n/heatPixels)
	}
	in.DrawImage(in.Rectangle, img)
}

const rampHeight = 20

// withRamp puts a colour scale at the top right of a drawing.
func (d drawing) withRamp(ramp color.Palette, low, high string) drawing {
	return drawing{d.size, func(c draw.Canvas) {
		d.draw(c)
		const length = 120
		after := leftLabel(labelSize)
		end := vg.Point{X: c.Max.X - 12 - after.Width(high), Y: c.Max.Y - 9}
		strip := image.NewPaletted(image.Rect(0, 0, 4*len(ramp), 16), ramp)
		for i := range strip.Pix {
			strip.Pix[i] = uint8(i % strip.Stride / 4)
		}
		c.DrawImage(vg.Rectangle{Min: end.Add(vg.Point{X: -length, Y: -4}), Max: end.Add(vg.Point{Y: 4})}, strip)
		write(c, after, end.Add(vg.Point{X: 4}), high)
		write(c, style(labelSize, muted, text.XRight, text.YCenter), end.Add(vg.Point{X: -length - 4}), low)
	}}
}

func (a *analysis) correlationMap() drawing {
	h := heatMap{matrix: a.Correlations(), span: interval{-1, 1}, ramp: diverging}
	if a.axis.isFew() {
		h.rows, h.columns = a.axis.labels, a.axis.labels
		return h.drawing()
	}
	h.title, h.marks = printable(a.axis.title), evenMarks(len(a.Bands), a.axis.markAt)
	return h.drawing()
}

func evenMarks(n int, label func(i int) string) (marks plot.ConstantTicks) {
	for k := range 5 {
		i := (2*k + 1) * n / 10
		marks = append(marks, plot.Tick{Value: float64(i), Label: label(i)})
	}
	return marks
}
