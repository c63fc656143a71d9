package report

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"pcraster/internal/lists"
	"pcraster/stats"
	"pcraster/transform"
)

// The leading components that the scree plot and the plot of eigenvalues show.
const (
	screeLength    = 10
	spectrumLength = 40
)

func (a *analysis) colourOf(number int) color.Color {
	if a.isKept(number) {
		return blue
	}
	return pale
}

func (a *analysis) componentChart(n int, y interval) chart {
	title := "Component"
	if n < len(a.Eigenvalues) {
		title = fmt.Sprintf("Component (the first %d of %d)", n, len(a.Eigenvalues))
	}
	c := newChart(title, interval{0.4, float64(n) + 0.6}, "", y)
	c.X.Tick.Marker = countTicks(n)
	c.addGrid()
	return c
}

func (a *analysis) scree() drawing {
	n, line := min(len(a.shares), screeLength), stroke(vermilion, 1.5)
	c := a.componentChart(n, interval{0, 1})
	c.Y.Tick.Marker = percentTicks(interval{0, 1}, 6)
	c.add(func(in area) {
		var sums []vg.Point
		for i, share := range a.shares[:n] {
			x := float64(i + 1)
			fill(in.Canvas, a.colourOf(i+1), in.at(x-0.36, 0), in.at(x+0.36, share))
			label, lift := style(labelSize-1, ink, text.XCenter, text.YCenter), vg.Length(9)
			if i == 0 && share > 0.1 { // the line starts above this bar
				lift = -12
				if a.isKept(1) {
					label.Color = color.White
				}
			}
			if share >= 0.0005 {
				write(in.Canvas, label, in.at(x, share).Add(vg.Point{Y: lift}),
					strings.Replace(fmt.Sprintf("%.1f", 100*share), "100.0", "100", 1))
			}
			sums = append(sums, in.at(x, a.cumulative[i]))
		}
		in.StrokeLines(line, sums)
		for _, at := range sums {
			in.dot(vermilion, 2.5, at)
		}
	})
	key := []keyItem{{"Kept", stroke(blue, 0)}, {"Not kept", stroke(pale, 0)}, {"Cumulative", line}}
	if len(a.Components) == len(a.shares) {
		key = slices.Delete(key, 1, 2)
	}
	return c.drawn(plotWidth, plotHeight, keyHeight+8).withKey(key...)
}

// spectrum shows the eigenvalues on a logarithmic scale, where small ones can be told apart, with the rules' thresholds.
func (a *analysis) spectrum() drawing {
	all, total, noise := len(a.Eigenvalues), floats.Sum(a.Method.Explained(a.judged.Eigenvalues)), 0.0
	if a.Method == transform.MNF { // the rules go by what lies above the noise
		noise = 1
	}
	values := a.judged.Eigenvalues[:max(1, min(all, spectrumLength, a.Rank))]
	// Below this, values are rounding error; and 0 has no logarithm.
	log := func(v float64) float64 { return math.Log10(max(v, 1e-16*total, 1e-300)) }
	sticks, mean := transform.BrokenStick(all), total/float64(all)
	lowest := min(slices.Min(values), noise+0.7*mean, noise+total*sticks[len(values)-1])
	span := interval{math.Floor(log(lowest)), math.Floor(log(max(noise, slices.Max(values)))) + 1}
	c := a.componentChart(len(values), span)
	var decades plot.ConstantTicks
	for power := span.hi; power >= span.lo; power -= math.Ceil((span.hi - span.lo) / 7) {
		label := fmt.Sprint("1e", power)
		if span.lo >= -5 && span.hi <= 5 {
			label = fmt.Sprintf("%.*f", max(0, int(-power)), math.Pow(10, power))
		}
		decades = append(decades, plot.Tick{Value: power, Label: label})
	}
	c.Y.Tick.Marker = decades
	kaiser, jolliffe, stick := stroke(ink, 1), stroke(ink, 1, 1.5, 2), stroke(vermilion, 1.25, 5, 2.5)
	c.add(func(in area) {
		in.StrokeLine2(kaiser, in.Min.X, in.y(log(noise+mean)), in.Max.X, in.y(log(noise+mean)))
		in.StrokeLine2(jolliffe, in.Min.X, in.y(log(noise+0.7*mean)), in.Max.X, in.y(log(noise+0.7*mean)))
		var found, expected []vg.Point
		for i, v := range values {
			found, expected = append(found, in.at(float64(i+1), log(v))), append(expected, in.at(float64(i+1), log(noise+total*sticks[i])))
		}
		in.StrokeLines(stick, expected)
		in.StrokeLines(stroke(pale, 1), found)
		for i, at := range found {
			in.dot(a.colourOf(i+1), min(4, 110/vg.Length(len(found))), at)
		}
	})
	return c.drawn(plotWidth, plotHeight, keyHeight+8).withKey(keyItem{"Kaiser", kaiser},
		keyItem{"Jolliffe", jolliffe}, keyItem{"Broken stick", stick})
}

// binsFor keeps bins full enough to show a shape.
func binsFor(values, most int) int { return max(8, min(most, int(math.Sqrt(float64(values))))) }

// outline returns the edge of a histogram, as fractions of its width and height.
func outline(p stats.Picture, span interval, bins int) []vg.Point {
	counts := make([]float64, bins)
	for _, v := range p.Values {
		if bin, ok := span.bin(v, bins); ok {
			counts[bin]++
		}
	}
	points, tallest := []vg.Point{{}}, max(1, slices.Max(counts))
	for bin, count := range counts {
		y := vg.Length(count / tallest)
		points = append(points, vg.Point{X: vg.Length(bin) / vg.Length(bins), Y: y},
			vg.Point{X: vg.Length(bin+1) / vg.Length(bins), Y: y})
	}
	return append(points, vg.Point{X: 1})
}

func fillOutline(c draw.Canvas, colour color.Color, fractions []vg.Point) {
	points := lists.Map(fractions, func(f vg.Point) vg.Point {
		return vg.Point{X: c.X(float64(f.X)), Y: c.Y(float64(f.Y))}
	})
	c.FillPolygon(colour, points)
}

// histogram has a strip below it that gives each score's colour in the thumbnail.
func histogram(p stats.Picture, s spread, stretch interval, ramp color.Palette) drawing {
	span := s.within(histogramTail)
	c := newChart("Score", span, "", interval{0, 1})
	c.Y.Tick.Marker = plot.ConstantTicks{}
	c.add(func(in area) {
		const stripHeight = 7
		fillOutline(draw.Crop(in.Canvas, 0, 0, stripHeight+2, 0), blue, outline(p, span, binsFor(len(s), 64)))
		strip := image.NewPaletted(image.Rect(0, 0, 256, 8), ramp)
		for i := range strip.Pix {
			strip.Pix[i] = stretch.level(float32(span.lo+(span.hi-span.lo)*float64(i%256)/255), len(ramp))
		}
		in.DrawImage(vg.Rectangle{Min: in.Min, Max: vg.Point{X: in.Max.X, Y: in.Min.Y + stripHeight}}, strip)
	})
	return c.drawn(cardWidth, cardHeight, 0).inset(14, 6)
}

// sparkline is a histogram without axes.
func sparkline(p stats.Picture, s spread) drawing {
	shape := outline(p, s.within(histogramTail), binsFor(len(s), 24))
	for i, at := range shape { // whole points make short text
		shape[i].Y = vg.Length(math.Round(float64(at.Y)*20) / 20)
	}
	return drawing{vg.Point{X: 96, Y: 20}, func(c draw.Canvas) { fillOutline(c, blue, shape) }}
}

// density counts the pixels at each pair of scores.
func density(x, y stats.Picture, names []string) drawing {
	padded := func(s spread) interval {
		i := s.within(histogramTail)
		return interval{i.lo - (i.hi-i.lo)/16, i.hi + (i.hi-i.lo)/16}
	}
	across, up, bins := padded(spreadOf(x)), padded(spreadOf(y)), binsFor(len(x.Values)/4, 150)
	counts := make([]float64, bins*bins)
	for i, v := range x.Values {
		column, inX := across.bin(v, bins)
		if row, inY := up.bin(y.Values[i], bins); inX && inY {
			counts[(bins-1-row)*bins+column]++
		}
	}
	most, zoom := slices.Max(counts), heatPixels/bins
	levels := make([]uint8, len(counts))
	for i, count := range counts {
		levels[i] = rampLevels
		if count > 0 {
			levels[i] = uint8(6 + (rampLevels-7)*math.Log(count)/math.Log(max(2, most)))
		}
	}
	img := image.NewPaletted(image.Rect(0, 0, bins*zoom, bins*zoom), append(slices.Clip(sequential), color.Transparent))
	for i := range img.Pix {
		img.Pix[i] = levels[i/img.Stride/zoom*bins+i%img.Stride/zoom]
	}
	c := newChart(names[0], across, names[1], up)
	c.addGrid()
	c.add(func(in area) { in.DrawImage(in.Rectangle, img) })
	return c.drawn(plotWidth, plotHeight, rampHeight).withRamp(sequential[6:], "1", humanize.Comma(int64(most))+" pixels")
}
