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

// The limits are well above any real file, and turn away a raster given by mistake. docs/limits.md states them.
const (
	// TableBytes is for what people edit: a legend, a spectrum, priors or a remap file.
	TableBytes = 4 << 20
	// ListBytes is for what programs write: a list of scenes, or signatures.
	ListBytes = 256 << 20
	maxLines  = 1 << 22
)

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
		err = tooLarge(most)
	}
	return size, err
}

func tooLarge(most int64) error { return fmt.Errorf("it is larger than the limit of %d MiB", most>>20) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText decodes a file of at most so many bytes, and ends its lines with \n.
func readText(r io.Reader, most int) (string, error) {
	if _, err := CheckSize(r, int64(most)); err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(Decode(r), int64(most)+1))
	if err != nil {
		return "", err
	}
	text := lineEnds.Replace(strings.TrimRight(string(data), "\x00\x1a"))
	switch {
	case strings.Contains(text[:min(len(text), 4096)], "\x00"):
		return "", errors.New("it is not a text file; save it as CSV or plain text")
	case len(data) > most:
		return "", tooLarge(int64(most))
	case strings.Count(text, "\n") > maxLines:
		return "", fmt.Errorf("it has more lines than the limit of %d", maxLines)
	}
	return text, nil
}

// ReadLines returns the lines that are neither blank nor comments, which start with #, of a file of at most so many bytes.
func ReadLines(r io.Reader, most int) (lines []Line, err error) {
	text, err := readText(r, most)
	number := 0
	for whole := range strings.Lines(text) {
		number++
		line, isEnded := strings.CutSuffix(whole, "\n")
		if line = strings.TrimSpace(strings.Trim(line, "\x00\x1a")); line != "" && !isComment(line) {
			lines = append(lines, Line{number, line, !isEnded})
		}
	}
	return lines, err
}
