// Package show prints results, notes and progress, as text or as JSON.
package show

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/schollz/progressbar/v3"

	"pcraster/internal/lists"
	"pcraster/internal/redact"
	"pcraster/note"
)

// Console sends results to stdout, and progress, notes and errors to stderr.
type Console struct {
	Stdout, Stderr io.Writer
	JSON, Quiet    bool
	LogsProgress   bool     // progress is printed as lines, in place of a bar
	Command        []string // as it was typed
	bar            *progressbar.ProgressBar
}

// Say prints a message on stderr.
func (c *Console) Say(label, text string) {
	c.clearBar()
	lines := lists.Map(strings.Split(redact.Text(text), "\n"), printable)
	_, _ = fmt.Fprintf(c.Stderr, "%s: %s\n", label, strings.Join(lines, "\n"))
}

// printable keeps names from a file from acting as terminal commands or breaking a table.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// censusKinds are the notes that only repeat the line of [page.pixels].
var censusKinds = []string{"masked", "nodata", "non-finite"}

// emit prints a job's notes, and then its result as JSON or as text.
func emit[Document any](c *Console, notes []note.Note, document Document, asText func(*page)) error {
	var p page
	if !c.JSON && !c.Quiet {
		asText(&p)
	}
	c.clearBar()
	for _, n := range notes {
		isOnPage := p.countsPixels && slices.Contains(censusKinds, n.Kind)
		if n.Warning {
			c.Say("warning", n.Text)
		} else if !c.Quiet && !isOnPage {
			c.Say("note", n.Text)
		}
	}
	if !c.JSON {
		_, err := p.WriteTo(c.Stdout)
		return err
	}
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// orEmpty makes JSON say [] rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// Print writes a finished text, such as the help, on stdout.
func (c *Console) Print(text string) error {
	_, err := io.WriteString(c.Stdout, text)
	return err
}
