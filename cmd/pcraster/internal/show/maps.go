package show

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"pcraster/accuracy"
	"pcraster/bands"
	"pcraster/classmap"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
	"pcraster/report"
)

// mapFacts are in the document of every job on a class raster.
type mapFacts struct {
	Pixels  pixel.Census `json:"pixels"`
	Notes   []note.Note  `json:"notes"`
	Reports []string     `json:"reports,omitempty"`
}

func factsOf(r *pipeline.MapResult) mapFacts { return mapFacts{r.Pixels, orEmpty(r.Notes), r.Reports} }

func rowOf(c classmap.Class) classRow { return classRow{c.ID, c.Name, c.Colour, c.Pixels, c.Area} }

type mapDocument struct {
	Output  string     `json:"output,omitempty"`
	Classes []classRow `json:"classes"`
	Points  []int      `json:"points,omitempty"`
	// The matrices have a row for each class before and a column for each after.
	Matrix accuracy.Matrix `json:"matrix,omitempty"`
	Areas  [][]float64     `json:"matrix_m2,omitempty"`
	mapFacts
}

// ShowMap prints a class raster's areas, with the points drawn in it or the from-to table.
func (c *Console) ShowMap(r *pipeline.MapResult) error {
	d := mapDocument{Output: r.Output, Points: r.Points, mapFacts: factsOf(r)}
	for _, class := range r.Classes {
		d.Classes = append(d.Classes, rowOf(class))
	}
	total := r.Classes.Total()
	if r.Comparison != nil {
		d.Matrix = r.Comparison.Counts()
	}
	for i := 0; i < len(d.Matrix) && total.Area > 0; i++ {
		d.Areas = append(d.Areas, nil)
		for _, pair := range r.Comparison.Pairs[i] {
			d.Areas[i] = append(d.Areas[i], pair.Area)
		}
	}
	return emit(c, r.Notes, d, func(p *page) {
		p.pixels(r.Pixels)
		columns := areaColumns(d.Classes, total.Pixels)
		if r.Points != nil {
			columns = append(columns, column{"points", func(i int) string { return strconv.Itoa(r.Points[i]) }})
		}
		p.gap()
		if r.Comparison != nil {
			p.line("In the earlier map:")
		}
		p.table(len(d.Classes), columns...)
		if r.Comparison != nil {
			unit, format := areaFormat(total)
			p.gap()
			p.line("From the earlier map's class (down) to the later map's (across), in %s:", unit)
			p.pairs(r.Comparison, func(pair classmap.Cover) string { return format(pair.Amount()) })
		}
		p.wrote(append([]string{r.Output}, r.Reports...)...)
	})
}

// areaFormat returns the unit that suits a total, and prints areas in it. Where those are unknown, they are pixels.
func areaFormat(total classmap.Cover) (unit string, format func(area float64) string) {
	if total.Area == 0 {
		return "pixels", func(pixels float64) string { return fmt.Sprintf("%.0f", pixels) }
	}
	unit, size := report.AreaUnit(total.Area)
	return unit, func(area float64) string { return fmt.Sprintf("%.2f", area/size) }
}

// mostPairedClasses is the most whose matrix is printed.
const mostPairedClasses = 32

// pairs prints a matrix with its totals.
func (p *page) pairs(c *classmap.Comparison, format func(classmap.Cover) string) {
	n := len(c.Classes)
	if n > mostPairedClasses {
		p.line("  (%d classes are too many to print; --json and a .csv report have all)", n)
		return
	}
	withTotal := func(title, total string, cell func(row int) string) column {
		return column{title, func(row int) string {
			if row == n {
				return total
			}
			return cell(row)
		}}
	}
	columns := []column{
		withTotal("class", "", func(i int) string { return strconv.Itoa(c.Classes[i].ID) }),
		withTotal("name", "total", func(i int) string { return c.Classes[i].Name }),
	}
	var all classmap.Cover
	for j, class := range c.Classes {
		all.Add(c.AsLabel(j))
		columns = append(columns,
			withTotal(strconv.Itoa(class.ID), format(c.AsLabel(j)), func(i int) string { return format(c.Pairs[i][j]) }))
	}
	p.table(n+1, append(columns, withTotal("total", format(all), func(i int) string { return format(c.AsClass(i)) }))...)
}

type assessmentDocument struct {
	Count           int64           `json:"count"`
	Matrix          accuracy.Matrix `json:"matrix"`
	Overall         float64         `json:"overall"`
	Kappa           bands.Optional  `json:"kappa"`
	WeightedOverall float64         `json:"weighted_overall"`
	WeightedMargin  float64         `json:"weighted_overall_ci"`
	Classes         []assessedClass `json:"classes"`
	mapFacts
}

type assessedClass struct {
	classRow
	Users               bands.Optional `json:"users"`
	UsersMargin         bands.Optional `json:"users_ci"`
	Producers           bands.Optional `json:"producers"`
	ProducersMargin     bands.Optional `json:"producers_ci"`
	UnweightedProducers bands.Optional `json:"unweighted_producers"`
	Area                bands.Optional `json:"area_m2"`
	EstimatedArea       bands.Optional `json:"estimated_area_m2"`
	EstimatedMargin     bands.Optional `json:"estimated_area_ci_m2"`
}

func shareOrDash(share float64) string {
	if math.IsNaN(share) {
		return "-"
	}
	return percent(share)
}

// ShowAssessment prints the confusion matrix and what follows from it.
func (c *Console) ShowAssessment(r *pipeline.MapResult) error {
	counts, e, total := r.Comparison.Counts(), r.Comparison.Estimate(), r.Classes.Total()
	d := assessmentDocument{
		counts.Count(), counts, counts.Overall(), ifDefined(counts.Kappa()),
		e.Overall.Value, e.Overall.Margin, nil, factsOf(r),
	}
	area := func(v float64) bands.Optional { return bands.Optional{Value: v, Set: total.Area > 0 && !math.IsNaN(v)} }
	for i, own := range e.Classes {
		d.Classes = append(d.Classes, assessedClass{
			rowOf(r.Classes[i]), ifDefined(own.Users.Value), ifDefined(own.Users.Margin),
			ifDefined(own.Producers.Value), ifDefined(own.Producers.Margin), ifDefined(counts.Producers(i)),
			area(r.Classes[i].Area), area(own.Area.Value), area(own.Area.Margin),
		})
	}
	return emit(c, r.Notes, d, func(p *page) {
		p.line("Samples, with the map down and the reference across:")
		p.pairs(r.Comparison, func(pair classmap.Cover) string { return humanize.Comma(pair.Pixels) })
		p.gap()
		p.accuracies(r.Classes, counts, e)
		p.gap()
		p.line("Overall accuracy: %s of %s samples", percent(d.Overall), humanize.Comma(d.Count))
		if d.Kappa.Set {
			p.line("Kappa: %.4f", d.Kappa.Value)
		}
		p.line("Weighted by area: %s ± %s", percent(e.Overall.Value), percent(e.Overall.Margin))
		p.line("± is the 95%% interval. It holds for a random sample, not for chosen polygons.")
		p.wrote(r.Reports...)
	})
}

func (p *page) accuracies(classes classmap.Legend, counts accuracy.Matrix, e accuracy.Estimate) {
	unit, format := areaFormat(classes.Total())
	estimated := func(area float64) string {
		if math.IsNaN(area) {
			return "-"
		}
		return format(area)
	}
	p.table(len(classes),
		column{"class", func(i int) string { return strconv.Itoa(classes[i].ID) }},
		column{"name", func(i int) string { return classes[i].Name }},
		column{"user's", func(i int) string { return shareOrDash(counts.Users(i)) }},
		column{"producer's", func(i int) string { return shareOrDash(e.Classes[i].Producers.Value) }},
		column{"unweighted", func(i int) string { return shareOrDash(counts.Producers(i)) }},
		column{"mapped (" + unit + ")", func(i int) string { return format(classes[i].Amount()) }},
		column{"estimated (" + unit + ")", func(i int) string { return estimated(e.Classes[i].Area.Value) }},
		column{"±", func(i int) string { return estimated(e.Classes[i].Area.Margin) }})
	p.explainAccuracies()
	p.line("  Producer's weights each sample by the area that it stands for; unweighted counts them alike.")
}

func (p *page) explainAccuracies() {
	p.line("  User's is how often the map is right where it shows a class. Producer's is how much of a class it finds.")
}
