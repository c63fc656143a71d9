package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/plot/vg"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/internal/lists"
)

// mostPaired is the most classes whose pairs are compared: the work grows with their square.
const mostPaired = 64

func (c *Classes) arePaired() bool {
	return !c.isFinished() && len(c.Signatures.Classes) > 1 && len(c.Signatures.Classes) <= mostPaired
}

// cover falls back on the pixels that a signature was measured on.
func (c *Classes) cover(i int) Cover {
	if c.Cover == nil {
		return Cover{Pixels: c.Signatures.Classes[i].Count}
	}
	return c.Cover[i]
}

func (c *Classes) coverTitle() string {
	if c.Cover == nil {
		return "Pixels that the signatures were measured on"
	}
	return "Class areas"
}

func (c *Classes) total() (sum Cover) {
	for i := range c.Signatures.Classes {
		sum.Add(c.cover(i))
	}
	return sum
}

// label has the class's ID, so that no plot depends on colour alone.
func label(class cluster.Class) string {
	if class.Name == fmt.Sprint("Class ", class.ID) {
		return class.Name
	}
	return fmt.Sprint(class.ID, " ", shorten(class.Name, labelLength))
}

// mostSpectra keeps the plot legible and the page small.
const mostSpectra = 32

// spectra draws the classes' means in the original bands.
func (c *Classes) spectra() drawing {
	list, means := c.Signatures.BandMeans()
	means = means[:min(len(means), mostSpectra)]
	chart, axis := spectrumChart(list, means, plotWidth)
	chart.add(func(in area) {
		for i, mean := range means {
			axis.curve(in, mean, visible(c.Signatures.Classes[i].Colour), 1.75)
		}
		c.nameCurves(in, means, slices.Index(axis.at, slices.Max(axis.at)))
	})
	return chart.drawn(plotWidth, plotHeight, 0).inset(0, 26)
}

// spectrumChart returns empty axes of that width, which hold all the means.
func spectrumChart(list []bands.Band, means [][]float64, width vg.Length) (chart, bandAxis) {
	axis, all := newBandAxis(list), slices.Concat(means...)
	span := widened(slices.Min(all), slices.Max(all))
	span = interval{span.lo - (span.hi-span.lo)/25, span.hi + (span.hi-span.lo)/25}
	var c chart
	if axis.isFew() {
		axis.runs = [][]int{nil}
		for i := range list {
			axis.at[i], axis.runs[0] = float64(i), append(axis.runs[0], i)
		}
		c = newChart("", interval{-0.3, float64(len(list)) - 0.7}, "", span)
		c.nameColumns(axis.labels, width-70)
	} else {
		c = axis.newChart(span)
	}
	c.addGrid()
	return c, axis
}

// visible darkens a colour, such as a cloud's, that would be lost as a line on white.
func visible(c cluster.Colour) color.Color {
	const lightest = 0.78
	colour, _ := colorful.MakeColor(color.RGBA(c))
	if lightness, a, b := colour.Lab(); lightness > lightest {
		return colorful.Lab(lightest, a, b).Clamped()
	}
	return color.RGBA(c)
}

// nameCurves puts each class's ID after its curve's end, moved as far as it takes to clear the others.
func (c *Classes) nameCurves(in area, means [][]float64, lastBand int) {
	const gap = labelSize
	if vg.Length(len(means)*gap) > in.Size().Y {
		return
	}
	order := lists.Order(len(means), func(i, j int) int { return cmp.Compare(means[i][lastBand], means[j][lastBand]) })
	floor := in.Min.Y
	for k, i := range order {
		class, end := c.Signatures.Classes[i], in.y(means[i][lastBand])
		y := min(max(end, floor), in.Max.Y-vg.Length((len(order)-1-k)*gap))
		floor = y + gap
		in.dot(visible(class.Colour), 3, vg.Point{X: in.Max.X + 8, Y: y})
		write(in.Canvas, leftLabel(labelSize-1), vg.Point{X: in.Max.X + 14, Y: y}, fmt.Sprint(class.ID))
	}
}

func (c *Classes) separability() drawing {
	classes := c.Signatures.Classes
	// Poorly separated pairs are the ones to notice, so they are dark.
	h := heatMap{matrix: c.Signatures.Separability(), span: interval{0, 2}, ramp: slices.Clone(sequential),
		lowerHalf: true, title: "Class"}
	slices.Reverse(h.ramp)
	if len(classes) > 20 {
		h.marks = evenMarks(len(classes), func(i int) string { return fmt.Sprint(classes[i].ID) })
		return h.drawing()
	}
	for _, class := range classes {
		h.rows, h.columns = append(h.rows, label(class)), append(h.columns, fmt.Sprint(class.ID))
	}
	return h.drawing()
}

func (c *Classes) dendrogram() drawing {
	joins, groups := c.Signatures.Dendrogram(false), map[int][]cluster.Class{}
	for _, class := range c.Signatures.Classes {
		groups[class.ID] = []cluster.Class{class}
	}
	for _, join := range joins {
		groups[join.Into] = append(groups[join.Into], groups[join.From]...)
	}
	leaves := groups[joins[len(joins)-1].Into]
	names := lists.Map(leaves, label)
	// Distances run from fractions to thousands, and the small ones matter.
	farthest := math.Log1p(max(1, joins[len(joins)-1].Distance)) * 1.03
	chart := newChart("Bhattacharyya distance", interval{-farthest / 30, farthest}, "", interval{0.5 - float64(len(leaves)), 0.5})
	chart.Y.Tick.Marker, chart.X.Tick.Marker = nameTicks(names, -1), log1pTicks(farthest)
	chart.add(func(in area) {
		tips := map[int]vg.Point{}
		for i, class := range leaves {
			tips[class.ID] = in.at(0, -float64(i))
		}
		for _, join := range joins {
			a, b, x := tips[join.Into], tips[join.From], in.x(math.Log1p(join.Distance))
			in.StrokeLines(stroke(muted, 1), []vg.Point{a, {X: x, Y: a.Y}, {X: x, Y: b.Y}, b})
			tips[join.Into] = vg.Point{X: x, Y: (a.Y + b.Y) / 2}
		}
		for i, class := range leaves {
			in.dot(visible(class.Colour), 4.5, in.at(0, -float64(i)))
		}
	})
	return chart.drawn(plotWidth, vg.Length(max(plotHeight, 13*len(leaves)+50)), 0)
}
