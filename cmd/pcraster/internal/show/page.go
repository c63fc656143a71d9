package show

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"pcraster/bands"
	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// page is the text that a command prints.
type page struct {
	bytes.Buffer
	countsPixels bool // it says how many pixels were dropped, and why
}

func (p *page) line(format string, args ...any) {
	p.WriteString(printable(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) lines(texts []string) {
	p.WriteString(strings.Join(lists.Map(texts, printable), "\n") + "\n")
}

func (p *page) gap() { p.WriteString("\n") }

type column struct {
	title string
	cell  func(row int) string
}

// aligned returns the title and then each cell, set right in one width, which includes the gap before the column.
func (c column) aligned(rows int) []string {
	const gap = 2
	texts := append([]string{c.title}, lists.Map(lists.Indexes(0, rows), c.cell)...)
	width := gap + slices.Max(lists.Map(texts, utf8.RuneCountInString))
	return lists.Map(texts, func(text string) string { return fmt.Sprintf("%*s", width, text) })
}

func (p *page) table(rows int, columns ...column) { p.wideTable(rows, len(columns), columns...) }

// tableWidth is the most characters in a line of a wide table, unless one column alone needs more.
const tableWidth = 120

// wideTable continues below, as often as needed, with the columns that do not fit. Each part repeats the first few.
func (p *page) wideTable(rows, repeated int, columns ...column) {
	lines := make([]string, 1+rows)
	var start []string // the lines as far as they are repeated
	for i, c := range columns {
		texts := c.aligned(rows)
		if i == repeated {
			start = slices.Clone(lines)
		} else if i > repeated && utf8.RuneCountInString(lines[0]+texts[0]) > tableWidth {
			p.lines(lines)
			p.gap()
			copy(lines, start)
		}
		for row, text := range texts {
			lines[row] += text
		}
	}
	p.lines(lines)
}

func number(v float64) string { return strconv.FormatFloat(v, 'g', 7, 64) }

func percent(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }

func (p *page) pixels(c pixel.Census) {
	p.countsPixels = true
	text := fmt.Sprintf("Pixels: %s of %s kept (%s)", humanize.Comma(c.Valid), humanize.Comma(c.Total),
		percent(float64(c.Valid)/float64(max(1, c.Total))))
	if reasons := c.Reasons(); reasons != nil {
		text += "; dropped " + strings.Join(reasons, ", ")
	}
	p.line("%s", text)
}

// wrote lists the files that have a name, if any has.
func (p *page) wrote(files ...string) {
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool { return name == "" })
	if len(files) > 0 {
		p.gap()
		p.line("Wrote %s", strings.Join(files, ", "))
	}
}

func bandSummary(list []bands.Band) string {
	text := fmt.Sprintf("%d used (%s)", len(list), bands.Brief(list))
	var centres []float64
	for _, b := range list {
		if b.Wavelength.Set {
			centres = append(centres, b.Wavelength.Value)
		}
	}
	if len(centres) > 1 {
		text += fmt.Sprintf(", %.6g to %.6g nm", slices.Min(centres), slices.Max(centres))
	}
	return text
}

// bandColumns are the columns that identify bands, without those that would say nothing.
func bandColumns(list []bands.Band) []column {
	var columns []column
	if slices.ContainsFunc(list, func(b bands.Band) bool { return b.Common == "" }) { // a sensor's bands go by their names
		columns = append(columns, column{"band", func(i int) string { return bands.Format(list[i : i+1]) }})
	}
	if slices.ContainsFunc(list, func(b bands.Band) bool { return b.Name != bands.DefaultName(b.Number) }) {
		columns = append(columns, column{"name", func(i int) string { return list[i].Label() }})
	}
	if slices.ContainsFunc(list, func(b bands.Band) bool { return b.Common != "" }) {
		columns = append(columns, column{"common", func(i int) string { return list[i].Common }})
	}
	if slices.ContainsFunc(list, func(b bands.Band) bool { return b.Wavelength.Set }) {
		columns = append(columns, column{"nm", func(i int) string { return list[i].Wavelength.String() }})
	}
	return columns
}

// scaleColumns give the bands' scales and offsets, if they have any.
func scaleColumns(list []bands.Band) []column {
	if !slices.ContainsFunc(list, bands.Band.IsScaled) {
		return nil
	}
	return []column{
		{"scale", func(i int) string { return number(list[i].Scale) }},
		{"offset", func(i int) string { return number(list[i].Offset) }},
	}
}

// fewBands is the most bands that get a row each in a result.
const fewBands = 16

// bandTable prints a row for each band, or for evenly spaced ones if there are many.
func (p *page) bandTable(list []bands.Band, values ...column) {
	columns, rows := append(bandColumns(list), values...), len(list)
	if rows > fewBands {
		rows = fewBands / 2
		for i, c := range columns {
			columns[i].cell = func(row int) string { return c.cell(row * (len(list) - 1) / (rows - 1)) }
		}
	}
	p.table(rows, columns...)
	if rows < len(list) {
		p.line("  (%d of %d bands; --json has all)", rows, len(list))
	}
}
