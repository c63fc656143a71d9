package show

import (
	"strconv"

	"github.com/dustin/go-humanize"

	"pcraster/classmap"
	"pcraster/cluster"
	"pcraster/note"
	"pcraster/pipeline"
	"pcraster/raster/pixel"
)

type classMapDocument struct {
	Output      string           `json:"output,omitempty"`
	Signatures  string           `json:"signatures,omitempty"`
	Confidence  string           `json:"confidence,omitempty"`
	Probability string           `json:"probability,omitempty"`
	Clustering  *cluster.Outcome `json:"clustering,omitempty"`
	Rejected    int64            `json:"rejected"`
	Classes     []classRow       `json:"classes"`
}

type classRow struct {
	ID     int            `json:"id"`
	Name   string         `json:"name"`
	Colour cluster.Colour `json:"colour"`
	Count  int64          `json:"count"`
	Area   float64        `json:"area_m2,omitempty"`
}

func describeClassMap(m *pipeline.ClassMap) *classMapDocument {
	if m == nil {
		return nil
	}
	d := &classMapDocument{m.Raster, m.SignatureFile, m.Confidence, m.Probability, m.Outcome, m.Rejected, []classRow{}}
	for _, c := range m.Table {
		d.Classes = append(d.Classes, classRow{c.Value, c.Name, cluster.Colour(c.Colour), c.Count, c.Area})
	}
	return d
}

func (d *classMapDocument) files() []string {
	if d == nil {
		return nil
	}
	return []string{d.Output, d.Signatures, d.Confidence, d.Probability}
}

// ShowClasses prints a class map's table.
func (c *Console) ShowClasses(r *pipeline.ClassResult) error {
	document := struct {
		*classMapDocument
		Pixels  pixel.Census `json:"pixels"`
		Notes   []note.Note  `json:"notes"`
		Reports []string     `json:"reports,omitempty"`
	}{describeClassMap(r.ClassMap), r.Pixels, orEmpty(r.Notes), r.Reports}
	return emit(c, r.Notes, document, func(p *page) {
		p.pixels(r.Pixels)
		p.classTable(document.classMapDocument, r.Pixels.Valid)
		p.wrote(append(document.files(), r.Reports...)...)
	})
}

// classColumns identify classes, and give their counts under that title.
func classColumns(countTitle string, row func(i int) classRow) []column {
	return []column{
		{"class", func(i int) string { return strconv.Itoa(row(i).ID) }},
		{"name", func(i int) string { return row(i).Name }},
		{"colour", func(i int) string { return row(i).Colour.String() }},
		{countTitle, func(i int) string { return humanize.Comma(row(i).Count) }},
	}
}

// classTable prints the class raster's attribute table, if there is one.
func (p *page) classTable(d *classMapDocument, valid int64) {
	if d == nil || d.Output == "" {
		return
	}
	p.gap()
	p.table(len(d.Classes), areaColumns(d.Classes, valid)...)
}

// areaColumns identify classes, and give their shares of so many pixels and their areas.
func areaColumns(rows []classRow, valid int64) []column {
	area := 0.0
	columns := append(classColumns("pixels", func(i int) classRow { return rows[i] }),
		column{"share", func(i int) string { return percent(float64(rows[i].Count) / float64(valid)) }})
	for _, row := range rows {
		area += row.Area
	}
	if area > 0 {
		unit, format := areaFormat(classmap.Cover{Area: area})
		columns = append(columns, column{"area (" + unit + ")", func(i int) string { return format(rows[i].Area) }})
	}
	return columns
}
