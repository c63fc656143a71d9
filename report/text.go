package report

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pcraster/internal/lists"
	"pcraster/internal/textfile"
)

// textDigits is how many significant digits the aligned tables show.
const textDigits = 7

func writeText(w io.Writer, tables []Table) error {
	out := bufio.NewWriter(w) // which keeps the first error
	var numbers bytes.Buffer
	for i, t := range tables {
		if i > 0 {
			_ = out.WriteByte('\n')
		}
		t.writeAligned(out, &numbers)
	}
	return out.Flush()
}

// writeAligned formats each value once, since that is most of the work. Between measuring and writing
// they wait in numbers, each with a space after it.
func (t Table) writeAligned(out *bufio.Writer, numbers *bytes.Buffer) {
	numberWidth, nameWidth, widths := len("number"), len("name"), lists.Map(t.Columns, utf8.RuneCountInString)
	numbers.Reset()
	numbers.Grow(len(t.Rows) * len(t.Columns) * (textDigits + 5))
	for _, row := range t.Rows {
		numberWidth = max(numberWidth, len(strconv.Itoa(row.Number)))
		nameWidth = max(nameWidth, utf8.RuneCountInString(row.Name))
		for column, v := range row.Values {
			text := appendDigits(numbers.AvailableBuffer(), v, textDigits)
			widths[column] = max(widths[column], len(text))
			numbers.Write(append(text, ' '))
		}
	}
	_, _ = fmt.Fprintf(out, "# %s\n%*s  %-*s", strings.ToUpper(t.Title), numberWidth, "number", nameWidth, "name")
	for column, name := range t.Columns {
		_, _ = fmt.Fprintf(out, "  %*s", widths[column], printable(name))
	}
	blanks := lists.Map(widths, func(width int) string { return strings.Repeat(" ", 2+width) })
	for _, row := range t.Rows {
		_, _ = fmt.Fprintf(out, "\n%*d  %-*s", numberWidth, row.Number, nameWidth, printable(row.Name))
		for _, blank := range blanks {
			length := bytes.IndexByte(numbers.Bytes(), ' ')
			_, _ = out.WriteString(blank[length:])
			_, _ = out.Write(numbers.Next(length + 1)[:length])
		}
	}
	_ = out.WriteByte('\n')
}

// writeCSV stacks the tables. Each line starts with its table's title, and all are of one length, as strict readers want.
func writeCSV(w io.Writer, tables []Table) error {
	widest := slices.MaxFunc(tables, func(a, b Table) int { return len(a.Columns) - len(b.Columns) })
	out, line := csv.NewWriter(w), make([]string, 3+len(widest.Columns))
	for _, t := range tables {
		clear(line)
		line[0], line[1], line[2] = t.Title, "number", "name"
		for column, name := range t.Columns {
			line[3+column] = inert(name)
		}
		_ = out.Write(line) // errors wait for Error
		for _, row := range t.Rows {
			line[1], line[2] = strconv.Itoa(row.Number), inert(row.Name)
			for column, v := range row.Values {
				line[3+column] = digits(v, -1)
			}
			_ = out.Write(line)
		}
	}
	out.Flush()
	return out.Error()
}

// inert keeps a name on one line, and from being taken for a formula.
func inert(name string) string { return textfile.Inert(printable(name)) }
