// Package textfile reads and writes the text files that users also edit by hand.
package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns r as UTF-8, honouring a byte order mark.
func Decode(r io.Reader) *bufio.Reader {
	return bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
}

// DecodeJSON is a faster [Decode] for JSON, whose own decoder replaces what is not UTF-8.
func DecodeJSON(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 1<<16)
}

// Line is a line of text, trimmed, with its number from 1.
type Line struct {
	Number int
	Text   string
	// Unended is true of a last line with no line break after it.
	Unended bool
}

// Errorf returns an error that gives the line's number.
func (l Line) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l.Number, fmt.Errorf(format, args...))
}

// maxBytes is well above any real file, and turns away a raster given by mistake.
const maxBytes = 256 << 20

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

// errorCell matches a row that starts with a spreadsheet's error, such as #N/A, #DIV/0! or #NAME?.
var errorCell = regexp.MustCompile(`^#(N/A|NV|[A-Z/0]+[!?])\s*($|[,;:]|[-\d])`)

func isComment(line string) bool { return line[0] == '#' && !errorCell.MatchString(line) }

// CheckSize refuses a file of more than so many bytes before it is read. Other readers pass.
func CheckSize(r io.Reader, most int64) (size int64, err error) {
	if file, isFile := r.(fs.File); isFile {
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
	}
	if size > most {
		err = fmt.Errorf("it is larger than the limit of %d MiB", most>>20)
	}
	return size, err
}

// ReadLines is [Lines] for a file that is yet to be decoded.
func ReadLines(r io.Reader) ([]Line, error) {
	if _, err := CheckSize(r, maxBytes); err != nil {
		return nil, err
	}
	return Lines(Decode(r))
}

// Lines returns the lines of decoded text that are neither blank nor comments, which start with #.
func Lines(text io.Reader) (lines []Line, err error) {
	data, err := io.ReadAll(io.LimitReader(text, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes || strings.Contains(strings.TrimRight(string(data[:min(len(data), 4096)]), "\x00"), "\x00") {
		return nil, errors.New("it is not a text file of at most 256 MiB")
	}
	all := lineEnd.Split(string(data), -1)
	for i, line := range all {
		if line = strings.TrimSpace(strings.Trim(line, "\x00\x1a")); line != "" && !isComment(line) {
			lines = append(lines, Line{i + 1, line, i == len(all)-1})
		}
	}
	return lines, nil
}
