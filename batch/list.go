package batch

import (
	"io"
	"strings"
	"unicode"

	"pcraster/internal/textfile"
)

// ReadList reads scenes' names, one on each line. Blank lines, and those that start with #, are left out.
func ReadList(r io.Reader) (names []string, err error) {
	lines, err := textfile.ReadLines(r)
	for _, line := range lines {
		// Spreadsheets and "Copy as path" add quotes.
		if text := line.Text; len(text) > 2 && text[0] == '"' && strings.IndexByte(text[1:], '"') == len(text)-2 {
			line.Text = text[1 : len(text)-1]
		}
		if strings.ContainsRune(line.Text, unicode.ReplacementChar) {
			return nil, line.Errorf("it is not UTF-8; save the list in that encoding")
		}
		names = append(names, line.Text)
	}
	return names, err
}
