package report

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pcraster/bands"
)

// Table is a matrix of numbers whose rows have a number and a name.
type Table struct {
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    []Row    `json:"rows"`
}

// Row is a row of a table. Its number is that of a band, a component or a class, or else its place.
type Row struct {
	Number int       `json:"number"`
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Tables returns the band statistics, then the tables of ArcGIS's Principal
// Components data file in its order, then what follows from them, then the classes.
func (r *Report) Tables() (tables []Table) {
	if r.Model != nil {
		tables = analyse(r.Model).tables()
	}
	if r.Classes != nil {
		tables = append(tables, r.Classes.tables()...)
	}
	return tables
}

func bandNames(list []bands.Band) (names []string) {
	for _, b := range list {
		names = append(names, b.Label())
	}
	return names
}

func (a *analysis) tables() []Table {
	byBand := func(title string, columns []string, value func(band, column int) float64) Table {
		t := Table{Title: title, Columns: columns}
		for b, band := range a.Bands {
			row := Row{band.Number, band.Label(), make([]float64, len(columns))}
			for column := range columns {
				row.Values[column] = value(b, column)
			}
			t.Rows = append(t.Rows, row)
		}
		return t
	}
	shares := Table{Title: "Percent and cumulative eigenvalues", Columns: []string{"eigenvalue", "percent", "cumulative"}}
	var all []string
	for i, eigenvalue := range a.Eigenvalues {
		all = append(all, a.Name(i+1))
		shares.Rows = append(shares.Rows, Row{i + 1, all[i], []float64{eigenvalue, 100 * a.shares[i], 100 * a.cumulative[i]}})
	}
	rules := Table{Title: "What each rule would keep", Columns: []string{"components", "percent"}}
	for i, v := range a.verdicts() {
		rules.Rows = append(rules.Rows, Row{i + 1, v.Rule, []float64{float64(v.Count), 100 * v.Share}})
	}
	statistics := []string{"minimum", "maximum", "mean", "std dev"}
	if a.axis.unit != "" {
		statistics = append(statistics, "wavelength")
	}
	names, kept, correlations := bandNames(a.axis.bands), a.names(a.Components), a.Correlations()
	return []Table{
		byBand("Band statistics", statistics, func(b, column int) float64 {
			return []float64{a.Bands[b].Minimum, a.Bands[b].Maximum, a.Mean[b], math.Sqrt(a.Covariance[b][b]), a.axis.at[b]}[column]
		}),
		byBand("Covariance matrix", names, func(b, other int) float64 { return a.Covariance[b][other] }),
		byBand("Correlation matrix", names, func(b, other int) float64 { return correlations[b][other] }),
		{"Eigenvalues", all, []Row{{1, "eigenvalue", a.Eigenvalues}}},
		byBand("Eigenvectors", all, func(b, k int) float64 { return a.Eigenvectors[k][b] }),
		shares,
		rules,
		byBand("Band-to-component correlations", kept, func(b, k int) float64 { return a.kept[k].correlations[b] }),
		byBand("Contributions in percent", append(slices.Clip(kept), "all kept"), func(b, k int) float64 {
			if k == len(kept) {
				return 100 * a.contribution[b]
			}
			return 100 * a.kept[k].contributions[b]
		}),
		byBand("Variance explained by the kept components", []string{"percent"}, func(b, _ int) float64 { return 100 * a.explained[b] }),
	}
}

func (c *Classes) tables() []Table {
	classes := c.Signatures.Classes
	var names []string
	for _, class := range classes {
		names = append(names, class.Name)
	}
	byClass := func(title string, columns []string, values func(i int) []float64) Table {
		t := Table{Title: title, Columns: columns}
		for i, class := range classes {
			t.Rows = append(t.Rows, Row{class.ID, class.Name, values(i)})
		}
		return t
	}
	total, columns := c.total(), []string{"pixels", "percent", "area in m2"}
	if total.Area == 0 {
		columns = columns[:2]
	}
	list, means := c.Signatures.BandMeans()
	tables := []Table{
		byClass(c.coverTitle(), columns, func(i int) []float64 {
			cover := c.cover(i)
			return []float64{float64(cover.Pixels), 100 * float64(cover.Pixels) / float64(max(1, total.Pixels)), cover.Area}[:len(columns)]
		}),
		byClass("Class means", bandNames(list), func(i int) []float64 { return means[i] }),
	}
	if !c.arePaired() {
		return tables
	}
	separability, joins := c.Signatures.Separability(), Table{Title: "Dendrogram", Columns: []string{"class", "joins class", "Bhattacharyya distance"}}
	for i, join := range c.Signatures.Dendrogram(false) {
		joins.Rows = append(joins.Rows, Row{i + 1, "join", []float64{float64(join.From), float64(join.Into), join.Distance}})
	}
	return append(tables, byClass("Jeffries-Matusita separability", names, func(i int) []float64 { return separability[i] }), joins)
}

// eachLine visits the header and then the rows, as text. name is for users' text.
func (t Table) eachLine(name func(string) string, number func(float64) string, visit func(cells []string)) {
	cells := []string{"number", "name"}
	for _, column := range t.Columns {
		cells = append(cells, name(column))
	}
	visit(cells)
	for _, row := range t.Rows {
		cells = append(cells[:0], strconv.Itoa(row.Number), name(row.Name))
		for _, v := range row.Values {
			cells = append(cells, number(v))
		}
		visit(cells)
	}
}

// digits formats so many significant digits, or -1 for all. Counts stay whole.
func digits(n int) func(float64) string {
	return func(v float64) string {
		if v == math.Trunc(v) && math.Abs(v) < 1e15 {
			return strconv.FormatInt(int64(v), 10)
		}
		return strconv.FormatFloat(v, 'g', n, 64)
	}
}

func writeText(w io.Writer, tables []Table) error {
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	for i, t := range tables {
		if i > 0 {
			_ = out.WriteByte('\n')
		}
		_, _ = fmt.Fprintln(out, "#", strings.ToUpper(t.Title))
		widths := make([]int, 2+len(t.Columns))
		t.eachLine(printable, digits(7), func(cells []string) {
			for column, cell := range cells {
				widths[column] = max(widths[column], utf8.RuneCountInString(cell))
			}
		})
		blanks := strings.Repeat(" ", 2+slices.Max(widths)) // package fmt is too slow for millions of cells
		t.eachLine(printable, digits(7), func(cells []string) {
			_, _ = fmt.Fprintf(out, "%*s  %-*s", widths[0], cells[0], widths[1], cells[1])
			for column, cell := range cells[2:] {
				_, _ = out.WriteString(blanks[:2+widths[2+column]-utf8.RuneCountInString(cell)])
				_, _ = out.WriteString(cell)
			}
			_ = out.WriteByte('\n')
		})
	}
	return out.Flush()
}

// writeCSV stacks the tables. Each line starts with its table's title, and all are of one length, as strict readers want.
func writeCSV(w io.Writer, tables []Table) error {
	widest := slices.MaxFunc(tables, func(a, b Table) int { return len(a.Columns) - len(b.Columns) })
	out, line := csv.NewWriter(w), make([]string, 3+len(widest.Columns))
	for _, t := range tables {
		clear(line)
		line[0] = t.Title
		t.eachLine(inert, digits(-1), func(cells []string) {
			copy(line[1:], cells)
			_ = out.Write(line) // Error has it
		})
	}
	out.Flush()
	return out.Error()
}

// inert keeps a spreadsheet from taking a name for a formula, also one that splits lines at semicolons.
func inert(name string) string {
	parts := strings.Split(printable(name), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
