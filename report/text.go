package report

import (
	"bufio"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pcraster/internal/textfile"
)

// textDigits is how many significant digits the aligned tables show.
const textDigits = 7

// gutter is the space between their columns.
const gutter = 2

func writeText(w io.Writer, tables []Table) error {
	out := bufio.NewWriter(w)
	var numbers formatted
	for i, t := range tables {
		if i > 0 {
			_ = out.WriteByte('\n') // out keeps the first error
		}
		numbers.set(t)
		t.writeAligned(out, numbers)
	}
	return out.Flush()
}

// formatted is the text of a table's values, row after row. Formatting is most of the work, so
// it is done once for both measuring and writing, and without a string for each of millions.
type formatted struct {
	text    []byte
	lengths []uint8
	widest  []int // by column
}

// set reuses f's memory.
func (f *formatted) set(t Table) {
	count := len(t.Rows) * len(t.Columns)
	f.text = slices.Grow(f.text[:0], count*(textDigits+4))
	f.lengths = slices.Grow(f.lengths[:0], count)
	f.widest = make([]int, len(t.Columns))
	for _, row := range t.Rows {
		for column, v := range row.Values {
			start := len(f.text)
			f.text = appendDigits(f.text, v, textDigits)
			f.lengths, f.widest[column] = append(f.lengths, uint8(len(f.text)-start)), max(f.widest[column], len(f.text)-start)
		}
	}
}

// writeAligned takes over the widths of numbers.
func (t Table) writeAligned(out *bufio.Writer, numbers formatted) {
	numberWidth, nameWidth, widths := len("number"), len("name"), numbers.widest
	for _, row := range t.Rows {
		numberWidth, nameWidth = max(numberWidth, len(strconv.Itoa(row.Number))), max(nameWidth, utf8.RuneCountInString(row.Name))
	}
	startLine := func(number, name string) []byte {
		line := append(appendBlanks(out.AvailableBuffer(), numberWidth-len(number)), number...)
		return appendBlanks(append(appendBlanks(line, gutter), name...), nameWidth-utf8.RuneCountInString(name))
	}
	_, _ = out.WriteString("# " + strings.ToUpper(t.Title) + "\n")
	line := startLine("number", "name")
	for column, name := range t.Columns {
		name = printable(name)
		length := utf8.RuneCountInString(name)
		widths[column] = max(widths[column], length)
		line = append(appendBlanks(line, gutter+widths[column]-length), name...)
	}
	_, _ = out.Write(append(line, '\n'))
	text, lengths := numbers.text, numbers.lengths
	for _, row := range t.Rows {
		line = startLine(strconv.Itoa(row.Number), printable(row.Name))
		for column, length := range lengths[:len(widths)] {
			line, text = append(appendBlanks(line, gutter+widths[column]-int(length)), text[:length]...), text[length:]
		}
		lengths = lengths[len(widths):]
		_, _ = out.Write(append(line, '\n'))
	}
}

func appendBlanks(line []byte, n int) []byte {
	for range n {
		line = append(line, ' ')
	}
	return line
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
