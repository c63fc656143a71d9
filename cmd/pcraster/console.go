package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"pcraster/internal/redact"
	"pcraster/note"
)

// console sends results to stdout, and progress, notes and errors to stderr.
type console struct {
	stdout, stderr io.Writer
	json, quiet    bool
	command        []string // as it was typed
	bar            *progressbar.ProgressBar
}

// say prints a message on stderr.
func (c *console) say(label, text string) {
	c.clearBar()
	lines := strings.Split(redact.Text(text), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	_, _ = fmt.Fprintf(c.stderr, "%s: %s\n", label, strings.Join(lines, "\n"))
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

// show prints a job's notes, and then its result as JSON or as text.
func show[Document any](c *console, notes []note.Note, document Document, asText func(*page)) error {
	c.clearBar()
	for _, n := range notes {
		if n.Warning {
			c.say("warning", n.Text)
		} else if !c.quiet {
			c.say("note", n.Text)
		}
	}
	if c.json {
		encoder := json.NewEncoder(c.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(document)
	}
	if c.quiet {
		return nil
	}
	var p page
	asText(&p)
	_, err := p.WriteTo(c.stdout)
	return err
}

// orEmpty makes JSON say [] rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// barDelay keeps quick jobs from flashing a bar.
const barDelay = 300 * time.Millisecond

// progress returns a callback that draws a bar, or nil unless stderr is a terminal.
func (c *console) progress() func(stage string, done, total int) {
	if file, ok := c.stderr.(*os.File); !ok || c.quiet || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	began, shown := time.Now(), ""
	return func(stage string, done, total int) {
		if time.Since(began) < barDelay {
			return
		}
		if c.bar == nil || stage != shown || done < int(c.bar.State().CurrentNum) {
			c.clearBar()
			shown, c.bar = stage, progressbar.NewOptions(total,
				progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetDescription(stage), progressbar.OptionSetWidth(30),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = c.bar.Set(done)
	}
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
