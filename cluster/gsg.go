package cluster

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"pcraster/internal/textfile"
)

// WriteGSG writes the signatures in ArcGIS's format, which has no place for
// colours, bands or a rotation, and takes a name as one word of 31 characters.
func (s *Signatures) WriteGSG(w io.Writer) error {
	out, n := bufio.NewWriter(w), s.Dimensions()
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) } // errors wait for Flush
	row := func(values []float64) (text string) {
		for _, v := range values {
			text += fmt.Sprintf(" %24.16e", v)
		}
		return text
	}
	line("# Signatures written by pcraster\n\n# Number of layers\n/* %d\n# Layer, name", n)
	for i, name := range s.LayerNames() {
		line("/* %d %s", i+1, oneWord(name))
	}
	line("\n# Type, classes, layers, parametric layers\n1 %d %d %d", len(s.Classes), n, n)
	for _, c := range s.Classes {
		name := []rune(oneWord(c.Name))
		if c.Name == DefaultName(c.ID) {
			name = nil
		}
		line("\n# Class, cells, name\n%s", strings.TrimSpace(fmt.Sprintf("%d %d %s", c.ID, c.Count, string(name[:min(len(name), 31)]))))
		line("# Means\n    %s\n# Covariance", row(c.Mean))
		for i, values := range c.Covariance {
			line("%-4d%s", i+1, row(values))
		}
	}
	return out.Flush()
}

func oneWord(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), "_")
}

// gsgReader takes a .gsg file line by line, and remembers the first fault.
type gsgReader struct {
	lines []textfile.Line
	last  textfile.Line
	err   error
}

// fields returns the words of the next line, which should hold what.
func (g *gsgReader) fields(what string) []string {
	if g.err == nil && len(g.lines) == 0 {
		g.err = g.last.Errorf("the file ends here, without %s", what)
	}
	if g.err != nil {
		return nil
	}
	g.last, g.lines = g.lines[0], g.lines[1:]
	return strings.Fields(g.last.Text)
}

// numbers reads a line of n numbers. Only white space separates them, so a comma is a decimal one.
func (g *gsgReader) numbers(n int, what string) []float64 {
	var values []float64
	for _, field := range g.fields(what) {
		v, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
		values = append(values, v)
		if err != nil && g.err == nil {
			g.err = g.last.Errorf("%q is not a number; this line should hold %s", field, what)
		}
	}
	if g.err == nil && len(values) != n {
		g.err = g.last.Errorf("it has %d numbers, and should have %d: %s", len(values), n, what)
	}
	return values
}

// readGSG also returns the line on which each class starts.
func readGSG(r io.Reader) (s *Signatures, starts []int, err error) {
	g := &gsgReader{}
	if g.lines, err = textfile.ReadLines(r, textfile.ListBytes); err != nil {
		return nil, nil, err
	}
	// The layers' names are paths on another machine, and identify nothing here.
	for len(g.lines) > 0 && strings.HasPrefix(g.lines[0].Text, "/*") {
		g.last, g.lines = g.lines[0], g.lines[1:]
	}
	if len(g.lines) == 0 && g.last.Number == 0 {
		return nil, nil, errors.New("it is empty")
	}
	header := g.numbers(4, "the type, and the counts of classes, layers and parametric layers")
	if g.err != nil {
		return nil, nil, g.err
	}
	classes, n := int(header[1]), int(header[2])
	if header[0] != 1 || classes < 1 || classes > MaxClasses || n < 1 || n > len(g.lines) || header[3] != float64(n) {
		return nil, nil, g.last.Errorf("the type must be 1, the classes from 1 to %d, and all layers parametric and present", MaxClasses)
	}
	s = &Signatures{FormatVersion: 1}
	for len(s.Classes) < classes && g.err == nil {
		c, start := g.class(n, fmt.Sprintf("class %d of the %d that it announces", len(s.Classes)+1, classes))
		s.Classes, starts = append(s.Classes, c), append(starts, start)
	}
	if g.err == nil && len(g.lines) > 0 {
		g.err = g.lines[0].Errorf("more follows the %d classes that the file announces", classes)
	}
	if g.err == nil && g.last.Unended && endsShort(g.last.Text) {
		g.err = g.last.Errorf("its last number has fewer digits than the one before, so the file seems truncated; " +
			"if it is whole, end it with a line break")
	}
	return s, starts, g.err
}

// endsShort reports whether a row's last number lacks the exponent or some decimals of the one before. Programs write them all alike.
func endsShort(row string) bool {
	fields := strings.Fields(row)
	tail := func(number string) int { return len(strings.TrimLeft(number, "+-0123456789")) }
	return len(fields) > 2 && tail(fields[len(fields)-1]) < tail(fields[len(fields)-2])
}

func (g *gsgReader) class(n int, what string) (c Class, start int) {
	fields := append(g.fields(what), "", "")
	id, idErr := strconv.Atoi(fields[0])
	count, countErr := strconv.ParseInt(fields[1], 10, 64)
	if g.err == nil && (idErr != nil || countErr != nil) {
		g.err = g.last.Errorf("it should hold a class's id, its count of cells, and perhaps its name")
	}
	c, start = Class{ID: id, Count: count, Name: strings.TrimSpace(strings.Join(fields[2:], " "))}, g.last.Number
	c.Mean = g.numbers(n, fmt.Sprint("the means of class ", id))
	for i := 1; i <= n && g.err == nil; i++ {
		row := g.numbers(n+1, fmt.Sprintf("%d, and that row of the covariance of class %d", i, id))
		if g.err == nil && row[0] != float64(i) {
			g.err = g.last.Errorf("it is row %v of the covariance of class %d, and should be row %d", row[0], id, i)
		}
		if g.err == nil {
			c.Covariance = append(c.Covariance, row[1:])
		}
	}
	return c, start
}
