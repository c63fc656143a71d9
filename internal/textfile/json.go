package textfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// breakLines gives a line to each key of the top level, and to each object or array directly within one.
// rows writes the matrix of each stand-in in turn.
func breakLines(out *bufio.Writer, compact []byte, rows func(beforeRow string) error) error {
	const rowBreak = "\n    "
	depth, inString, copied := 0, false, 0
	breakAt := func(i int, indent string) {
		_, _ = out.Write(compact[copied:i])
		_, _ = out.WriteString(indent)
		copied = i
	}
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; {
		case c == '\\':
			i++
		case c == '"':
			if inString = !inString; inString && depth == 1 && compact[i-1] != ':' {
				breakAt(i, "\n  ")
			}
		case inString:
		case c == '{' || c == '[':
			if depth++; depth == 3 {
				breakAt(i, rowBreak)
			}
			if bytes.HasPrefix(compact[i:], []byte(standIn)) {
				breakAt(i+1, "")
				beforeRow := ""
				if depth == 2 {
					beforeRow = rowBreak
				}
				if err := rows(beforeRow); err != nil {
					return err
				}
				i, copied = i+2, i+3
			}
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				breakAt(i, "\n")
			}
		}
	}
	breakAt(len(compact), "\n")
	return nil
}

// IsJSON reports whether the text starts like a JSON object. It turns away a raster given by mistake before it is loaded.
func IsJSON(text *bufio.Reader) (bool, error) {
	head, err := text.Peek(512)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")), err
}

// ReadJSON fills an object from text whose format_version is from 1 to newest. Errors give the line.
func ReadJSON[Object any](data []byte, object *Object, newest int) error {
	lineOf := func(offset int64) int { return 1 + bytes.Count(data[:max(0, offset-1)], newline) }
	// The version comes first: a newer format may not decode.
	var version struct {
		Number int `json:"format_version"`
	}
	err := json.Unmarshal(data, &version)
	if problem := (*json.SyntaxError)(nil); errors.As(err, &problem) {
		return fmt.Errorf("line %d is not valid JSON: %w", lineOf(problem.Offset), problem)
	}
	switch {
	case err != nil:
		return errors.New("its format_version is not a whole number such as 1")
	case version.Number > newest:
		return fmt.Errorf("its format_version is %d, newer than the %d that this release reads; upgrade pcraster",
			version.Number, newest)
	case version.Number < 1:
		return errors.New("it has no format_version, so pcraster did not write it")
	}
	if offset := nullInList(data); offset > 0 {
		return fmt.Errorf("line %d has null in place of a value", lineOf(offset))
	}
	err = json.Unmarshal(data, object)
	if problem := (*json.UnmarshalTypeError)(nil); errors.As(err, &problem) {
		key := embeddedName.ReplaceAllString(problem.Field, "")
		return fmt.Errorf("line %d: %q cannot hold a JSON %s", lineOf(problem.Offset), key, problem.Value)
	}
	return err
}

var (
	// embeddedName is the Go name of an embedded struct, which package json puts in the path to a key.
	embeddedName = regexp.MustCompile(`\b[A-Z]\w*\.`)
	jsonString   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	null         = []byte("null")
	newline      = []byte("\n")
)

// nullInList returns the offset, from 1, of the first null in an array of valid JSON, or 0. Go would read it as 0.
func nullInList(data []byte) int64 {
	for from := 0; ; from += len(null) {
		i := bytes.Index(data[from:], null)
		if i < 0 {
			return 0
		}
		from += i
		// An object's value follows a colon, and a string, which has no line break, leaves an odd quote before it.
		before := bytes.TrimSpace(data[:from])
		if last := before[len(before)-1]; last == ',' || last == '[' {
			line := before[bytes.LastIndexByte(before, '\n')+1:]
			if !bytes.Contains(jsonString.ReplaceAll(line, nil), []byte(`"`)) {
				return int64(from) + 1
			}
		}
	}
}
