package textfile

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Row is a row of a table. Its cells are trimmed.
type Row struct {
	Line
	Cells []string
}

// Cell returns "" for a column that the row lacks.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// ErrNoHeader says that no line of a table names the columns that are needed.
var ErrNoHeader = errors.New("no line names its columns")

// ReadTable reads a table as spreadsheets save it. It starts at the first line that is a header when it is split
// at commas, semicolons, tabs or bars. Empty rows are left out.
func ReadTable(r io.Reader, isHeader func(cells []string) bool) (header Row, rows []Row, err error) {
	text, err := readText(r, TableBytes)
	if err != nil {
		return header, nil, err
	}
	lines := strings.Split(text, "\n")
	const mostAbove = 100
	for above, line := range lines[:min(len(lines), mostAbove)] {
		for _, separator := range ",;\t|" {
			first, err := readRows([]string{line}, above, separator)
			if err != nil || first == nil || !isHeader(first[0].Cells) {
				continue
			}
			rows, err = readRows(lines[above+1:], above+1, separator)
			if err == nil {
				err = checkRows(first[0], rows)
			}
			return first[0], rows, err
		}
	}
	return header, nil, ErrNoHeader
}

// readRows reads the lines that follow so many others.
func readRows(lines []string, above int, separator rune) (rows []Row, err error) {
	// A space after a closing quote is common, and an error to package csv.
	spaced := regexp.MustCompile(`(?m)" +(` + regexp.QuoteMeta(string(separator)) + `|$)`)
	reader := csv.NewReader(strings.NewReader(spaced.ReplaceAllString(strings.Join(lines, "\n"), `"$1`)))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for {
		cells, err := reader.Read()
		var fault *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case errors.As(err, &fault):
			line := Line{Number: above + fault.StartLine}
			return nil, line.Errorf("a quote is not closed, or is not doubled within a cell")
		case err != nil:
			return nil, err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		number, _ := reader.FieldPos(0)
		isComment := strings.HasPrefix(cells[0], "# ")
		if text := strings.Join(cells, ""); text != "" && !isComment {
			rows = append(rows, Row{Line{Number: above + number, Text: text}, cells})
		}
	}
}

func checkRows(header Row, rows []Row) error {
	for _, row := range rows {
		beyond := row.Cells[min(len(row.Cells), len(header.Cells)):]
		if slices.ContainsFunc(beyond, func(cell string) bool { return cell != "" }) {
			return row.Errorf("it has more cells than line %d has headings; put a cell with a separator in quotes",
				header.Number)
		}
		if strings.ContainsAny(row.Text, "\x00\ufffd") {
			return row.Errorf("it is not UTF-8; save the file as \"CSV UTF-8\"")
		}
	}
	return nil
}

// IsErrorCell reports whether a cell holds a spreadsheet's error, such as #N/A.
func IsErrorCell(cell string) bool { return errorCell.MatchString(cell) }

// Inert keeps a spreadsheet from taking a name for a formula, also one that splits lines at semicolons.
func Inert(name string) string {
	parts := strings.Split(name, ";")
	for i, part := range parts {
		if needsQuote(part) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

// FromInert undoes [Inert].
func FromInert(cell string) string {
	parts := strings.Split(cell, ";")
	for i, part := range parts {
		if needsQuote(part) {
			parts[i] = strings.TrimPrefix(part, "'")
		}
	}
	return strings.Join(parts, ";")
}

// needsQuote is also true of a formula that has quotes before it already, so that [FromInert] takes off only ours.
func needsQuote(text string) bool { return isFormula(strings.TrimLeft(text, "'")) }

func isFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, " \t\r\n\""), "=+-@") == 0
}
