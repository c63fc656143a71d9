package show

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"pcraster/bands"
	"pcraster/raster/pixel"
)

// page is the text that a command prints.
type page struct{ bytes.Buffer }

func (p *page) line(format string, args ...any) {
	p.WriteString(printable(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) gap() { p.WriteString("\n") }

type column struct {
	title string
	cell  func(row int) string
}

func (p *page) table(rows int, columns ...column) {
	w := tabwriter.NewWriter(p, 0, 0, 2, ' ', tabwriter.AlignRight)
	for row := -1; row < rows; row++ {
		for _, c := range columns {
			cell := c.title
			if row >= 0 {
				cell = c.cell(row)
			}
			_, _ = fmt.Fprint(w, printable(cell), "\t") // a buffer cannot fail
		}
		_, _ = fmt.Fprintln(w)
	}
	_ = w.Flush()
}

func number(v float64) string { return strconv.FormatFloat(v, 'g', 7, 64) }

func percent(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }

func (p *page) pixels(c pixel.Census) {
	text := fmt.Sprintf("Pixels: %s of %s kept (%s)", humanize.Comma(c.Valid), humanize.Comma(c.Total),
		percent(float64(c.Valid)/float64(max(1, c.Total))))
	if reasons := c.Reasons(); reasons != nil {
		text += "; dropped " + strings.Join(reasons, ", ")
	}
	p.line("%s", text)
}

func (p *page) wrote(files ...string) {
	p.gap()
	p.line("Wrote %s", strings.Join(slices.DeleteFunc(files, func(name string) bool { return name == "" }), ", "))
}

func bandSummary(list []bands.Band) string {
	text := fmt.Sprintf("%d used (%s)", len(list), bands.Format(list))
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
	if slices.ContainsFunc(list, bands.Band.IsScaled) {
		columns = append(columns,
			column{"scale", func(i int) string { return number(list[i].Scale) }},
			column{"offset", func(i int) string { return number(list[i].Offset) }})
	}
	return columns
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
