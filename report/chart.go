package report

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lucasb-eyer/go-colorful"
	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"pcraster/cluster/palette"
)

// Blue and vermilion are from Okabe and Ito's palette, which stays distinct under every common colour blindness.
var (
	blue, vermilion  = palette.Hex(0x0072b2), palette.Hex(0xd55e00)
	ink, muted, pale = palette.Hex(0x1c2430), palette.Hex(0x586270), palette.Hex(0xb4bcc6)
	gridLine, wash   = palette.Hex(0xe4e7eb), palette.Hex(0xf1f3f5)
	noData           = palette.Hex(0xdde8f1) // tinted, so that it is no grey of a picture

	// Both ramps change steadily in lightness: one from its middle, the other from end to end.
	diverging  = ramp(0x8f3a00, 0xeda15f, 0xf7f7f7, 0x74add6, 0x08457e)
	sequential = ramp(0xf3f7d4, 0x9ed6b8, 0x3aa5c0, 0x24589c, 0x101c4e)
)

const rampLevels = 65

func ramp(stops ...uint32) (p color.Palette) {
	for level := range rampLevels {
		at := float64(level*(len(stops)-1)) / (rampLevels - 1)
		i := min(int(at), len(stops)-2)
		from, _ := colorful.MakeColor(palette.Hex(stops[i]))
		to, _ := colorful.MakeColor(palette.Hex(stops[i+1]))
		p = append(p, color.RGBAModel.Convert(from.BlendLab(to, at-float64(i)).Clamped()))
	}
	return p
}

// The sizes of plots, in points. The page shows them at about a pixel to the point, on a phone too.
const (
	plotWidth, plotHeight = 360, 320
	cardWidth, cardHeight = 270, 210
	labelSize             = 11
	lineHeight            = 15
)

// drawing is anything that can be put on a canvas of its size.
type drawing struct {
	size vg.Point
	draw func(draw.Canvas)
}

// inset leaves margins at the sides.
func (d drawing) inset(left, right vg.Length) drawing {
	return drawing{d.size, func(c draw.Canvas) { d.draw(draw.Crop(c, left, -right, 0, 0)) }}
}

// svgRepairs gives the font fallbacks of the same widths, and embedded pictures their true type.
var svgRepairs = strings.NewReplacer(
	"font-family:Liberation Sans;font-variant:normal;", "font-family:Liberation Sans,Arial,Helvetica,sans-serif;",
	`xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`)

func (d drawing) svg() string {
	canvas := vgsvg.New(d.size.X, d.size.Y)
	d.draw(draw.New(canvas))
	var text strings.Builder
	_, _ = canvas.WriteTo(&text) // a builder cannot fail
	return svgRepairs.Replace(text.String())
}

func (d drawing) pixels() image.Image {
	canvas := vgimg.NewWith(vgimg.UseWH(d.size.X, d.size.Y), vgimg.UseDPI(108))
	d.draw(draw.New(canvas))
	return canvas.Image()
}

func style(size vg.Length, c color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, XAlign: x,
		YAlign: y, Handler: plot.DefaultTextHandler}
}

func leftLabel(size vg.Length) text.Style { return style(size, muted, text.XLeft, text.YCenter) }

func bold(s text.Style) text.Style {
	s.Font.Weight = xfont.WeightBold
	return s
}

func stroke(c color.Color, width vg.Length, dashes ...vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: width, Dashes: dashes}
}

// chart is a plot in the report's style.
type chart struct{ *plot.Plot }

func newChart(xTitle string, x interval, yTitle string, y interval) chart {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle = style(labelSize, muted, text.XCenter, text.YBottom)
		axis.Tick.Label = style(labelSize, muted, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign)
		axis.LineStyle, axis.Tick.LineStyle = stroke(pale, 0.75), stroke(pale, 0.75)
		axis.Tick.Length, axis.Padding, axis.Label.Padding = 3, 0, 4
	}
	p.X.Label.Text, p.X.Min, p.X.Max, p.X.Tick.Marker = xTitle, x.lo, x.hi, ticksAcross(x)
	p.Y.Label.Text, p.Y.Min, p.Y.Max, p.Y.Tick.Marker = yTitle, y.lo, y.hi, roundTicks(y, 6)
	hideLine(&p.Y)
	return chart{p}
}

func hideLine(axis *plot.Axis) {
	axis.LineStyle, axis.Tick.LineStyle = stroke(color.Transparent, 0), stroke(color.Transparent, 0)
}

// drawn leaves that much room above the plot, for a key or for labels.
func (c chart) drawn(width, height, above vg.Length) drawing {
	return drawing{vg.Point{X: width, Y: height}, func(canvas draw.Canvas) { c.Draw(draw.Crop(canvas, 2, -8, 3, -above-4)) }}
}

// area is the inside of a plot's axes.
type area struct {
	draw.Canvas
	x, y func(float64) vg.Length
}

func (a area) at(x, y float64) vg.Point { return vg.Point{X: a.x(x), Y: a.y(y)} }

func fill(c draw.Canvas, colour color.Color, from, to vg.Point) {
	c.SetColor(colour)
	c.Fill(vg.Rectangle{Min: from, Max: to}.Path())
}

func (a area) dot(colour color.Color, radius vg.Length, at vg.Point) {
	a.DrawGlyphNoClip(draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}, at)
}

// marks is a [plot.Plotter].
type marks func(area)

func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	m(area{c, x, y})
}

func (c chart) add(m marks) { c.Add(m) }

// addGrid rules a line at each tick of the vertical axis.
func (c chart) addGrid() {
	c.add(func(a area) {
		for _, tick := range c.Y.Tick.Marker.Ticks(c.Y.Min, c.Y.Max) {
			a.StrokeLine2(stroke(gridLine, 0.75), a.Min.X, a.y(tick.Value), a.Max.X, a.y(tick.Value))
		}
	})
}

// keyItem explains a line or, without a width, a filled shape.
type keyItem struct {
	label string
	draw.LineStyle
}

// keyHeight is the room that a key needs above a plot.
const keyHeight = 20

// withKey puts a row of items at the top of a drawing.
func (d drawing) withKey(items ...keyItem) drawing {
	return drawing{d.size, func(c draw.Canvas) {
		d.draw(c)
		at, label := vg.Point{X: c.Min.X + 2, Y: c.Max.Y - 8}, leftLabel(labelSize)
		for _, item := range items {
			if item.Width == 0 {
				fill(c, item.Color, at.Add(vg.Point{X: 4, Y: -5}), at.Add(vg.Point{X: 14, Y: 5}))
			} else {
				c.StrokeLine2(item.LineStyle, at.X, at.Y, at.X+14, at.Y)
			}
			write(c, label, at.Add(vg.Point{X: 18}), item.label)
			at.X += 30 + label.Width(item.label)
		}
	}}
}

// write centres text by its capitals, where gonum centres it by its whole line.
func write(c draw.Canvas, s text.Style, at vg.Point, words string) {
	if s.YAlign == text.YCenter {
		at.Y += s.Font.Size / 9
	}
	c.FillText(s, at, words)
}

// roundTicks returns at most so many ticks, at multiples of 1, 2 or 5.
func roundTicks(i interval, most int) (ticks plot.ConstantTicks) {
	size := max(math.Abs(i.lo), math.Abs(i.hi))
	step := math.Pow(10, math.Floor(math.Log10((i.hi-i.lo)/float64(most))))
	first := func() float64 { return math.Ceil(i.lo/step - 1e-9) }
	count := func() int { return int(math.Floor(i.hi/step+1e-9)-first()) + 1 }
	for k := 0; count() > most; k++ {
		step *= []float64{2, 2.5, 2}[k%3]
	}
	place := int(math.Floor(math.Log10(step) + 1e-9))
	for k := range count() {
		v := (first() + float64(k)) * step
		label := strconv.FormatFloat(v, 'f', max(0, -place), 64)
		if size >= 1e6 || size < 1e-3 {
			label = strconv.FormatFloat(v, 'e', max(0, int(math.Floor(math.Log10(size)))-place), 64)
			label = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(label)
		}
		if v == 0 {
			label = "0"
		}
		ticks = append(ticks, plot.Tick{Value: max(i.lo, min(i.hi, v)), Label: withMinus(label)})
	}
	return ticks
}

// ticksAcross returns as many round ticks as have room side by side.
func ticksAcross(i interval) (ticks plot.ConstantTicks) {
	const room = 34 // characters
	for most := 7; most > 1; most-- {
		widest := 0
		ticks = roundTicks(i, most)
		for _, tick := range ticks {
			widest = max(widest, utf8.RuneCountInString(tick.Label))
		}
		if len(ticks)*(widest+2) <= room {
			break
		}
	}
	return ticks
}

// countTicks numbers things from 1 to n.
func countTicks(n int) (ticks plot.ConstantTicks) {
	for _, tick := range roundTicks(interval{0.5, float64(n) + 0.5}, min(n, 12-2*len(fmt.Sprint(n/13)))) {
		if tick.Value == math.Round(tick.Value) {
			ticks = append(ticks, plot.Tick{Value: tick.Value, Label: fmt.Sprint(tick.Value)})
		}
	}
	return ticks
}

func percentTicks(i interval, most int) plot.ConstantTicks {
	ticks := roundTicks(interval{100 * i.lo, 100 * i.hi}, most)
	for k, tick := range ticks {
		ticks[k] = plot.Tick{Value: tick.Value / 100, Label: tick.Label + "%"}
	}
	return ticks
}

// log1pTicks marks round values on an axis of log(1 + value) that ends at end.
func log1pTicks(end float64) plot.ConstantTicks {
	ticks := plot.ConstantTicks{{Label: "0"}}
	for v, k := 0.5, 2; math.Log1p(v) <= end; v, k = v*[]float64{2, 2.5, 2}[k%3], k+1 {
		if at := math.Log1p(v); at-ticks[len(ticks)-1].Value > end/7 {
			ticks = append(ticks, plot.Tick{Value: at, Label: fmt.Sprintf("%.4g", v)})
		}
	}
	return ticks
}

// nameTicks labels the places 0, 1, 2 and so on, or their negatives so that a list runs down.
func nameTicks(names []string, direction float64) (ticks plot.ConstantTicks) {
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: direction * float64(i), Label: name + " "})
	}
	return ticks
}

// nameColumns labels the horizontal axis, upright if the names would not fit side by side in that width.
func (c chart) nameColumns(names []string, width vg.Length) {
	c.X.Tick.Marker = nameTicks(names, 1)
	for _, name := range names {
		if label := &c.X.Tick.Label; label.Rotation == 0 && label.Width(name)+4 > width/vg.Length(len(names)) {
			label.Rotation, label.XAlign, label.YAlign = math.Pi/2, text.XRight, -0.4
		}
	}
}
