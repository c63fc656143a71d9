package report

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"pcraster/classmap"
	"pcraster/cluster"
)

// OfLegend returns the classes of a finished map, which have a cover and no statistics.
func OfLegend(l classmap.Legend) *Classes {
	c := &Classes{Signatures: &cluster.Signatures{Classes: l.Identities()}}
	for _, class := range l {
		c.Cover = append(c.Cover, class.Cover)
	}
	return c
}

func (c *Classes) isFinished() bool { return c != nil && c.Signatures.Dimensions() == 0 }

func (l *layout) addMap(c *Classes) {
	total := c.total()
	l.Summary = fmt.Sprintf("%s on %s.", english.Plural(len(c.Cover), "class", "classes"), describeAmount(total, total))
	if c.Map.Values != nil {
		l.Map = pictured("Class map", "", c.picture)
	}
	if l.Comparison == nil {
		return
	}
	l.Title, l.Summary = l.Comparison.Title(), l.Comparison.summary()
	if !l.Comparison.IsReference && l.Map != nil {
		l.Map.Title = "Class map, before"
	}
	if !l.Comparison.IsReference && len(l.Comparison.largestChanges()) > 0 {
		l.Compared = plotted("Largest changes", "Each is a share of the pixels that both maps cover.", l.Comparison.changes)
	}
	if l.Comparison.IsReference && len(c.Cover) <= mostPaired {
		l.Compared = plotted("Mapped area (bars) and estimated area (dots)",
			"The estimates have their 95% intervals.", l.Comparison.estimates)
	}
}

// WriteLegend writes the classes as a CSV file in which to fill in their new ids, names and colours.
func (r *Report) WriteLegend(w io.Writer) error {
	if r.Classes == nil {
		return errors.New("a legend needs classes")
	}
	rows := r.Classes.areaRows()
	for i, row := range rows {
		rows[i] = slices.Insert(row, 1, "")
	}
	rows[0][1] = "new_id"
	return writeRows(w, rows)
}

// plainTable is the one table of a finished map's CSV report.
func (r *Report) plainTable() [][]string {
	switch {
	case r.Comparison == nil:
		return r.Classes.areaRows()
	case r.Comparison.IsReference:
		return r.Comparison.accuracyRows()
	}
	return r.Comparison.changeRows()
}

func (c *Classes) areaRows() [][]string {
	rows, total := [][]string{{"id", "name", "colour", "pixels", "percent", "area_m2"}}, c.total()
	for i, class := range c.Signatures.Classes {
		cover := c.cover(i)
		rows = append(rows, []string{
			strconv.Itoa(class.ID), inert(class.Name), class.Colour.String(), fmt.Sprint(cover.Pixels),
			cell(100 * float64(cover.Pixels) / float64(total.Pixels)), areaCell(cover.Area, total),
		})
	}
	return rows
}

// cell leaves an undefined figure empty.
func cell(v float64) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func areaCell(area float64, total Cover) string {
	if total.Area == 0 {
		return ""
	}
	return cell(area)
}

func writeRows(w io.Writer, rows [][]string) error { return csv.NewWriter(w).WriteAll(rows) }
