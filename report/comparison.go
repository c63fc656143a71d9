package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot/vg"

	"pcraster/accuracy"
	"pcraster/classmap"
	"pcraster/cluster"
)

// Comparison sets a finished map against a reference, or else against a later map.
type Comparison struct {
	*classmap.Comparison
	With        string // the name of that file
	IsReference bool
}

// Title heads the comparison.
func (c *Comparison) Title() string {
	if c.IsReference {
		return "Accuracy"
	}
	return "Change"
}

func (c *Comparison) summary() string {
	counts, with := c.Counts(), shorten(path.Base(c.With), 64)
	if !c.IsReference {
		var changed, all Cover
		for i := range c.Classes {
			all.Add(c.AsLabel(i))
			changed.Add(c.AsLabel(i))
			changed.Add(Cover{Pixels: -c.Pairs[i][i].Pixels, Area: -c.Pairs[i][i].Area})
		}
		return fmt.Sprintf("Of the %s that both maps cover, %s (%s) has another class in %s.", describeAmount(all, all),
			describeAmount(changed, all), percent(float64(changed.Pixels)/float64(all.Pixels)), with)
	}
	text := fmt.Sprintf("%s of the %s samples in %s agree", percent(counts.Overall()),
		humanize.Comma(counts.Count()), with)
	if kappa := counts.Kappa(); !math.IsNaN(kappa) {
		text += ", and kappa is " + signed(kappa)
	}
	return text + ". Weighted by area: " + shareInterval(c.Estimate().Overall) + "."
}

func shareInterval(i accuracy.Interval) string {
	if math.IsNaN(i.Value) {
		return "–"
	}
	return fmt.Sprintf("%.1f%%\u00a0±\u00a0%.1f", 100*i.Value, 100*i.Margin)
}

// unit returns the unit of the page's areas, and its size. Where areas are unknown, they are pixels.
func (c *Comparison) unit() (string, float64) {
	if total := c.Classes.Total(); total.Area > 0 {
		return areaUnit(total.Area)
	}
	return "pixels", 1
}

// classTable is a table of the page with a row for each class.
type classTable struct {
	Title, Down, Across string
	Columns             []string
	Rows                []classRow
}

type classRow struct {
	Class classmap.Class
	Cells []shadedCell
}

type shadedCell struct{ Text, Shade string }

func (t *classTable) add(class classmap.Class, texts ...string) {
	row := classRow{Class: class}
	for _, text := range texts {
		row.Cells = append(row.Cells, shadedCell{Text: text})
	}
	t.Rows = append(t.Rows, row)
}

// inUnit formats the areas of one table, all with the decimals that suit their total.
func (c *Comparison) inUnit(area float64) string {
	_, size := c.unit()
	total, format := c.Classes.Total(), "#,###."
	if total.Area > 0 && total.Area/size < 1000 {
		format = "#,###.##"
	} else if total.Area > 0 && total.Area/size < 100_000 {
		format = "#,###.#"
	}
	return withMinus(humanize.FormatFloat(format, area/size))
}

// ByClass is called by the template. It has each class's accuracies, or its gains and losses.
func (c *Comparison) ByClass() *classTable {
	unit, _ := c.unit()
	if !c.IsReference {
		t := &classTable{Columns: []string{"Before, " + unit, "Lost", "Gained", "After", "Net change"}}
		for i, class := range c.Classes {
			before, after, kept := c.AsClass(i).Amount(), c.AsLabel(i).Amount(), c.Pairs[i][i].Amount()
			t.add(class, c.inUnit(before), c.inUnit(before-kept), c.inUnit(after-kept),
				c.inUnit(after), c.inUnit(after-before))
		}
		return t
	}
	t := &classTable{Columns: []string{
		"Samples", "User’s accuracy", "Producer’s accuracy", "Mapped, " + unit, "Estimated, " + unit,
	}}
	for i, e := range c.Estimate().Classes {
		t.add(c.Classes[i], humanize.Comma(c.AsClass(i).Pixels), shareInterval(e.Users), shareInterval(e.Producers),
			c.inUnit(c.Classes[i].Amount()), c.areaInterval(e.Area))
	}
	return t
}

func (c *Comparison) areaInterval(i accuracy.Interval) string {
	if math.IsNaN(i.Value) {
		return "–"
	}
	return c.inUnit(i.Value) + " ± " + c.inUnit(i.Margin)
}

// Matrix is called by the template. Each cell is shaded by its share of its row. Too many classes give nil.
func (c *Comparison) Matrix() *classTable {
	if len(c.Classes) > mostPaired {
		return nil
	}
	unit, _ := c.unit()
	t := &classTable{Title: "From and to, in " + unit, Down: "Before", Across: "After"}
	format := func(pair Cover) string { return c.inUnit(pair.Amount()) }
	if c.IsReference {
		t = &classTable{Title: "Confusion matrix, in samples", Down: "On the map", Across: "In the reference"}
		format = func(pair Cover) string { return humanize.Comma(pair.Pixels) }
	}
	for i, class := range c.Classes {
		row := classRow{Class: class, Cells: make([]shadedCell, len(c.Classes))}
		for j, pair := range c.Pairs[i] {
			row.Cells[j].Text = "·"
			if pair.Pixels > 0 {
				row.Cells[j] = shadedCell{format(pair), shade(float64(pair.Pixels)/float64(c.AsClass(i).Pixels), i == j)}
			}
		}
		t.Columns, t.Rows = append(t.Columns, strconv.Itoa(class.ID)), append(t.Rows, row)
	}
	return t
}

// shade is blue for agreement and orange for the rest, and stays light enough for text.
func shade(share float64, agrees bool) string {
	colour := vermilion
	if agrees {
		colour = blue
	}
	return fmt.Sprintf("%v%02x", cluster.Colour(colour), int(100*math.Sqrt(share)))
}

// estimates draws each class's mapped area, and its estimate.
func (c *Comparison) estimates() drawing {
	unit, size := c.unit()
	estimates, widest := c.Estimate().Classes, 0.0
	var names []string
	for i, class := range c.Classes.Identities() {
		names = append(names, label(class))
		widest = max(widest, c.Classes[i].Amount())
		if e := estimates[i].Area; !math.IsNaN(e.Value) {
			widest = max(widest, e.Value+e.Margin)
		}
	}
	chart := newChart(unit, interval{0, 1.03 * widest / size}, "", interval{0.5 - float64(len(names)), 0.5})
	chart.Y.Tick.Marker, chart.Y.Padding = nameTicks(names, -1), 4
	chart.add(func(in area) {
		for i, class := range c.Classes {
			y, e := -float64(i), estimates[i].Area
			fill(in.Canvas, visible(class.Colour), in.at(0, y-0.36), in.at(class.Amount()/size, y+0.04))
			if math.IsNaN(e.Value) {
				continue
			}
			from, to := in.at(max(0, e.Value-e.Margin)/size, y+0.22), in.at((e.Value+e.Margin)/size, y+0.22)
			in.StrokeLine2(stroke(ink, 1.25), from.X, from.Y, to.X, to.Y)
			in.dot(ink, 2.5, in.at(e.Value/size, y+0.22))
		}
	})
	return chart.drawn(plotWidth, vg.Length(26*len(names)+60), 0)
}

// change is the pixels that went from one class to another.
type change struct {
	from, to int // places among the classes
	pixels   int64
}

// largestChanges returns as many as a plot has room for.
func (c *Comparison) largestChanges() (changes []change) {
	const most = 10
	for from, pairs := range c.Pairs {
		for to, pair := range pairs {
			if from != to && pair.Pixels > 0 {
				changes = append(changes, change{from, to, pair.Pixels})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.pixels, a.pixels) })
	return changes[:min(most, len(changes))]
}

// changes draws a bar for each of the largest, in the colour of the new class.
func (c *Comparison) changes() drawing {
	var names []string
	var shares []float64
	var colours []color.Color
	all := float64(c.Counts().Count())
	for _, each := range c.largestChanges() {
		from, to := c.Classes[each.from], c.Classes[each.to]
		names = append(names, shorten(from.Name, labelLength)+" → "+shorten(to.Name, labelLength))
		shares = append(shares, float64(each.pixels)/all)
		colours = append(colours, visible(to.Colour))
	}
	return bars(names, shares, colours, interval{0, shares[0]}, plotWidth, plotHeight)
}

// figureNames are those of a class's accuracies and areas in the tables. The areas are NaN where they are unknown.
var figureNames = []string{
	"samples", "users", "users_ci", "producers", "producers_ci", "area_m2", "estimated_area_m2", "estimated_area_ci_m2",
}

func (c *Comparison) figuresByClass() (rows [][]float64) {
	for i, e := range c.Estimate().Classes {
		areas := []float64{c.Classes[i].Area, e.Area.Value, e.Area.Margin}
		if c.Classes.Total().Area == 0 {
			areas = []float64{math.NaN(), math.NaN(), math.NaN()}
		}
		samples := float64(c.AsClass(i).Pixels)
		shares := []float64{samples, e.Users.Value, e.Users.Margin, e.Producers.Value, e.Producers.Margin}
		rows = append(rows, append(shares, areas...))
	}
	return rows
}

func (c *Comparison) tables() []Table {
	matrix := Table{Title: "Pixels from the class of the row to that of the column"}
	for i, class := range c.Classes {
		row := Row{Number: class.ID, Name: class.Name}
		for _, pair := range c.Pairs[i] {
			row.Values = append(row.Values, float64(pair.Pixels))
		}
		matrix.Columns, matrix.Rows = append(matrix.Columns, class.Name), append(matrix.Rows, row)
	}
	if !c.IsReference {
		return []Table{matrix}
	}
	matrix.Title = "Confusion matrix: the map down, the reference across"
	byClass := Table{Title: "Accuracy and area", Columns: figureNames}
	for i, values := range c.figuresByClass() {
		byClass.Rows = append(byClass.Rows, Row{c.Classes[i].ID, c.Classes[i].Name, values})
	}
	counts, weighted := c.Counts(), c.Estimate().Overall
	overall := []float64{float64(counts.Count()), counts.Overall(), counts.Kappa(), weighted.Value, weighted.Margin}
	return []Table{matrix, byClass, {
		"Overall", []string{"samples", "overall", "kappa", "weighted_overall", "weighted_overall_ci"},
		[]Row{{1, "map", overall}},
	}}
}

// accuracyRows has each class's figures, and then its row of the confusion matrix.
func (c *Comparison) accuracyRows() [][]string {
	rows := [][]string{append([]string{"id", "name"}, figureNames...)}
	for i, values := range c.figuresByClass() {
		class := c.Classes[i]
		rows[0] = append(rows[0], fmt.Sprint("reference_", class.ID))
		row := []string{strconv.Itoa(class.ID), inert(class.Name)}
		for _, v := range values {
			row = append(row, cell(v))
		}
		for _, pair := range c.Pairs[i] {
			row = append(row, fmt.Sprint(pair.Pixels))
		}
		rows = append(rows, row)
	}
	return rows
}

// changeRows has a row for each pair that occurs.
func (c *Comparison) changeRows() [][]string {
	rows, total := [][]string{{"from_id", "from_name", "to_id", "to_name", "pixels", "area_m2"}}, c.Classes.Total()
	for i, from := range c.Classes {
		for j, to := range c.Classes {
			if pair := c.Pairs[i][j]; pair.Pixels > 0 {
				rows = append(rows, []string{
					strconv.Itoa(from.ID), inert(from.Name), strconv.Itoa(to.ID), inert(to.Name),
					fmt.Sprint(pair.Pixels), areaCell(pair.Area, total),
				})
			}
		}
	}
	return rows
}
