// Package note holds what a job tells its user about the decisions that it made.
package note

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Note records that a rule dropped or changed something.
type Note struct {
	Kind    string `json:"kind"` // a fixed word, for programs; docs/rules.md lists them
	Text    string `json:"text"`
	Warning bool   `json:"warning,omitempty"` // the result may not be what was meant
}

// New returns a note whose text is formatted as by [fmt.Sprintf].
func New(kind, format string, args ...any) Note {
	return Note{Kind: kind, Text: fmt.Sprintf(format, args...)}
}

// Warning is [New] for a result that may not be what was meant.
func Warning(kind, format string, args ...any) Note {
	return Note{Kind: kind, Text: fmt.Sprintf(format, args...), Warning: true}
}

// List is notes in the order in which they were made.
type List []Note

// Add appends a [New] note.
func (l *List) Add(kind, format string, args ...any) { *l = append(*l, New(kind, format, args...)) }

// Warn appends a [Warning].
func (l *List) Warn(kind, format string, args ...any) {
	*l = append(*l, Warning(kind, format, args...))
}

// Counted words a count for a note: "1 pixel" or "1,200 pixels".
func Counted[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}
